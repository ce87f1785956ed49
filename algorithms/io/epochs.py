"""Times that are counted from an epoch, in units such as "days since 2001-01-01"."""

import re
from datetime import timedelta
from functools import lru_cache

import cftime
import numpy as np

from ..timeaxis import TimeAxis

DATED_UNITS = re.compile(r"\s*(\w+?)s?\s+(?:since|(?:from|after)(?=\s+\d))\s+(.+)", re.IGNORECASE)
# CF allows -6:00, and cftime ignores an offset unless its hours have two digits.
_SHORT_OFFSET = re.compile(r"(:[\d.]+ ?[+-])(\d(:\d\d)?)$")
_DAY_MS = 86_400_000
_FARTHEST_DAY = 1e8  # cftime makes no dates beyond it.


def since_epoch(stamps: np.ndarray, units: str, calendar: str) -> TimeAxis | None:
    """None if the units, the calendar or one of the finite `stamps` cannot be decoded."""
    try:
        unit, origin = DATED_UNITS.findall(units)[0]
        origin = _SHORT_OFFSET.sub(r"\g<1>0\2", origin)
        if re.match(r"0+-", origin) and calendar == "standard":
            calendar = "proleptic_gregorian"  # The standard calendar has no year 0.
        if unit.lower() in ("month", "year"):
            months = stamps * (12 if unit.lower() == "year" else 1)
            return _months_after(cftime.num2date(0, f"days since {origin}", calendar), months)
        # Making a date of every stamp is slow, and they all follow from the epoch and the unit.
        start_ms, unit_ms, calendar = _scale(f"{unit}s since {origin}", calendar)
        days = np.rint(start_ms + unit_ms * stamps) / _DAY_MS
        return TimeAxis(days, calendar) if np.abs(days).max() < _FARTHEST_DAY else None
    except (ValueError, OverflowError, TypeError, IndexError):
        return None


@lru_cache
def _scale(units: str, calendar: str) -> tuple[float, float, str]:
    """The epoch and the unit in milliseconds, and CF's name of the calendar."""
    epoch, later = cftime.num2date([0, 1], units, calendar)
    start = TimeAxis.from_dates([epoch])
    unit_ms = (later - epoch) / timedelta(milliseconds=1)
    return float(np.rint(start.days[0] * _DAY_MS)), unit_ms, str(start.calendar)


def _months_after(origin: cftime.datetime, months: np.ndarray) -> TimeAxis:
    """Calendar months, as those who write "months since" mean them."""
    whole = np.floor(months + 1e-3).astype(int)
    firsts = [
        origin.replace(
            year=origin.year + month // 12, month=month % 12 + 1, day=min(origin.day, 28)
        )
        for month in whole + origin.month - 1
    ]
    axis = TimeAxis.from_dates(firsts)
    return TimeAxis(axis.days + np.maximum(months - whole, 0) * 28, axis.calendar)
