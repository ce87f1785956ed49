"""Lengths, regions and groups of variables, on seas whose answers are known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from ... import api
from ..seas import as_sea, even_axis_km, gaussian_field, graded_axis_km, with_weather
from ..series import red_noise
from ..trial import Finding, Setup

# Steps, persistence, the lengths northward and eastward in km, and the number of variables.
_FEATURELESS = (
    (150, 0.0, (30, 30), 1),
    (48, 0.0, (30, 30), 1),
    (400, 0.9, (45, 45), 1),
    (300, 0.5, (20, 80), 1),
    (150, 0.5, (100, 100), 1),
    (150, 0.5, (30, 30), 3),
)


def ring_lengths(setup: Setup) -> Iterator[Finding]:
    axis = even_axis_km(setup.size(small=24, full=40))
    sea = as_sea([gaussian_field(setup.random(), setup.size(400, 1200), axis, 25)], axis)
    table = api.length_scales(sea, measure="ring").table
    errors = table.median_km / (25 * np.sqrt(-2 * np.log(table.threshold))) - 1
    claim = "Worst error of ring lengths: Gaussian field of 25 km, cells of 11 km"
    yield Finding(claim, errors.abs().max(skipna=False), most=setup.size(0.07, 0.05), style=".1%")


def graded_mesh(setup: Setup) -> Iterator[Finding]:
    axis = graded_axis_km(48, 2.75)
    sea = as_sea([gaussian_field(setup.random(), setup.size(300, 1200), axis, 25)], axis)
    lengths = api.length_scales(sea, thresholds=[0.5]).lengths.to_numpy()[0, 0]
    difference = lengths[18:30, 18:30].mean() / lengths[4:9, 4:-4].mean() - 1
    claim = "Difference of disc lengths where the mesh is four times finer"
    yield Finding(claim, abs(difference), most=0.1, style=".1%")


def featureless_seas(setup: Setup) -> Iterator[Finding]:
    axis, has_robust = even_axis_km(setup.size(small=16, full=26)), []
    for repeat in range(setup.size(small=6, full=60)):
        steps, persistence, lengths, variables = _FEATURELESS[repeat % len(_FEATURELESS)]
        random = setup.random(repeat)
        fields = [
            with_weather(random, gaussian_field(random, steps, axis, lengths, persistence))
            for _ in range(variables)
        ]
        has_robust.append(api.regions(as_sea(fields, axis)).regions.robust.any())
    claim = "Featureless seas with a robust region"
    yield Finding(claim, float(np.mean(has_robust)), most=0.05, style=".0%")


def planted_regions(setup: Setup) -> Iterator[Finding]:
    axis, robust, agreement = even_axis_km(24), [], []
    stripes = np.arange(24) // 8
    for repeat in range(setup.size(small=2, full=20)):
        random = setup.random(repeat)
        signals = red_noise(random, 240, 1, 3, persistence=0.5)[..., stripes]
        field = 0.4**0.5 * signals + 0.6**0.5 * gaussian_field(random, 240, axis, 30, 0.5)
        found = api.regions(as_sea([with_weather(random, field)], axis), coarsen=1)
        robust += list(found.regions.robust)
        labels = found.clusters[0].to_numpy()
        agreement.append(
            adjusted_rand_score(np.broadcast_to(stripes, labels.shape).ravel(), labels.ravel())
        )
    claim = "Regions that are robust: three planted ones, whose signals are 40% of the variance"
    yield Finding(claim, float(np.mean(robust)), least=0.9, style=".0%")
    yield Finding("Their adjusted Rand index with the planted ones", np.mean(agreement), 0.8)


def pacific_regions(setup: Setup) -> Iterator[Finding]:
    regions = api.regions(setup.data("pacific/sst_2deg.nc")).regions
    largest = regions.area_km2.max() / regions.area_km2.sum()
    yield Finding("Share of the Pacific in its largest region", largest, most=0.5, style=".0%")
    nino_34 = regions.clip((190, -5, 240, 5))
    areas = pd.Series([shape.area for shape in nino_34.geometry], nino_34.index)
    share = areas[nino_34.robust].max() / areas.sum()
    yield Finding("Share of the Niño3.4 box in one robust region", share, least=0.9, style=".0%")


def variable_links(setup: Setup) -> Iterator[Finding]:
    """Of five variables, only the last two are related: one follows the other by three steps."""
    axis, false, found = even_axis_km(10), [], []
    for repeat in range(setup.size(small=4, full=60)):
        random = setup.random(repeat)
        length, persistence = (5, 30, 300)[repeat % 3], (0.2, 0.8)[repeat % 2]
        fields = [gaussian_field(random, 363, axis, length, persistence) for _ in range(5)]
        fields = [field[3:] for field in fields[:4]] + [0.6 * fields[3][:-3] + 0.8 * fields[4][3:]]
        pairs = api.variable_groups(as_sea([with_weather(random, f) for f in fields], axis)).pairs
        is_planted = (pairs.variable_a == "v3") & (pairs.variable_b == "v4")
        is_beyond = pairs.mean_correlation > pairs.chance_level
        false += list(is_beyond[~is_planted])
        found += list(pairs.linked[is_planted])
    claim = "Unrelated pairs of variables above their chance level"
    yield Finding(claim, float(np.mean(false)), most=setup.size(0.06, 0.02), style=".1%")
    claim = "Pairs of variables that are linked: a lagged correlation of 0.6"
    yield Finding(claim, float(np.mean(found)), least=setup.size(0.75, 0.9), style=".0%")


TRIALS = [
    ring_lengths,
    graded_mesh,
    featureless_seas,
    planted_regions,
    pacific_regions,
    variable_links,
]
