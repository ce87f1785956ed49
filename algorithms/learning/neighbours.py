"""The nearest points on a plane, for map cells. Several times faster there than SciPy's tree.

A cell starts from the neighbours of the cell before it, so the search can skip nearly every box.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..kernels import kernel

_LEAF_POINTS = 8


@dataclass(frozen=True, eq=False)
class NeighbourSearch:
    """`points` are in the order of the leaves, and `numbers` gives their first order.

    `boxes` is a binary tree of west, south, east and north: box n holds boxes 2n and 2n + 1.
    """

    points: np.ndarray
    numbers: np.ndarray
    boxes: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray) -> "NeighbourSearch":
        leaves = 1 << (len(points) // _LEAF_POINTS).bit_length()
        numbers = KDTree(points, _LEAF_POINTS // 2).indices
        points = np.ascontiguousarray(points[numbers], float)
        starts = np.arange(leaves) * len(points) // leaves
        level = np.hstack(
            [np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)]
        )
        levels = [level]
        while len(level) > 1:
            pairs = level.reshape(-1, 2, 4)
            level = np.hstack([pairs[..., :2].min(axis=1), pairs[..., 2:].max(axis=1)])
            levels.append(level)
        return cls(points, numbers, np.vstack([level, *levels[::-1]]))

    def nearest(self, places: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Distances and point numbers, each (places, count), nearest first."""
        if count > len(self.points):
            raise ValueError("there are too few points")
        distances, found = _search(self.points, self.boxes, np.ascontiguousarray(places), count)
        return distances, self.numbers[found]


@kernel
def _search(
    points: np.ndarray, boxes: np.ndarray, places: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    distances = np.empty((len(places), count), np.float32)
    found = np.empty((len(places), count), np.uint32)
    squares, best = np.empty(count), np.arange(count).astype(np.uint32)
    # The last place for which each point was among the first guesses.
    guessed_for = np.full(len(points), -1)
    stack, leaves = np.empty(64, np.int64), len(boxes) // 2
    for place in range(len(places)):
        x, y = places[place, 0], places[place, 1]
        for rank in range(count):
            point = best[rank]
            guessed_for[point] = place
            square = (points[point, 0] - x) ** 2 + (points[point, 1] - y) ** 2
            _insert(squares, best, rank, square, point)
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            box = stack[depth]
            across = max(boxes[box, 0] - x, x - boxes[box, 2], 0.0)
            along = max(boxes[box, 1] - y, y - boxes[box, 3], 0.0)
            if across**2 + along**2 >= squares[count - 1]:
                continue
            if box < leaves:
                # The half that holds the place is searched first.
                second = x > boxes[2 * box, 2] or y > boxes[2 * box, 3]
                stack[depth], stack[depth + 1] = 2 * box + 1 - second, 2 * box + second
                depth += 2
                continue
            leaf = box - leaves
            for other in range(leaf * len(points) // leaves, (leaf + 1) * len(points) // leaves):
                square = (points[other, 0] - x) ** 2 + (points[other, 1] - y) ** 2
                if square < squares[count - 1] and guessed_for[other] != place:
                    _insert(squares, best, count - 1, square, other)
        for rank in range(count):
            distances[place, rank], found[place, rank] = np.sqrt(squares[rank]), best[rank]
    return distances, found


@kernel(inline="always")
def _insert(squares: np.ndarray, best: np.ndarray, rank: int, square: float, point: int) -> None:
    """Put a point at `rank`, and move it forward to its place in the sorted list."""
    while rank and squares[rank - 1] > square:
        squares[rank], best[rank] = squares[rank - 1], best[rank - 1]
        rank -= 1
    squares[rank], best[rank] = square, point
