"""Times that are counted from an epoch, in units such as "days since 2001-01-01"."""

import re

import cftime
import numpy as np

from ..timeaxis import TimeAxis

DATED_UNITS = re.compile(r"\s*(\w+?)s?\s+(?:since|(?:from|after)(?=\s+\d))\s+(.+)", re.IGNORECASE)
# CF allows -6:00, and cftime ignores an offset unless its hours have two digits.
_SHORT_OFFSET = re.compile(r"(:[\d.]+ ?[+-])(\d(:\d\d)?)$")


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
        # Making a date of every stamp is slow, and those between the two ends follow from them.
        ends = [stamps.min(), stamps.max()]
        span = TimeAxis.from_dates(cftime.num2date(ends, f"{unit}s since {origin}", calendar))
        milliseconds = np.rint(np.interp(stamps, ends, span.days * 86_400_000))
        return TimeAxis(milliseconds / 86_400_000, span.calendar)
    except (ValueError, OverflowError, TypeError, IndexError):
        return None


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
