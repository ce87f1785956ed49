"""Series as rows that are centred and of unit length, so that their products are correlations."""

import numpy as np

from ..kernels import kernel

_GAP_KEY = 0x7FFFFFFF


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """The ranks, (series, time), of a (time, series) matrix. Ties are averaged; flat is all NaN.

    >>> unit_ranks(np.array([[3.0], [1.0], [np.nan], [2.0]])).round(2)
    array([[ 0.71, -0.71,   nan,  0.  ]], dtype=float32)
    """
    # Sorting value and step as one integer is several times faster than an argsort.
    keys = _sort_keys(np.ascontiguousarray(values, np.float32).view(np.uint32))
    keys.sort(axis=1)
    return _ranks_of_sorted(keys)


@kernel(error_model="numpy", fastmath={"reassoc"})
def unit_values(series: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From (series, time): unit rows, means and standard deviations. A flat row is all NaN."""
    count, steps = series.shape
    rows, means, deviations = np.empty((count, steps), np.float32), np.empty(count), np.empty(count)
    for row in range(count):
        values, present, total, squares = series[row], 0.0, 0.0, 0.0
        for step in range(steps):
            is_present = values[step] == values[step]
            present += 1.0 if is_present else 0.0
            total += np.float64(values[step]) if is_present else 0.0
        mean = total / present
        for step in range(steps):
            offset = values[step] - mean
            squares += offset * offset if offset == offset else 0.0
        scale = 1 / np.sqrt(squares)
        for step in range(steps):
            rows[row, step] = (values[step] - mean) * scale
        means[row], deviations[row] = mean, np.sqrt(squares / present)
    return rows, means, deviations


@kernel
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


@kernel(error_model="numpy")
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
