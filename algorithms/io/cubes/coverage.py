"""The period that a file says it covers, and the dates of plain steps within such a period."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ...errors import InputError
from ...timeaxis import TimeAxis, month_starts
from ...translation import tr
from .. import dates

# Those of ACDD, GlobColour, NASA's ECS and GHRSST, and other common ones.
_ATTRIBUTES = (
    ("time_coverage_start", "time_coverage_end"),
    ("period_start_day", "period_end_day"),
    ("rangebeginningdate", "rangeendingdate"),
    ("start_time", "stop_time"),
    ("start_time", "end_time"),
    ("start_date", "stop_date"),
    ("start_date", "end_date"),
)
_NAMES = {name for pair in _ATTRIBUTES for name in pair}
_LEAST_YEAR = 1000


def gives_coverage(attribute: str) -> bool:
    return attribute.lower() in _NAMES


def coverage_of(attributes: Mapping[Any, Any], calendar: str | None = None) -> TimeAxis | None:
    """One step, from a file's global attributes. It has bounds if they give an end."""
    texts: dict[Hashable, str] = {str(key).lower(): str(text) for key, text in attributes.items()}
    given = [
        [texts[key] for key in pair if key in texts] for pair in _ATTRIBUTES if pair[0] in texts
    ]
    calendars = [calendar] if calendar else dates.CALENDARS
    for written in sorted(given, key=len, reverse=True):
        try:
            parts = dates.from_text(written)
        except dates.AmbiguousOrder:
            continue
        time = dates.dated_axis(parts, calendars[:1]) or dates.dated_axis(parts, calendars)
        if time and len(time) == 1:
            return time
        if time and time.days[1] >= time.days[0]:
            # An end without a time of day includes its day.
            has_clock = ":" in written[1] or sum(map(str.isdigit, written[1])) > 8
            return dates.covering(time.days[None] + [0, not has_clock], time.calendar)
    return None


def are_years(time: TimeAxis) -> bool:
    return not time.is_dated and bool((time.days >= _LEAST_YEAR).all())


def spread_over(period: TimeAxis, steps: TimeAxis, file: str) -> TimeAxis:
    """Date plain steps, if there is one for each year, month or day of the one-step `period`."""
    if steps.is_dated or are_years(steps):
        return steps
    if len(steps) == 1:
        return period
    if period.bounds is not None:
        start, end = period.bounds[0]
        first, last = TimeAxis(period.bounds[0], period.calendar).month_numbers
        months = month_starts(np.arange(first, last + 1), period.calendar)
        for edges in (months[::12], months, np.arange(start, end + 1)):
            if len(edges) == len(steps) + 1 and (edges[0], edges[-1]) == (start, end):
                time = dates.covering(np.column_stack([edges[:-1], edges[1:]]), period.calendar)
                return time[np.argsort(np.argsort(steps.days))]
    raise InputError(
        tr(
            "The name or the attributes of {file} give a date, but its {count} steps have none, "
            "and are not the days, months or years of that period. Give each band its date as its "
            "description, or the time axis its units. If they are plain steps, remove the date.",
            file=file,
            count=len(steps),
        )
    )
