"""Names the frequency of a time axis, and finds the interval that each of its steps covers."""

from typing import Literal

import numpy as np

from .timeaxis import TimeAxis, month_starts

Resolution = Literal["step", "second", "day", "month", "year"]

FINE_TO_COARSE: tuple[Resolution, ...] = ("second", "day", "month", "year", "step")
SECOND = 1 / 86400
"""In days."""

_UNIT_DAYS = {"day": 1.0, "month": 30.44, "year": 365.25}
_LEAST_EVEN_GAPS = 3
_SATELLITE_COMPOSITE_DAYS = (8, 16)


def resolution_of(time: TimeAxis) -> Resolution:
    """The coarsest unit, such as "month", that tells the steps apart. "step" if undated."""
    if not time.is_dated:
        return "step"
    return FINE_TO_COARSE[int(np.searchsorted([0.99, 27, 350], _spacing(time)))]


def is_composite(time: TimeAxis) -> bool:
    """Whether each step covers several days or months, as an 8-day or a seasonal mean does.

    Dates at uneven distances, such as those of cruises, stand for their own day or month only.
    """
    resolution = resolution_of(time)
    if resolution not in ("day", "month") or _spacing(time) < 1.5 * _UNIT_DAYS[resolution]:
        return False
    if (bounds := _usable_bounds(time)) is not None:
        return bool(np.median(np.diff(bounds)) > 1.5 * _UNIT_DAYS[resolution])
    strides = np.diff(time.days) / time.step_days
    is_whole = np.abs(strides - np.rint(strides)) < 0.11
    return len(strides) >= _LEAST_EVEN_GAPS and bool(is_whole.mean() >= 0.75)


def period_days(time: TimeAxis) -> float:
    """The usual length of a step's interval."""
    if is_composite(time):
        return _spacing(time)
    return _UNIT_DAYS.get(resolution_of(time), time.step_days)


def intervals_of(time: TimeAxis) -> np.ndarray:
    """The days on which each step starts and ends, (steps, 2). Declared bounds come first."""
    if (bounds := _usable_bounds(time)) is not None:
        return bounds
    resolution = resolution_of(time)
    if not is_composite(time):
        return calendar_intervals(time, resolution)
    if resolution == "month":
        count = round(time.step_days / _UNIT_DAYS["month"])
        starts_month = all(date.day == 1 for date in time.dates)
        ends_month = all(date.day == date.daysinmonth for date in time.dates)
        months_before = 0 if starts_month else count - 1 if ends_month else count // 2
        first = time.month_numbers - months_before
        return month_starts(first[:, None] + [0, count], time.calendar)
    return _composite_intervals(time)


def has_assumed_intervals(time: TimeAxis) -> bool:
    """Whether the file leaves open which days or months belong to each date."""
    return is_composite(time) and _usable_bounds(time) is None


def calendar_intervals(time: TimeAxis, resolution: Resolution) -> np.ndarray:
    """The year, month, day or part of a day in which each step is stamped, (steps, 2)."""
    if resolution == "year":
        return month_starts(12 * time.years[:, None] + [0, 12], time.calendar)
    if resolution == "month":
        return month_starts(time.month_numbers[:, None] + [0, 1], time.calendar)
    if resolution == "day":
        return np.floor(time.days + SECOND / 2)[:, None] + [0, 1]
    length = time.step_days
    is_centred = time.is_dated and np.allclose(time.days % length / length, 0.5, atol=0.01)
    return time.days[:, None] + length * (np.array([0, 1]) - is_centred / 2)


def centred(time: TimeAxis) -> TimeAxis:
    """Composites stamped at their middles, and so in the month that holds most of each."""
    if not is_composite(time):
        return time
    intervals = intervals_of(time)
    return TimeAxis(intervals.mean(axis=1), time.calendar, intervals)


def _spacing(time: TimeAxis) -> float:
    """The usual days between steps. With only one or two steps, the length of their bounds."""
    if len(time) <= 2 and (bounds := _usable_bounds(time)) is not None:
        return float(np.ptp(bounds[0]))
    return time.step_days


def _usable_bounds(time: TimeAxis) -> np.ndarray | None:
    """The declared bounds. None if they have no length, or overlap as running means do."""
    if time.bounds is None or not time.has_bounds:
        return None
    starts, ends = time.bounds.T
    if (ends <= starts).any() or (np.diff(starts) <= 0).any():
        return None
    if len(time) > 1 and np.median(ends - starts) > 1.5 * time.step_days:
        return None
    return np.column_stack([starts, np.minimum(ends, [*starts[1:], np.inf])])


def _composite_intervals(time: TimeAxis) -> np.ndarray:
    """A date is the first day of its composite, unless the dates show that it is the middle."""
    length = round(time.step_days)
    years = calendar_intervals(time, "year")
    day_of_year = time.days - years[:, 0]
    place, phase = np.divmod(day_of_year + SECOND, length)
    at_start, at_middle = phase < 0.75, np.abs(phase - length / 2) < 0.75
    # The last composite of a year is short, so its middle is out of step.
    is_last = (place + 1) * length > years[:, 1] - years[:, 0]
    may_restart = time.years[0] != time.years[-1] or length in _SATELLITE_COMPOSITE_DAYS
    if may_restart and (at_start.all() or (at_middle | is_last).all()):
        starts = years[:, 0] + place * length
        return np.column_stack([starts, np.minimum(starts + length, years[:, 1])])

    days_of_month = {date.day for date in time.dates}
    if length in (10, 11) and days_of_month <= {5, 6, 15, 16, 25, 26}:
        months = calendar_intervals(time, "month")[:, 0]
        starts = months + (time.days - months) // 10 * 10
    elif abs(day_of_year[0] - length / 2) < SECOND:
        starts = time.days - length / 2
    else:
        starts = np.floor(time.days + SECOND / 2)
    # Thirds and halves of months differ in length: each lasts until the next.
    gaps = np.diff(starts, append=np.inf)
    return np.column_stack([starts, starts + np.where(gaps < 1.5 * length, gaps, length)])
