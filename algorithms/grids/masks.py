"""Picks the cells of a grid by where they lie."""

import numpy as np
import shapely

from .grid import Grid
from .sphere import chord_km


def cells_inside(grid: Grid, area: shapely.Geometry) -> np.ndarray:
    """The cells whose centres are in a lon/lat polygon, which may use any longitude convention."""
    shapely.prepare(area)
    hits = [shapely.intersects_xy(area, grid.lon + turn, grid.lat) for turn in (-360, 0, 360)]
    return np.flatnonzero(np.any(hits, axis=0))


def is_near(grid: Grid, cells: np.ndarray, others: np.ndarray, distance_km: float) -> np.ndarray:
    """For each of `cells`, whether one of `others` is within `distance_km` of it."""
    from scipy.spatial import KDTree

    others = others[np.isfinite(grid.lon[others])]
    if others.size == 0:
        return np.zeros(len(cells), bool)
    limit = float(chord_km(distance_km)) * (1 + 1e-6)
    nearest = KDTree(grid.positions[others]).query(
        grid.positions[cells], distance_upper_bound=limit
    )
    return np.isfinite(nearest[0])


def shore_of(grid: Grid, sea_cells: np.ndarray) -> np.ndarray:
    """The cells that are not sea and touch the sea."""
    is_sea = grid.scatter(sea_cells, np.ones(len(sea_cells), bool), False)[grid.edges]
    return np.unique(grid.edges[~is_sea & is_sea[:, ::-1]])


def inside_margin(grid: Grid, width: int) -> np.ndarray:
    """The cells that are left without a margin of `width` cells along the domain's edge."""
    in_margin = grid.rim & (width > 0)
    for _ in range(width - 1):
        in_margin[grid.edges[in_margin[grid.edges].any(axis=1)]] = True
    return np.flatnonzero(~in_margin)
