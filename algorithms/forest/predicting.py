"""Means and intervals from the weights that forests give the training samples."""

import math
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from .descent_kernels import TILES_AT_ONCE, sum_leaf_means
from .growing import Forests
from .simd import GROUP_COLUMNS, TILE_CELLS
from .tile_kernels import PAGE, VISIT, descend, weigh_visits


class SampleValues(NamedTuple):
    """The quantities to predict, as measured: `values` is (samples, quantities).

    The first quantities are the forests' own targets, each weighted by its forest alone; the rest
    take the mean of all forests' weights. The quantities that get an interval have a row in
    `order`, which sorts the samples, and a column in `ranks`, which is its inverse.
    """

    values: np.ndarray
    order: np.ndarray
    ranks: np.ndarray

    @classmethod
    def of(cls, quantities: np.ndarray, intervals: int = 0) -> "SampleValues":
        """From (quantities, samples), of which the first `intervals` get one."""
        order = np.argsort(quantities[:intervals], axis=1, kind="stable")
        ranks = np.ascontiguousarray(np.argsort(order, axis=1).T, np.uint32)
        return cls(np.ascontiguousarray(quantities.T, np.float32), order.astype(np.uint32), ranks)

    def for_means(self) -> "SampleValues":
        return SampleValues(self.values, self.order[:0], self.ranks[:, :0].copy())


