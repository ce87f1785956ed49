"""The kernel that grows an extremely randomised tree (Geurts et al. 2006) for several targets.

Each column offers one threshold, drawn evenly between its extremes in the node, and the best offer
is taken. Averaged over many trees, that gives a continuous surface where a random forest gives
steps. The `tree_kernels` module describes the nodes.
"""

import numpy as np

from ..kernels import kernel
from .simd import AMOUNTS, GROUP_COLUMNS, extremes_of, left_sums
from .tree_kernels import NODE, draw_below

_RANDOM_STEPS = 2**24
_RANDOM_NUMBERS = 2048


@kernel(error_model="numpy")
def grow_extra_tree(
    groups: np.ndarray,
    targets: np.ndarray,
    twins: np.ndarray,
    rarities: np.ndarray,
    draws: np.ndarray,
    least_to_split: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, without links, and the samples of each leaf in turn.

    `groups` holds the columns in groups of 8, (groups, samples, 8), and `targets` holds the centred
    targets in threes, (threes, samples, 3). Samples with equal targets have equal `twins`.
    `rarities`, (groups, 8), is 1 over the chance that a split tries each column.
    """
    one, samples = np.uint64(1), len(draws)
    order, size = np.empty(samples + 1, np.uint32), np.uint64(0)
    for sample in range(samples):
        order[size] = sample
        size += np.uint64(draws[sample] > 0)
    # The number of draws, and then three targets times that number.
    amounts = np.empty((len(targets), samples, AMOUNTS), np.float32)
    for three in range(len(targets)):
        for sample in range(samples):
            amounts[three, sample, 0] = draws[sample]
            for target in range(1, AMOUNTS):
                amounts[three, sample, target] = draws[sample] * targets[three, sample, target - 1]

    nodes, spans = np.empty(2 * size, NODE), np.empty((2 * size, 2), np.uint64)
    members, spare = np.empty(size, np.uint32), np.empty(size + one, np.uint32)
    extremes, limits = np.empty((2, GROUP_COLUMNS), np.float32), np.empty(GROUP_COLUMNS, np.float32)
    sums, gains = np.empty((AMOUNTS + 1, GROUP_COLUMNS), np.float32), np.empty_like(limits)
    # Each node reads its random numbers from a random place in this list, which is quicker.
    uniform = np.empty(_RANDOM_NUMBERS + 2 * GROUP_COLUMNS, np.float32)
    for index in range(len(uniform)):
        uniform[index] = draw_below(state, _RANDOM_STEPS) / _RANDOM_STEPS
    spans[0, 0], spans[0, 1] = 0, size
    node, made, placed = 0, 1, 0
    while node < made:
        start, stop = spans[node, 0], spans[node, 1]
        varies = False
        if stop - start >= least_to_split:
            for place in range(start + one, stop):
                if twins[order[place]] != twins[order[start]]:
                    varies = True
                    break
        best, best_column, best_limit = np.float32(-np.inf), -1, np.float32(0)
        for group in range(len(groups) if varies else 0):
            first = np.uint64(draw_below(state, len(uniform) - 2 * GROUP_COLUMNS))
            extremes_of(groups[group], order, start, stop, extremes)
            for column in range(GROUP_COLUMNS):
                low, high = extremes[0, column], extremes[1, column]
                limit = low + uniform[first + np.uint64(column)] * (high - low)
                limits[column], gains[column] = limit if limit < high else low, 0
            for three in range(len(targets)):
                left_sums(groups[group], order, start, stop, limits, amounts[three], sums)
                for target in range(1, AMOUNTS):
                    mean = sums[AMOUNTS, target] / sums[AMOUNTS, 0]
                    for column in range(GROUP_COLUMNS):
                        gains[column] += (sums[target, column] - mean * sums[0, column]) ** 2
            for column in range(GROUP_COLUMNS):
                gain = gains[column] / (sums[0, column] * (sums[AMOUNTS, 0] - sums[0, column]))
                # A column that is not tried can win only if none is.
                lot = uniform[first + np.uint64(GROUP_COLUMNS + column)] * rarities[group, column]
                gain = gain if lot < 1 else -lot
                is_best = (gain > best) & (extremes[0, column] < extremes[1, column])
                best, best_limit = (
                    gain if is_best else best,
                    limits[column] if is_best else best_limit,
                )
                best_column = group * GROUP_COLUMNS + column if is_best else best_column

        if best_column < 0:
            nodes[node].column = np.int64(start) - np.int64(stop)
            for place in range(start, stop):
                members[placed] = order[place]
                placed += 1
        else:
            nodes[node].column, nodes[node].value = best_column, best_limit
            values = groups[best_column // GROUP_COLUMNS, :, best_column % GROUP_COLUMNS]
            middle, right = start, np.uint64(0)
            for place in range(start, stop):
                moving = order[place]
                goes_left = np.uint64(values[moving] <= best_limit)
                order[middle] = spare[right] = moving
                middle += goes_left
                right += one - goes_left
            for moved in range(right):
                order[middle + moved] = spare[moved]
            spans[made, 0], spans[made, 1] = start, middle
            spans[made + 1, 0], spans[made + 1, 1] = middle, stop
            made += 2
        node += 1
    return nodes[:made], members
