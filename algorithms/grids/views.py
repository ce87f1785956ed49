"""Chooses the raster on which a grid is shown, in one piece.

A domain across the date line runs on past 180° E.
"""

import numpy as np
from affine import Affine

from .frame import LON_LAT, Frame
from .grid import MapView
from .sphere import EARTH_RADIUS_KM, middle_longitude, positions_km, wrap_longitude

_MOST_PIXELS = 2_000_000
# Coordinates stored as float32, or printed to a few decimals, miss an even axis by this much.
_EVEN_WITHIN_CELLS = 0.05


def is_even(axis: np.ndarray) -> bool:
    even = np.linspace(axis[0], axis[-1], len(axis))
    return bool(np.abs(axis - even).max() < _EVEN_WITHIN_CELLS * abs(even[1] - even[0]))


def cell_edges(centres: np.ndarray) -> np.ndarray:
    """The lines between the cells of an axis, and at its two ends."""
    if is_even(centres):
        centres = np.linspace(centres[0], centres[-1], len(centres))
    padded = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    return (padded[:-1] + padded[1:]) / 2


def rectilinear_view(lon: np.ndarray, lat: np.ndarray) -> MapView:
    """A pixel per cell along an even axis; along an uneven one, several to the narrowest cell."""
    lon_edges, lat_edges = cell_edges(lon), cell_edges(lat)
    width, height = _pixel_size(lon, lon_edges), _pixel_size(lat, lat_edges)
    west, columns = lon_edges[0], round(np.ptp(lon_edges) / width)
    if lon[-1] > 180 and np.ptp(lon_edges) > 360 - width / 2:
        # A grid that goes all the way round starts at the date line, as a world map does.
        west -= width * np.floor((west + 180) / width + 0.5)
    rows = round(np.ptp(lat_edges) / height)
    pixel_lon = west + width * (np.arange(columns) + 0.5)
    pixel_lat = lat_edges[0] - height * (np.arange(rows) + 0.5)
    column = np.searchsorted(lon_edges - lon_edges[0], (pixel_lon - lon_edges[0]) % 360) - 1
    row = np.searchsorted(-lat_edges, -pixel_lat) - 1
    return MapView(
        Frame(Affine(width, 0, west, 0, -height, lat_edges[0]), LON_LAT, rows, columns),
        np.where(column < len(lon), row[:, None] * len(lon) + column, -1),
    )


def nearest_view(
    lon: np.ndarray, lat: np.ndarray, area_km2: np.ndarray, reach_km: np.ndarray
) -> MapView:
    """Each pixel shows the nearest cell, if that cell reaches it."""
    from scipy.spatial import KDTree

    cells = np.flatnonzero(np.isfinite(lon))
    middle = middle_longitude(lon[cells])
    lon, lat, reach_km = wrap_longitude(lon[cells], middle), lat[cells], reach_km[cells]
    margin = np.degrees(reach_km / EARTH_RADIUS_KM)
    lon_margin = margin / np.maximum(np.cos(np.radians(lat)), 0.01)
    west = max((lon - lon_margin).min(), middle - 180)
    east = min((lon + lon_margin).max(), middle + 180)
    south, north = max((lat - margin).min(), -90), min((lat + margin).max(), 90)

    stretch = 1 / np.cos(np.radians(min(np.median(np.abs(lat)), 70)))
    height = np.degrees(np.quantile(np.sqrt(area_km2[cells]), 0.1) / EARTH_RADIUS_KM) / 3
    height = max(height, np.sqrt((east - west) * (north - south) / stretch / _MOST_PIXELS))
    rows = int(np.ceil((north - south) / height))
    columns = int(np.ceil((east - west) / height / stretch))
    transform = Affine((east - west) / columns, 0, west, 0, (south - north) / rows, north)
    frame = Frame(transform, LON_LAT, rows, columns)

    distance, nearest = KDTree(positions_km(lon, lat)).query(
        positions_km(*frame.centres()), distance_upper_bound=reach_km.max(), workers=-1
    )
    nearest = np.minimum(nearest, len(cells) - 1)
    return MapView(frame, np.where(distance <= reach_km[nearest], cells[nearest], -1))


def _pixel_size(centres: np.ndarray, edges: np.ndarray) -> float:
    span = np.ptp(edges)
    if is_even(centres):
        return float(span / len(centres))
    return float(span / min(np.ceil(3 * span / np.abs(np.diff(edges)).min()), 8 * len(centres)))
