"""Kernels for one regression tree: growing it, and linking its nodes.

A tree is scikit-learn's, split for split. It grows several times faster because the samples are
sorted once for the whole forest, and each split only divides the sorted lists in two.

Nodes are in breadth-first order. At a split, `column` and `value` are the test `x <= value`, and
`link` is the left child, which the right one follows. At a leaf, `column` is minus the number of
its samples, `link` is the first of them in `members`, and `value` is the weight of one draw.
"""

import numpy as np

from ..kernels import kernel

NODE = np.dtype([("column", np.int32), ("value", np.float32), ("link", np.int32)], align=True)


@kernel
def draw_below(state: np.ndarray, below: int) -> np.int64:
    """Knuth's 64-bit linear congruential generator, of which only the high half is used."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))


@kernel(error_model="numpy")
def grow_tree(
    features: np.ndarray,
    ascending: np.ndarray,
    first_columns: np.ndarray,
    target: np.ndarray,
    tries: int,
    draws: np.ndarray,
    least_to_split: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, without links, and the samples of each leaf in turn."""
    # Indices are unsigned throughout, which spares numba's test for negative ones.
    one = np.uint64(1)
    columns, predictors = len(features), len(first_columns) - 1
    size = 0
    for count in draws:
        size += count > 0
    lists = np.empty((columns, size + 1), np.uint32)
    for column in range(columns):
        filled = np.uint64(0)
        for sample in ascending[column]:
            lists[column, filled] = sample
            filled += np.uint64(draws[sample] > 0)

    nodes = np.empty(2 * size, NODE)
    spans = np.empty((2 * size, 2), np.uint64)
    members, spare = np.empty(size, np.uint32), np.empty(size + 1, np.uint32)
    goes_left = np.empty(len(target), np.uint8)
    shuffled = np.empty(predictors, np.int64)
    for predictor in range(predictors):
        shuffled[predictor] = predictor
    spans[0, 0], spans[0, 1] = 0, size
    node, made, placed = 0, 1, 0
    while node < made:
        start, stop = spans[node, 0], spans[node, 1]
        best, best_column, middle = -1.0, -1, start
        total, mean, varies = 0.0, 0.0, False
        if stop - start >= least_to_split:
            for place in range(start, stop):
                sample = lists[0, place]
                total += draws[sample]
                mean += draws[sample] * target[sample]
                varies |= target[sample] != target[lists[0, start]]
            mean /= total
        for tried in range(predictors if varies else 0):
            if tried >= tries and best_column >= 0:
                break
            pick = tried + draw_below(state, predictors - tried)
            shuffled[tried], shuffled[pick] = shuffled[pick], shuffled[tried]
            for column in range(first_columns[shuffled[tried]], first_columns[shuffled[tried] + 1]):
                row = np.uint64(column)
                weight, excess = 0.0, 0.0
                for place in range(start, stop - one):
                    sample = lists[row, place]
                    weight += draws[sample]
                    excess += draws[sample] * (target[sample] - mean)
                    balance = weight * (total - weight)
                    if (
                        excess * excess > best * balance
                        and features[row, sample] < features[row, lists[row, place + one]]
                    ):
                        best, middle = excess * excess / balance, place + one
                        best_column = column

        if best_column < 0:
            nodes[node].column = np.int64(start) - np.int64(stop)
            for place in range(start, stop):
                members[placed] = lists[0, place]
                placed += 1
        else:
            low = features[best_column, lists[best_column, middle - one]]
            high = features[best_column, lists[best_column, middle]]
            halfway = 0.5 * low + 0.5 * high
            limit = np.float32(halfway)
            nodes[node].column = best_column
            nodes[node].value = np.nextafter(limit, low) if limit > halfway else limit
            spans[made, 0], spans[made, 1] = start, middle
            spans[made + 1, 0], spans[made + 1, 1] = middle, stop
            made += 2
            for place in range(start, stop):
                goes_left[lists[best_column, place]] = place < middle
            ends_here = middle - start < least_to_split and stop - middle < least_to_split
            for column in range(1 if ends_here else columns):
                if column == best_column:
                    continue
                row = np.uint64(column)
                left, right = start, np.uint64(0)
                for place in range(start, stop):
                    sample = lists[row, place]
                    side = np.uint64(goes_left[sample])
                    lists[row, left] = spare[right] = sample
                    left += side
                    right += one - side
                for moved in range(right):
                    lists[row, left + moved] = spare[moved]
        node += 1
    return nodes[:made], members


@kernel(error_model="numpy")
def link_trees(nodes: np.ndarray, draws: np.ndarray, roots: np.ndarray) -> bool:
    """Fill in the links, leaf weights and roots of consecutive trees. False if they do not fit."""
    node, member = 0, 0
    for tree in range(len(roots)):
        roots[tree] = node
        made = node + 1
        while node < made:
            if made > len(nodes):
                return False
            if nodes[node].column >= 0:
                nodes[node].link = made
                made += 2
            else:
                stop = member - nodes[node].column
                if stop > len(draws):
                    return False
                total = 0
                for place in range(member, stop):
                    total += draws[place]
                nodes[node].link, nodes[node].value = member, 1 / total
                member = stop
            node += 1
    return node == len(nodes) and member == len(draws)


@kernel
def member_span(nodes: np.ndarray, root: int) -> tuple[int, int]:
    """Where the samples of one tree start and stop in `members`."""
    node, made, start = root, root + 1, -1
    while node < made:
        if nodes[node].column >= 0:
            made += 2
        elif start < 0:
            start = nodes[node].link
        node += 1
    return start, nodes[made - 1].link - nodes[made - 1].column
