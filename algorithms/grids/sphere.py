"""Ground distance and area, on a sphere of the Earth's mean radius."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0088


def positions_km(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    """Points in space, (..., 3). Unlike longitudes, these have no seam and no pole."""
    east, north = np.radians(lon, dtype=float), np.radians(lat, dtype=float)
    ring = np.cos(north)
    return EARTH_RADIUS_KM * np.stack(
        [ring * np.cos(east), ring * np.sin(east), np.sin(north)], axis=-1
    )


def lon_lat(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, z = np.moveaxis(positions, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def east_and_north(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The unit vectors that point east and north from each place, (..., 2, 3)."""
    ahead = positions_km(lon + 90, np.zeros_like(lat)), positions_km(lon, lat + 90)
    return np.stack(ahead, axis=-2) / EARTH_RADIUS_KM


def chord_km(ground_km: ArrayLike) -> np.ndarray:
    """The straight line between two points that are `ground_km` apart on the ground."""
    half_angle = np.minimum(np.divide(ground_km, 2 * EARTH_RADIUS_KM), np.pi / 2)
    return 2 * EARTH_RADIUS_KM * np.sin(half_angle)


def distance_km(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Ground distance between positions.

    >>> round(float(distance_km(positions_km(179.5, 0), positions_km(-179.5, 0))), 1)
    111.2
    """
    return arc_km(np.linalg.norm(first - second, axis=-1))


def arc_km(straight_km: np.ndarray) -> np.ndarray:
    """The inverse of `chord_km`."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(straight_km / (2 * EARTH_RADIUS_KM), 1))


def box_areas_km2(lon_edges: np.ndarray, lat_edges: np.ndarray) -> np.ndarray:
    """Areas, (rows, columns), of the cells between meridians and parallels."""
    bands = np.abs(np.diff(np.sin(np.radians(np.clip(lat_edges, -90, 90)))))
    return EARTH_RADIUS_KM**2 * np.outer(bands, np.abs(np.diff(np.radians(lon_edges))))


def wrap_longitude(lon: ArrayLike, middle: float = 0.0) -> np.ndarray:
    """To within 180° of `middle`."""
    return (np.asarray(lon, dtype=float) - middle + 180) % 360 + middle - 180


def middle_longitude(lon: np.ndarray) -> float:
    """That of a map which shows these longitudes in one piece: 0, unless they cross 180°.

    >>> middle_longitude(np.array([170.0, 179, -175])), middle_longitude(np.array([-30.0, 20]))
    (177.5, 0.0)
    """
    east = np.unique(wrap_longitude(lon[np.isfinite(lon)]))
    gaps = np.diff(east, append=east[0] + 360)
    widest = gaps.argmax()
    goes_round = gaps[widest] < max(5, 3 * np.median(gaps)) and gaps[widest] < 90
    if goes_round or gaps[-1] >= gaps[widest]:
        return 0.0
    return float(east[widest] + gaps[widest] / 2 + 180)
