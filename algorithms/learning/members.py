"""The members of the ensemble, each of which predicts every quantity in its own way."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..forest.bags import Bags
from ..forest.growing import Forests, grow_extra_forest
from ..progress import SILENT, Progress
from .additive import fit_additive
from .kriging import Correlogram, Sites
from .screening import column_uses

MEMBERS = ("forest", "position_forest", "regression_kriging", "additive_model")
DIRECTIONS = 8

_SHARE_TRIED, _SHARE_TRIED_WITH_POSITION = 1 / 2, 1 / 3
# A tree that uses position needs the nearest samples. A bootstrap sample would hold only 63%.
_SUBSAMPLE = 0.8


class ModelInputs(NamedTuple):
    """`features` is (columns, points). `plane_km` is (points, 2), or None without positions."""

    features: np.ndarray
    plane_km: np.ndarray | None = None

    def chosen(self, index: np.ndarray) -> "ModelInputs":
        plane_km = None if self.plane_km is None else self.plane_km[index]
        return ModelInputs(np.ascontiguousarray(self.features[:, index]), plane_km)

    def with_position(self) -> np.ndarray:
        """The features, and then the position along each of eight directions.

        Splits on east and north alone would draw boxes.
        """
        angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
        east, north = np.asarray(self.plane_km).T
        along = np.outer(np.cos(angles), east) + np.outer(np.sin(angles), north)
        return np.vstack([self.features, along], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Members:
    """All that is kept of the members. The rest is quick to work out for any quantities.

    `weights` has one for each sample. Without positions, members that need them repeat `forest`.
    """

    samples: ModelInputs
    weights: np.ndarray
    forest: Forests
    position_forest: Forests | None = None
    correlograms: tuple[Correlogram, ...] = ()
    """One for the forest's residuals (fitted to the values), and one for the additive model's."""


def fit_members(
    samples: ModelInputs,
    values: np.ndarray,
    bags: Bags,
    trees: int,
    share_tried: float = 0,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Members:
    """For the quantities `values`, (quantities, samples), by which the model will be judged."""
    has_position, columns = samples.plane_km is not None, len(samples.features)
    screening, first, second = progress.split(0.3, 1, 1.5 * has_position)
    features = samples.with_position() if has_position else samples.features
    uses = column_uses(features, columns, values, bags, 2 * trees, screening, executor)
    ranks = _ranks_in_units(values)
    chances = uses[:columns] * (share_tried or _SHARE_TRIED)
    forest = grow_extra_forest(samples.features, ranks, bags, trees, chances, first, executor)
    weights = bags.sample_weights()
    if samples.plane_km is None:
        return Members(samples, weights, forest)
    chances = uses * (share_tried or _SHARE_TRIED_WITH_POSITION)
    known = ranks, replace(bags, subsample=_SUBSAMPLE), trees
    position_forest = grow_extra_forest(features, *known, chances, second, executor)
    additive = fit_additive(*samples, values, weights, slice(None)).predict(*samples)
    sites, means = Sites.of(samples.plane_km), values.mean(axis=1, keepdims=True)
    correlograms = tuple(sites.fit_correlogram(values - trend) for trend in (means, additive))
    return Members(samples, weights, forest, position_forest, correlograms)


def _ranks_in_units(values: np.ndarray) -> np.ndarray:
    """Each row's ranks, with the row's own spread. Splits on them do not chase extreme samples."""
    ranks = pd.DataFrame(values.T).rank().to_numpy().T
    spreads = ranks.std(axis=1, keepdims=True)
    return ranks * values.std(axis=1, keepdims=True) / np.where(spreads > 0, spreads, 1)
