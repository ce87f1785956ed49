"""Synthetic inputs of the size that the papers have."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path

import h5py
import numpy as np
from scipy import ndimage

from ..algorithms.example.fields import rough_surface, smooth_noise
from ..algorithms.grids.layouts import rectilinear_grid
from ..algorithms.grids.spreading import farthest_first
from ..algorithms.io.cubes.writer import CubeWriter
from ..algorithms.parallel import slices
from ..algorithms.seamatrix import SeaMatrix
from ..algorithms.timeaxis import TimeAxis

DAYS = 1094
AMM7_SHAPE = 375, 297
REGIONS = 13
VARIABLES = 52
DISTINCT_VARIABLES = 2
_SEA_SHARE = 0.635
_REGIONAL_SHARE = 0.25


def kept_as(name: str) -> Callable[[Callable[[Path], None]], Callable[[Path], Path]]:
    """Turn a function that writes a file into one that finds it in a folder, or else writes it."""

    def decorate(write: Callable[[Path], None]) -> Callable[[Path], Path]:
        @wraps(write)
        def find(folder: Path) -> Path:
            if not (folder / name).exists():
                unfinished = folder / f"unfinished-{name}"
                write(unfinished)
                unfinished.rename(folder / name)
            return folder / name

        return find

    return decorate


def daily_field(
    name: str,
    is_sea: np.ndarray,
    sigma_cells: float,
    seed: int,
    days: int = DAYS,
) -> SeaMatrix:
    """Seasons, local weather and a signal for each of `REGIONS`, on cells of about 7 km."""
    rows, columns = is_sea.shape
    grid = rectilinear_grid(-20 + np.arange(columns) / 9, 65 - np.arange(rows) / 15)
    cells = np.flatnonzero(is_sea)
    region = _regions(np.argwhere(is_sea))
    random = np.random.default_rng(seed)
    values = np.empty((days, len(cells)), np.float32)
    for steps in slices(days, 32):
        day = np.arange(days)[steps]
        local = smooth_noise(random, len(day), (rows, columns), (sigma_cells, sigma_cells))
        regional = random.standard_normal((len(day), REGIONS), np.float32)[:, region]
        values[steps] = (1 - _REGIONAL_SHARE) ** 0.5 * local[:, is_sea]
        values[steps] += _REGIONAL_SHARE**0.5 * regional
        values[steps] += 10 + 3 * np.cos(2 * np.pi * day / 365)[:, None]
    return SeaMatrix(name, values, TimeAxis(np.arange(days) + 0.5, "standard"), grid, cells)


def coast(shape: tuple[int, int]) -> np.ndarray:
    """Whether each cell is sea: one body of water."""
    relief = rough_surface(np.random.default_rng(3), shape, shape[1] / 8)
    bodies = ndimage.label(relief < np.quantile(relief, _SEA_SHARE))[0]
    return bodies == np.bincount(bodies[bodies > 0]).argmax()


@kept_as("shelf.nc")
def shelf_cube(path: Path) -> None:
    """Higgs et al.'s cube. All its variables would take 25 GB, so most are links to the first."""
    is_sea = coast(AMM7_SHAPE)
    fields = (daily_field(f"v{i}", is_sea, 2.3, i) for i in range(DISTINCT_VARIABLES))
    first = next(fields)
    with CubeWriter(path, first.grid, "Benchmark") as writer:
        for field in (first, *fields):
            writer.write(field, {})
    with h5py.File(path, "r+") as file:
        for number in range(DISTINCT_VARIABLES, VARIABLES):
            file[f"v{number}"] = file[f"v{number % DISTINCT_VARIABLES}"]


def _regions(places: np.ndarray) -> np.ndarray:
    """Each place's nearest among centres that lie far apart."""
    centres = places[farthest_first(places, places[:0], REGIONS)]
    return np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1)
