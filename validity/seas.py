"""Random seas whose correlations are known."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import xarray as xr

from ..algorithms.grids.sphere import EARTH_RADIUS_KM
from .series import red_noise

_KM_PER_DEGREE = np.radians(EARTH_RADIUS_KM)


def even_axis_km(cells: int) -> np.ndarray:
    """Cells of 11 km."""
    return 11.0 * (np.arange(cells) - (cells - 1) / 2)


def graded_axis_km(cells: int, finest_km: float) -> np.ndarray:
    """Four times finer in its middle half than outside it."""
    widths = np.where(np.abs(np.linspace(-1, 1, cells)) < 0.5, finest_km, 4 * finest_km)
    return np.cumsum(widths) - widths / 2 - widths.sum() / 2


def gaussian_field(
    random: np.random.Generator,
    steps: int,
    axis_km: np.ndarray,
    length_km: float | tuple[float, float],
    persistence: float = 0.0,
) -> np.ndarray:
    """Square maps with the correlation exp(-d² / 2L²). Two lengths are northward and eastward."""
    roots = []
    for length in np.broadcast_to(length_km, 2):
        correlation = np.exp(-0.5 * (np.subtract.outer(axis_km, axis_km) / length) ** 2)
        values, vectors = np.linalg.eigh(correlation)
        roots.append(vectors * np.sqrt(values.clip(0)))
    noise = red_noise(random, steps, len(axis_km), len(axis_km), persistence=persistence)
    return roots[0] @ noise @ roots[1].T


def as_sea(fields: list[np.ndarray], axis_km: np.ndarray, frequency: str = "MS") -> xr.Dataset:
    """On the equator, where a degree is as long eastward as northward."""
    time = pd.date_range("1980-01-01", periods=len(fields[0]), freq=frequency)
    degrees = axis_km / _KM_PER_DEGREE
    variables = {f"v{n}": (("time", "lat", "lon"), field) for n, field in enumerate(fields)}
    return xr.Dataset(variables, {"time": time, "lat": degrees, "lon": degrees})


def with_weather(random: np.random.Generator, field: np.ndarray, gaps: float = 0.1) -> np.ndarray:
    """Monthly maps with a season, a warming and random gaps."""
    months = np.arange(len(field))[:, None, None]
    seen = field + 3 * np.sin(2 * np.pi * months / 12) + 2 * (months / len(field)) ** 2
    return np.where(random.random(field.shape) < gaps, np.nan, seen)


def field_with(
    random: np.random.Generator,
    steps: int,
    axis_km: np.ndarray,
    correlation: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """Square maps with any correlation of the offsets east and north. For small maps only."""
    north, east = (np.ravel(place) for place in np.meshgrid(axis_km, axis_km, indexing="ij"))
    matrix = correlation(np.subtract.outer(east, east), np.subtract.outer(north, north))
    root = np.linalg.cholesky(matrix + 1e-9 * np.eye(len(matrix)))
    return (random.standard_normal((steps, len(root))) @ root.T).reshape(steps, len(axis_km), -1)


def with_noise(random: np.random.Generator, field: np.ndarray, share: float) -> np.ndarray:
    """Uncorrelated noise makes up `share` of the variance, which stays 1."""
    return (1 - share) ** 0.5 * field + share**0.5 * random.standard_normal(field.shape)


def with_clouds(
    random: np.random.Generator, field: np.ndarray, axis_km: np.ndarray, share: float
) -> np.ndarray:
    """Gaps in patches, which hide `share` of the values."""
    clouds = gaussian_field(random, len(field), axis_km, 40)
    return np.where(clouds < np.quantile(clouds, share), np.nan, field)
