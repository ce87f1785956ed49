"""Reads dates from text and from numbers, for cubes, rasters and tables alike.

Dates come as *parts*: a row of year, month, day, hour, minute and second, or of NaN where there is
no date. Parts belong to no calendar yet, so 30 February is kept.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..timeaxis import TimeAxis, month_starts

PARTS = ("year", "month", "day", "hour", "minute", "second")
MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CALENDARS = ("proleptic_gregorian", "noleap", "all_leap", "360_day", "julian")

_CALENDAR_SPELLINGS = {
    "standard": "gregorian|standard",
    "proleptic_gregorian": "prolepticgregorian|gregorianproleptic|iso8601",
    "noleap": "noleap|365(days?|d)?",
    "all_leap": "allleap|366(days?|d)?",
    "360_day": "360(days?|d)?|thirtydaymonths?|uniform30day",
}
_ZONE = r"\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?"
_CLOCK = r"(?:[T _,]+(\d\d?)(?::?(\d\d)(?::?(\d\d))?(?:[.,]\d+)?)?\s*([AP]M)?)?" + _ZONE
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?{_CLOCK}", re.IGNORECASE)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)" + _CLOCK.replace("]+", "]*", 1), re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(?:(\d\d?)[-/.])?(\d\d?)[-/.](\d{{4}}){_CLOCK}", re.IGNORECASE)
_SPELLED = re.compile(rf"(?=.*(?:{'|'.join(MONTH_NAMES)})).*\d{{4}}", re.IGNORECASE)
# Day numbers of spreadsheets, of MATLAB and of astronomers; Unix seconds and milliseconds.
_COUNTS_FROM_AN_EPOCH = ((15e3, 75e3), (69e4, 77e4), (24e5, 25e5), (3e8, 4e9), (3e11, 4e12))


class AmbiguousOrder(Exception):
    """The day or the month may come first."""


def calendar_named(name: str) -> str:
    """CF's name of a calendar.

    >>> calendar_named("360"), calendar_named("THIRTY_DAY_MONTHS"), calendar_named("NO_LEAP")
    ('360_day', '360_day', 'noleap')
    """
    letters = re.sub(r"[\W_]", "", name.lower()) or "standard"
    known = (cf for cf, spelling in _CALENDAR_SPELLINGS.items() if re.fullmatch(spelling, letters))
    return next(known, name.strip().lower())


def from_text(texts: Sequence[str], zone: str = "") -> np.ndarray:
    """The parts of each text. `zone`, such as +01:00, holds for times that state no offset.

    >>> from_text(["2021-10-31T02:30+02:00", "2021-10-31T02:00+01:00"])[:, 3:5].tolist()
    [[0.0, 30.0], [1.0, 0.0]]
    """
    texts = [text.strip() for text in texts]
    matches = [_YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text) for text in texts]
    is_year_last = not any(matches)
    if is_year_last:
        matches = [_YEAR_LAST.fullmatch(text) for text in texts]
    rows = np.array([_numbers_of(match) for match in matches]).reshape(-1, len(PARTS) + 1)
    parts, offsets = rows[:, :-1], rows[:, -1]
    if is_year_last:
        parts = parts[:, [2, 1, 0, 3, 4, 5]]
        # Only countries that put the day first write dates with points.
        with_points = all(re.match(r"\d+\.", match[0]) for match in matches if match)
        if not with_points or (parts[:, 1] > 12).any():
            parts = in_true_order(parts)
    spelled = [i for i, text in enumerate(texts) if not matches[i] and _SPELLED.match(text)]
    if spelled:
        written = pd.Series([texts[i] for i in spelled])
        parts[spelled] = parts_of(
            pd.to_datetime(written, format="mixed", errors="coerce", utc=True)
        )
    parts = completed(parts)
    parts[~are_valid(parts)] = np.nan
    if stated := re.fullmatch(_ZONE, zone, re.IGNORECASE):
        offsets[np.isnan(offsets)] = _offset_minutes(*stated.groups())
    return _in_utc(parts, np.nan_to_num(offsets))


def from_numbers(numbers: np.ndarray) -> np.ndarray | None:
    """The parts, if all numbers read as yyyymm, yyyyddd or yyyymmdd, perhaps with hh, mm and ss.

    >>> from_numbers(np.array([2004060.0, 2004061.0]))[:, :3].tolist()
    [[2004.0, 2.0, 29.0], [2004.0, 3.0, 1.0]]
    """
    known = ~np.isnan(numbers)
    if _are_years_point_months(numbers[known]):
        numbers = np.rint(100 * numbers)
    if not known.any() or numbers[known].min() < 1e5:
        return None
    parts = from_digits(numbers, len(f"{np.median(numbers[known]) // 1:.0f}"))
    return parts if (are_valid(parts) & (parts[:, 0] >= 1000))[known].all() else None


def from_digits(numbers: np.ndarray, digits: int) -> np.ndarray:
    """The parts of numbers of this many digits. Decimals of yyyymmdd are a share of the day."""
    parts = np.full((len(numbers), len(PARTS)), np.nan)
    if digits == 7:
        parts = from_day_of_year(*np.divmod(numbers // 1, 1000))
        parts[parts[:, 0] < 1600] = np.nan
    elif digits in (6, 8, 10, 12, 14):
        count = digits // 2 - 1
        parts[:, :count] = numbers[:, None] // 100 ** np.arange(count - 1, -1, -1)
        parts[:, 1:] %= 100
    if digits in (7, 8):
        parts[:, 3:] = np.rint(numbers % 1 * 1440)[:, None] // (60, 1, np.inf) % 60
    else:
        parts[numbers % 1 > 0] = np.nan
    return completed(parts)


def from_day_of_year(years: np.ndarray, days: np.ndarray) -> np.ndarray:
    """1 is 1 January. Decimals are a share of the day."""
    known = (years >= 0) & (years <= 9999) & (days >= 1) & (days < 367)
    firsts = (years[known] - 1970).astype(np.int64).astype("datetime64[Y]")
    seconds = np.rint((days[known] - 1) * 86400).astype(np.int64).astype("timedelta64[s]")
    parts = np.full((len(years), len(PARTS)), np.nan)
    parts[known] = parts_of(pd.Series(firsts + seconds))
    parts[parts[:, 0] != years] = np.nan
    return parts


def resemble_dates(numbers: np.ndarray) -> bool:
    """Whether numbers that `from_numbers` refuses are more likely dates than step numbers."""
    numbers = numbers[~np.isnan(numbers)]
    if not numbers.size or numbers.max() < 10_000:
        return False
    if any(((numbers > low) & (numbers < high)).all() for low, high in _COUNTS_FROM_AN_EPOCH):
        return True
    digits = len(f"{np.median(numbers) // 1:.0f}")
    years = numbers // 10.0 ** (digits - 4)
    have_years = digits >= 6 and np.mean((years >= 1800) & (years < 2200)) > 0.9
    return bool(have_years or (digits in (5, 6) and fit_yymmdd(numbers)))


def fit_yymmdd(numbers: np.ndarray) -> bool:
    return bool(are_valid(from_digits(numbers + 20_000_000, 8)).all())


def in_true_order(parts: np.ndarray) -> np.ndarray:
    """Parts that were read day first, with day and month swapped if the set shows that they are."""
    swapped = parts[:, [0, 2, 1, 3, 4, 5]]
    if (parts[:, 1] > 12).any():
        return swapped
    if (parts[:, 2] > 12).any() or not (np.abs(parts[:, 1] - parts[:, 2]) > 0).any():
        return parts
    # Take the order that gives over 12 months in a row. The other gives 1 to 12 January each year.
    for candidate in (parts, swapped):
        dates = np.unique(candidate[~np.isnan(candidate[:, 2]), :3], axis=0)
        if len(dates) > 12 and (np.diff(dates[:, :2] @ (12, 1)) == 1).all():
            return candidate
    raise AmbiguousOrder


def parts_of(dates: pd.Series) -> np.ndarray:
    return np.column_stack([getattr(dates.dt, part) for part in PARTS]).astype(float)


def completed(parts: np.ndarray) -> np.ndarray:
    """A month without a day stands for its middle."""
    return np.where(np.isnan(parts) & ~np.isnan(parts[:, :1]), (0, 0, 15, 0, 0, 0), parts)


def are_valid(parts: np.ndarray) -> np.ndarray:
    in_range = (parts >= (0, 1, 1, 0, 0, 0)) & (parts <= (9999, 12, 31, 24, 59, 60))
    return np.asarray(in_range.all(axis=1))


def dated_axis(parts: np.ndarray, calendars: Sequence[str] = CALENDARS) -> TimeAxis | None:
    """In the calendar that has all the dates and misses fewest steps; None if none has them."""
    if not are_valid(parts).all():
        return None
    months = parts[:, :2] @ (12, 1) - 1
    days_in = parts[:, 2:] @ (1, 1 / 24, 1 / 1440, 1 / 86400) - 1
    axes = []
    for calendar in calendars:
        starts, ends = month_starts(months + np.array([[0], [1]]), calendar)
        if (parts[:, 2] <= ends - starts).all():
            axes.append(TimeAxis(starts + days_in, calendar))
    return min(axes, key=lambda axis: axis[np.argsort(axis.days)].slots[-1], default=None)


def numbered_axis(numbers: np.ndarray) -> TimeAxis:
    """Plain steps or years; or dates, if the numbers are decimal years."""
    axis = TimeAxis(numbers)
    if axis.step_days < 0.75 and numbers.min() >= 1000 and numbers.max() <= 3000:
        # The nudge keeps 1950.083, rounded down, in February.
        return TimeAxis((numbers + axis.step_days / 4 - 2000) * 360, "360_day")
    return axis


def covering(spans: np.ndarray, calendar: str | None) -> TimeAxis:
    """Steps from the first and last moment that each covers, (steps, 2), in days.

    A satellite's day starts and ends with an orbit, so spans are rounded to whole days.
    """
    bounds = np.where(np.diff(spans) > 0.75, np.floor(spans + 0.5), spans)
    is_long = np.diff(bounds)[:, 0] > 27
    return TimeAxis(np.where(is_long, bounds.mean(axis=1), bounds[:, 0]), calendar, bounds)


def _are_years_point_months(numbers: np.ndarray) -> bool:
    """2001.01 to 2001.12. Decimal years would go on to .99."""
    months = set(np.round(numbers % 1 * 100, 1))
    have_years = ((numbers > 1000) & (numbers < 3000)).all()
    return bool(have_years) and len(months) > 2 and months <= set(range(1, 13))


def _numbers_of(match: re.Match[str] | None) -> list[float]:
    """The six numbers as they are written, and the offset from UTC in minutes."""
    if not match:
        return [np.nan] * (len(PARTS) + 1)
    *written, half_of_day, sign, hours, minutes = match.groups()
    numbers = [float(number or "nan") for number in written]
    if half_of_day:
        numbers[3] = numbers[3] % 12 + 12 * (half_of_day.upper() == "PM")
    return [*numbers, _offset_minutes(sign, hours, minutes)]


def _offset_minutes(sign: str | None, hours: str, minutes: str | None) -> float:
    return int(f"{sign}1") * (60 * int(hours) + int(minutes or 0)) if sign else np.nan


def _in_utc(parts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Days and months, which are all stamped at one local time, keep their local dates."""
    known = ~np.isnan(parts[:, 0])
    clocks = parts[known, 3:]
    if not offsets[known].any() or (clocks == clocks[0]).all():
        return parts
    local = pd.to_datetime(pd.DataFrame(parts[known], columns=PARTS), errors="coerce")
    parts[known] = parts_of(local - pd.to_timedelta(offsets[known], unit="min"))
    return parts
