"""Kernels that find the samples' weights for tiles of 64 cells.

The leaves that a tile reaches add to a table of weights, with a row per sample and a column per
cell. Every mean and quantile is read from that table.
"""

import numpy as np

from ..kernels import kernel
from .descent_kernels import USUAL_LEAF, descent_space, reach_leaves
from .simd import (
    TILE_CELLS,
    add_scaled,
    add_where,
    at_most,
    clear,
    highest_bit,
    lowest_bit,
    prefetch,
)
from .tree_kernels import NODE

TAIL = 0.025
"""The weight outside each end of an interval."""

PAGE = 128
"""Each tile lists its visits in pages of this many, so that the part in use lies together."""
VISIT = np.dtype([*NODE.descr, ("mask", np.uint64)], align=True)
# A tail that holds its share exactly must count as full, despite float32 sums.
_NEARLY = 1 - 2e-5


@kernel
def descend(
    nodes: np.ndarray, roots: np.ndarray, tiles: np.ndarray, masks: np.ndarray, visits: np.ndarray
) -> np.ndarray:
    """List in `visits` the leaves that each tile reaches in each forest, and count them."""
    page, tile_count, targets = np.uint64(PAGE), masks.shape[1], roots.shape[1]
    ends = np.zeros((targets, tile_count), np.uint64)
    ranges, lists = descent_space(tiles, tile_count)
    for target in range(targets):
        for tree in range(len(roots)):
            own = masks[tree if len(masks) > 1 else 0]
            leaves = reach_leaves(nodes, roots[tree, target], tiles, own, ranges, lists)
            for leaf in range(len(leaves)):
                node, tile = nodes[leaves[leaf].node], leaves[leaf].tile
                end = ends[target, tile]
                visit = visits[target, end // page, tile, end % page]
                visit.column, visit.value, visit.link = node.column, node.value, node.link
                visit.mask = leaves[leaf].mask
                ends[target, tile] += np.uint64(1)
    return ends


@kernel
def weigh_visits(
    visits: np.ndarray,
    ends: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    trees_used: np.ndarray,
    weights: np.ndarray,
    results: np.ndarray,
) -> None:
    """Weighted sums and bounds for each tile. A sample takes the next slot when it is first met."""
    targets, (samples, quantities) = len(visits), values.shape
    slots, met = np.empty(samples, np.int32), np.empty(samples + 1, np.uint32)
    for sample in range(samples):
        slots[sample] = -1
    entries = np.empty((PAGE * USUAL_LEAF + samples + USUAL_LEAF, 2), np.uint32)
    present = np.empty((len(order), samples // 64 + 1), np.uint64)
    excess = np.empty((1, TILE_CELLS), np.float32)
    for tile in range(len(results)):
        used, result = 0, results[tile]
        for target in range(targets):
            count = np.int64(ends[target, tile])
            for first in range(0, count, PAGE):
                leaves = visits[target, first // PAGE, tile, : count - first]
                used = _weigh(leaves, members, draws, entries, slots, met, used, weights, target)

        _mark_ranks(met[:used], ranks, present)
        for slot in range(used):
            for target in range(targets):
                add_scaled(
                    result, target, weights, target * samples + slot, values[met[slot], target]
                )
        for quantity in range(quantities):
            if quantity == targets:
                _pool(weights, met[:used], values, result)
            if quantity < len(order):
                table, forests = (quantity, 1) if quantity < targets else (0, targets)
                for end in range(2):
                    for cell in range(TILE_CELLS):
                        tail = TAIL * _NEARLY * forests * trees_used[tile, cell]
                        excess[0, cell] = -tail if tail else 1
                    bound = result[quantities + 2 * quantity + end :]
                    _bound(
                        weights[table], slots, present[quantity], order[quantity],
                        values[:, quantity], end, excess, bound,
                    )  # fmt: skip
        for slot in range(used):
            slots[met[slot]] = -1


@kernel
def _weigh(
    leaves: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    entries: np.ndarray,
    slots: np.ndarray,
    met: np.ndarray,
    used: int,
    weights: np.ndarray,
    target: int,
) -> int:
    """Add leaves to the table of their forest, and give the number of slots now in use.

    Listing their samples first leaves loops whose branches the processor can predict.
    """
    samples, done = len(slots), 0
    while done < len(leaves):
        count = np.uint64(0)
        while done < len(leaves) and count < PAGE * USUAL_LEAF:
            first, size = leaves[done].link, -leaves[done].column
            prefetch(members, first)
            prefetch(draws, first)
            for member in range(USUAL_LEAF):
                free = count + np.uint64(member)
                entries[free, 0], entries[free, 1] = first + member, done
            for member in range(USUAL_LEAF, size):
                free = count + np.uint64(member)
                entries[free, 0], entries[free, 1] = first + member, done
            count += np.uint64(size)
            done += 1
        before = used
        for entry in range(count):
            sample = members[entries[entry, 0]]
            is_new = slots[sample] < 0
            slots[sample] += is_new * (used + 1)
            met[np.uint64(used)] = sample
            used += is_new
        for forest in range(len(weights)):
            for slot in range(before, used):
                clear(weights, forest * samples + slot)
        for entry in range(count):
            place, leaf = entries[entry, 0], leaves[entries[entry, 1]]
            row = target * samples + slots[members[place]]
            add_where(weights, row, leaf.mask, np.float32(draws[place]) * leaf.value)
    return used


@kernel
def _pool(weights: np.ndarray, met: np.ndarray, values: np.ndarray, result: np.ndarray) -> None:
    """Add all forests' weights into the first table, and use it for the remaining quantities."""
    targets, (samples, quantities) = len(weights), values.shape
    for slot in range(len(met)):
        for target in range(1, targets):
            add_scaled(weights, slot, weights, target * samples + slot, 1)
        for quantity in range(targets, quantities):
            value = values[met[slot], quantity]
            if value != 0:
                add_scaled(result, quantity, weights, slot, value / np.float32(targets))


@kernel
def _mark_ranks(samples: np.ndarray, ranks: np.ndarray, present: np.ndarray) -> None:
    """Sorts the samples for each quantity, by setting a bit at the rank of each."""
    for quantity in range(len(present)):
        for word in range(present.shape[1]):
            present[quantity, word] = 0
    for sample in samples:
        for quantity in range(len(present)):
            rank = np.uint64(ranks[sample, quantity])
            present[quantity, rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))


@kernel
def _bound(
    weights: np.ndarray,
    slots: np.ndarray,
    present: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    from_top: int,
    excess: np.ndarray,
    bound: np.ndarray,
) -> None:
    """One quantile for each cell, counted from the lowest or the highest sample.

    `excess` starts at minus the weight of the tail. Samples add their weights in sorted order, and
    the quantile is the value of the sample that makes it positive.
    """
    waiting = at_most(excess, 0, 0)
    for step in range(len(present)):
        word = len(present) - 1 - step if from_top else step
        bits = present[word]
        while bits:
            bit = highest_bit(bits) if from_top else lowest_bit(bits)
            bits ^= np.uint64(1) << np.uint64(bit)
            sample = order[np.uint64(64 * word + bit)]
            add_scaled(excess, 0, weights, slots[sample], 1)
            still = at_most(excess, 0, 0)
            add_where(bound, 0, waiting ^ still, values[sample])
            waiting = still
        if not waiting:
            break
