"""Networks that need no data, with which the chosen one is compared."""

import numpy as np
from scipy.spatial import KDTree

from ..grids.spreading import farthest_first
from .fields import Field
from .search import Sites

_SAMPLED_CELLS = 1500
_ITERATIONS = 25


def random_network(
    sites: Sites, area_km2: np.ndarray, count: int, generator: np.random.Generator
) -> np.ndarray:
    """The existing stations, and `count` more drawn by area."""
    areas = area_km2[sites.free]
    drawn = generator.choice(sites.free, count, replace=count > len(areas), p=areas / areas.sum())
    return np.append(sites.existing, drawn)


def even_network(sites: Sites, field: Field, count: int) -> np.ndarray:
    """The existing stations, and `count` more, each in the middle of its share of the sea.

    This is k-means of the positions, in which the existing stations do not move.
    """
    if count == 0:
        return sites.existing
    positions, fixed = field.series.grid.positions, len(sites.existing)
    cells, weights = field.sample(_SAMPLED_CELLS, 0.5)
    points = positions[cells]
    centres = positions[sites.existing]
    centres = np.vstack([centres, points[farthest_first(points, centres, count)]])
    for _ in range(_ITERATIONS):
        nearest = KDTree(centres).query(points)[1]
        totals = np.bincount(nearest, weights, len(centres))
        sums = np.column_stack([np.bincount(nearest, weights * p, len(centres)) for p in points.T])
        moves = (totals > 0) & (np.arange(len(centres)) >= fixed)
        centres[moves] = sums[moves] / totals[moves, None]
    return np.append(sites.existing, sites.free[sites.tree.query(centres[fixed:])[1]])
