"""Partitions whose labels mean nothing in themselves: making one, and comparing two."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def connected_parts(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A label from 0 for each of `count` items, once each of `first` is joined to its `second`.

    >>> connected_parts(4, np.array([0, 3]), np.array([3, 2])).tolist()
    [0, 1, 0, 0]
    """
    links = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return connected_components(links, directed=False)[1]


def adjusted_rand_index(counts: np.ndarray) -> float:
    """From their contingency table: 1 if they are the same, and about 0 for shuffled labels.

    >>> adjusted_rand_index(np.array([[0, 5], [3, 0]]))
    1.0
    """

    def pairs_within(sizes: np.ndarray) -> float:
        return float((sizes * (sizes - 1.0)).sum() / 2)

    if (total := counts.sum()) < 2:
        return np.nan
    first, second = pairs_within(counts.sum(axis=1)), pairs_within(counts.sum(axis=0))
    by_chance = first * (second / pairs_within(total))
    most = (first + second) / 2 - by_chance
    return (pairs_within(counts) - by_chance) / most if most else 1.0


def best_pairs(counts: np.ndarray) -> list[tuple[int, int]]:
    """The rows and columns, each used once, that together overlap most.

    >>> best_pairs(np.array([[5, 4, 0], [4, 0, 0]]))
    [(0, 1), (1, 0)]
    """
    rows, columns = linear_sum_assignment(counts, maximize=True)
    return [(int(r), int(c)) for r, c in zip(rows, columns, strict=True) if counts[r, c]]
