"""Matrices of series that are too large for memory, in temporary files.

They stand in for float32 arrays where a method takes a few cells at a time. The files are read and
written, not mapped, since mapped pages count as memory. They have no name, so nothing is left of
them even if the process is killed.
"""

import shutil
import tempfile
import threading
import weakref
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from .errors import InputError
from .memory import free_bytes, require_memory
from .parallel import slices
from .progress import SILENT, Progress
from .translation import tr

LARGEST_IN_MEMORY = 1_500_000_000
"""In bytes. Beyond it, a matrix and what is made from it would take most of a laptop's memory."""

_VALUE_BYTES = 4
_VALUES_PER_BLOCK = 16_000_000
# Values, anomalies and ranks are held two at a time.
_COPIES = 2


def goes_to_disk(steps: int, cells: int, work: str, remedy: str) -> bool:
    """Whether such a matrix is kept in a file. It is refused if there is room nowhere."""
    return not fits_in_memory(steps, cells) and fits_on_disk(
        _COPIES * _VALUE_BYTES * steps * cells, work, remedy
    )


def fits_in_memory(steps: int, cells: int) -> bool:
    size = _VALUE_BYTES * steps * cells
    return size <= LARGEST_IN_MEMORY and (_COPIES + 1) * size < free_bytes()


def fits_on_disk(size: int, work: str, remedy: str) -> bool:
    """Whether `size` bytes fit in the temporary folder. If not, they must fit in memory."""
    folder = tempfile.gettempdir()
    room = shutil.disk_usage(folder).free
    if size < room:
        return True
    advice = tr(
        "The temporary folder {folder} has only {room:.2f} GB free in its place; TMPDIR names "
        "another.",
        folder=folder,
        room=room / 1e9,
    )
    require_memory(size, work, f"{advice} {remedy}")
    return False


def empty_columns(like: Any, steps: int, cells: int) -> np.ndarray:
    """A (steps, cells) matrix, on disk if `like` is. Fill it with `matrix[:, some_cells] = ...`."""
    if is_on_disk(like):
        return empty_rows(like, cells, steps).T
    return np.empty((steps, cells), np.result_type(like, np.float32))


def empty_rows(like: Any, cells: int, steps: int) -> np.ndarray:
    """A float32 (cells, steps) matrix, on disk if `like` is."""
    if is_on_disk(like):
        return cast(np.ndarray, DiskRows(ValueFile(), steps, np.arange(cells)))
    return np.empty((cells, steps), np.float32)


def is_on_disk(matrix: Any) -> bool:
    return isinstance(matrix, DiskRows | DiskColumns)


