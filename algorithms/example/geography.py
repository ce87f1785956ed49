"""The shape of the example sea: its coast, shelf, banks and water masses."""

from dataclasses import dataclass

import numpy as np
from affine import Affine
from scipy import ndimage

from ..grids.frame import LON_LAT, Frame
from ..grids.grid import Grid
from ..grids.layouts import rectilinear_grid
from .fields import rough_surface, smooth_noise

WEST, NORTH, WIDTH_DEGREES = -38.0, 48.0, 8.0
# Cells are square on the ground at the middle latitude.
_CELL_ASPECT = np.cos(np.radians(45.75))
DETAIL = 4
"""The bathymetry has this many cells along each side of an ocean cell."""

# Positions are shares of the map, from the west and from the north.
WATER_MASSES = {
    "Open ocean": (0.10, 0.66),
    "Northern shelf": (0.30, 0.18),
    "Central shelf": (0.47, 0.52),
    "Southern shelf": (0.52, 0.90),
    "Eastern bight": (0.77, 0.50),
}


@dataclass(frozen=True, eq=False)
class Geography:
    """`elevation_m` is on `fine`; `depth_m` and `regions` (from 1, and 0 on land) on `frame`."""

    grid: Grid
    frame: Frame
    fine: Frame
    elevation_m: np.ndarray
    depth_m: np.ndarray
    regions: np.ndarray


def make_geography(size: int, random: np.random.Generator) -> Geography:
    """`size` is the number of ocean cells from west to east."""
    width = WIDTH_DEGREES / size
    transform = Affine(width, 0, WEST, 0, -width * _CELL_ASPECT, NORTH)
    frame = Frame(transform, LON_LAT, round(0.8 * size), size)
    fine = frame.rescaled(1 / DETAIL, (DETAIL * frame.rows, DETAIL * frame.columns))
    elevation = _elevation(fine.shape, random)
    blocks = elevation.reshape(frame.rows, DETAIL, frame.columns, DETAIL)
    is_sea = _largest_body((blocks < 0).mean(axis=(1, 3)) > 0.5)
    depth = np.where(is_sea, np.maximum(-blocks.mean(axis=(1, 3)), 1), np.nan)

    x, y = _shares(frame.shape) + 0.028 * smooth_noise(random, 2, frame.shape, (size / 20,) * 2)
    distances = [np.hypot(x - east, y - south) for east, south in WATER_MASSES.values()]
    regions = np.where(is_sea, np.argmin(distances, axis=0) + 1, 0).astype(np.uint8)
    lon, lat = frame.centres()
    return Geography(rectilinear_grid(lon[0], lat[:, 0]), frame, fine, elevation, depth, regions)


def _elevation(shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    x, y = _shares(shape)

    def hill(east: float, south: float, width: float, height: float, tilt: float = 0) -> np.ndarray:
        return np.exp(
            -(((x - east - tilt * (y - south)) / width) ** 2 + ((y - south) / height) ** 2)
        )

    land = 190 * hill(0.74, 0.0, 0.24, 0.25) + 190 * hill(0.92, 1.0, 0.24, 0.22)
    land += 130 * hill(1.08, 0.45, 0.14, 0.5) + 80 * hill(0.80, 0.76, 0.1, 0.04)
    islands = 165 * hill(0.37, 0.33, 0.055, 0.11, -0.3) + 125 * hill(0.60, 0.72, 0.04, 0.04)
    bank, trough = 42 * hill(0.53, 0.52, 0.09, 0.06), -55 * hill(0.50, 0.75, 0.05, 0.3, -0.5)
    shelf = -125 + 80 * x + land + islands + bank + trough
    relief = rough_surface(random, shape, shape[1] / 24)
    beyond_break = np.clip((0.13 + 0.13 * np.sin(2.4 * y) - x + 0.014 * relief) / 0.24, 0, 1)
    elevation = shelf + 13 * relief - 2200 * beyond_break**2 * (3 - 2 * beyond_break)
    return np.where(_largest_body(elevation < 0), elevation, np.abs(elevation)).astype(np.float32)


def _shares(shape: tuple[int, int]) -> np.ndarray:
    rows, columns = np.indices(shape) + 0.5
    return np.array([columns / shape[1], rows / shape[0]])


def _largest_body(is_water: np.ndarray) -> np.ndarray:
    bodies = ndimage.label(is_water)[0]
    return bodies == np.bincount(bodies[is_water]).argmax()
