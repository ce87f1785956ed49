"""Anomalies: what is left of each series without its trend and its seasons."""

from concurrent.futures import Executor
from typing import Literal

import numpy as np

from ..errors import InputError
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .regression import remove_harmonics, remove_means_and_trend

Method = Literal["none", "running", "climatology", "harmonics", "trend"]

_VALUES_PER_PIECE = 500_000


def automatic_method(time: TimeAxis) -> Method:
    """The method that suits the spacing of the steps."""
    if time.is_daily_or_finer:
        return "running"
    return "climatology" if time.resolves_seasons else "trend"


def describe(method: Method) -> str:
    return {
        "none": tr("none (raw values)"),
        "running": tr("running scores"),
        "climatology": tr("monthly climatology and linear trend removed"),
        "harmonics": tr("seasonal harmonics and linear trend removed"),
        "trend": tr("linear trend removed"),
    }[method]


def anomalies(
    values: np.ndarray,
    time: TimeAxis,
    method: Method,
    window: int = 10,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> tuple[np.ndarray, TimeAxis]:
    """Anomalies of a (time, series) matrix with NaN for gaps, and the steps that they are on.

    `window` is the T of running scores, which lose T/2 at each end of the record. It is in days
    for daily or finer data, and otherwise in steps.

    >>> line = np.array([[1.0], [3.0], [5.0]])
    >>> anomalies(line, TimeAxis.undated(3), "trend")[0].ravel()
    array([0., 0., 0.])
    """
    if method == "none":
        return values, time
    if method in ("climatology", "harmonics"):
        _require_seasons(time)
    kept = slice(None)

    if method == "running":
        # Imported here, so that only this method waits for numba.
        from .running import RunningWindows

        windows = RunningWindows.of(time, window)
        kept, transform = windows.centres, windows.scores
    elif method == "harmonics":

        def transform(values: np.ndarray) -> np.ndarray:
            return remove_harmonics(values, time.days, time.year_days, time.resolves_days)
    else:
        seasons = time.months if method == "climatology" else np.zeros(len(time), int)

        def transform(values: np.ndarray) -> np.ndarray:
            return remove_means_and_trend(values, time.slots, seasons)

    result = np.empty((len(time[kept]), values.shape[1]), np.result_type(values, np.float32))
    width = max(64, _VALUES_PER_PIECE // len(time))
    pieces = [np.s_[:, columns] for columns in slices(values.shape[1], width)]
    fill_pieces(result, lambda piece: transform(values[piece]), pieces, progress, executor)
    return result, time[kept]


def _require_seasons(time: TimeAxis) -> None:
    if not time.is_dated:
        raise InputError(
            tr("The steps have no dates, so seasons cannot be removed. Set ANOMALY to trend.")
        )
    if time.resolves_seasons and np.ptp(time.days) + 1.5 * time.step_days < 2 * time.year_days:
        raise InputError(
            tr(
                "The record runs from {first} to {last}, and it takes two years to tell the "
                "seasons from the anomalies. Give a longer record, or set ANOMALY to trend.",
                first=time.span()[0],
                last=time.span()[1],
            )
        )
