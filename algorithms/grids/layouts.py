"""Builds a `Grid` from each layout that ocean data come in."""

import numpy as np
from pyproj import Transformer

from .frame import LON_LAT, Frame
from .grid import Grid, MapView
from .sphere import EARTH_RADIUS_KM, box_areas_km2, distance_km, positions_km, wrap_longitude
from .views import cell_edges, nearest_view, rectilinear_view

# A triangle with a side this many times its corners' usual spacing spans land, not water.
_LONGEST_SIDE = 2.5


def rectilinear_grid(lon: np.ndarray, lat: np.ndarray) -> Grid:
    """From increasing longitudes, which may pass 180°, and decreasing latitudes."""
    lon_edges, lat_edges = cell_edges(lon), cell_edges(lat)
    wraps = np.ptp(lon_edges) > 360 - 0.5 * np.median(np.diff(lon))
    cell_lon, cell_lat = np.meshgrid(wrap_longitude(lon), lat)
    return Grid(
        cell_lon.shape,
        cell_lon.ravel(),
        cell_lat.ravel(),
        box_areas_km2(lon_edges, lat_edges).ravel(),
        *_lattice(cell_lon.shape, wraps),
        make_view=lambda: rectilinear_view(lon, lat),
    )


def projected_grid(frame: Frame) -> Grid:
    """The pixels of a raster, in any CRS."""
    to_lon_lat = Transformer.from_crs(frame.crs, LON_LAT, always_xy=True)
    lon, lat = np.nan_to_num(to_lon_lat.transform(*frame.centres()), nan=np.nan, posinf=np.nan)
    return curvilinear_grid(lon, lat, MapView(frame, np.arange(lon.size).reshape(frame.shape)))


def curvilinear_grid(lon: np.ndarray, lat: np.ndarray, view: MapView | None = None) -> Grid:
    """From the position of every cell, (rows, columns); NaN where it is unknown."""
    positions = positions_km(lon, lat)
    down, across = sides_km(positions, 0), sides_km(positions, 1)
    area = np.linalg.norm(np.cross(down, across), axis=-1).ravel()
    seam = distance_km(positions[:, 0], positions[:, -1]) / np.linalg.norm(across[:, 0], axis=-1)
    wraps = lon.shape[1] > 8 and np.mean(seam < 1.5) > 0.5
    # A little over half of the longer diagonal, or cells of unequal size leave holes at corners.
    reach = 0.6 * np.maximum(*(np.linalg.norm(down + s * across, axis=-1) for s in (1, -1)))
    cell_lon = np.where(np.isfinite(area), wrap_longitude(lon).ravel(), np.nan)
    cell_lat = np.where(np.isfinite(area), lat.ravel(), np.nan)
    return Grid(
        lon.shape,
        cell_lon,
        cell_lat,
        area,
        *_lattice(lon.shape, bool(wraps)),
        make_view=lambda: view or nearest_view(cell_lon, cell_lat, area, reach.ravel()),
    )


def mesh_grid(lon: np.ndarray, lat: np.ndarray) -> Grid:
    """From the nodes of an unstructured model. Each has a third of the triangles around it."""
    from scipy.spatial import ConvexHull, KDTree

    positions = positions_km(lon, lat)
    # On a sphere, the faces of the convex hull are the Delaunay triangles. With the centre added,
    # the back of a regional mesh closes on that point instead of on the mesh's own rim.
    triangles = ConvexHull(np.vstack([positions, np.zeros(3)]) / EARTH_RADIUS_KM).simplices
    triangles = triangles[(triangles < len(lon)).all(axis=1)]
    spacing = KDTree(positions).query(positions, k=[min(4, len(lon))])[0][:, 0]
    sides = positions[triangles] - positions[np.roll(triangles, 1, axis=1)]
    in_water = np.linalg.norm(sides, axis=2).max(axis=1) < _LONGEST_SIDE * spacing[triangles].mean(
        1
    )
    triangles, sides = triangles[in_water], sides[in_water]

    thirds = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 6
    area = np.bincount(triangles.ravel(), np.repeat(thirds, 3), len(lon))
    area = np.where(area > 0, area, spacing**2)
    pairs = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], -1).reshape(-1, 2), axis=1)
    # As single numbers, pairs are sorted ten times as fast.
    keys, uses = np.unique(pairs[:, 0].astype(int) * len(lon) + pairs[:, 1], return_counts=True)
    edges = np.column_stack(np.divmod(keys, len(lon)))
    rim = np.isin(np.arange(len(lon)), edges[uses == 1])
    lon = wrap_longitude(lon)
    reach = 0.8 * spacing
    return Grid(lon.shape, lon, lat, area, edges, rim, lambda: nearest_view(lon, lat, area, reach))


def sides_km(positions: np.ndarray, axis: int) -> np.ndarray:
    """The vector across each cell along `axis`, from whichever neighbours it has."""
    before = np.diff(positions, axis=axis, prepend=np.nan)
    after = np.diff(positions, axis=axis, append=np.nan)
    return np.where(
        np.isnan(before), after, np.where(np.isnan(after), before, (before + after) / 2)
    )


def _lattice(shape: tuple[int, ...], wraps: bool) -> tuple[np.ndarray, np.ndarray]:
    """The edges and the rim of rows and columns."""
    cell = np.arange(np.prod(shape)).reshape(shape)
    pairs = [(cell[:-1], cell[1:]), (cell[:, :-1], cell[:, 1:])]
    rim = np.zeros(shape, bool)
    rim[[0, -1]] = True
    if wraps:
        pairs.append((cell[:, 0], cell[:, -1]))
    else:
        rim[:, [0, -1]] = True
    return np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs]), rim.ravel()
