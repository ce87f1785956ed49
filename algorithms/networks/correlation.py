"""Spearman correlation between cells, as matrix products of their ranks."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numba import njit

from ..errors import InputError
from ..grids.grid import Grid
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..seamatrix import SeaMatrix
from ..translation import tr

FEWEST_STEPS = 8
_VALUES_PER_PIECE = 200_000
_GAP_KEY = 0x7FFFFFFF

Rows = np.ndarray | slice


@dataclass(frozen=True, eq=False)
class Ranks:
    """`rows[i]` holds the ranks of cell `cells[i]`: centred, of unit length, and NaN at gaps.

    Without gaps, the product of two rows is their Spearman correlation. With gaps, each cell is
    still ranked once, and a pair's ranks are correlated over the steps that both have.
    """

    name: str
    rows: np.ndarray
    has_gaps: bool
    grid: Grid
    cells: np.ndarray

    @classmethod
    def of(
        cls, matrix: SeaMatrix, progress: Progress = SILENT, executor: Executor | None = None
    ) -> "Ranks":
        """Cells whose series has become flat, as anomalies can, are dropped."""
        steps, count = matrix.values.shape
        require_steps(matrix.name, steps)
        rows = np.empty((count, steps), np.float32)
        pieces = slices(count, max(16, _VALUES_PER_PIECE // steps))
        fill_pieces(rows, lambda p: unit_ranks(matrix.values[:, p]), pieces, progress, executor)
        cells = matrix.sea_cells
        with_gaps = np.flatnonzero(np.isnan(rows @ np.ones(steps, np.float32)))
        flat = (
            with_gaps[np.isnan(np.fmax.reduce(rows, axis=1)[with_gaps])] if with_gaps.size else []
        )
        if len(flat):
            rows, cells = np.delete(rows, flat, axis=0), np.delete(cells, flat)
        if len(cells) < 2:
            raise InputError(
                tr("{name} has no two cells whose anomalies vary in time.", name=matrix.name)
            )
        return cls(matrix.name, rows, len(with_gaps) > len(flat), matrix.grid, cells)

    def __len__(self) -> int:
        return len(self.cells)

    def between(self, first: Rows, second: Rows) -> np.ndarray:
        """The correlation of each of the rows `first` with each of `second`."""
        if self.has_gaps:
            return correlate_with_gaps(self.rows[first], self.rows[second])
        return self.rows[first] @ self.rows[second].T

    def with_all(self, chosen: np.ndarray) -> np.ndarray:
        """As `between` with every row, in pieces, since gaps call for copies of the rows."""
        return np.hstack([self.between(chosen, piece) for piece in slices(len(self), 4096)])


def require_steps(name: str, steps: int) -> None:
    if steps < FEWEST_STEPS:
        raise InputError(
            tr(
                "{name} has too few usable time steps: {steps}, where it needs at least {fewest}. "
                "Give all the files of the series, or a longer period.",
                name=name,
                steps=steps,
                fewest=FEWEST_STEPS,
            )
        )


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """The ranks, (series, time), of a (time, series) matrix. Ties are averaged; flat is all NaN.

    >>> unit_ranks(np.array([[3.0], [1.0], [np.nan], [2.0]])).round(2)
    array([[ 0.71, -0.71,   nan,  0.  ]], dtype=float32)
    """
    # Sorting value and step as one integer is several times faster than an argsort.
    keys = _sort_keys(np.ascontiguousarray(values, np.float32).view(np.uint32))
    keys.sort(axis=1)
    return _ranks_of_sorted(keys)


def correlate_with_gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson correlation of rows over the steps that both have; NaN if they share too few."""
    count = len(first)
    (ours, we_have), (theirs, they_have) = _filled(first), _filled(second)
    shared, our_sum, our_squares = np.split(np.vstack([we_have, ours, ours**2]) @ they_have.T, 3)
    products = np.vstack([we_have, ours]) @ theirs.T
    their_sum, their_squares = products[:count], we_have @ (theirs**2).T
    with np.errstate(invalid="ignore", divide="ignore"):
        our_spread = our_squares - our_sum**2 / shared
        their_spread = their_squares - their_sum**2 / shared
        covariance = products[count:] - our_sum * their_sum / shared
        correlation = covariance / np.sqrt(our_spread * their_spread)
    # A handful of shared steps would give strong correlations by chance.
    too_few = shared < max(FEWEST_STEPS // 2, first.shape[1] // 10)
    is_flat = (our_spread <= 1e-4 * our_squares) | (their_spread <= 1e-4 * their_squares)
    correlation[too_few | is_flat] = np.nan
    return correlation


def _filled(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    present = rows == rows
    return np.where(present, rows, np.float32(0)), present.astype(np.float32)


@njit(nogil=True, cache=True)
def _sort_keys(bits: np.ndarray) -> np.ndarray:
    """Integers that sort as the float32 values do, gaps last, with the step in the lower half."""
    steps, cells = bits.shape
    keys = np.empty((cells, steps), np.int64)
    for cell in range(cells):
        for step in range(steps):
            size = np.int64(bits[step, cell] & 0x7FFFFFFF)
            order = -size if bits[step, cell] >> 31 else size
            keys[cell, step] = ((_GAP_KEY if size > 0x7F800000 else order) << 32) | step
    return keys


@njit(nogil=True, cache=True, error_model="numpy")
def _ranks_of_sorted(keys: np.ndarray) -> np.ndarray:
    cells, steps = keys.shape
    rows = np.full((cells, steps), np.nan, np.float32)
    for cell in range(cells):
        key, row = keys[cell], rows[cell]
        present = steps
        while present and key[present - 1] >> 32 == _GAP_KEY:
            present -= 1
        start, squares = 0, 0.0
        while start < present:
            stop = start + 1
            while stop < present and key[stop] >> 32 == key[start] >> 32:
                stop += 1
            rank = (start + stop - present) / 2
            squares += (stop - start) * rank * rank
            for tied in range(start, stop):
                row[key[tied] & 0xFFFFFFFF] = rank
            start = stop
        row *= np.float32(1 / np.sqrt(squares))
    return rows
