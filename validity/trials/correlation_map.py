"""Lagged correlation maps of a series that has nothing to do with the sea, and of one that has."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import api
from ..seas import as_sea, even_axis_km, gaussian_field, with_weather
from ..series import red_noise
from ..trial import Finding, Setup


def unrelated_series(setup: Setup) -> Iterator[Finding]:
    axis, has_any = even_axis_km(12), []
    for repeat in range(setup.size(small=10, full=360)):
        random = setup.random(repeat)
        steps, persistence = (120, 480)[repeat % 2], (0.0, 0.7, 0.9)[repeat % 3]
        field = gaussian_field(random, steps, axis, (3, 30, 200, 15, 60)[repeat % 5], persistence)
        sea = as_sea([with_weather(random, field)], axis)
        index = with_weather(random, red_noise(random, steps, 1, 1, persistence=persistence), 0)
        table = pd.DataFrame({"time": sea.time, "index": index.ravel()})
        found = api.correlation_map(sea, series=table, max_lag=6 * (repeat % 4 < 2))
        has_any.append(np.isfinite(np.asarray(found.significant)).any())
    claim = "Maps of an unrelated series with any cell beyond chance: persistence, seasons, lags"
    yield Finding(claim, float(np.mean(has_any)), most=setup.size(0.2, 0.06), style=".1%")


def planted_lag(setup: Setup) -> Iterator[Finding]:
    axis, right, false = even_axis_km(12), [], []
    for repeat in range(setup.size(small=2, full=40)):
        random = setup.random(repeat)
        index = red_noise(random, 363, persistence=0.5)
        field = gaussian_field(random, 360, axis, 15, 0.5)
        field[:, :6] = 0.9 * field[:, :6] + 0.44 * index[:-3, None, None]
        sea = as_sea([with_weather(random, field)], axis)
        table = pd.DataFrame({"time": sea.time, "index": index[3:]})
        found = api.correlation_map(sea, series=table, max_lag=6)
        is_kept = np.isfinite(np.asarray(found.significant)[0])
        right.append((is_kept & (found.lag.to_numpy()[0] == 3))[:6].mean())
        false.append(is_kept[6:].sum() / max(is_kept.sum(), 1))
    claim = "Cells that are kept with the right lag: a correlation of 0.44 after three months"
    yield Finding(claim, float(np.mean(right)), least=0.9, style=".0%")
    claim = "Cells among those kept that are unrelated to the series"
    yield Finding(claim, float(np.mean(false)), most=setup.size(0.1, 0.05), style=".1%")


TRIALS = [unrelated_series, planted_lag]
