"""The one step from a cube to a (time, sea cell) matrix. `Grid.scatter` is the way back."""

from dataclasses import dataclass, replace

import numpy as np

from .disk import column_blocks, columns_at, empty_columns, fits_in_memory, is_on_disk
from .grids.averaging import Averaging, area_means, in_blocks
from .grids.grid import Grid
from .parallel import slices
from .timeaxis import TimeAxis
from .weighted import drawn_by_weight


@dataclass(frozen=True, eq=False)
class SeaMatrix:
    """One variable: `values[step, i]` belongs to cell `sea_cells[i]` of `grid`. Gaps are NaN.

    A large matrix is on disk, where only `values[:, some_cells]` can be read.
    """

    name: str
    values: np.ndarray
    time: TimeAxis
    grid: Grid
    sea_cells: np.ndarray
    too_sparse: int = 0
    """How many more cells vary, but were left out for lack of values."""

    @classmethod
    def of(
        cls,
        name: str,
        values: np.ndarray,
        time: TimeAxis,
        grid: Grid,
        cells: np.ndarray | None = None,
    ) -> "SeaMatrix":
        """Keep the sea among `cells` (by default all), whose series are the columns of `values`.

        A sea cell has values in at least half of the steps and is not constant, so land stored
        as 0 is land. A step without any value counts as missing, just as if it were not there.
        """
        cells = np.arange(len(grid)) if cells is None else cells
        present = np.zeros(len(cells), np.int32)
        filled_steps = np.zeros(len(time), bool)
        for block in column_blocks(*values.shape):
            series = values[:, block]
            varies = np.fmax.reduce(series, axis=0) > np.fmin.reduce(series, axis=0)
            for steps in slices(len(time), 64):
                has_value = (series[steps] == series[steps]) & varies
                present[block] += has_value.sum(axis=0, dtype=np.int32)
                filled_steps[steps] |= has_value.any(axis=1)
        is_sea = are_sea(present, filled_steps.sum(), grid.lon[cells])
        steps_kept = None if filled_steps.all() else np.flatnonzero(filled_steps)
        values = columns_at(values, np.flatnonzero(is_sea), steps_kept)
        time = time if steps_kept is None else time[steps_kept]
        return cls(
            name, values, time, grid, cells[is_sea], count_sparse(present, is_sea, grid.lon[cells])
        )

    def sampled(self, count: int, seed: int) -> "SeaMatrix":
        """`count` of the cells at random by area, in their order; all, if there are fewer."""
        drawn = drawn_by_weight(self.grid.area_km2[self.sea_cells], count, seed)
        return replace(self, values=self.values[:, drawn], sea_cells=self.sea_cells[drawn])

    def at_middle(self) -> "SeaMatrix":
        """Only the cell that is nearest to the middle of the sea."""
        positions = self.grid.positions[self.sea_cells]
        column = [np.linalg.norm(positions - positions.mean(axis=0), axis=1).argmin()]
        return replace(self, values=self.values[:, column], sea_cells=self.sea_cells[column])

    def coarsened(self, size: int) -> "SeaMatrix":
        """The mean by area of the sea cells in each sea block, over those that have a value."""
        return self if size == 1 else self.averaged(in_blocks(self.grid, self.sea_cells, size))

    def averaged(self, onto: Averaging) -> "SeaMatrix":
        grid, members = onto.grid, onto.members
        if not is_on_disk(self.values):
            means = area_means(members, self.values)
            return SeaMatrix.of(self.name, means, self.time, grid, onto.cells)
        steps, count = len(self.time), len(onto.cells)
        is_large = not fits_in_memory(steps, count)
        means = empty_columns(self.values if is_large else np.float32, steps, count)
        for some in column_blocks(steps * (1 + members.nnz // max(count, 1)), count):
            used = np.unique(members[some].indices)
            means[:, some] = area_means(members[some][:, used], self.values[:, used])
        return SeaMatrix.of(self.name, means, self.time, grid, onto.cells)


def are_sea(present: np.ndarray, filled_steps: int, lon: np.ndarray) -> np.ndarray:
    """`present` counts the values of each cell that varies, and is 0 for the others."""
    return (present > 0) & (2 * present >= filled_steps) & np.isfinite(lon)


def count_sparse(present: np.ndarray, is_sea: np.ndarray, lon: np.ndarray) -> int:
    return int(np.count_nonzero((present > 0) & ~is_sea & np.isfinite(lon)))
