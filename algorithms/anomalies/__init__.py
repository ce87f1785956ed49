"""Anomalies: what is left of each series without its trend and its seasons."""

from concurrent.futures import Executor

import numpy as np

from ..disk import empty_columns
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .regression import Method as Method
from .regression import Regression as Regression
from .terms import harmonic_terms, line_terms, smooth_terms

_VALUES_PER_PIECE = 250_000


def automatic_method(time: TimeAxis) -> Method:
    """The method that suits the spacing of the steps."""
    return "running" if time.is_daily_or_finer else "smooth"


def describe(method: Method) -> str:
    return {
        "none": tr("none (raw values)"),
        "running": tr("running scores"),
        "climatology": tr("monthly climatology and linear trend removed"),
        "harmonics": tr("seasonal harmonics and linear trend removed"),
        "trend": tr("linear trend removed"),
        "smooth": tr("curved trend and any seasons removed"),
    }[method]


def is_standardised(method: Method, time: TimeAxis) -> bool:
    """Whether the anomalies are in standard deviations, and not in the unit of the series."""
    return method == "running" or (method == "smooth" and time.resolves_seasons)


def anomaly_units(method: Method, time: TimeAxis, units: str) -> str:
    """The CF units of the anomalies of a series in `units`."""
    return "1" if is_standardised(method, time) else units


def fitted_terms(time: TimeAxis, method: Method) -> np.ndarray:
    """The (steps, terms) that a method may fit to the whole record. Running scores fit none."""
    if method in ("none", "running"):
        return np.empty((len(time), 0))
    if method == "climatology":
        return np.column_stack([line_terms(time), np.eye(12)[time.months - 1]])
    if method == "smooth":
        always, optional = smooth_terms(time)
        return np.column_stack([always, *(each.terms for each in optional)])
    return line_terms(time) if method == "trend" else harmonic_terms(time)


def anomalies(
    values: np.ndarray,
    time: TimeAxis,
    method: Method,
    window: int = 10,
    progress: Progress = SILENT,
    executor: Executor | None = None,
    keep_unit: bool = False,
) -> tuple[np.ndarray, TimeAxis]:
    """Anomalies of a (time, series) matrix with NaN for gaps, and the steps that they are on.

    The method `smooth` removes a curved trend. For steps shorter than a year it also removes a
    seasonal cycle that may drift, and divides by the standard deviation of the season.

    `window` is the T of running scores, which lose T/2 at each end of the record. It is in days
    for daily or finer data, and otherwise in steps.

    With `keep_unit`, neither of those two methods divides by a standard deviation.

    >>> line = np.array([[1.0], [3.0], [5.0]])
    >>> anomalies(line, TimeAxis.undated(3), "trend")[0].ravel()
    array([0., 0., 0.])
    """
    if method == "none":
        return values, time
    kept = slice(None)
    if method == "running":
        # Imported here, so that only this method waits for numba.
        from .running import RunningWindows

        windows = RunningWindows.of(time, window)
        kept, transform = windows.centres, windows.departures if keep_unit else windows.scores
    else:
        fit, is_divided = Regression(time, method), method == "smooth" and not keep_unit

        def transform(values: np.ndarray) -> np.ndarray:
            residuals, spread = fit(values)
            return np.divide(residuals, spread, residuals) if is_divided else residuals

    result = empty_columns(values, len(time[kept]), values.shape[1])
    width = max(64, _VALUES_PER_PIECE // len(time))
    pieces = [np.s_[:, columns] for columns in slices(values.shape[1], width)]
    fill_pieces(result, lambda piece: transform(values[piece]), pieces, progress, executor)
    return result, time[kept]
