"""The fitted correlation function of every cell of a variable, or of one."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..grids.shapes import ellipse
from ..grids.tiles import compact_tiles
from ..networks.correlation import Standardised
from ..networks.neighbourhood import nearest_node
from ..parallel import map_pieces, single_threaded_blas
from ..progress import SILENT, Progress
from ..weighted import drawn_by_weight, weighted_mean, weighted_median
from . import fitting
from .correlogram import SECTORS, Correlograms
from .functions import FORMULAS, number_of, value_and_slope
from .points import COLUMNS, FITTED, OBSERVED, choose_points

_COMPARED_CELLS = 1000
# Functions whose misfits are closer than this cannot be told apart.
_EQUAL_MISFITS = 1.2
_CLOSE_MISFIT = 0.03


@dataclass(frozen=True, eq=False)
class Fits:
    """`numbers`, (..., 5), are as `fitting` gives them, and NaN but for the noise without a fit."""

    numbers: np.ndarray

    @property
    def length_km(self) -> np.ndarray:
        return np.exp(self.numbers[..., fitting.LOG_LENGTH])

    @property
    def major_km(self) -> np.ndarray:
        return self.length_km * np.sqrt(self._aspect)

    @property
    def minor_km(self) -> np.ndarray:
        return self.length_km / np.sqrt(self._aspect)

    @property
    def bearing(self) -> np.ndarray:
        """Of the major axis, in degrees clockwise from north, from 0 to 180."""
        plus, cross = self.numbers[..., fitting.PLUS], self.numbers[..., fitting.CROSS]
        return np.degrees(np.arctan2(-cross, plus)) / 2 % 180

    @property
    def noise(self) -> np.ndarray:
        return 1 - self.numbers[..., fitting.SIGNAL]

    @property
    def misfit(self) -> np.ndarray:
        return self.numbers[..., fitting.MISFIT]

    @property
    def _aspect(self) -> np.ndarray:
        elongation = np.hypot(self.numbers[..., fitting.PLUS], self.numbers[..., fitting.CROSS])
        return np.hypot(1, elongation) + elongation


@dataclass(frozen=True)
class Summary:
    """One function for one variable: medians over a sample of the fitted cells, by area."""

    variable: str
    function: str
    length_km: float
    noise: float
    misfit: float
    fits_best: bool


@dataclass(frozen=True, eq=False)
class CellFit:
    """One cell's correlogram, and each of the functions fitted to it."""

    name: str
    lon: float
    lat: float
    status: int
    points: np.ndarray
    fits: dict[str, Fits]
    middle_longitude: float

    @property
    def correlation(self) -> np.ndarray:
        return self.points[:, OBSERVED]

    def distance_km(self, function: str) -> np.ndarray:
        """Of the points, once the function's ellipse is made a circle of the same area."""
        plus, cross = np.nan_to_num(self.fits[function].numbers[[fitting.PLUS, fitting.CROSS]])
        return np.sqrt(self.points[:, :3] @ [np.sqrt(1 + plus**2 + cross**2), plus, cross])

    def curve(self, function: str, distance_km: np.ndarray) -> np.ndarray:
        fit, number = self.fits[function], number_of(function)
        values = [value_and_slope(number, z**2)[0] for z in distance_km / fit.length_km]
        return (1 - fit.noise) * np.array(values)

    def outlines(self, function: str) -> list[shapely.MultiLineString]:
        """The ellipse, if there is one."""
        fit = self.fits[function]
        shape = float(fit.major_km), float(fit.minor_km), float(fit.bearing)
        if self.status != FITTED:
            return []
        return [ellipse(self.lon, self.lat, *shape, self.middle_longitude)]


