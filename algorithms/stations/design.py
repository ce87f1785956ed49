"""A network of stations, chosen on all steps, with its score on steps that were held out."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..parallel import map_reporting, single_threaded_blas
from ..progress import SILENT, Progress
from ..translation import tr
from .baselines import even_network, random_network
from .fields import Field
from .scoring import FOLDS, Fit, fit_stations, fold_steps, held_out
from .search import Sites, choose_stations

RANDOM_NETWORKS = 10
_MOST_SIZES = 20
_SCORED_CELLS = 4000
_FEWEST_STEPS, _STEPS_PER_STATION = 20, 3


@dataclass(frozen=True, eq=False)
class Design:
    """`cells` has the `existing` stations and then the new ones. `fits` goes with `names`.

    The scores are shares of variance on held-out steps, (folds, variables, sizes), whose sum over
    the folds is the whole score. `random` has its networks as a last axis.
    """

    names: list[str]
    cells: np.ndarray
    existing: int
    fits: list[Fit]
    sizes: np.ndarray
    chosen: np.ndarray
    even: np.ndarray
    random: np.ndarray

    @property
    def added(self) -> np.ndarray:
        return np.mean([fit.added for fit in self.fits], axis=0)

    @property
    def lost(self) -> np.ndarray:
        return np.mean([fit.lost for fit in self.fits], axis=0)

    @property
    def explained(self) -> float:
        return float(self.added.sum())

    @property
    def held_out(self) -> float:
        return float(_whole(self.chosen)[-1])

    def curve(self) -> pd.DataFrame:
        random = _whole(self.random)
        return pd.DataFrame(
            {
                "stations": self.sizes,
                "fitted": self.added.cumsum()[self.sizes - 1],
                "held_out": _whole(self.chosen),
                "even": _whole(self.even),
                "random": random.mean(axis=1),
                "random_low": random.min(axis=1),
                "random_high": random.max(axis=1),
            }
        )

    def is_ahead_of(self, other: np.ndarray | float) -> bool:
        """Whether the whole network beats these scores by over two standard errors of the folds."""
        lead = (self.chosen - other)[..., -1].mean(axis=1)
        return bool(lead.mean() > 2 * lead.std(ddof=1) / np.sqrt(FOLDS))


def design_network(
    fields: Sequence[Field],
    sites: Sites,
    count: int,
    seed: int = 0,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Design:
    """Each fold chooses its own stations, so that the score allows for the choice too."""
    fixed, total = len(sites.existing), len(sites.existing) + count
    _check(fields, sites, count)
    choosing, testing, fitting = progress.split(2, 7, 1)
    with single_threaded_blas():
        cells = choose_stations(fields, [slice(None)] * len(fields), sites, count, choosing)
        folds = [fold_steps(field) for field in fields]
    sizes = np.unique(np.linspace(1, total, _MOST_SIZES).round().astype(int))
    # A network that is only scored is compared with networks that start from nothing.
    rivals = sites if count else sites.without_existing(fields[0].series.grid.positions)
    kept, random = len(rivals.existing), np.random.default_rng(seed)
    areas = fields[0].series.grid.area_km2
    others = [even_network(rivals, fields[0], max(0, size - kept))[:size] for size in sizes]
    others += [random_network(rivals, areas, total - kept, random) for _ in range(RANDOM_NETWORKS)]

    def score(fold: int, own: Progress) -> np.ndarray:
        """(variables, sizes, chosen + even + random networks + the error of the mean)"""
        stations = choose_stations(fields, [steps[fold][0] for steps in folds], sites, count, own)
        scores = []
        for field, steps in zip(fields, folds, strict=True):
            own.check()
            sample = field.sample(_SCORED_CELLS, 0.9)
            (chosen, *rest), error = held_out(field, [stations, *others], *steps[fold], sample)
            even = [removed[-1] for removed in rest[: len(sizes)]]
            drawn = [removed[sizes - 1] for removed in rest[len(sizes) :]]
            scores.append(np.column_stack([chosen[sizes - 1], even, *drawn, [error] * len(sizes)]))
        return np.array(scores)

    scores = np.array(list(map_reporting(score, range(FOLDS), testing, executor)))
    shares = scores[..., :-1] / scores[..., -1:].sum(axis=0)
    fits = [fit_stations(field, cells, part, executor) for field, part in fitting.each(fields)]
    names = [field.series.name for field in fields]
    return Design(names, cells, fixed, fits, sizes, shares[..., 0], shares[..., 1], shares[..., 2:])


def _whole(scores: np.ndarray) -> np.ndarray:
    return scores.sum(axis=0).mean(axis=0)


def _check(fields: Sequence[Field], sites: Sites, count: int) -> None:
    total = len(sites.existing) + count
    if count > len(sites.free):
        raise InputError(
            tr(
                "COUNT is {count}, but only {cells} sea cells can take a new station. Lower it, or "
                "widen ALLOWED and MASK.",
                count=count,
                cells=len(sites.free),
            )
        )
    shortest = min(fields, key=lambda field: field.steps)
    if shortest.steps < (needed := max(_FEWEST_STEPS, _STEPS_PER_STATION * total)):
        raise InputError(
            tr(
                "{name} has {steps} usable time steps, and a network of {count} needs at least "
                "{needed}. Give a longer record, or fewer stations.",
                name=shortest.series.name,
                steps=shortest.steps,
                count=total,
                needed=needed,
            )
        )
