"""Finds the sea of a cube that is never held whole, by the rule of `SeaMatrix.of`."""

from dataclasses import replace

import numpy as np

from ...progress import Progress
from ...seamatrix import are_sea, count_sparse
from .reading import ReadRequest, read_blocks


class Census:
    def __init__(self, steps: int, cells: int) -> None:
        self._low, self._high = np.full((2, cells), np.nan, np.float32)
        self._present = np.zeros(cells, np.int32)
        self._has_value = np.zeros(steps, bool)
        self.is_filled = np.zeros(steps, bool)
        """Whether a cell that varies has a value at each step. It is complete after `sea`."""
        self.too_sparse = 0

    def add(self, steps: np.ndarray, values: np.ndarray) -> None:
        """`values` is (steps, cells)."""
        np.fmin(self._low, np.fmin.reduce(values), out=self._low, dtype=np.float32)
        np.fmax(self._high, np.fmax.reduce(values), out=self._high, dtype=np.float32)
        is_present = ~np.isnan(values)
        self._present += is_present.sum(axis=0, dtype=np.int32)
        self._has_value[steps] = is_present.any(axis=1)
        self._note_filled(steps, is_present)

    def sea(self, wanted: ReadRequest, lon: np.ndarray, progress: Progress) -> np.ndarray:
        """Steps are read again if their only values lay in cells that had not varied yet."""
        if (unsure := np.flatnonzero(self._has_value & ~self.is_filled)).size:
            again = replace(wanted, cube=wanted.cube.at_steps(unsure))
            for _, (steps, values) in read_blocks([again], progress):
                self._note_filled(unsure[steps], ~np.isnan(values[:, 0]))
        present = self._present * (self._high > self._low)
        is_sea = are_sea(present, self.is_filled.sum(), lon)
        self.too_sparse = count_sparse(present, is_sea, lon)
        return is_sea

    def _note_filled(self, steps: np.ndarray, is_present: np.ndarray) -> None:
        self.is_filled[steps] = (is_present & (self._high > self._low)).any(axis=1)
