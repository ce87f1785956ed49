"""The bathymetric position index: a cell's elevation minus the mean of a disc or an annulus."""

from concurrent.futures import Executor

import numpy as np
from scipy import fft

from ..grids.blocks import Block
from ..grids.spacing import Spacing
from ..kernels import kernel
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from .scales import Ring, Unit

_MOST_ROWS_SUMMED = 65
_LINES_PER_PIECE = 32
_ADDITIONS_PER_PIECE = 50_000_000
# Sums leave noise of about 1e-12 m, which would give flat ground a pattern.
_NOISE_M = 1e-8


def bpi(
    elevation: np.ndarray,
    core: Block,
    spacing: Spacing,
    ring: Ring,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> np.ndarray:
    """BPI of the cells `core`, whose rows have this `spacing`. NaN where a ring holds no cell."""
    reach = ring.reach(spacing, elevation.shape)
    height, width = ring.unit.cell_size(spacing)
    has_one_shape = ring.unit is Unit.CELLS or spacing.is_uniform
    if has_one_shape and 2 * reach[0] + 1 > _MOST_ROWS_SUMMED:
        runs = ring.runs(height[:1], width[:1], reach)[:, 0]
        mean = _mean_by_fft(elevation, core, runs, progress, executor)
    else:
        mean = _mean_by_runs(elevation, core, ring.runs(height, width, reach), progress, executor)
    index = np.subtract(elevation[core], mean, out=mean).astype(np.float32)
    index[np.abs(index) < _NOISE_M] = 0
    return index


def _mean_by_fft(
    z: np.ndarray, core: Block, runs: np.ndarray, progress: Progress, executor: Executor | None
) -> np.ndarray:
    """One complex convolution: elevations as its real part, and their count as its imaginary.

    The 2-D transform is taken apart into lines, so that it spreads over threads, can be
    cancelled, and skips the rows and columns of the margin wherever they are not needed.
    """
    half_rows, half_columns = runs.shape[1] // 2, int(runs.max())
    tall, wide = (
        fft.next_fast_len(max(side.stop, length - side.start, half + 1) + half)
        for side, length, half in zip(core, z.shape, (half_rows, half_columns), strict=True)
    )
    footprint = _kernel_spectrum(runs, wide)
    forward, filtering, back = progress.split(1, 2, 1)

    def along_rows(rows: slice) -> np.ndarray:
        is_present = ~np.isnan(z[rows])
        lines = np.zeros((len(is_present), wide), complex)
        np.copyto(lines.real[:, : z.shape[1]], z[rows], where=is_present)
        lines.imag[:, : z.shape[1]] = is_present
        return fft.fft(lines, overwrite_x=True)

    spectrum = np.empty((len(z), wide), complex)
    fill_pieces(spectrum, along_rows, slices(len(z), _LINES_PER_PIECE), forward, executor)

    def down_columns(piece: Block) -> np.ndarray:
        # The ring is symmetric, so its spectrum is real and half of it is enough.
        frequencies = np.arange(piece[1].start, piece[1].stop)
        weights = fft.hfft(footprint[np.minimum(frequencies, wide - frequencies)], tall)
        lines = fft.fft(spectrum[:, piece[1]].T, tall)
        lines *= weights
        return fft.ifft(lines, overwrite_x=True)[:, core[0]].T

    pieces = [(core[0], columns) for columns in slices(wide, _LINES_PER_PIECE)]
    fill_pieces(spectrum, down_columns, pieces, filtering, executor)

    def means(rows: slice) -> np.ndarray:
        sums = fft.ifft(spectrum[core[0]][rows])[:, core[1]]
        count = np.rint(sums.imag)
        return sums.real / np.where(count > 0, count, np.nan)

    mean = np.empty(z[core].shape)
    fill_pieces(mean, means, slices(len(mean), _LINES_PER_PIECE), back, executor)
    return mean


def _kernel_spectrum(runs: np.ndarray, length: int) -> np.ndarray:
    """The Fourier transform of each row in the ring's lower half: (frequencies, rows)."""
    outer, hole = runs[:, runs.shape[1] // 2 :, None]
    offsets = np.arange(outer.max() + 1)
    right_half = ((offsets <= outer) & (offsets > hole)).astype(float)
    return fft.hfft(right_half, length)[:, : length // 2 + 1].T


def _mean_by_runs(
    z: np.ndarray, core: Block, runs: np.ndarray, progress: Progress, executor: Executor | None
) -> np.ndarray:
    """The ring's mean from running totals along rows.

    It allows for a ring that changes shape from row to row, and is the faster way for small ones.
    """
    totals, counts = _running_totals(z)
    mean = np.empty(z[core].shape)

    def means(rows: slice) -> np.ndarray:
        top, strip = core[0].start + rows.start, np.ascontiguousarray(runs[:, rows])
        return _sum_runs(totals, counts, strip, top, core[1].start, core[1].stop)

    rows = np.clip(_ADDITIONS_PER_PIECE // (runs.shape[-1] * len(mean.T)), 1, 128)
    fill_pieces(mean, means, slices(len(mean), int(rows)), progress, executor)
    return mean


@kernel
def _running_totals(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the number of the cells to the left of each column."""
    totals = np.zeros((z.shape[0], z.shape[1] + 1))
    counts = np.zeros(totals.shape, np.int32)
    for r in range(z.shape[0]):
        total, count = 0.0, 0
        for c in range(z.shape[1]):
            if not np.isnan(z[r, c]):
                total, count = total + z[r, c], count + 1
            totals[r, c + 1], counts[r, c + 1] = total, count
    return totals, counts


@kernel(error_model="numpy")
def _sum_runs(
    totals: np.ndarray, counts: np.ndarray, runs: np.ndarray, top: int, left: int, right: int
) -> np.ndarray:
    mean = np.zeros((runs.shape[1], right - left))
    count = np.empty(right - left, np.int32)
    half = runs.shape[2] // 2
    for r in range(len(mean)):
        total = mean[r]
        count[:] = 0
        for row in range(max(top + r - half, 0), min(top + r + half + 1, len(totals))):
            for disc, sign in enumerate((1, -1)):
                run = runs[disc, r, row - top - r + half]
                if run >= 0:
                    _add_run(total, totals[row], left + run + 1, sign)
                    _add_run(total, totals[row], left - run, -sign)
                    _add_run(count, counts[row], left + run + 1, sign)
                    _add_run(count, counts[row], left - run, -sign)
        for c in range(len(count)):
            total[c] = total[c] / count[c] if count[c] else np.nan
    return mean


@kernel
def _add_run(sums: np.ndarray, running: np.ndarray, start: int, sign: int) -> None:
    """Add `sign` times `running[start + c]` to each `sums[c]`.

    Outside the raster a running total is 0 on the left, and keeps its last value on the right.
    """
    first = min(max(-start, 0), len(sums))
    last = min(max(len(running) - start, first), len(sums))
    inside, source, beyond = sums[first:last], running[max(start, 0) :], sums[last:]
    factor = sums.dtype.type(sign)
    for c in range(len(inside)):
        inside[c] += factor * source[c]
    end = factor * running[-1]
    for c in range(len(beyond)):
        beyond[c] += end
