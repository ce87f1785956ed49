"""The distance from every cell of a grid to the nearest of many points.

A k-d tree is slow far from a coast, where many points are almost equally near. But neighbouring
cells share their nearest points. So the candidates are filtered for large squares of cells, then
for small ones, and each cell tries only the few that are left.
"""

import numpy as np

from ..kernels import kernel

_compiled = kernel(error_model="numpy")
_SQUARE_SIDES = (64, 16)


@_compiled
def nearest_distances(cells: np.ndarray, is_wanted: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Straight-line distances from `cells`, (rows, columns, 3), to `points`, (n, 3); else NaN."""
    distances = np.full(is_wanted.shape, np.nan)
    large, small = _SQUARE_SIDES
    rows, columns = is_wanted.shape
    for_all = _candidates(cells, is_wanted, 0, 0, max(rows, columns), points)
    for top in range(0, rows, large):
        for left in range(0, columns, large):
            for_large = _candidates(cells, is_wanted, top, left, large, for_all)
            for row in range(top, min(top + large, rows), small):
                for column in range(left, min(left + large, columns), small):
                    few = _candidates(cells, is_wanted, row, column, small, for_large)
                    for r in range(row, min(row + small, rows)):
                        for c in range(column, min(column + small, columns)):
                            if is_wanted[r, c]:
                                distances[r, c] = np.sqrt(_nearest(cells[r, c], few)[1])
    return distances


@_compiled
def _candidates(
    cells: np.ndarray, is_wanted: np.ndarray, top: int, left: int, side: int, points: np.ndarray
) -> np.ndarray:
    """The points that can be the nearest to a wanted cell of this square."""
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for r in range(top, min(top + side, cells.shape[0])):
        for c in range(left, min(left + side, cells.shape[1])):
            if is_wanted[r, c]:
                for axis in range(3):
                    low[axis] = min(low[axis], cells[r, c, axis])
                    high[axis] = max(high[axis], cells[r, c, axis])
    if low[0] > high[0]:
        return points[:0]
    centre, radius = (low + high) / 2, np.sqrt(_squared(low, high)) / 2
    best, least = _nearest(centre, points)
    kept, count = np.empty(len(points), np.int64), 0
    for index in range(len(points)):
        # A point is out if the plane halfway between it and the best one misses the square's ball.
        lead = _squared(points[index], centre) - least
        if lead * lead <= 4 * radius * radius * _squared(points[index], points[best]):
            kept[count], count = index, count + 1
    return points[kept[:count]]


@_compiled
def _nearest(place: np.ndarray, points: np.ndarray) -> tuple[int, float]:
    best, least = 0, np.inf
    for index in range(len(points)):
        squared = _squared(place, points[index])
        if squared < least:
            best, least = index, squared
    return best, least


@kernel(inline="always")
def _squared(first: np.ndarray, second: np.ndarray) -> float:
    return (first[0] - second[0]) ** 2 + (first[1] - second[1]) ** 2 + (first[2] - second[2]) ** 2
