"""Running scores: each value standardised within its centred window (Higgs et al., Sect. 3.1)."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..kernels import kernel
from ..timeaxis import TimeAxis
from ..translation import tr


@dataclass(frozen=True, eq=False)
class RunningWindows:
    """The steps that get a score, and the range of steps in the window of each."""

    centres: slice
    starts: np.ndarray
    stops: np.ndarray
    half_width: int

    @classmethod
    def of(cls, time: TimeAxis, window: int) -> "RunningWindows":
        if window < 2 or window % 2:
            raise InputError(
                tr("WINDOW is {window}; it must be even, so that it has a centre.", window=window)
            )
        half = round(window / 2 / time.step_days) if time.is_daily_or_finer else window // 2
        slots = time.slots
        centres = slice(*np.searchsorted(slots, [half, slots[-1] - half + 1]))
        if centres.start >= centres.stop:
            raise InputError(
                tr(
                    "The record has {steps} steps, too few for a running window of {width}. "
                    "Give a longer record or a shorter WINDOW.",
                    steps=len(time),
                    width=2 * half + 1,
                )
            )
        starts = np.searchsorted(slots, slots[centres] - half)
        return cls(centres, starts, np.searchsorted(slots, slots[centres] + half + 1), half)

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self._of(values, True)

    def departures(self, values: np.ndarray) -> np.ndarray:
        """From the mean of the window, in the unit of the values."""
        return self._of(values, False)

    def _of(self, values: np.ndarray, is_divided: bool) -> np.ndarray:
        values = np.ascontiguousarray(values, np.result_type(values, np.float32))
        windows = self.centres.start, self.starts, self.stops, self.half_width
        return _scores(values, *windows, is_divided)


@kernel(error_model="numpy")
def _scores(
    values: np.ndarray,
    first: int,
    starts: np.ndarray,
    stops: np.ndarray,
    half_width: int,
    is_divided: bool,
) -> np.ndarray:
    cells = values.shape[1]
    scores = np.empty((len(starts), cells), values.dtype)
    count, total, squares = np.empty(cells), np.empty(cells), np.empty(cells)
    for row in range(len(starts)):
        centre = values[first + row]
        count[:], total[:], squares[:] = 0, 0, 0
        for step in range(starts[row], stops[row]):
            other = values[step]
            for cell in range(cells):
                # Measured from the centre, so kelvin loses no digits and flat is exactly 0.
                offset = np.float64(other[cell]) - np.float64(centre[cell])
                present = offset == offset
                offset = offset if present else np.float64(0)
                count[cell] += 1.0 if present else 0.0
                total[cell] += offset
                squares[cell] += offset * offset
        for cell in range(cells):
            mean = total[cell] / count[cell]
            variance = (squares[cell] - total[cell] * mean) / (count[cell] - 1)
            variance = variance if is_divided else 1.0
            score = -mean / np.sqrt(variance) if variance > 0 else 0.0
            scores[row, cell] = score if count[cell] > half_width else np.nan
    return scores