def column_blocks(steps: int, cells: int) -> list[slice]:
    """As many cells at a time as are worth one read."""
    return slices(cells, max(1, _VALUES_PER_BLOCK // max(1, steps)))


class ValueFile:
    def __init__(self, dtype: DTypeLike = np.float32) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(prefix="shelfsea-")  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def read(self, start: int, values: np.ndarray) -> np.ndarray:
        """Fill `values`, from the `start`th value in the file."""
        with self._lock:
            self._file.seek(self._dtype.itemsize * start)
            self._file.readinto(values.data)
        return values

    def write(self, start: int, values: np.ndarray) -> None:
        stored = np.ascontiguousarray(values, self._dtype)
        try:
            with self._lock:
                self._file.seek(self._dtype.itemsize * start)
                self._file.write(stored.data)
                self._file.flush()
        except OSError as error:
            raise InputError(
                tr(
                    "The temporary folder {folder} cannot hold the series: {reason}. Make room "
                    "there, or name another in TMPDIR.",
                    folder=tempfile.gettempdir(),
                    reason=error.strerror,
                )
            ) from error


class _OnDisk:
    dtype, ndim = np.dtype(np.float32), 2
    shape: tuple[int, int]

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> Any:
        """A cluster's worker cannot reach the file, so it gets the values."""
        return np.asarray, (np.asarray(self),)


class DiskRows(_OnDisk):
    """(cells, steps). `rows[cells]` reads or writes whole series."""

    def __init__(
        self,
        file: ValueFile,
        stored_steps: int,
        stored_at: np.ndarray,
        steps: np.ndarray | None = None,
    ) -> None:
        self._file, self._stored_steps, self._stored_at = file, stored_steps, stored_at
        self._steps = steps
        self.shape = len(stored_at), stored_steps if steps is None else len(steps)

    @property
    def T(self) -> "DiskColumns":
        return DiskColumns(self)

    def __getitem__(self, cells: Any) -> np.ndarray:
        places = self._stored_at[cells]
        rows = np.empty((len(places), self._stored_steps), np.float32)
        for run in _runs(places):
            self._file.read(int(places[run.start]) * self._stored_steps, rows[run])
        return rows if self._steps is None else rows[:, self._steps]

    def __setitem__(self, cells: Any, rows: np.ndarray) -> None:
        places = self._stored_at[cells]
        for run in _runs(places):
            self._file.write(int(places[run.start]) * self._stored_steps, rows[run])

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        require_memory(
            _VALUE_BYTES * self.shape[0] * self.shape[1],
            tr("Holding {cells} series of {steps} steps", cells=len(self), steps=self.shape[1]),
            tr("Shorten the period with START and END, or choose a smaller area with MASK."),
        )
        return np.asarray(self[:], dtype)

    def part(self, cells: np.ndarray, steps: np.ndarray | None = None) -> "DiskRows":
        """Some cells at some steps, to be read from the same file."""
        if steps is None:
            return DiskRows(self._file, self._stored_steps, self._stored_at[cells], self._steps)
        kept = (np.arange(self._stored_steps) if self._steps is None else self._steps)[steps]
        return DiskRows(self._file, self._stored_steps, self._stored_at[cells], kept)


class DiskColumns(_OnDisk):
    """(steps, cells). `matrix[:, cells]` reads or writes whole series."""

    def __init__(self, rows: DiskRows) -> None:
        self.T, self.shape = rows, (rows.shape[1], rows.shape[0])

    def __getitem__(self, index: tuple[slice, Any]) -> np.ndarray:
        steps, cells = index
        return np.ascontiguousarray(self.T[cells].T[steps])

    def __setitem__(self, index: tuple[slice, Any], values: np.ndarray) -> None:
        self.T[index[1]] = values.T

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self.T, dtype).T


def columns_at(matrix: Any, cells: np.ndarray, steps: np.ndarray | None = None) -> np.ndarray:
    """Part of a (steps, cells) matrix, which stays on disk if it is there."""
    if is_on_disk(matrix):
        return matrix.T.part(cells, steps).T
    if len(cells) < matrix.shape[1]:
        matrix = matrix.take(cells, axis=1)
    return matrix if steps is None else matrix[steps]


def rows_at(rows: Any, cells: np.ndarray) -> np.ndarray:
    """Part of a (cells, steps) matrix, which stays on disk if it is there."""
    return rows.part(cells) if is_on_disk(rows) else rows[cells]


class DiskSteps:
    """Takes a (steps, cells) matrix in the order of a file, which is usually map after map.

    Each block of cells has a stretch of the file, in which its values are put step by step.
    `finish` then turns each stretch, so that every cell's series lies in one piece.
    """

    def __init__(self, steps: int, cells: int) -> None:
        self._file, self._steps, self._cells = ValueFile(), steps, cells
        self._blocks = column_blocks(steps, cells)

    def put(self, steps: np.ndarray, cells: np.ndarray, values: np.ndarray) -> None:
        """`values` is (steps, cells), and `cells` increase. Every value must be put once."""
        for block in self._blocks:
            own = slice(*np.searchsorted(cells, [block.start, block.stop]))
            width = block.stop - block.start
            for run in _runs(steps) if own.stop > own.start else []:
                start = block.start * self._steps + int(steps[run.start]) * width
                part = values[run, own]
                if part.shape[1] < width:
                    part = self._file.read(start, np.zeros((len(part), width), np.float32))
                    part[:, cells[own] - block.start] = values[run, own]
                self._file.write(start, part)

    def finish(self, progress: Progress = SILENT) -> Any:
        for block, _ in progress.each(self._blocks):
            values = np.empty((self._steps, block.stop - block.start), np.float32)
            start = block.start * self._steps
            self._file.write(start, self._file.read(start, values).T)
        return DiskRows(self._file, self._steps, np.arange(self._cells)).T


def _runs(numbers: np.ndarray) -> list[slice]:
    """The stretches in which each number follows the last."""
    ends = [0, *(np.flatnonzero(np.diff(numbers) != 1) + 1).tolist(), len(numbers)]
    return [slice(start, stop) for start, stop in pairwise(ends) if stop > start]
