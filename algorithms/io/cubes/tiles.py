"""Reads a file that is chunked along time, so that each chunk is unpacked only once."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from ...disk import ValueFile, fits_on_disk
from ...memory import free_bytes
from ...translation import tr
from .piece import Piece

Box = tuple[slice, ...]


def tiles_of(piece: Piece, box: Box, most_cells: int) -> Iterator[Box]:
    """Cut a box along the edges of chunks, into parts of `most_cells` or else of one chunk."""
    chunk = piece.chunk_box or (1,) * len(box)
    tile = list(chunk)
    for axis in reversed(range(len(box))):
        spanned = math.ceil(box[axis].stop / chunk[axis]) - box[axis].start // chunk[axis]
        tile[axis] *= max(1, min(spanned, most_cells // math.prod(tile)))
    cuts = []
    for part, size, unit in zip(box, tile, chunk, strict=True):
        inner = range(part.start // unit * unit + size, part.stop, size)
        cuts.append([slice(*ends) for ends in pairwise([part.start, *inner, part.stop])])
    return product(*cuts)


class Tiles:
    """Takes all the steps of some cells at a time, and gives all the cells of some steps.

    What is larger than `most_bytes` waits in a temporary file.
    """

    def __init__(
        self, shape: tuple[int, int, int], dtype: np.dtype, most_bytes: int, name: str
    ) -> None:
        """`shape` is that of the whole: (steps, levels, cells)."""
        self._shape, self._dtype, size = shape, dtype, math.prod(shape) * dtype.itemsize
        self._file = None
        work = tr("Reading {name}, which is stored in chunks of many steps,", name=name)
        remedy = tr("Shorten the period with START and END, or choose a smaller area with MASK.")
        if size > min(most_bytes, free_bytes() / 4) and fits_on_disk(size, work, remedy):
            self._file = ValueFile(dtype)
        self._held: list[np.ndarray] = []
        self._starts = [0]
        self._place = np.empty(shape[2], np.intp)

    def put(self, cells: np.ndarray, values: np.ndarray) -> None:
        steps, levels, _ = self._shape
        start = self._starts[-1]
        if self._file:
            self._file.write(start * steps * levels, values)
        else:
            self._held.append(values)
        self._place[cells] = np.arange(start, start + len(cells))
        self._starts.append(start + len(cells))

    def at_steps(self, steps: slice) -> np.ndarray:
        (count, levels, _), parts = self._shape, [values[steps] for values in self._held]
        if self._file:
            for start, stop in pairwise(self._starts):
                part = np.empty((steps.stop - steps.start, levels, stop - start), self._dtype)
                offset = (start * count + steps.start * (stop - start)) * levels
                parts.append(self._file.read(offset, part))
        return np.concatenate(parts, axis=2).take(self._place, axis=2)
