"""Kernels that take tiles of 64 cells down a tree, and average the leaves that they reach.

Cells that are alike share most of their paths, so 64 go down together as the bits of a mask.
"""

import numpy as np

from ..kernels import kernel
from .simd import GROUP_COLUMNS, TILE_CELLS, add_group, at_most, label_where, prefetch

TILES_AT_ONCE = 64
"""They go down a tree side by side, so that waiting for one node overlaps work on others."""
USUAL_LEAF = 5
"""The most samples in a leaf, unless they are tied."""

_ENTRY = np.dtype([("node", np.uint32), ("tile", np.uint32), ("mask", np.uint64)], align=True)
_RANGE = np.dtype([("least", np.float32), ("most", np.float32)], align=True)
# Three lists share one array, and each can hold every cell. A round length would make their
# entries compete for the same places in the processor's cache.
_ROOM = TILES_AT_ONCE * TILE_CELLS + 85
_STOPPED, _LEAVES = np.uint64(_ROOM), np.uint64(2 * _ROOM)


@kernel
def descent_space(tiles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `ranges` and `lists` that `reach_leaves` needs for `count` tiles. NaN is in no range.

    After those of each column in each tile come those of each column in all the tiles.
    """
    columns = len(tiles) // count
    ranges = np.empty(columns * (TILES_AT_ONCE + 1), _RANGE)
    for row in range(len(tiles)):
        least, most = np.float32(np.inf), np.float32(-np.inf)
        for value in tiles[row]:
            least, most = value if value < least else least, value if value > most else most
        own = ranges[row % columns * TILES_AT_ONCE + row // columns]
        own.least, own.most = least, most
        whole = ranges[columns * TILES_AT_ONCE + row % columns]
        whole.least = least if row < columns else min(least, whole.least)
        whole.most = most if row < columns else max(most, whole.most)
    return ranges, np.empty(3 * _ROOM, _ENTRY)


@kernel
def reach_leaves(
    nodes: np.ndarray,
    root: int,
    tiles: np.ndarray,
    masks: np.ndarray,
    ranges: np.ndarray,
    lists: np.ndarray,
) -> np.ndarray:
    """An entry for each leaf that each tile reaches. They last until `lists` is used again.

    Most thresholds lie outside a tile's range, and it moves on whole. The other entries stop, to
    have their cells compared.
    """
    one, columns = np.uint64(1), np.uint64(len(tiles) // len(masks))
    while nodes[root].column >= 0:
        top = nodes[root]
        whole = ranges[np.int64(columns) * TILES_AT_ONCE + top.column]
        if whole.least <= top.value < whole.most:
            break
        root = top.link + (top.value < whole.least)
    moving, reached = np.uint64(0), _LEAVES
    for index in range(len(masks)):
        _put(lists, moving, root, index, masks[index])
        moving += np.uint64(masks[index] != 0)
    # Without branches, which no processor could predict: an entry is always written, and kept only
    # by moving past it.
    while moving:
        count, moving, stopped = moving, np.uint64(0), _STOPPED
        for place in range(count):
            number, tile, mask = lists[place].node, lists[place].tile, lists[place].mask
            node = nodes[number]
            own = ranges[np.uint64(max(node.column, 0) * TILES_AT_ONCE) + tile]
            all_right, all_left = node.value < own.least, node.value >= own.most
            child = np.uint32(node.link + all_right)
            moves = np.uint64((node.column >= 0) & (all_right | all_left))
            prefetch(nodes, child)
            _put(lists, moving, child, tile, mask)
            _put(lists, stopped, number, tile, mask)
            moving += moves
            stopped += one - moves
        for place in range(_STOPPED, stopped):
            number, tile, mask = lists[place].node, lists[place].tile, lists[place].mask
            node = nodes[number]
            is_split, row = node.column >= 0, tile * columns + np.uint64(max(node.column, 0))
            left, first_child = at_most(tiles, row, node.value) & mask, node.link
            _put(lists, reached, number, tile, mask)
            reached += np.uint64(not is_split)
            _put(lists, moving, first_child, tile, left)
            moving += np.uint64(is_split & (left != 0))
            _put(lists, moving, first_child + 1, tile, mask ^ left)
            moving += np.uint64(is_split & (left != mask))
    return lists[_LEAVES:reached]


@kernel(inline="always")
def _put(entries: np.ndarray, place: int, node: int, tile: int, mask: int) -> None:
    entry = entries[place]
    entry.node, entry.tile, entry.mask = node, tile, mask


@kernel
def sum_leaf_means(
    nodes: np.ndarray,
    roots: np.ndarray,
    tiles: np.ndarray,
    masks: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    """Over the trees of one forest: (cells, 8), from `values`, which is (samples, 8)."""
    cells = masks.shape[1] * TILE_CELLS
    sums = np.zeros((cells, GROUP_COLUMNS), np.float32)
    ranges, lists = descent_space(tiles, masks.shape[1])
    # Row 0 stays empty, for the cells that skip a tree. Each cell's label is its leaf's row.
    means, labels = np.zeros((cells + 1, GROUP_COLUMNS), np.float32), np.empty(cells, np.uint16)
    for tree in range(len(roots)):
        own = masks[tree if len(masks) > 1 else 0]
        leaves = reach_leaves(nodes, roots[tree], tiles, own, ranges, lists)
        for cell in range(cells):
            labels[cell] = 0
        for leaf in range(len(leaves)):
            first = nodes[leaves[leaf].node].link
            prefetch(members, first)
            prefetch(draws, first)
            label_where(labels, leaves[leaf].tile, leaves[leaf].mask, leaf + 1)
        for leaf in range(len(leaves)):
            node, row = nodes[leaves[leaf].node], np.uint64(leaf + 1)
            size = -node.column
            for column in range(GROUP_COLUMNS):
                means[row, column] = 0
            # A loop of fixed length, whose end the processor can predict.
            for member in range(USUAL_LEAF):
                place = np.uint64(node.link + min(member, size - 1))
                weight = np.float32(draws[place] * (member < size)) * node.value
                add_group(means, row, values, members[place], weight)
            for member in range(USUAL_LEAF, size):
                place = np.uint64(node.link + member)
                add_group(means, row, values, members[place], np.float32(draws[place]) * node.value)
        for cell in range(cells):
            add_group(sums, cell, means, labels[cell], 1)
    return sums
