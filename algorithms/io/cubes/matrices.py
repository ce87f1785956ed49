"""Gathers the blocks of cubes into sea matrices: whole, or averaged as they are read."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ...disk import DiskSteps, columns_at, fits_in_memory, goes_to_disk
from ...grids.averaging import Averaging, area_means
from ...progress import SILENT, Progress
from ...seamatrix import SeaMatrix
from ...translation import tr
from .bed import is_stored_zero
from .census import Census
from .reading import ReadRequest, read_blocks

Plan = Callable[[np.ndarray], Averaging | None]
"""From the sea cells of a cube to how they are averaged; None if they stay as they are."""

# A smaller matrix is averaged once it is whole, when its sea is known for certain.
_AVERAGED_AS_READ_FROM_BYTES = 400_000_000


class Gathered(NamedTuple):
    """`fine_cells` is the sea of the cube's own grid, where `too_sparse` cells lack values."""

    matrix: SeaMatrix
    fine_cells: np.ndarray
    too_sparse: int


def gather(jobs: Sequence[tuple[ReadRequest, Plan]], progress: Progress) -> list[Gathered]:
    """Read cubes side by side. The first block tells where the sea is likely to be.

    Where that guess proves wrong, as under clouds or ice, a large cube is read a second time.
    """
    gatherers = [_Gatherer(*job) for job in jobs]
    while unfinished := [own for own in gatherers if own.found is None]:
        with closing(read_blocks([own.wanted for own in unfinished], progress)) as blocks:
            for number, (steps, values) in blocks:
                unfinished[number].put(steps, values[:, 0])
                if all(own.starts_again for own in unfinished):
                    break
        progress = replace(progress, show=SILENT.show)
        for own in unfinished:
            own.finish(progress)
    return [own.found for own in gatherers if own.found]


class Matrix:
    """A float32 (steps, cells) matrix that is being filled: in memory, or else on disk."""

    def __init__(self, name: str, steps: int, cells: int) -> None:
        work = tr(
            "{name}, with {steps} steps of {cells} cells,", name=name, steps=steps, cells=cells
        )
        remedy = tr("Shorten the period with START and END, or choose a smaller area with MASK.")
        self.is_in_memory = not goes_to_disk(steps, cells, work, remedy)
        self._values = (
            np.empty((steps, cells), np.float32) if self.is_in_memory else DiskSteps(steps, cells)
        )

    def put(self, steps: np.ndarray, values: np.ndarray) -> None:
        if isinstance(self._values, DiskSteps):
            self._values.put(steps, np.arange(values.shape[1]), values)
        else:
            self._values[steps] = values

    def finish(self, progress: Progress) -> np.ndarray:
        values = self._values
        return values.finish(progress) if isinstance(values, DiskSteps) else values


class _Gatherer:
    """Holds the `_kept` columns of the blocks, or their means."""

    def __init__(self, wanted: ReadRequest, plan: Plan) -> None:
        self.wanted, self._plan, self._cube = wanted, plan, wanted.cube
        self._cells = np.arange(len(self._cube.grid)) if wanted.cells is None else wanted.cells
        self._is_read = np.zeros(len(self._cube.time), bool)
        self._shape = len(self._is_read), len(self._cells)
        self._census: Census | None = None
        self._too_sparse = 0
        self._matrix: Matrix | None = None
        self.found: Gathered | None = None
        self.starts_again = False

    def put(self, steps: np.ndarray, values: np.ndarray) -> None:
        if self._matrix is None:
            self._guess(values)
        if self._census:
            self._census.add(steps, values)
        elif self._averaging is None and not np.isnan(values.take(self._left, axis=1)).all():
            self._keep_all()
        if self._matrix and not self.starts_again:
            values = values.take(self._kept, axis=1) if self._left.size else values
            if self._averaging:
                values = area_means(self._averaging.members, values.astype(np.float32, copy=False))
            self._matrix.put(steps, values)
            self._is_read[steps] = True

    def finish(self, progress: Progress) -> None:
        cube, census = self._cube, self._census
        self._census = None
        if self.starts_again:
            self.starts_again = False
            self._start(np.ones(len(self._cells), bool), None)
            return
        if census:
            is_sea = census.sea(self.wanted, cube.grid.lon[self._cells], progress)
            self._is_filled, self._too_sparse = census.is_filled, census.too_sparse
            if not np.array_equal(np.flatnonzero(is_sea), self._kept):
                averaging = self._plan(self._cells[is_sea])
                self._start(is_sea | (averaging is None), averaging)
                return
        values, cells = cast(Matrix, self._matrix).finish(progress), self._cells[self._kept]
        if onto := self._averaging:
            # Keep the steps at which a fine cell had a value, as averaging afterwards would.
            filled = np.flatnonzero(self._is_filled)
            if not self._is_filled.all():
                values = columns_at(values, np.arange(len(onto.cells)), filled)
            matrix = SeaMatrix.of(cube.name, values, cube.time[filled], onto.grid, onto.cells)
        else:
            matrix = SeaMatrix.of(cube.name, values, cube.time, cube.grid, cells)
            self._matrix = None
            del values
            cells, self._too_sparse = matrix.sea_cells, self._too_sparse or matrix.too_sparse
            if onto := self._plan(cells):
                matrix = matrix.averaged(onto)
        self.found, self._matrix = Gathered(matrix, cells, self._too_sparse), None

    def _guess(self, values: np.ndarray) -> None:
        """Guess the sea from a block. Its blank cells are not stored until one has a value."""
        has_value, averaging = ~np.isnan(values).all(axis=0), None
        if 4 * len(self._is_read) * has_value.sum() > _AVERAGED_AS_READ_FROM_BYTES:
            is_zero = is_stored_zero(values, self._cube.pieces[0].packing.offset)
            is_sea = has_value & ~is_zero.all(axis=0)
            is_sea &= np.isfinite(self._cube.grid.lon[self._cells])
            if averaging := self._plan(self._cells[is_sea]):
                has_value, self._census = is_sea, Census(*self._shape)
        self._start(has_value, averaging)

    def _start(self, is_kept: np.ndarray, averaging: Averaging | None) -> None:
        self._kept, self._left = np.flatnonzero(is_kept), np.flatnonzero(~is_kept)
        self._averaging, self._matrix = averaging, None
        count = len(averaging.cells) if averaging else len(self._kept)
        self._matrix = Matrix(self._cube.name, len(self._is_read), count)

    def _keep_all(self) -> None:
        if not (self._matrix and self._matrix.is_in_memory and fits_in_memory(*self._shape)):
            self.starts_again = True
            return
        earlier, kept = self._matrix.finish(SILENT), self._kept
        self._start(np.ones(len(self._cells), bool), None)
        for step in np.flatnonzero(self._is_read):
            whole = np.full((1, len(self._cells)), np.nan, np.float32)
            whole[0, kept] = earlier[step]
            self._matrix.put(np.array([step]), whole)
