"""Correlation between cells, as matrix products of their ranks or their standardised values."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..disk import column_blocks, empty_rows, rows_at
from ..errors import InputError
from ..grids.grid import Grid
from ..kernels import kernel
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..seamatrix import SeaMatrix
from ..timeaxis import TimeAxis
from ..translation import tr
from .persistence import independent_steps, sample_of
from .unit_rows import unit_ranks, unit_values

FEWEST_STEPS = 8
_VALUES_PER_PIECE = 200_000
# A pair with gaps takes six products in place of one, which spares little when most have them.
_MOST_GAPS_TO_PATCH = 0.7

Rows = np.ndarray | slice


@dataclass(frozen=True, eq=False)
class UnitRows:
    """`rows[i]` holds the series of cell `cells[i]`: centred, of unit length, and NaN at gaps.

    Without gaps, the product of two rows is their correlation. With gaps, a pair is correlated over
    the steps that both have.
    """

    name: str
    rows: np.ndarray
    has_gaps: np.ndarray
    grid: Grid
    cells: np.ndarray

    def __len__(self) -> int:
        return len(self.cells)

    def between(self, first: Rows, second: Rows) -> np.ndarray:
        """The correlation of each of the rows `first` with each of `second`."""
        ours, theirs = self.rows[first], self.rows[second]
        return correlate(ours, self.has_gaps[first], theirs, self.has_gaps[second])

    def with_all(self, chosen: np.ndarray) -> np.ndarray:
        """As `between` with every row, in pieces, since gaps call for copies of the rows."""
        return np.hstack([self.between(chosen, piece) for piece in slices(len(self), 4096)])


class Ranks(UnitRows):
    """For Spearman's correlation. Each cell is ranked once, whatever its gaps."""

    @classmethod
    def of(
        cls, matrix: SeaMatrix, progress: Progress = SILENT, executor: Executor | None = None
    ) -> "Ranks":
        rows, has_gaps, kept = _rows_of(
            matrix, lambda piece: unit_ranks(matrix.values[:, piece]), progress, executor
        )
        return cls(matrix.name, rows, has_gaps, matrix.grid, matrix.sea_cells[kept])


@dataclass(frozen=True, eq=False)
class Standardised(UnitRows):
    """For Pearson's correlation. `deviation` is the standard deviation that each series had."""

    deviation: np.ndarray
    time: TimeAxis

    @classmethod
    def of(
        cls, matrix: SeaMatrix, progress: Progress = SILENT, executor: Executor | None = None
    ) -> "Standardised":
        deviation = np.empty(len(matrix.sea_cells))

        def standardise(piece: slice) -> np.ndarray:
            rows, _, deviation[piece] = unit_values(np.ascontiguousarray(matrix.values[:, piece].T))
            return rows

        rows, has_gaps, kept = _rows_of(matrix, standardise, progress, executor)
        cells = matrix.sea_cells[kept]
        return cls(matrix.name, rows, has_gaps, matrix.grid, cells, deviation[kept], matrix.time)

    def independent_steps(self) -> float:
        """Of a sample of the cells."""
        return independent_steps(self.rows[sample_of(len(self))])


def _rows_of(
    matrix: SeaMatrix,
    make_rows: Callable[[slice], np.ndarray],
    progress: Progress,
    executor: Executor | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, whether each has gaps, and the columns of the matrix that they are from.

    Cells whose series has become flat, as anomalies can, are dropped.
    """
    steps, count = matrix.values.shape
    require_steps(matrix.name, steps)
    rows = empty_rows(matrix.values, count, steps)
    pieces = slices(count, max(16, _VALUES_PER_PIECE // steps))
    fill_pieces(rows, make_rows, pieces, progress, executor)
    is_flat, has_gaps = np.zeros((2, count), bool)
    for block in column_blocks(steps, count):
        some = rows[block]
        has_gaps[block] = np.isnan(np.einsum("ij->i", some))
        if has_gaps[block].any():
            is_flat[block] = np.isnan(np.fmax.reduce(some, axis=1))
    if count - is_flat.sum() < 2:
        raise InputError(
            tr("{name} has no two cells whose anomalies vary in time.", name=matrix.name)
        )
    kept = np.flatnonzero(~is_flat)
    return rows_at(rows, kept) if is_flat.any() else rows, has_gaps[kept], kept


def correlate(
    ours: np.ndarray, we_lack: np.ndarray, theirs: np.ndarray, they_lack: np.ndarray
) -> np.ndarray:
    """Each of our unit rows with each of theirs. The flags tell which rows have gaps."""
    if we_lack.mean() + they_lack.mean() > _MOST_GAPS_TO_PATCH:
        return correlate_with_gaps(ours, theirs)
    correlations = ours @ theirs.T
    if we_lack.any():
        correlations[we_lack] = correlate_with_gaps(ours[we_lack], theirs)
    if they_lack.any():
        correlations[:, they_lack] = correlate_with_gaps(ours, theirs[they_lack])
    return correlations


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


def correlate_with_gaps(first: np.ndarray, second: np.ndarray, empty_steps: int = 0) -> np.ndarray:
    """Pearson correlation of rows over the steps that both have; NaN if they share too few.

    `empty_steps` are those that only keep the others in their places.
    """
    ours, theirs = (_powers(np.ascontiguousarray(rows, np.float32)) for rows in (first, second))
    steps = first.shape[1]
    by_presence, by_value, by_square = (
        ours[: 3 - power].reshape(-1, steps) @ theirs[power].T for power in range(3)
    )
    # A handful of shared steps would give strong correlations by chance.
    fewest = max(FEWEST_STEPS // 2, (steps - empty_steps) // 10)
    return _from_sums(by_presence, by_value, by_square, fewest)


@kernel
def _powers(rows: np.ndarray) -> np.ndarray:
    """The values to the powers 0, 1 and 2, with 0 at gaps."""
    powers = np.empty((3, len(rows), rows.shape[1]), np.float32)
    for row in range(len(rows)):
        for step in range(rows.shape[1]):
            is_present = rows[row, step] == rows[row, step]
            value = rows[row, step] if is_present else np.float32(0)
            powers[0, row, step] = 1 if is_present else 0
            powers[1, row, step], powers[2, row, step] = value, value * value
    return powers


@kernel(error_model="numpy")
def _from_sums(
    by_presence: np.ndarray, by_value: np.ndarray, by_square: np.ndarray, fewest: int
) -> np.ndarray:
    """Correlations from sums over the steps that each pair of rows shares.

    The three arguments are products with the second rows' presence, values and squares. Each has
    blocks of rows for the first rows' presence, values and squares, as far as they are needed.
    """
    count, flat = len(by_square), np.float32(1e-4)
    correlations = np.empty(by_square.shape, np.float32)
    for i in range(count):
        for j in range(by_square.shape[1]):
            shared, our_sum, their_sum = (
                by_presence[i, j],
                by_presence[count + i, j],
                by_value[i, j],
            )
            our_squares, their_squares = by_presence[2 * count + i, j], by_square[i, j]
            our_spread = our_squares - our_sum * our_sum / shared
            their_spread = their_squares - their_sum * their_sum / shared
            covariance = by_value[count + i, j] - our_sum * their_sum / shared
            varies = (our_spread > flat * our_squares) & (their_spread > flat * their_squares)
            correlation = covariance / np.sqrt(our_spread * their_spread)
            correlations[i, j] = correlation if varies & (shared >= fewest) else np.nan
    return correlations
