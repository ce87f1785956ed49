"""Two years of daily surface fields, with planted regions, currents, lengths and groups."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..seamatrix import SeaMatrix
from ..timeaxis import TimeAxis
from .fields import disc_length, smooth_noise
from .geography import WATER_MASSES, Geography

DAYS = 730
CURRENTS = (
    ("Open ocean", "Northern shelf", 2),
    ("Open ocean", "Southern shelf", 4),
    ("Northern shelf", "Central shelf", 3),
    ("Central shelf", "Eastern bight", 2),
)
"""Each carries the anomalies of one region to another in so many days. Upstream comes first."""
_CARRIED_SHARE = 0.3
_REGIONAL_SHARE = 0.38
_GROUP_SHARE = 0.8
_LONGEST_LAG = 2


class Variable(NamedTuple):
    """Its mean rises by `inshore` toward the coast; `weather` is the size of its anomalies."""

    name: str
    long_name: str
    units: str
    mean: float
    inshore: float
    season: float
    peak_day: int
    weather: float
    lag_days: int = 0


class Group(NamedTuple):
    name: str
    sigma_km: float
    variables: tuple[Variable, ...]


GROUPS = (
    Group(
        "physics",
        14.0,
        (
            Variable("temperature", "Sea surface temperature", "degC", 13, -1.5, 3, 225, 0.7),
            Variable("salinity", "Sea surface salinity", "1e-3", 35.3, -2.2, 0.2, 250, 0.12),
        ),
    ),
    Group(
        "nutrients",
        10.5,
        (
            Variable("nitrate", "Nitrate", "mmol m-3", 8, 6, 3, 40, 0.8),
            Variable("phosphate", "Phosphate", "mmol m-3", 0.55, 0.3, 0.2, 40, 0.05),
        ),
    ),
    Group(
        "plankton",
        7.5,
        (
            Variable("chlorophyll", "Chlorophyll a", "mg m-3", 1.8, 2, 0.7, 130, 0.2),
            Variable("oxygen", "Dissolved oxygen", "mmol m-3", 265, 8, 20, 100, 6, lag_days=2),
        ),
    ),
)


def daily_fields(
    geography: Geography, random: np.random.Generator
) -> Iterator[tuple[Variable, SeaMatrix]]:
    grid = geography.grid
    sea_cells = np.flatnonzero(geography.regions)
    region = geography.regions.ravel()[sea_cells]
    shallowness = np.exp(-geography.depth_m.ravel()[sea_cells] / 45).astype(np.float32)
    day = np.arange(DAYS)
    time = TimeAxis(day + 366.5, "standard")

    def weather(sigma_km: float) -> np.ndarray:
        steps, sigma = DAYS + _LONGEST_LAG, sigma_km / grid.spacing_km()
        local = smooth_noise(random, steps, geography.frame.shape, (sigma, sigma))
        regional = _regional_weather(random, steps)[:, region - 1]
        return _mix(regional, local.reshape(steps, -1)[:, sea_cells], _REGIONAL_SHARE)

    for group in GROUPS:
        common = weather(group.sigma_km)
        for variable in group.variables:
            start = _LONGEST_LAG - variable.lag_days
            anomaly = _mix(common, weather(group.sigma_km), _GROUP_SHARE)[start : start + DAYS]
            cycle = np.cos(2 * np.pi * (day - variable.peak_day) / 365, dtype=np.float32)
            values = variable.weather * anomaly + variable.inshore * shallowness
            values += variable.mean + variable.season * cycle[:, None]
            yield variable, SeaMatrix(variable.name, values, time, grid, sea_cells)


def true_lengths() -> pd.DataFrame:
    """Each variable's group, and its disc length-scales well inside a region."""
    rows = [
        (v.name, group.name, threshold, disc_length(group.sigma_km, threshold, _REGIONAL_SHARE))
        for group in GROUPS
        for v in group.variables
        for threshold in (0.5, 0.6, 0.7)
    ]
    return pd.DataFrame(rows, columns=["variable", "group", "threshold", "length_km"]).round(1)


def _regional_weather(random: np.random.Generator, steps: int) -> np.ndarray:
    """(steps, regions). On any one day the regions are unrelated."""
    signals = {name: random.standard_normal(steps, np.float32) for name in WATER_MASSES}
    for source, target, days in CURRENTS:
        signals[target] = _mix(np.roll(signals[source], days), signals[target], _CARRIED_SHARE)
    return np.column_stack(list(signals.values()))


def _mix(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    return share**0.5 * first + (1 - share) ** 0.5 * second
