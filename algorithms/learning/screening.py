"""Finds the predictors that say little, so that the ensemble's trees try them less often."""

from concurrent.futures import Executor

import numpy as np

from ..forest.bags import Bags
from ..forest.growing import Design, grow_extra_forest
from ..forest.importance import permutation_importance
from ..progress import SILENT, Progress

_LEADING_SHARE = 0.9
_LEAST_USE = 0.05
_SHARE_TRIED = 0.5
# The more samples, the fewer trees it takes to rank the predictors.
_TREES_TIMES_SAMPLES, _LEAST_TREES, _MOST_TREES = 200_000, 8, 200


def column_uses(
    features: np.ndarray,
    screened: int,
    values: np.ndarray,
    bags: Bags,
    most_trees: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> np.ndarray:
    """For each column of `features`, how often to try it: 1, or a twentieth as often.

    Only the first `screened` are judged, by their permutation importance in a pilot forest. The
    leading ones, with 90% of that importance, get 1, and so do the columns that are not judged.
    """
    growing, shuffling = progress.split(1, 1)
    trees = int(np.clip(_TREES_TIMES_SAMPLES // values.shape[1], _LEAST_TREES, _MOST_TREES))
    trees = min(trees, most_trees)
    pilot = grow_extra_forest(features, values, bags, trees, _SHARE_TRIED, growing, executor)
    design = Design(features, np.arange(len(features)).clip(max=screened))
    losses = permutation_importance(pilot, design, values, bags, shuffling, executor)
    importance = losses.sum(axis=(0, 1))[:screened].clip(0)
    falling = np.sort(importance)[::-1]
    last_leading = falling[np.searchsorted(falling.cumsum(), _LEADING_SHARE * falling.sum())]
    uses = np.ones(len(features))
    uses[:screened][importance < last_leading] = _LEAST_USE
    return uses
