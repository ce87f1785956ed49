"""Circles, ellipses and lines on the ground, as lon/lat geometries.

Their longitudes lie within 180° of the `middle` of the map, and they are cut at its two sides.
"""

from itertools import pairwise

import numpy as np
import shapely
from pyproj import Geod

from .sphere import EARTH_RADIUS_KM, wrap_longitude

_SPHERE = Geod(a=1000 * EARTH_RADIUS_KM, f=0)
_CORNERS = 72


def ellipse(
    lon: float,
    lat: float,
    major_km: float,
    minor_km: float,
    bearing: float = 0.0,
    middle: float = 0.0,
) -> shapely.MultiLineString:
    """The outline with these half-axes; the major one points `bearing` degrees from north."""
    turn = np.linspace(0, 2 * np.pi, _CORNERS + 1)
    along, across = major_km * np.cos(turn), minor_km * np.sin(turn)
    azimuth = bearing + np.degrees(np.arctan2(across, along))
    centre = np.full_like(turn, lon), np.full_like(turn, lat)
    east, north, _ = _SPHERE.fwd(*centre, azimuth, 1000 * np.hypot(along, across))
    return line(east, north, middle)


def line(lon: np.ndarray, lat: np.ndarray, middle: float = 0.0) -> shapely.MultiLineString:
    """Through the points, the short way round the world."""
    points = list(zip(wrap_longitude(lon - middle).tolist(), lat.tolist(), strict=True))
    parts = [[points[0]]]
    for (x, y), (next_x, next_y) in pairwise(points):
        if abs(next_x - x) > 180:
            side = 180 if x > 0 else -180
            crossing = y + (next_y - y) * (side - x) / ((next_x + 2 * side - x) or 1)
            parts[-1].append((side, crossing))
            parts.append([(-side, crossing)])
        parts[-1].append((next_x, next_y))
    return shapely.MultiLineString([np.add(part, (middle, 0)) for part in parts])
