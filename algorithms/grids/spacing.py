"""The size of a raster's cells on the ground."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from pyproj import CRS, Geod, Transformer
from pyproj.crs import GeographicCRS

from ..errors import InputError
from ..progress import SILENT, Progress
from ..translation import tr
from .frame import Frame

# A projection that is this true to scale is taken at its word, as other terrain tools take it.
_SCALE_TOLERANCE = 0.01
_MOST_ROWS_MEASURED = 2000
_SMALLEST_M = 1e-6


@dataclass(frozen=True, eq=False)
class Spacing:
    """The width and the height of the cells in each row."""

    width_m: np.ndarray
    height_m: np.ndarray
    distortion: float = 0.0
    """By what share the projection's stated size was wrong, if so much that it was not used."""

    @property
    def is_uniform(self) -> bool:
        return bool(np.ptp(self.width_m) == 0 and np.ptp(self.height_m) == 0)

    @property
    def area_km2(self) -> np.ndarray:
        return self.width_m * self.height_m / 1e6

    @property
    def typical_area_km2(self) -> float:
        return float(np.nanmedian(self.area_km2))

    def __getitem__(self, rows: slice) -> "Spacing":
        return Spacing(self.width_m[rows], self.height_m[rows])


def is_on_earth(crs: str) -> bool:
    """False for no CRS, and for a local one such as a tank's or a building site's."""
    return bool(crs) and (CRS(crs).is_geographic or CRS(crs).is_projected)


def degrees_of(crs: str) -> CRS:
    """Longitude and latitude on the same datum, so that no grid of datum shifts is needed."""
    return GeographicCRS(datum=CRS(crs).datum)


def ground_spacing(frame: Frame, name: str, progress: Progress = SILENT) -> Spacing:
    """`cell_size`, for results that depend on it: a doubtful CRS is refused or reported."""
    width, height = _stated_size(frame)
    west, south, east, north = frame.bounds
    fits_degrees = max(-west, east) <= 360 + width and max(-south, north) <= 90 + height
    if not frame.crs and fits_degrees and max(width, height) < 1:
        raise InputError(
            tr(
                "{name} has no CRS, and its coordinates may be degrees or metres. "
                "Set the layer's CRS.",
                name=name,
            )
        )
    if not frame.crs:
        progress.warn(tr("{name} has no CRS. Its coordinates are taken as metres.", name=name))
    elif CRS(frame.crs).is_geographic and (max(-south, north) > 90 + height or height > 90):
        raise InputError(
            tr(
                "The CRS of {name} is in degrees, but its coordinates run past the poles. "
                "Set the layer's true CRS.",
                name=name,
            )
        )
    spacing = cell_size(frame)
    if spacing.distortion:
        progress.inform(
            tr(
                "The projection of {name} distorts lengths by up to {error:.0%}, so the true size "
                "of the cells in each row is used.",
                name=name,
                error=spacing.distortion,
            )
        )
    return spacing


@lru_cache(maxsize=16)
def cell_size(frame: Frame) -> Spacing:
    """The true size for lon/lat and for projections such as Mercator; the stated size for others.

    Without a CRS, coordinates count as metres.
    """
    if frame.crs and CRS(frame.crs).is_geographic:
        return _measured(frame)
    unit_m, (width, height) = metres_per_map_unit(frame.crs), _stated_size(frame)
    stated = Spacing(np.full(frame.rows, width * unit_m), np.full(frame.rows, height * unit_m))
    if not is_on_earth(frame.crs):
        return stated
    true = _measured(frame)
    error = np.abs([stated.width_m / true.width_m - 1, stated.height_m / true.height_m - 1]).max()
    # The error is NaN where the raster runs off the projection's map.
    return replace(true, distortion=float(error)) if error > _SCALE_TOLERANCE else stated


def metres_per_map_unit(crs: str) -> float:
    """For a CRS that is not in degrees, or for none."""
    return CRS(crs).axis_info[0].unit_conversion_factor if crs else 1.0


def _stated_size(frame: Frame) -> tuple[float, float]:
    a, b, _, d, e, _ = frame.transform[:6]
    return np.hypot(a, d), np.hypot(b, e)


def _measured(frame: Frame) -> Spacing:
    """Down the middle column, on the WGS 84 ellipsoid."""
    rows = np.linspace(0.5, frame.rows - 0.5, min(frame.rows, _MOST_ROWS_MEASURED))
    middle = np.full(len(rows), frame.columns / 2)
    to_degrees = Transformer.from_crs(frame.crs, degrees_of(frame.crs), always_xy=True)

    def length_m(across: float, down: float) -> np.ndarray:
        ends = []
        for side in (-0.5, 0.5):
            lon, lat = to_degrees.transform(
                *frame.locate(middle + side * across, rows + side * down)
            )
            ends += [lon, np.clip(lat, -90, 90)]
        lengths = np.maximum(Geod(ellps="WGS84").inv(*ends)[2], _SMALLEST_M)
        return np.interp(np.arange(frame.rows) + 0.5, rows, lengths)

    return Spacing(length_m(1, 0), length_m(0, 1))
