"""Anomalies: what is left of each series without its trend and its seasons."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Literal

import numpy as np

from ..errors import InputError
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .least_squares import LeastSquares, remove_means_and_trend
from .spread import SeasonalSpread
from .terms import harmonic_terms, smooth_terms

Method = Literal["none", "running", "climatology", "harmonics", "trend", "smooth"]
Regression = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From (step, series) values to their residuals, and the spread by which those are divided."""

_VALUES_PER_PIECE = 250_000
_UNSCALED = np.ones((1, 1))
_UNEVEN_SPREAD = 3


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


def anomalies(
    values: np.ndarray,
    time: TimeAxis,
    method: Method,
    window: int = 10,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> tuple[np.ndarray, TimeAxis]:
    """Anomalies of a (time, series) matrix with NaN for gaps, and the steps that they are on.

    The method `smooth` removes a curved trend. For steps shorter than a year it also removes a
    seasonal cycle that may drift, and divides by the standard deviation of the season.

    `window` is the T of running scores, which lose T/2 at each end of the record. It is in days
    for daily or finer data, and otherwise in steps.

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
        kept, transform = windows.centres, windows.scores
    else:
        fit = regression(time, method)

        def transform(values: np.ndarray) -> np.ndarray:
            residuals, spread = fit(values)
            residuals /= spread
            return residuals

    result = np.empty((len(time[kept]), values.shape[1]), np.result_type(values, np.float32))
    width = max(64, _VALUES_PER_PIECE // len(time))
    pieces = [np.s_[:, columns] for columns in slices(values.shape[1], width)]
    fill_pieces(result, lambda piece: transform(values[piece]), pieces, progress, executor)
    return result, time[kept]


def regression(time: TimeAxis, method: Method) -> Regression:
    """The fit of any method but `none` and `running`, prepared once for these steps."""
    has_seasons = method == "smooth" and time.resolves_seasons
    if has_seasons or method in ("climatology", "harmonics"):
        _require_seasons(time)
    if method in ("climatology", "trend"):
        seasons = time.months if method == "climatology" else np.zeros(len(time), int)
        return lambda values: (remove_means_and_trend(values, time.slots, seasons), _UNSCALED)
    fit = LeastSquares(smooth_terms(time) if method == "smooth" else harmonic_terms(time))
    if has_seasons:
        return partial(_with_seasonal_spread, fit, SeasonalSpread(time))
    return lambda values: (fit.residuals(values), _UNSCALED)


def _with_seasonal_spread(
    fit: LeastSquares, seasons: SeasonalSpread, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    residuals = fit.residuals(values)
    spread = seasons.of(residuals)
    # The noise of a bloom bends the fitted trend, and that error would dominate the quiet winter.
    uneven = np.flatnonzero(spread.max(axis=0) > _UNEVEN_SPREAD * spread.min(axis=0))
    for _ in range(2 if uneven.size else 0):
        for column in uneven:
            residuals[:, column] = fit.reweighted(residuals[:, column], spread[:, column])
        spread[:, uneven] = seasons.of(residuals[:, uneven])
    return residuals, spread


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