def predict_cells(
    forests: Forests,
    sample_values: SampleValues,
    features: np.ndarray,
    uses_tree: np.ndarray | None = None,
    bounded: np.ndarray | None = None,
) -> np.ndarray:
    """For each cell of `features`, (columns, cells): the means, then each lower and upper bound.

    It is fastest where each run of 64 cells is alike. A cell with a NaN gets NaN.
    `uses_tree`, (trees, cells), limits each cell to some of the trees.
    `bounded` says which cells need their bounds. The others may get 0 instead, which is quicker.
    """
    columns, cells = features.shape
    count = -(-cells // TILE_CELLS)
    quantities, trees = sample_values.values.shape[1], len(forests.roots)
    padded = np.pad(features, [(0, 0), (0, -cells % TILE_CELLS)], constant_values=np.nan)
    tiles = padded.reshape(columns, count, TILE_CELLS).swapaxes(0, 1)
    takes_part = ~np.isnan(padded).any(axis=0, keepdims=True)
    if uses_tree is not None:
        takes_part = takes_part & np.pad(uses_tree, [(0, 0), (0, -cells % TILE_CELLS)])
    trees_used = (takes_part.sum(axis=0) * (trees // len(takes_part))).reshape(count, TILE_CELLS)
    masks = np.packbits(takes_part, axis=1, bitorder="little").copy().view(np.uint64)

    has_bounds = np.ones(count, bool)
    if bounded is not None:
        has_bounds = np.logical_or.reduceat(bounded, np.arange(count) * TILE_CELLS)
    summary = np.zeros((quantities + 2 * len(sample_values.order), count, TILE_CELLS), np.float32)
    for chosen, wanted in ((has_bounds, sample_values), (~has_bounds, sample_values.for_means())):
        if not chosen.any():
            continue
        own_tiles, own_masks = _aligned((chosen.sum(), columns, TILE_CELLS)), masks[:, chosen]
        own_tiles[:] = tiles[chosen]
        if len(wanted.order) or quantities > GROUP_COLUMNS:
            sums = _sums_by_weights(forests, wanted, own_tiles, own_masks, trees_used[chosen])
        else:
            sums = _sums_by_leaves(forests, wanted.values, own_tiles, own_masks)
        summary[: len(sums), chosen] = sums
    summary = summary.reshape(len(summary), -1)
    summary[:quantities] /= np.maximum(trees_used.ravel(), 1)
    summary[:, trees_used.ravel() == 0] = np.nan
    return summary[:, :cells]


def _sums_by_weights(
    forests: Forests,
    sample_values: SampleValues,
    tiles: np.ndarray,
    masks: np.ndarray,
    trees_used: np.ndarray,
) -> np.ndarray:
    """Each quantity's sum over the trees, and then the bounds: (rows, tiles, 64)."""
    (samples, quantities), (trees, targets) = sample_values.values.shape, forests.roots.shape
    count = len(tiles)
    result = np.zeros((count, quantities + 2 * len(sample_values.order), TILE_CELLS), np.float32)
    # Of these two, only the rows that are used ever take up memory.
    weights = _aligned((targets, samples, TILE_CELLS))
    visits = np.empty((targets, trees * TILE_CELLS // PAGE + 1, TILES_AT_ONCE, PAGE), VISIT)
    for group in slices(count, TILES_AT_ONCE):
        rows = tiles[group].reshape(-1, TILE_CELLS)
        ends = descend(forests.nodes, forests.roots, rows, masks[:, group].copy(), visits)
        weigh_visits(
            visits,
            ends,
            forests.members,
            forests.draws,
            *sample_values,
            trees_used[group],
            weights,
            result[group],
        )
    return result.swapaxes(0, 1)


def _sums_by_leaves(
    forests: Forests, values: np.ndarray, tiles: np.ndarray, masks: np.ndarray
) -> np.ndarray:
    """The same sums without bounds. For a few quantities, this is quicker than by weights."""
    (samples, quantities), targets = values.shape, forests.roots.shape[1]
    padded = _aligned((samples, GROUP_COLUMNS))
    padded[:, :quantities], padded[:, quantities:] = values, 0
    sums = np.zeros((quantities, len(tiles), TILE_CELLS), np.float32)
    for target, group in product(range(targets), slices(len(tiles), TILES_AT_ONCE)):
        own = tiles[group].reshape(-1, TILE_CELLS), masks[:, group].copy()
        roots = forests.roots[:, target].copy()
        found = sum_leaf_means(forests.nodes, roots, *own, forests.members, forests.draws, padded)
        found = found.T.reshape(GROUP_COLUMNS, -1, TILE_CELLS)
        sums[target, group] = found[target]
        sums[targets:, group] += found[targets:quantities] / targets
    return sums


def tiles_per_piece(forests: Forests) -> int:
    """A number of tiles that takes well under a second, so that a cancelled run stops soon."""
    return TILES_AT_ONCE * min(max(1, 4000 // forests.roots.size), 8)


def predict_points(
    forests: Forests,
    sample_values: SampleValues,
    features: np.ndarray,
    out_of_bag: bool = False,
    progress: Progress = SILENT,
    executor: Executor | None = None,
    bounded: np.ndarray | None = None,
) -> np.ndarray:
    """As `predict_cells`, for points in any order.

    With `out_of_bag`, the points are the training samples, each predicted by the trees without it.
    """
    spread = features.std(axis=1, keepdims=True)
    alike_together = KDTree((features / np.where(spread > 0, spread, 1)).T).indices
    uses_tree = forests.out_of_bag(features.shape[1]) if out_of_bag else None
    size = TILE_CELLS * tiles_per_piece(forests) // 2
    pieces = [alike_together[piece] for piece in slices(len(alike_together), size)]
    work = partial(_predict_chosen, forests, sample_values, features, uses_tree, bounded)
    summary = np.hstack(list(map_pieces(work, pieces, progress, executor)))
    return summary[:, np.argsort(alike_together)]


def _predict_chosen(
    forests: Forests,
    sample_values: SampleValues,
    features: np.ndarray,
    uses_tree: np.ndarray | None,
    bounded: np.ndarray | None,
    chosen: np.ndarray,
) -> np.ndarray:
    limits = (None if each is None else each[..., chosen] for each in (uses_tree, bounded))
    return predict_cells(forests, sample_values, features[:, chosen], *limits)


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty float32 array whose rows do not straddle cache lines."""
    size = math.prod(shape)
    room = np.empty(size + TILE_CELLS, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + size].reshape(shape)
