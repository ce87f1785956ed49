"""The rows and columns of a model's grid, with the widths and directions of its cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..grids.grid import Grid
from ..grids.sphere import east_and_north, lon_lat
from ..io.cubes import Cube
from ..translation import tr

# Rows count as zonal when their mean eastward part is this large: within about 25°.
_ZONAL = 0.9


@dataclass(frozen=True, eq=False)
class Lattice:
    """`cell` numbers the grid's cells so that the model's x runs along axis 1, and y along 0.

    It leaves out the columns that a global model repeats at its seam.
    """

    grid: Grid
    cell: np.ndarray
    wraps: bool

    @classmethod
    def of(cls, cube: Cube) -> "Lattice":
        grid = cube.grid
        if len(grid.shape) != 2:
            raise InputError(
                tr(
                    "{name} lies on an unstructured mesh, and transports need rows and columns. "
                    "Interpolate it to a grid first.",
                    name=cube.name,
                )
            )
        cell = np.arange(len(grid)).reshape(grid.shape)
        if abs(_eastward_part(grid, cell.T)) > _ZONAL:
            cell = cell.T
        if _eastward_part(grid, cell) < -_ZONAL:
            cell = cell[:, ::-1]
        at = grid.positions[_sample(cell)]
        turn = np.cross(at[:-1, 1:] - at[:-1, :-1], at[1:, :-1] - at[:-1, :-1])
        if np.nansum(np.sign(dot(turn, at[:-1, :-1]))) < 0:
            cell = cell[::-1]

        def gap(first: int, second: int) -> np.ndarray:
            ends = grid.positions[cell[:, [first, second]]]
            return np.linalg.norm(ends[:, 0] - ends[:, 1], axis=-1)

        if cell.shape[1] <= 8:
            return cls(grid, cell, False)
        step = gap(0, 1)
        for repeats, columns in ((2, slice(1, -1)), (1, slice(-1))):
            if np.mean(gap(0, -repeats) < 0.1 * step) > 0.5:
                return cls(grid, cell[:, columns], True)
        return cls(grid, cell, bool(np.mean(gap(0, -1) < 1.5 * step) > 0.5))

    def places(self, cells: np.ndarray) -> np.ndarray:
        """Whether each place of the lattice holds one of `cells`."""
        return self.grid.scatter(cells, np.ones(len(cells), bool), False)[self.cell]

    def beside(self, cells: np.ndarray, axis: int, step: int) -> np.ndarray:
        """The next cell along an axis; the cell itself where no cell with a position is there."""
        place = self._place_of_cell[cells]
        index, size = list(np.divmod(place, self.cell.shape[1])), self.cell.shape[axis]
        moved = index[axis] + step
        index[axis] = moved % size if axis == 1 and self.wraps else moved.clip(0, size - 1)
        found = np.where(place < 0, cells, self.cell[tuple(index)])
        return np.where(np.isfinite(self.grid.lon[found]), found, cells)

    @cached_property
    def _place_of_cell(self) -> np.ndarray:
        return self.grid.scatter(self.cell.ravel(), np.arange(self.cell.size), -1)

    def side_km(self, cells: np.ndarray, axis: int) -> np.ndarray:
        """The vector across each cell along an axis, (cells, 3)."""
        before, after = self.beside(cells, axis, -1), self.beside(cells, axis, 1)
        steps = np.maximum((before != cells).astype(int) + (after != cells), 1)[:, None]
        at = self.grid.positions
        # A sum of the two lengths, since the chord across both would cut the corner.
        first, second = at[cells] - at[before], at[after] - at[cells]
        return unit(first + second) * (length(first) + length(second))[:, None] / steps


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(axis=-1)


def length(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def compass_at(positions: np.ndarray) -> np.ndarray:
    """The unit vectors that point east, and those that point north, (2, ..., 3)."""
    return np.moveaxis(east_and_north(*lon_lat(positions)), -2, 0)


def _sample(cell: np.ndarray) -> np.ndarray:
    rows, columns = (max(1, size // 100) for size in cell.shape)
    return cell[::rows, ::columns]


def _eastward_part(grid: Grid, cell: np.ndarray) -> float:
    at = grid.positions[_sample(cell)]
    return float(np.nanmean(dot(unit(np.diff(at, axis=1)), compass_at(at[:, 1:])[0])))
