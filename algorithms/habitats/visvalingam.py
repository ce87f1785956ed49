"""Visvalingam's simplification of borders whose vertices are the corners of raster cells.

A vertex goes only if its triangle holds no other, so that no border can cross another.
Shapely's `coverage_simplify` can make overlaps, and needs a version that QGIS 3.40 does not have.
"""

from heapq import heapify, heappop, heappush

import numpy as np

from ..kernels import kernel

_MOST_NEIGHBOURS = 4


def kept_corners(sides: np.ndarray, most_area: float) -> np.ndarray:
    """For each corner, by row and column, whether it is still a vertex.

    `sides` is (sides, ends, 2), and has a shared side once for each polygon. Bends of up to
    `most_area` cells are removed. Junctions stay, and so do the sides that only one polygon has.
    """
    shape = tuple(sides.max(axis=(0, 1))[::-1] + 1)
    numbers, ends = np.unique(sides @ [1, shape[1]], return_inverse=True)
    pairs = np.sort(ends.reshape(-1, 2), axis=1) @ [len(numbers), 1]
    pairs, uses = np.unique(pairs, return_counts=True)
    ends = np.column_stack(np.divmod(pairs, len(numbers)))
    is_free = np.bincount(ends.ravel()) == 2
    is_free[ends[uses == 1]] = False
    is_vertex = np.zeros(shape, bool)
    is_vertex.flat[numbers] = True
    _remove_bends(*np.divmod(numbers, shape[1]), ends, is_free, most_area, is_vertex)
    return is_vertex


@kernel
def _remove_bends(
    rows: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
    is_free: np.ndarray,
    most_area: float,
    is_vertex: np.ndarray,
) -> None:
    neighbours, counts = np.full((len(rows), _MOST_NEIGHBOURS), -1), np.zeros(len(rows), np.int64)
    for pair in ends:
        for end in range(2):
            neighbours[pair[end], counts[pair[end]]] = pair[1 - end]
            counts[pair[end]] += 1

    def corner(vertex: int) -> tuple[int, int]:
        return columns[vertex], rows[vertex]

    def area(vertex: int) -> float:
        before, after = corner(neighbours[vertex, 0]), corner(neighbours[vertex, 1])
        return abs(_turn(before, corner(vertex), after)) / 2

    waiting = [(area(vertex), vertex) for vertex in range(len(rows)) if is_free[vertex]]
    heapify(waiting)
    while waiting and waiting[0][0] <= most_area:
        listed_area, vertex = heappop(waiting)
        before, after = neighbours[vertex, 0], neighbours[vertex, 1]
        is_outdated = not is_vertex[rows[vertex], columns[vertex]] or listed_area != area(vertex)
        if is_outdated or after in neighbours[before]:
            continue
        if _vertices_within(corner(before), corner(vertex), corner(after), is_vertex) > 3:
            continue
        is_vertex[rows[vertex], columns[vertex]] = False
        for one, other in ((before, after), (after, before)):
            for place in range(counts[one]):
                if neighbours[one, place] == vertex:
                    neighbours[one, place] = other
            if is_free[one]:
                heappush(waiting, (area(one), one))


@kernel
def _turn(first: tuple[int, int], second: tuple[int, int], third: tuple[int, int]) -> int:
    """Twice the signed area of a triangle."""
    (x0, y0), (x1, y1), (x2, y2) = first, second, third
    return (x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)


@kernel
def _vertices_within(
    first: tuple[int, int], second: tuple[int, int], third: tuple[int, int], is_vertex: np.ndarray
) -> int:
    """How many lie in a triangle or on its outline."""
    if _turn(first, second, third) < 0:
        first, third = third, first
    found = 0
    for row in range(min(first[1], second[1], third[1]), max(first[1], second[1], third[1]) + 1):
        west, east = min(first[0], second[0], third[0]), max(first[0], second[0], third[0])
        for start, stop in ((first, second), (second, third), (third, first)):
            # Inside, the turn from each side is positive. It falls by `rise` with each column.
            turn, rise = _turn(start, stop, (0, row)), stop[1] - start[1]
            if rise > 0:
                east = min(east, turn // rise)
            elif rise < 0:
                west = max(west, -(turn // -rise))
        for column in range(west, east + 1):
            found += is_vertex[row, column]
    return found