@dataclass(frozen=True, eq=False)
class CovarianceModel:
    """Arrays have an entry for each of `cells`. `compared` has all the functions at `sample`."""

    name: str
    cells: np.ndarray
    area_km2: np.ndarray
    status: np.ndarray
    fits: Fits
    deviation: np.ndarray
    sample: np.ndarray
    compared: Fits
    example: CellFit
    independent_steps: float

    def maps(self) -> dict[str, np.ndarray]:
        fits = self.fits
        return {
            "length": fits.length_km,
            "noise": fits.noise,
            "deviation": self.deviation.astype(np.float32),
            "major": fits.major_km,
            "minor": fits.minor_km,
            "bearing": fits.bearing,
            "misfit": fits.misfit,
            "status": self.status.astype(np.float32),
        }

    def is_close(self, misfit: float) -> bool:
        """Whether a misfit is little more than the sampling error of a correlation."""
        return bool(misfit < _CLOSE_MISFIT + 1 / np.sqrt(self.independent_steps))

    def share_with(self, status: int) -> float:
        return weighted_mean(self.status == status, self.area_km2)

    def median(self, values: np.ndarray) -> float:
        """By area, over the cells that have a value."""
        return weighted_median(values, self.area_km2)

    def best_fits(self) -> list[Summary]:
        """The functions that fit about equally well, from the lowest misfit."""
        return sorted((row for row in self.summaries if row.fits_best), key=lambda row: row.misfit)

    @cached_property
    def summaries(self) -> list[Summary]:
        # A sample that was drawn by area needs no more weights.
        is_whole = len(self.sample) == len(self.cells)
        weights = self.area_km2 if is_whole else np.ones(len(self.sample))
        lengths, noises, misfits = (
            [weighted_median(column, weights) for column in values.T]
            for values in (self.compared.length_km, self.compared.noise, self.compared.misfit)
        )
        return [
            Summary(
                self.name, *row, fits_best=bool(row[-1] <= _EQUAL_MISFITS * np.fmin.reduce(misfits))
            )
            for row in zip(FORMULAS, lengths, noises, misfits, strict=True)
        ]


def fit_covariance(
    series: Standardised,
    function: str,
    max_radius_km: float | None = None,
    point: tuple[float, float] | None = None,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> CovarianceModel:
    """Fit `function` in every cell, and all the functions in a sample of them.

    The example is the cell at `point`, or else a typical one.
    """
    node = None if point is None else nearest_node(series.name, series.grid, series.cells, *point)
    correlograms, steps = Correlograms(series, max_radius_km), series.independent_steps()
    tiles = compact_tiles(correlograms.positions)
    sample = drawn_by_weight(correlograms.areas, _COMPARED_CELLS, seed=0)
    is_wanted = np.zeros((len(series), len(FORMULAS)), bool)
    is_wanted[sample] = is_wanted[:, number_of(function)] = True

    def fit_tile(tile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return fitting.fit_cells(correlograms.of_tile(tile), is_wanted[tile], steps)

    status, numbers = np.empty(len(series), np.uint8), np.empty((*is_wanted.shape, 5), np.float32)
    for tile, found in zip(tiles, map_pieces(fit_tile, tiles, progress, executor), strict=True):
        status[tile], numbers[tile] = found
    fits = Fits(numbers[:, number_of(function)].copy())
    node = _typical(fits, correlograms.areas) if node is None else node
    return CovarianceModel(
        series.name,
        series.cells,
        correlograms.areas,
        status,
        fits,
        series.deviation,
        sample,
        Fits(numbers[sample]),
        _fit_of(series, correlograms, tiles, steps, node),
        steps,
    )


def fit_at(series: Standardised, lon: float, lat: float, max_radius_km: float | None) -> CellFit:
    """At the sea cell nearest to a point: the same fit that `fit_covariance` makes there."""
    node = nearest_node(series.name, series.grid, series.cells, lon, lat)
    correlograms = Correlograms(series, max_radius_km)
    tiles = compact_tiles(correlograms.positions)
    return _fit_of(series, correlograms, tiles, series.independent_steps(), node)


def _fit_of(
    series: Standardised,
    correlograms: Correlograms,
    tiles: list[np.ndarray],
    independent_steps: float,
    node: int,
) -> CellFit:
    tile = next(tile for tile in tiles if node in tile)
    with single_threaded_blas():
        sums = correlograms.of_tile(tile)[tile == node]
    points = np.empty((sums.shape[1] * SECTORS, COLUMNS))
    count, status, _ = choose_points(sums[0], independent_steps, points)
    _, (numbers,) = fitting.fit_cells(sums, np.ones((1, len(FORMULAS)), bool), independent_steps)
    grid, cell = series.grid, series.cells[node]
    return CellFit(
        series.name,
        float(grid.lon[cell]),
        float(grid.lat[cell]),
        status,
        points[:count],
        dict(zip(FORMULAS, map(Fits, numbers), strict=True)),
        grid.middle_longitude,
    )


def _typical(fits: Fits, areas: np.ndarray) -> int:
    """The cell whose length and misfit are nearest to the medians."""
    with np.errstate(divide="ignore", invalid="ignore"):
        apart = sum(
            np.log(v / weighted_median(v, areas)) ** 2 for v in (fits.length_km, fits.misfit)
        )
    return int(np.nan_to_num(apart, nan=np.inf).argmin())
