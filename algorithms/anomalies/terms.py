"""Design matrices for the trend, the seasons and the tides: a row per step, a column per term."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..intervals import resolution_of
from ..timeaxis import TimeAxis

_YEARS_PER_KNOT = 30
_DRIFTING_HARMONICS = 2
# The daily cycle (S1, S2) and the main tides (M2, N2, K1, O1, M4, MS4).
_TIDAL_HOURS = (24, 12, 12.4206012, 12.6583475, 23.9344696, 25.8193417, 6.2103006, 6.1033393)


class OptionalTerms(NamedTuple):
    """Terms that a series may or may not need, and about how fast they vary."""

    terms: np.ndarray
    cycles_a_step: float


def line_terms(time: TimeAxis) -> np.ndarray:
    return _spline(time, 2)


def harmonic_terms(time: TimeAxis) -> np.ndarray:
    """A straight line, three annual harmonics and the tides."""
    return np.column_stack([line_terms(time), _annual_harmonics(time, 3), _tides(time)])


def smooth_terms(time: TimeAxis) -> tuple[np.ndarray, list[OptionalTerms]]:
    """The terms that are always removed, and the others."""
    trend = trend_terms(time)
    curves = [OptionalTerms(terms, 0) for terms in (_spline(time, min(4, trend.shape[1])), trend)]
    if not time.resolves_seasons:
        return line_terms(time), curves
    step_years = time.step_days / time.year_days
    drift = OptionalTerms(_seasonal_drift(time), 1.5 * step_years)
    if _is_in_calendar_months(time):
        return np.column_stack([line_terms(time), _seasons(time)]), [*curves, drift]
    counts = [min(_harmonic_count(time), most) for most in (3, 6, 12, 24)]
    always = np.column_stack([line_terms(time), _annual_harmonics(time, counts[0]), _tides(time)])
    finer = [
        OptionalTerms(_annual_harmonics(time, more), (fewer + 1 + more) / 2 * step_years)
        for fewer, more in pairwise(counts)
    ]
    return always, [*finer, *curves, drift]


def cycle_terms(time: TimeAxis) -> np.ndarray:
    return np.column_stack([_seasons(time), _seasonal_drift(time), _tides(time)])


def trend_terms(time: TimeAxis) -> np.ndarray:
    """A cubic spline with a knot about every 30 years, or 15 if the steps resolve seasons.

    Undated steps count as years.
    """
    steps, years = len(time), _years(time)
    intervals = max(1, round(years / _YEARS_PER_KNOT))
    if time.resolves_seasons:
        # Closer knots: with this many steps, even a small rest of a shift gives false links.
        intervals = max(1, round(2 * years / _YEARS_PER_KNOT), min(4, int(years / 10)))
    # Each term lowers every autocorrelation by 1 / steps, and a test can detect 1 / √steps. With
    # more terms than this, a very long record would show false links from a variable's own past.
    undetectable = 3 + round(0.45 * math.sqrt(steps))
    return _spline(time, max(2, min(3 + intervals, undetectable, steps // 12)))


def _years(time: TimeAxis) -> float:
    if not time.is_dated:
        return time.slots[-1] + 1
    return (np.ptp(time.days) + time.step_days) / time.year_days


def _spline(time: TimeAxis, terms: int) -> np.ndarray:
    """Cubic B-splines on even knots. Fewer than four terms give a polynomial."""
    place = (time.days - time.days[0]) / (np.ptp(time.days) or 1)
    if terms <= 4:
        return np.vander(2 * place - 1, terms)
    distance = np.abs(place[:, None] * (terms - 3) - np.arange(-1, terms - 1))
    return np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3


def _is_in_calendar_months(time: TimeAxis) -> bool:
    """Whether steps follow the calendar's months. Steps of 30 days drift through them."""
    if resolution_of(time) != "month":
        return False
    months_a_step = np.diff(time.month_numbers) / np.diff(time.slots)
    return len(np.unique(months_a_step)) == 1


def _seasons(time: TimeAxis) -> np.ndarray:
    if _is_in_calendar_months(time):
        # The same as all six harmonics. Five would leave a part of a bloom that lasts one month.
        return np.eye(12)[time.months - 1]
    return _annual_harmonics(time, _harmonic_count(time))


def _harmonic_count(time: TimeAxis) -> int:
    resolved = round(time.year_days / time.step_days) // 2
    wanted = min(24, max(12, round(2 * _years(time))))
    return max(2, min(wanted, resolved, len(time) // 16))


def _seasonal_drift(time: TimeAxis) -> np.ndarray:
    """Lets the first harmonics change in size and phase: evenly, or on a curve if there is room."""
    years = _years(time)
    curved = min(round(years / 20), 3 + round(years / _YEARS_PER_KNOT))
    terms = 1 if len(time) < 60 else max(2, curved)
    harmonics = _annual_harmonics(time, _DRIFTING_HARMONICS)
    return (_spline(time, terms)[:, :, None] * harmonics[:, None, :]).reshape(len(time), -1)


def _annual_harmonics(time: TimeAxis, count: int) -> np.ndarray:
    # Calendar months are uneven in days, which would add terms that differ only by that.
    years = time.months / 12 if _is_in_calendar_months(time) else time.days / time.year_days
    return _waves(np.outer(years, np.arange(1, count + 1)))


def _tides(time: TimeAxis) -> np.ndarray:
    hours = np.array(_TIDAL_HOURS if time.resolves_days else ())
    return _waves(np.outer(24 * (time.days - time.days[0]), 1 / hours))


def _waves(cycles: np.ndarray) -> np.ndarray:
    angles = 2 * np.pi * (cycles % 1)
    return np.column_stack([np.sin(angles), np.cos(angles)])
