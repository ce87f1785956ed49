"""The area of applicability (Meyer and Pebesma 2021): where the validation's scores hold."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from ..forest.growing import Design
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress

_MOST_FOR_MEAN_DISTANCE = 3000


@dataclass(frozen=True, eq=False)
class Applicability:
    """`features` are the training samples'. Times `scales`, they are 1 apart on average."""

    features: np.ndarray
    scales: np.ndarray
    limit: float

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.features.T * self.scales)

    def dissimilarity(self, features: np.ndarray) -> np.ndarray:
        """The distance from each cell of (columns, cells) to the nearest training sample."""
        return self._tree.query(features.T * self.scales)[0]


def fit_applicability(
    design: Design,
    importance: np.ndarray,
    folds: np.ndarray,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Applicability:
    """The limit is the upper whisker of the samples' distances to the other folds."""
    features = design.features
    spread = np.where(np.ptp(features, axis=1) > 0, features.std(axis=1, dtype=float), np.inf)
    scales = importance.clip(0)[design.predictor_of_column] / spread
    if not scales.any():
        scales = 1 / spread
    count = features.shape[1]
    chosen = np.random.default_rng(0).permutation(count)[:_MOST_FOR_MEAN_DISTANCE]
    scales /= pdist(features.T[chosen] * scales).mean() or 1

    distances = np.empty(count)
    for fold, part in progress.each(np.unique(folds).tolist()):
        others = Applicability(features[:, folds != fold], scales, 0)
        held = np.flatnonzero(folds == fold)
        pieces = [held[piece] for piece in slices(len(held), 512)]
        fill_pieces(distances, partial(_distances, others, features), pieces, part, executor)
    lower, upper = np.quantile(distances, [0.25, 0.75])
    limit = distances[distances <= upper + 1.5 * (upper - lower)].max()
    return Applicability(features, scales, float(limit))


def _distances(others: Applicability, features: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return others.dissimilarity(features[:, chosen])
