"""The kernel that grows an extremely randomised tree (Geurts et al. 2006) for several targets.

Each column offers one threshold, drawn evenly between its extremes in the node, and the best offer
is taken. Averaged over many trees, that gives a continuous surface where a random forest gives
steps. The `tree_kernels` module describes the nodes.
"""

import numpy as np

from ..kernels import kernel
from .simd import GROUP_COLUMNS, add_if_at_most, widen_range
from .tree_kernels import NODE, draw_below

_THRESHOLD_STEPS = 2**24


@kernel(error_model="numpy")
def grow_extra_tree(
    groups: np.ndarray,
    targets: np.ndarray,
    twins: np.ndarray,
    share_tried: float,
    draws: np.ndarray,
    least_to_split: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, without links, and the samples of each leaf in turn.

    `groups` holds the columns in groups of 8, (groups, samples, 8). `targets` is (samples,
    targets), centred. Samples with equal targets have the same number in `twins`.
    """
    one, (group_count, samples, _), width = np.uint64(1), groups.shape, targets.shape[1] + 1
    order, size = np.empty(samples + 1, np.uint32), np.uint64(0)
    # The number of draws, and then each target times that number.
    amounts = np.empty((samples, width), np.float32)
    for sample in range(samples):
        order[size] = sample
        size += np.uint64(draws[sample] > 0)
        amounts[sample, 0] = draws[sample]
        for target in range(1, width):
            amounts[sample, target] = draws[sample] * targets[sample, target - 1]

    nodes, spans = np.empty(2 * size, NODE), np.empty((2 * size, 2), np.uint64)
    members, spare = np.empty(size, np.uint32), np.empty(size + one, np.uint32)
    extremes, limits = np.empty((2, GROUP_COLUMNS), np.float32), np.empty(GROUP_COLUMNS, np.float32)
    left, totals = np.empty((width, GROUP_COLUMNS), np.float32), np.empty(width, np.float32)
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
        best, best_column, best_limit = -np.inf, -1, np.float32(0)
        for target in range(width if varies else 0):
            total = np.float32(0)
            for place in range(start, stop):
                total += amounts[order[place], target]
            totals[target] = total
        for group in range(group_count if varies else 0):
            first = group * samples
            for column in range(GROUP_COLUMNS):
                extremes[0, column], extremes[1, column] = np.inf, -np.inf
            for place in range(start, stop):
                widen_range(extremes, groups, first + order[place])
            for column in range(GROUP_COLUMNS):
                low, high = extremes[0, column], extremes[1, column]
                share = draw_below(state, _THRESHOLD_STEPS) / _THRESHOLD_STEPS
                limit = np.float32(low + share * (np.float64(high) - low))
                limits[column] = limit if limit < high else low
            for target in range(width):
                for column in range(GROUP_COLUMNS):
                    left[target, column] = 0
            for place in range(start, stop):
                sample = order[place]
                for target in range(width):
                    add_if_at_most(
                        left, target, groups, first + sample, limits, amounts[sample, target]
                    )
            for column in range(GROUP_COLUMNS):
                if extremes[0, column] < extremes[1, column]:
                    weight, gain = left[0, column], 0.0
                    for target in range(1, width):
                        gain += (left[target, column] * totals[0] - totals[target] * weight) ** 2
                    gain /= weight * (totals[0] - weight)
                    # A column that is not tried can win only if none is.
                    chance = draw_below(state, _THRESHOLD_STEPS) / _THRESHOLD_STEPS
                    gain = gain if chance < share_tried else -chance
                    if gain > best:
                        best, best_limit = gain, limits[column]
                        best_column = group * GROUP_COLUMNS + column

        if best_column < 0:
            nodes[node].column = np.int64(start) - np.int64(stop)
            for place in range(start, stop):
                members[placed] = order[place]
                placed += 1
        else:
            nodes[node].column, nodes[node].value = best_column, best_limit
            group, column = divmod(np.uint64(best_column), np.uint64(GROUP_COLUMNS))
            middle, right = start, np.uint64(0)
            for place in range(start, stop):
                sample = order[place]
                goes_left = np.uint64(groups[group, sample, column] <= best_limit)
                order[middle] = spare[right] = sample
                middle += goes_left
                right += one - goes_left
            for moved in range(right):
                order[middle + moved] = spare[moved]
            spans[made, 0], spans[made, 1] = start, middle
            spans[made + 1, 0], spans[made + 1, 1] = middle, stop
            made += 2
        node += 1
    return nodes[:made], members
