"""Turns coordinates, in whatever order and convention they are stored, into a `Layout`."""

import numpy as np
from affine import Affine
from pyproj import CRS, Transformer

from ...grids.frame import LON_LAT, Frame
from ...grids.layouts import curvilinear_grid, mesh_grid, projected_grid, rectilinear_grid
from ...grids.sphere import wrap_longitude
from ...grids.views import cell_edges, is_even
from ...memory import require_memory
from ...translation import tr
from .halo import beyond_fold, inner_columns
from .piece import Layout, NotACube

# Positions, areas and neighbours, and a map of results.
_BYTES_PER_CELL = 200


def from_axes(lon: np.ndarray, lat: np.ndarray) -> Layout:
    """For values stored as (lat, lon). The grid runs north to south and west to east."""
    _require_map(len(lat), len(lon))
    if not (np.isfinite(lon).all() and (np.abs(lat) <= 90.01).all()):
        raise NotACube(tr("its longitudes and latitudes are not in degrees"))
    rows = np.unique(-lat, return_index=True)[1]
    east = wrap_longitude(lon)
    inner = inner_columns(lon[None], np.zeros((1, len(lon))))
    columns = inner.start + np.unique(np.round(east[inner], 4), return_index=True)[1]
    # The grid starts after its widest gap, or at the date line if it goes all the way round.
    gaps = np.diff(east[columns], prepend=east[columns[-1]] - 360)
    start = int(gaps.argmax()) if gaps.max() > 1.5 * gaps[0] else 0
    east[columns[:start]] += 360
    columns = np.roll(columns, -start)
    grid = rectilinear_grid(east[columns], lat[rows])
    return Layout(grid, (len(lat), len(lon)), (rows[:, None] * len(lon) + columns).ravel())


def from_projected_axes(x: np.ndarray, y: np.ndarray, crs: CRS) -> Layout:
    """For values stored as (y, x), with the axes in the units of `crs`."""
    _require_map(len(y), len(x))
    if crs.is_geographic and not crs.is_derived:
        return from_axes(x, y)
    if crs.is_geographic or not (is_even(x) and is_even(y)):
        to_lon_lat = Transformer.from_crs(crs, LON_LAT, always_xy=True)
        return from_positions(*to_lon_lat.transform(*np.meshgrid(x, y)))
    rows, columns = np.argsort(-y), np.argsort(x)
    (west, second_x), (north, second_y) = cell_edges(x[columns])[:2], cell_edges(y[rows])[:2]
    transform = Affine(second_x - west, 0, west, 0, second_y - north, north)
    grid = projected_grid(Frame(transform, crs.to_wkt(), len(y), len(x)))
    return Layout(grid, grid.shape, (rows[:, None] * len(x) + columns).ravel())


def from_frame(frame: Frame) -> Layout:
    """For the pixels of a raster."""
    _require_map(*frame.shape)
    x, y = frame.centres()
    if frame.transform.b == 0 and frame.transform.d == 0:
        return from_projected_axes(x[0], y[:, 0], CRS(frame.crs))
    return Layout(projected_grid(frame), frame.shape, np.arange(x.size))


def from_positions(lon: np.ndarray, lat: np.ndarray) -> Layout:
    """For a position per value: 2-D for a curvilinear grid, 1-D for a mesh."""
    cells = np.arange(lon.size)
    if lon.ndim == 1:
        if lon.size < 9 or not np.isfinite(lon + lat).all() or min(np.ptp(lon), np.ptp(lat)) == 0:
            raise NotACube(tr("its points do not cover an area"))
        return Layout(mesh_grid(lon, lat), lon.shape, cells)
    _require_map(*lon.shape)
    # NEMO writes 0 or -1 as the position of land that it did not compute.
    unknown = ~(np.abs(lat) <= 90.01) | ~(np.abs(lon) <= 720)
    for filler in (0, -1):
        filled = (lon == filler) & (lat == filler)
        if filled.sum() > 1:
            unknown |= filled
    if unknown.all():
        raise NotACube(tr("its longitudes and latitudes are not in degrees"))
    lon, lat = np.where(unknown, np.nan, lon), np.where(unknown, np.nan, lat)

    for order in (cells.reshape(lon.shape), cells.reshape(lon.shape).T):
        axes = _shared_axis(lon.flat[order]), _shared_axis(lat.flat[order].T)
        if axes[0] is not None and axes[1] is not None:
            regular = from_axes(axes[0], axes[1])
            return Layout(regular.grid, lon.shape, order.ravel()[regular.stored_at])
    return _curvilinear(lon, lat)


def _curvilinear(lon: np.ndarray, lat: np.ndarray) -> Layout:
    """Without the halo. Repeats at the fold fill no whole rows, so they lose their position."""
    shape, inner = lon.shape, (inner_columns(lon.T, lat.T), inner_columns(lon, lat))
    stored_at = np.arange(lon.size).reshape(shape)[inner].ravel()
    lon, lat = lon[inner], lat[inner]
    # The fold may be at any side. These are views, so the changes reach lon and lat.
    for east, north in (
        (lon, lat),
        (lon[::-1], lat[::-1]),
        (lon.T, lat.T),
        (lon.T[::-1], lat.T[::-1]),
    ):
        is_repeat = beyond_fold(east, north)
        east[is_repeat] = north[is_repeat] = np.nan
    return Layout(curvilinear_grid(lon, lat), shape, stored_at)


def _shared_axis(coordinate: np.ndarray) -> np.ndarray | None:
    """The row that all rows of a 2-D coordinate repeat, if they do."""
    low, high = np.fmin.reduce(coordinate), np.fmax.reduce(coordinate)
    known = np.flatnonzero(np.isfinite(low))
    if len(known) < 2 or np.nanmax(high - low) > 0.01 * np.median(np.abs(np.diff(low[known]))):
        return None
    if len(known) == len(low):
        return low
    line = np.polyfit(known, np.unwrap(low[known], period=360), 1)
    return np.where(np.isfinite(low), low, np.polyval(line, np.arange(len(low))))


def _require_map(rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise NotACube(tr("it is a point or a section, not a map"))
    require_memory(
        _BYTES_PER_CELL * rows * columns,
        tr("A grid of {rows} by {columns} cells", rows=rows, columns=columns),
        tr("Cut the files to a smaller area, or resample them to larger cells."),
    )
