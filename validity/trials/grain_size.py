"""Whether grain-size statistics match GRADISTAT's, and those of a known distribution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm

from ... import api
from ..trial import Finding, Setup

# GRADISTAT's name for each field, and half of the last digit that it prints.
_GRADISTAT = {
    "mud": ("perc MUD", 0.05),
    "sand": ("perc SAND", 0.05),
    "gravel": ("perc GRAVEL", 0.05),
    "d10_um": ("D10 (µm)", 0.0005),
    "d50_um": ("D50 (µm)", 0.0005),
    "d90_um": ("D90 (µm)", 0.0005),
    "mean_phi": ("FW_log_MEAN", 0.0005),
    "sorting_phi": ("FW_log_SORTING", 0.0005),
    "skewness": ("FW_log_SKEWNESS", 0.0005),
    "kurtosis": ("FW_log_KURTOSIS", 0.0005),
}


def gradistat(setup: Setup) -> Iterator[Finding]:
    found = api.grain_size(setup.data("grainsize/schlei.csv"), group_field="Sample").samples
    theirs = pd.read_csv(setup.data("grainsize/schlei_gradistat.csv"), index_col="Sample")
    ours = found.set_index("Sample").loc[theirs.index]
    errors = []
    for field, (name, rounding) in _GRADISTAT.items():
        excess = (np.abs(ours[field] - theirs[name]) - rounding).clip(lower=0)
        errors.append(excess / np.maximum(theirs[name].abs(), rounding))
    claim = (
        f"Largest difference from GRADISTAT beyond its rounding: ten statistics of {len(theirs)} "
        "laser-sizer samples"
    )
    yield Finding(claim, np.max(errors), most=0.01, style=".2%")


def lognormal(setup: Setup) -> Iterator[Finding]:
    random, count = setup.random(), setup.size(20, 1000)
    mean, sorting = random.uniform(0, 6, (count, 1)), random.uniform(0.7, 2, (count, 1))
    edges = np.arange(14, -8.1, -0.25)
    weights = -np.diff(norm.cdf(edges, mean, sorting)) * random.uniform(50, 500, (count, 1))
    found = api.grain_size(pd.DataFrame(weights, columns=edges[:-1])).samples
    errors = found["d50_um"] / (1000 * 2 ** -mean[:, 0]), found["sorting_phi"] / sorting[:, 0]
    claim = "Largest error of D50 and sorting: lognormal sediments, sieved at quarter phi"
    yield Finding(claim, np.abs(np.subtract(errors, 1)).max(), most=0.02, style=".2%")


TRIALS = [gradistat, lognormal]
