"""Whether proposed positions improve a map more than other ways of choosing them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...algorithms.grids.spreading import farthest_first
from ...algorithms.networks.kmeans import k_means
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.targets import ClassTarget, Number, Target
from ...algorithms.sediment.trained import SeabedModel, Settings
from ...algorithms.survey_design.proposals import propose
from ..seabeds import Samples, Seabed, read_survey
from ..trial import Finding, Setup

_FIRST, _ADDED, _POOL, _HELD_OUT = 60, 30, 800, 2000
_MUD, _MUDDY = Number("mud"), ClassTarget("muddy", ("no", "yes"))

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
        yield from _findings(setup, "one number after a clustered survey", clustered, _MUD)
        yield from _findings(setup, "a class after a clustered survey", clustered, _MUDDY)


def real_surveys(setup: Setup) -> Iterator[Finding]:
    """Real samples are noisy and the gains are small, so these need many repeats."""
    for name, file, repeats in (("the Wadden Sea", "wadden", 200), ("Fundy", "fundy", 100)):
        samples, _ = read_survey(setup.data(f"folds/{file}.csv"))
        yield from _findings(setup, f"sediment in {name}", partial(_drawn, samples), None, repeats)


def _drawn(samples: Samples, random: np.random.Generator) -> tuple[Samples, Samples, Samples]:
    count = len(samples.plane_km)
    sizes = _FIRST, min(_POOL, (count - _FIRST) // 2), _HELD_OUT
    first, pool, held, _ = np.split(random.permutation(count), np.cumsum(sizes))
    return samples.chosen(first), samples.chosen(pool), samples.chosen(held)


def _findings(
    setup: Setup, name: str, case: Case, target: Target | None = None, repeats: int = 25
) -> Iterator[Finding]:
    """The share of each rival's mean squared error that the proposals save.

    The small size is one repeat, which shows only that the trial runs.
    """
    errors = pd.DataFrame(
        _errors(case, target, setup.random(name, repeat))
        for repeat in range(setup.size(1, repeats))
    )
    for rival in errors.columns.drop("proposed"):
        lead = (errors[rival] - errors["proposed"]) / errors[rival].mean()
        doubt = f" (standard error {lead.sem():.1%})" if setup.is_full else ""
        claim = f"Squared error that proposals save against {rival}: {name}{doubt}"
        # Filling gaps is most of what can be done, so there the target is only not to lose.
        least = -0.02 if rival == "filling the widest gaps" else 0
        yield Finding(claim, lead.mean(skipna=False), setup.size(-0.25, least), style=".1%")


def _errors(case: Case, target: Target | None, random: np.random.Generator) -> dict[str, float]:
    first, pool, held = case(random)

    def trained(added: np.ndarray) -> SeabedModel:
        new = pool.chosen(added)
        both = Samples(
            np.hstack([first.values, new.values]),
            np.hstack([first.percent, new.percent]),
            np.vstack([first.plane_km, new.plane_km]),
        )
        training = both.training(Settings(trees=30), pool.plane_km)
        if target:
            measured = 1 + is_muddy(both) if target is _MUDDY else both.percent[:1]
            survey = replace(training.survey, target=target, measured=measured)
            training = replace(training, survey=survey)
        return training.fit()[0]

    def error(added: Sequence[int] | np.ndarray) -> float:
        """For the class, it is the Brier score."""
        found = held.predicted_by(trained(np.array(added))).values()
        if target is _MUDDY:
            return np.mean((found[1] - is_muddy(held)) ** 2)
        return np.mean((found - held.percent[: len(found)]) ** 2)

    def is_muddy(samples: Samples) -> np.ndarray:
        return samples.percent[:1] > np.median(first.percent[0])

    east, north = 1000 * pool.plane_km.T
    cells = pool.values.astype(np.float32), Places(east, north, "")
    regions = pd.DataFrame(pool.plane_km).groupby(k_means(pool.plane_km.astype("f4"), _ADDED))
    return {
        "proposed": error(propose(trained(np.arange(0)), *cells, _ADDED).cells),
        "random positions": error(random.choice(len(east), _ADDED, replace=False)),
        "evenly spread ones": error(KDTree(pool.plane_km).query(regions.mean())[1]),
        "filling the widest gaps": error(farthest_first(pool.plane_km, first.plane_km, _ADDED)),
    }


TRIALS = [simulated, real_surveys]
