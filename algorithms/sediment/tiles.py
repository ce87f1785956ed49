"""Kernels that predict for tiles of 64 cells.

Cells that are alike share most of their paths, so 64 of them go down a tree together as the bits
of a mask. The leaves that they reach add to a table of weights, with a row per sample and a lane
per cell, from which every mean and quantile is read.
"""

import numpy as np
from numba import njit

from .lanes import LANES, add_scaled, add_where, at_most, clear, lowest_bit, prefetch
from .trees import NODE

TAIL = 0.025
"""The weight outside each end of an interval."""

# Tiles that go down a tree side by side, so that waiting for one node overlaps work on others.
ABREAST = 32
_QUEUE = 2 * ABREAST * LANES
_LEAVES_AHEAD = 12
VISIT = np.dtype([*NODE.descr, ("mask", np.uint64)], align=True)
# A tail that holds its share exactly must count as full, despite float32 sums.
_NEARLY = 1 - 2e-5


@njit(nogil=True, cache=True)
def descend(
    nodes: np.ndarray, roots: np.ndarray, tiles: np.ndarray, masks: np.ndarray, visits: np.ndarray
) -> np.ndarray:
    """List in `visits` the leaves that each tile reaches in each forest, and count them."""
    one, last = np.uint64(1), np.uint64(_QUEUE - 1)
    abreast, targets = masks.shape[1], roots.shape[1]
    columns = len(tiles) // abreast
    ends = np.zeros((targets, abreast), np.uint64)
    # An entry is a node with its tile, and a mask.
    queue, leaves = np.empty((_QUEUE, 2), np.uint64), np.empty((_QUEUE, 2), np.uint64)
    node_step, tile_bits = np.uint64(256), np.uint64(255)
    for target in range(targets):
        for tree in range(len(roots)):
            head = tail = reached = np.uint64(0)
            for index in range(abreast):
                queue[tail, 0] = np.uint64(roots[tree, target]) * node_step + np.uint64(index)
                queue[tail, 1] = masks[tree if len(masks) > 1 else 0, index]
                tail += np.uint64(queue[tail, 1] != 0)
            # Without branches, which no processor could predict: an entry is always written, and
            # kept only by moving past it.
            while head < tail:
                for place in range(head, tail):
                    entry, mask = queue[place & last, 0], queue[place & last, 1]
                    node, tile = nodes[entry // node_step], entry & tile_bits
                    column, child = node.column, np.uint64(node.link) * node_step + tile
                    prefetch(nodes, node.link if column >= 0 else 0)
                    row = np.int64(tile) * columns + max(column, 0)
                    left = at_most(tiles, row, node.value) & mask
                    leaves[reached, 0], leaves[reached, 1] = entry, mask
                    reached += np.uint64(column < 0)
                    queue[tail & last, 0], queue[tail & last, 1] = child, left
                    tail += np.uint64((column >= 0) & (left != 0))
                    queue[tail & last, 0], queue[tail & last, 1] = child + node_step, mask ^ left
                    tail += np.uint64((column >= 0) & (left != mask))
                    head += one
            for leaf in range(reached):
                node, tile = nodes[leaves[leaf, 0] // node_step], leaves[leaf, 0] & tile_bits
                visit = visits[target, tile, ends[target, tile]]
                visit.column, visit.value, visit.link = node.column, node.value, node.link
                visit.mask = leaves[leaf, 1]
                ends[target, tile] += one
    return ends


@njit(nogil=True, cache=True)
def summarise_visits(
    visits: np.ndarray,
    ends: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    votes: np.ndarray,
    weights: np.ndarray,
    results: np.ndarray,
) -> None:
    """Weighted sums and bounds for each tile. A sample takes the next slot when it is first met."""
    targets, (samples, quantities) = len(visits), values.shape
    slots, met = np.empty(samples, np.int32), np.empty(samples, np.uint32)
    for sample in range(samples):
        slots[sample] = -1
    for tile in range(len(results)):
        used, result = 0, results[tile]
        for target in range(targets):
            table, leaves = weights[target], visits[target, tile, : ends[target, tile]]
            for index in range(len(leaves)):
                coming = leaves[min(index + _LEAVES_AHEAD, len(leaves) - 1)].link
                prefetch(members, coming)
                prefetch(draws, coming)
                leaf = leaves[index]
                mask, weight = leaf.mask, leaf.value
                for place in range(np.uint64(leaf.link), np.uint64(leaf.link - leaf.column)):
                    sample = members[place]
                    if slots[sample] < 0:
                        slots[sample], met[used] = used, sample
                        for forest in range(targets):
                            clear(weights, forest * samples + used)
                        used += 1
                    add_where(table, slots[sample], mask, np.float32(draws[place]) * weight)

        for slot in range(used):
            for target in range(targets):
                add_scaled(
                    result, target, weights, target * samples + slot, values[met[slot], target]
                )
        for quantity in range(min(targets, len(order))):
            rising = _in_order(met[:used], order[quantity], ranks[quantity])
            bounds = result[quantities + 2 * quantity :]
            _bound(weights[quantity], slots, rising, values, quantity, votes[tile], 1, bounds)
        for slot in range(used if quantities > targets else 0):
            for target in range(1, targets):
                add_scaled(weights, slot, weights, target * samples + slot, 1)
            for quantity in range(targets, quantities):
                value = values[met[slot], quantity]
                if value != 0:
                    add_scaled(result, quantity, weights, slot, value / targets)
        for quantity in range(targets, len(order)):
            rising = _in_order(met[:used], order[quantity], ranks[quantity])
            bounds = result[quantities + 2 * quantity :]
            _bound(weights[0], slots, rising, values, quantity, votes[tile], targets, bounds)
        for slot in range(used):
            slots[met[slot]] = -1


@njit(nogil=True, cache=True)
def _in_order(samples: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Sorts by setting a bit at each sample's rank."""
    one = np.uint64(1)
    present, rising = np.zeros(len(order) // 64 + 1, np.uint64), np.empty_like(samples)
    for sample in samples:
        present[ranks[sample] >> 6] |= one << np.uint64(ranks[sample] & 63)
    count = 0
    for word in range(len(present)):
        bits = present[word]
        while bits:
            rising[count] = order[64 * word + lowest_bit(bits)]
            bits &= bits - one
            count += 1
    return rising


@njit(nogil=True, cache=True)
def _bound(
    weights: np.ndarray,
    slots: np.ndarray,
    rising: np.ndarray,
    values: np.ndarray,
    quantity: int,
    votes: np.ndarray,
    forests: int,
    bounds: np.ndarray,
) -> None:
    """Walk in from each end, until every lane has passed the weight of a tail."""
    excess = np.empty((1, LANES), np.float32)
    for end in range(2):
        for lane in range(LANES):
            excess[0, lane] = -TAIL * _NEARLY * forests * votes[lane] if votes[lane] else 1
        waiting = at_most(excess, 0, 0)
        for step in range(len(rising)):
            sample = rising[len(rising) - 1 - step if end else step]
            add_scaled(excess, 0, weights, slots[sample], 1)
            still = at_most(excess, 0, 0)
            if still != waiting:
                add_where(bounds, end, waiting ^ still, values[sample, quantity])
                waiting = still
                if not waiting:
                    break
