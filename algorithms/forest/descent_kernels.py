"""Kernels that take tiles of 64 cells down a tree, and average the leaves that they reach.

Cells that are alike share most of their paths, so 64 go down together as the bits of a mask.
"""

import numpy as np

from ..kernels import kernel
from .simd import GROUP_COLUMNS, TILE_CELLS, add_group, at_most, label_where, prefetch

TILES_AT_ONCE = 64
"""They go down a tree side by side, so that waiting for one node overlaps work on others."""
QUEUE = 2 * TILES_AT_ONCE * TILE_CELLS
NODE_STEP = np.uint64(256)
"""An entry in a queue is two numbers: a node times this, plus a tile; and that tile's mask."""
USUAL_LEAF = 5
"""The most samples in a leaf, unless they are tied."""


@kernel
def reach_leaves(
    nodes: np.ndarray,
    root: int,
    tiles: np.ndarray,
    masks: np.ndarray,
    queue: np.ndarray,
    leaves: np.ndarray,
) -> np.uint64:
    """Write an entry to `leaves` for each leaf that each tile reaches, and count them."""
    one, last, columns = np.uint64(1), np.uint64(QUEUE - 1), len(tiles) // len(masks)
    head = tail = reached = np.uint64(0)
    for index in range(len(masks)):
        queue[tail, 0], queue[tail, 1] = (
            np.uint64(root) * NODE_STEP + np.uint64(index),
            masks[index],
        )
        tail += np.uint64(masks[index] != 0)
    # Without branches, which no processor could predict: an entry is always written, and kept only
    # by moving past it.
    while head < tail:
        for place in range(head, tail):
            entry, mask = queue[place & last, 0], queue[place & last, 1]
            node, tile = nodes[entry // NODE_STEP], entry % NODE_STEP
            column, child = node.column, np.uint64(node.link) * NODE_STEP + tile
            prefetch(nodes, node.link if column >= 0 else 0)
            left = at_most(tiles, np.int64(tile) * columns + max(column, 0), node.value) & mask
            leaves[reached, 0], leaves[reached, 1] = entry, mask
            reached += np.uint64(column < 0)
            queue[tail & last, 0], queue[tail & last, 1] = child, left
            tail += np.uint64((column >= 0) & (left != 0))
            queue[tail & last, 0], queue[tail & last, 1] = child + NODE_STEP, mask ^ left
            tail += np.uint64((column >= 0) & (left != mask))
            head += one
    return reached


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
    queue, leaves = np.empty((QUEUE, 2), np.uint64), np.empty((QUEUE, 2), np.uint64)
    # Row 0 stays empty, for the cells that skip a tree. Each cell's label is its leaf's row.
    means, labels = np.zeros((cells + 1, GROUP_COLUMNS), np.float32), np.empty(cells, np.uint16)
    for tree in range(len(roots)):
        own = masks[tree if len(masks) > 1 else 0]
        reached = reach_leaves(nodes, roots[tree], tiles, own, queue, leaves)
        for cell in range(cells):
            labels[cell] = 0
        for leaf in range(reached):
            first = nodes[leaves[leaf, 0] // NODE_STEP].link
            prefetch(members, first)
            prefetch(draws, first)
            label_where(labels, leaves[leaf, 0] % NODE_STEP, leaves[leaf, 1], leaf + 1)
        for leaf in range(reached):
            node, row = nodes[leaves[leaf, 0] // NODE_STEP], np.uint64(leaf + 1)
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
