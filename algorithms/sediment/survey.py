"""The usable samples with their predictors, as every method here takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..errors import InputError
from ..forest.growing import Design
from ..partitions import connected_parts
from ..translation import tr
from .places import Plane
from .targets import Fractions, Target

MOST_CATEGORIES = 64
LEAST_STATIONS = 10

Category = float | str


@dataclass(frozen=True)
class Predictor:
    """One with `categories` is unordered: trees see a column of 0 and 1 for each of them."""

    name: str
    categories: tuple[Category, ...] = ()

    @classmethod
    def categorical(cls, name: str, values: np.ndarray) -> "Predictor":
        # In order of appearance, so that not even a tie between splits depends on the codes.
        categories = tuple(pd.unique(values).tolist())
        if len(categories) > MOST_CATEGORIES:
            raise InputError(
                tr(
                    "{name} has {count} categories, and at most {most} are allowed. Merge some, "
                    "or give it as a number.",
                    name=name,
                    count=len(categories),
                    most=MOST_CATEGORIES,
                )
            )
        return cls(name, categories)


def encode(predictors: Sequence[Predictor], values: Sequence[np.ndarray] | np.ndarray) -> Design:
    """From the values of each predictor. A category that training never saw is 0 in all columns."""
    columns = [
        [row == category for category in predictor.categories] or [row]
        for predictor, row in zip(predictors, values, strict=True)
    ]
    return Design(np.vstack(columns, dtype=np.float32), predictor_of_columns(predictors))


def predictor_of_columns(predictors: Sequence[Predictor]) -> np.ndarray:
    """The number of the predictor behind each column."""
    return np.repeat(np.arange(len(predictors)), [len(p.categories) or 1 for p in predictors])


@dataclass(frozen=True, eq=False)
class Survey:
    """`measured` is what the `target` describes: by default mud, sand and gravel, (3, samples).

    Samples with the same number in `stations` stay on one side of every split.
    `plane_km` is (samples, 2), east and north, or None if the samples have no positions. A model
    uses position only if their `plane` is given too. `map_points_km` are points on that plane which
    are spread evenly over the map to be made; without them, the map is the samples' convex hull.
    """

    predictors: Sequence[Predictor]
    design: Design
    measured: np.ndarray
    stations: np.ndarray
    plane_km: np.ndarray | None = None
    plane: Plane | None = None
    map_points_km: np.ndarray | None = None
    target: Target = field(default_factory=Fractions)

    def __post_init__(self) -> None:
        if isinstance(self.target, Fractions):
            closed = self.measured / (self.measured.sum(axis=0) / 100)
            object.__setattr__(self, "measured", closed)
        if (count := len(np.unique(self.stations))) < LEAST_STATIONS:
            raise InputError(
                tr(
                    "The usable samples come from {count} separate stations or cells, and a model "
                    "needs at least {least}. Add samples, or choose a finer grid.",
                    count=count,
                    least=LEAST_STATIONS,
                )
            )
        if np.isclose(self.measured, self.measured[:, :1], 1e-7, 0).all():
            raise InputError(
                tr("All samples have the same fractions. Check the chosen fields.")
                if isinstance(self.target, Fractions)
                else tr(
                    "All samples have the same {name}. Check the chosen field.",
                    name=self.target.name,
                )
            )


def join_repeats(count: int, *labels: np.ndarray) -> np.ndarray:
    """Station numbers for `count` samples: those that share a label, in any array, share one.

    >>> join_repeats(4, np.array([5, 5, 6, 7]), np.array([None, "a", "a", None])).tolist()
    [0, 0, 0, 1]
    """
    samples = np.arange(count)
    firsts = [samples]
    for label in labels:
        codes = pd.factorize(label)[0]
        _, first, index = np.unique(codes, return_index=True, return_inverse=True)
        firsts.append(np.where(codes < 0, samples, first[index]))
    return connected_parts(count, np.tile(samples, len(firsts)), np.concatenate(firsts))
