"""Means and intervals from the weights that forests give the training samples."""

import math
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from .bags import Bags
from .forest import Forests
from .lanes import LANES
from .tiles import ABREAST, PAGE, VISIT, descend, summarise_visits


class Responses(NamedTuple):
    """What is known at the training samples: `values` is (samples, quantities).

    The first quantities are the forests' own targets, each weighted by its forest alone; the rest
    take the mean of all forests' weights. Those with a row in `order` get an interval.
    """

    values: np.ndarray
    order: np.ndarray
    ranks: np.ndarray

    @classmethod
    def of(cls, quantities: np.ndarray, intervals: int = 0) -> "Responses":
        """From (quantities, samples), of which the first `intervals` get one."""
        order = np.argsort(quantities[:intervals], axis=1, kind="stable")
        ranks = np.ascontiguousarray(np.argsort(order, axis=1).T, np.uint32)
        return cls(np.ascontiguousarray(quantities.T, np.float32), order.astype(np.uint32), ranks)


def summarise(
    forests: Forests, responses: Responses, features: np.ndarray, voters: np.ndarray | None = None
) -> np.ndarray:
    """For each cell of `features`, (columns, cells): the means, then each lower and upper bound.

    It is fastest where each run of 64 cells is alike. A cell with a NaN gets NaN.
    `voters`, (trees, cells), limits each cell to some of the trees.
    """
    columns, cells = features.shape
    count = -(-cells // LANES)
    (samples, quantities), (trees, targets) = responses.values.shape, forests.roots.shape
    tiles = _aligned((count, columns, LANES))
    padded = np.pad(features, [(0, 0), (0, -cells % LANES)], constant_values=np.nan)
    tiles[:] = padded.reshape(columns, count, LANES).swapaxes(0, 1)
    takes_part = ~np.isnan(padded).any(axis=0, keepdims=True)
    if voters is not None:
        takes_part = takes_part & np.pad(voters, [(0, 0), (0, -cells % LANES)])
    votes = (takes_part.sum(axis=0) * (trees // len(takes_part))).reshape(count, LANES)
    masks = np.packbits(takes_part, axis=1, bitorder="little").copy().view(np.uint64)

    result = np.zeros((count, quantities + 2 * len(responses.order), LANES), np.float32)
    # Of these two, only the rows that are used ever take up memory.
    weights = _aligned((targets, samples, LANES))
    visits = np.empty((targets, trees * LANES // PAGE + 1, ABREAST, PAGE), VISIT)
    for group in slices(count, ABREAST):
        rows = tiles[group].reshape(-1, LANES)
        ends = descend(forests.nodes, forests.roots, rows, masks[:, group].copy(), visits)
        summarise_visits(
            visits,
            ends,
            forests.members,
            forests.draws,
            *responses,
            votes[group],
            weights,
            result[group],
        )
    summary = result.swapaxes(0, 1).reshape(result.shape[1], -1)
    summary[:quantities] /= np.maximum(votes.ravel(), 1)
    summary[:, votes.ravel() == 0] = np.nan
    return summary[:, :cells]


def tiles_per_piece(forests: Forests) -> int:
    """As many as take well under a second, so that a cancelled run stops soon."""
    return ABREAST * min(max(1, 4000 // forests.roots.size), 8)


def summarise_points(
    forests: Forests,
    responses: Responses,
    features: np.ndarray,
    out_of: Bags | None = None,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> np.ndarray:
    """As `summarise`, for points in any order.

    With `out_of`, they are the training samples, each judged by the trees whose bags lack it.
    """
    spread = features.std(axis=1, keepdims=True)
    alike_together = KDTree((features / np.where(spread > 0, spread, 1)).T).indices
    voters = out_of.absences(len(forests.roots), progress) if out_of else None
    size = LANES * tiles_per_piece(forests) // 2
    pieces = [alike_together[piece] for piece in slices(len(alike_together), size)]
    work = partial(_summarise_chosen, forests, responses, features, voters)
    summary = np.hstack(list(map_pieces(work, pieces, progress, executor)))
    return summary[:, np.argsort(alike_together)]


def _summarise_chosen(
    forests: Forests,
    responses: Responses,
    features: np.ndarray,
    voters: np.ndarray | None,
    chosen: np.ndarray,
) -> np.ndarray:
    own_voters = None if voters is None else voters[:, chosen]
    return summarise(forests, responses, features[:, chosen], own_voters)


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty float32 array whose rows do not straddle cache lines."""
    size = math.prod(shape)
    room = np.empty(size + LANES, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + size].reshape(shape)
