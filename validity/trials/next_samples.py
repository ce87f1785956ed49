"""Whether proposed positions improve a map more than other ways of choosing them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...algorithms.grids.spreading import farthest_first
from ...algorithms.networks.kmeans import k_means
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.samples import PARTS
from ...algorithms.sediment.targets import Number
from ...algorithms.sediment.trained import SeabedModel, Settings
from ...algorithms.survey_design.proposals import propose
from ..seabeds import Samples, Seabed, read_survey
from ..trial import Finding, Setup

_FIRST, _ADDED, _POOL, _HELD_OUT = 60, 30, 800, 2000

# The first survey, the samples that may be added to it, and those that score the map.
Case = Callable[[np.random.Generator], tuple[Samples, Samples, Samples]]


def simulated(setup: Setup) -> Iterator[Finding]:
    def spread(random: np.random.Generator) -> tuple[Samples, Samples, Samples]:
        seabed = Seabed.simulated(random)
        first, pool, held = (seabed.spread(random, n) for n in (_FIRST, _POOL, _HELD_OUT))
        return first, pool, held

    def clustered(random: np.random.Generator) -> tuple[Samples, Samples, Samples]:
        seabed = Seabed.simulated(random)
        first = seabed.clustered(random, 6, _FIRST // 6)
        return first, seabed.spread(random, _POOL), seabed.spread(random, _HELD_OUT)

    yield from _findings(setup, "sediment after a scattered survey", spread)
    if setup.is_full:
        yield from _findings(setup, "one number after a clustered survey", clustered, Number("mud"))


def wadden(setup: Setup) -> Iterator[Finding]:
    samples, _ = read_survey(setup.data("folds/wadden.csv"))

    def drawn(random: np.random.Generator) -> tuple[Samples, Samples, Samples]:
        parts = np.split(
            random.permutation(len(samples.plane_km)), np.cumsum([_FIRST, _POOL, _HELD_OUT])
        )
        return samples.chosen(parts[0]), samples.chosen(parts[1]), samples.chosen(parts[2])

    # The differences are small here, and need more repeats.
    yield from _findings(setup, "sediment in the Wadden Sea", drawn, repeats=75)


def _findings(
    setup: Setup, name: str, case: Case, target: Number | None = None, repeats: int = 25
) -> Iterator[Finding]:
    """Each rival's squared error on held-out samples, over that with the proposals."""
    errors = pd.DataFrame(
        _errors(case, target, setup.random(name, repeat))
        for repeat in range(setup.size(1, repeats))
    )
    for rival in errors.columns.drop("proposed"):
        lead = 1 - errors["proposed"] / errors[rival]
        doubt = f" (standard error {lead.sem():.1%})" * setup.is_full
        claim = f"Squared error that proposals save against {rival}: {name}{doubt}"
        # Filling gaps is most of what can be done, so there the target is only not to lose.
        least = -0.02 if rival == "filling the widest gaps" else 0
        yield Finding(claim, lead.mean(), setup.size(-0.25, least), style=".1%")


def _errors(case: Case, target: Number | None, random: np.random.Generator) -> dict[str, float]:
    first, pool, held = case(random)
    parts = slice(1 if target else len(PARTS))

    def trained(added: np.ndarray) -> SeabedModel:
        new = pool.chosen(added)
        both = Samples(
            np.hstack([first.values, new.values]),
            np.hstack([first.percent, new.percent]),
            np.vstack([first.plane_km, new.plane_km]),
        )
        training = both.training(Settings(trees=30), pool.plane_km)
        if target:
            survey = replace(training.survey, target=target, measured=both.percent[parts])
            training = replace(training, survey=survey)
        return training.fit()[0]

    east, north = 1000 * pool.plane_km.T
    cells = pool.values.astype(np.float32), Places(east, north, "")
    regions = pd.DataFrame(pool.plane_km).groupby(k_means(pool.plane_km.astype("f4"), _ADDED))
    designs = {
        "proposed": propose(trained(np.arange(0)), *cells, _ADDED).cells,
        "random positions": random.choice(_POOL, _ADDED, replace=False),
        "evenly spread ones": KDTree(pool.plane_km).query(regions.mean())[1],
        "filling the widest gaps": farthest_first(pool.plane_km, first.plane_km, _ADDED),
    }
    predicted = {
        name: held.predicted_by(trained(np.array(d))).values() for name, d in designs.items()
    }
    return {name: np.mean((found - held.percent[parts]) ** 2) for name, found in predicted.items()}


TRIALS = [simulated, wadden]
