"""The time of a series table: dates in any calendar, years, steps, or year and month fields."""

from collections.abc import Sequence

import cftime
import numpy as np
import pandas as pd

from ..errors import InputError
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .tables import parse_numbers

_LAST_YEAR = 9999
_PARTS = ("year", "month", "day", "hour", "minute", "second")
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r"(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$"
_YEAR_FIRST = rf"^(\d{{4}})[-/.](\d\d?)(?:[-/.](\d\d?))?{_CLOCK}"
_YEAR_LAST = rf"^(?:(\d\d?)[-/.])?(\d\d?)[-/.](\d{{4}}){_CLOCK}"
_CALENDARS = ("proleptic_gregorian", "noleap", "all_leap", "360_day", "julian")


def usual_time_fields(fields: Sequence[str]) -> list[str]:
    """The fields whose names say that they hold the time; none if there are none.

    >>> usual_time_fields(["Month", "sst", "Year"])
    ['Year', 'Month']
    """
    by_name = {field.strip().lower(): field for field in fields}
    for names in (("date", "time"), ("time",), ("date",), ("datetime",)):
        if by_name.keys() >= set(names):
            return [by_name[names[0]]]
    count = next(i for i, part in enumerate((*_PARTS, None)) if part not in by_name)
    return [by_name[part] for part in _PARTS[:count]]


def parse_times(columns: pd.DataFrame, table_name: str, progress: Progress = SILENT) -> np.ndarray:
    """A row per time: one plain number, or a date as year, month, day, hour, minute and second.

    A row with a blank is NaN. Dates belong to no calendar yet, so 30 February is kept.

    >>> parse_times(pd.DataFrame({"time": ["2001-02-30"]}), "table").astype(int).tolist()
    [[2001, 2, 30, 0, 0, 0]]
    """
    if columns.shape[1] > 1:
        return _from_fields(columns, table_name)
    column = columns.iloc[:, 0]
    numbers, is_text = parse_numbers(column)
    if not is_text.any():
        is_serial = np.isnan(numbers) | ((numbers >= 10_000) & (numbers < 100_000))
        if "date" in str(column.name).lower() and is_serial.all():
            # A spreadsheet's day numbers.
            seconds = pd.Series(np.rint(numbers * 86400))
            return _parts_of(pd.to_datetime(seconds, unit="s", origin="1899-12-30"))
        times = _from_numbers(numbers)
        if times.shape[1] == 1 and (times > _LAST_YEAR).any():
            progress.warn(
                tr(
                    "{field} holds numbers that are neither years nor dates. They count as plain "
                    "steps, without seasons. If they are a spreadsheet's day numbers, name the "
                    "field date.",
                    field=column.name,
                )
            )
        return times
    parts = _from_text(column.astype("string").fillna("").str.strip(), table_name)
    _refuse_unread(column, np.isnan(parts[:, 0]) & (is_text | ~np.isnan(numbers)), table_name)
    return parts


def time_axis(times: np.ndarray, name: str) -> TimeAxis:
    """The axis of sorted, distinct rows of `parse_times`.

    Of the calendars that have all the dates, it takes the one in which fewest steps are missing.
    """
    if times.shape[1] == 1:
        return _from_plain(times[:, 0])
    axes = [axis for calendar in _CALENDARS if (axis := _in_calendar(times, calendar)) is not None]
    if not axes:
        raise InputError(
            tr(
                "The dates of {name} fit no calendar: one such as 31 April is among them, or "
                "both 30 February and 31 March. Correct them.",
                name=name,
            )
        )
    return min(axes, key=lambda axis: axis.slots[-1])


def _from_fields(columns: pd.DataFrame, table_name: str) -> np.ndarray:
    named = usual_time_fields(list(columns))
    fields = named if len(named) == columns.shape[1] else list(columns)
    parts = np.full((len(columns), len(_PARTS)), np.nan)
    limits = ((0, _LAST_YEAR), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60))
    for index, (field, (least, most)) in enumerate(zip(fields, limits, strict=False)):
        numbers, is_text = parse_numbers(columns[field])
        if _PARTS[index] == "month" and is_text.any():
            names = columns[field].astype("string").str.strip().str[:3].str.lower()
            for month, month_name in enumerate(_MONTH_NAMES, 1):
                numbers[names.isin([month_name])] = month
        is_bad = (is_text & np.isnan(numbers)) | (numbers < least) | (numbers > most)
        _refuse_unread(columns[field], is_bad | (numbers % 1 > 0), table_name)
        parts[:, index] = numbers
    parts[np.isnan(parts[:, : len(fields)]).any(axis=1)] = np.nan
    return _completed(parts)


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Plain numbers, unless all of them read as 200106 or as 20010630."""
    known = ~np.isnan(numbers)
    for scales in ((100, 1), (10_000, 100, 1)):
        parts = np.full((len(numbers), len(_PARTS)), np.nan)
        parts[:, : len(scales)] = numbers[:, None] // scales
        parts[:, 1:] %= 100
        parts = _completed(parts)
        is_date = (parts[:, :3] >= (1000, 1, 1)) & (parts[:, :3] <= (9999, 12, 31))
        if is_date[known].all() and not (numbers % 1 > 0).any():
            return parts
    return numbers[:, None]


def _from_text(text: pd.Series, table_name: str) -> np.ndarray:
    def extract(pattern: str) -> np.ndarray:
        return text.str.extract(pattern).astype("Float64").to_numpy(float, na_value=np.nan)

    parts = extract(_YEAR_FIRST).copy()
    if np.isnan(parts[:, 0]).all():
        parts = extract(_YEAR_LAST)[:, [2, 1, 0, 3, 4, 5]]
        if (parts[:, 1] > 12).any():
            parts = parts[:, [0, 2, 1, 3, 4, 5]]
        elif (parts[:, 2] <= 12).any() and not (parts[:, 2] > 12).any():
            _require_day_first(text[parts[:, 2] <= 12], table_name)
    spelled = text.str.contains(r"(?i)^(?=.*[a-z]{3}).*\d{4}") & np.isnan(parts[:, 0])
    if spelled.any():
        dates = pd.to_datetime(text[spelled], format="mixed", errors="coerce", utc=True)
        parts[spelled] = _parts_of(dates)
    parts[((parts[:, 1:3] < 1) | (parts[:, 1:3] > (12, 31))).any(axis=1)] = np.nan
    return _completed(parts)


def _parts_of(dates: pd.Series) -> np.ndarray:
    return np.column_stack([getattr(dates.dt, part) for part in _PARTS]).astype(float)


def _require_day_first(text: pd.Series, table_name: str) -> None:
    # Only countries that put the day first write dates with points.
    if not text.str.match(r"\d+\.").all():
        raise InputError(
            tr(
                "In {table}, the field {field} holds dates such as {value}, in which the day or "
                "the month may come first. Save them as year-month-day, such as 2001-06-30.",
                table=table_name,
                field=text.name,
                value=text.iloc[-1],
            )
        )


def _completed(parts: np.ndarray) -> np.ndarray:
    """A month without a day stands for its middle."""
    return np.where(np.isnan(parts) & ~np.isnan(parts[:, :1]), (0, 0, 15, 0, 0, 0), parts)


def _refuse_unread(column: pd.Series, is_unread: np.ndarray, table_name: str) -> None:
    if is_unread.any():
        row = int(is_unread.argmax())
        raise InputError(
            tr(
                'In {table}, the field {field} holds "{value}" in row {row}, which is not a time. '
                "Correct or remove the row. A time is a date such as 2001-06-30, a year or a step "
                "number, or several fields in the order year, month, day.",
                table=table_name,
                field=column.name,
                value=column.iloc[row],
                row=row + 1,
            )
        )


def _from_plain(numbers: np.ndarray) -> TimeAxis:
    axis = TimeAxis(numbers)
    if axis.step_days < 0.75 and numbers[0] >= 1000 and numbers[-1] <= 3000:
        # Decimal years. The nudge keeps 1950.083, rounded down, in February.
        return TimeAxis((numbers + axis.step_days / 4 - 2000) * 360, "360_day")
    return axis


def _in_calendar(times: np.ndarray, calendar: str) -> TimeAxis | None:
    months, month_of_row = np.unique((times[:, :2] @ (12, 1) - 1).astype(int), return_inverse=True)
    if calendar == "julian" and months[0] < 12:  # It has no year 0.
        return None
    starts = [cftime.datetime(m // 12, m % 12 + 1, 1, calendar=calendar) for m in months.tolist()]
    if (times[:, 2] > np.array([start.daysinmonth for start in starts])[month_of_row]).any():
        return None
    days_in = times[:, 2:] @ (1, 1 / 24, 1 / 1440, 1 / 86400) - 1
    return TimeAxis(TimeAxis.from_dates(starts).days[month_of_row] + days_in, calendar)


def month_fields(fields: Sequence[str]) -> list[str]:
    """January to December, in a table of climate indices with a row a year; otherwise none."""
    named = {field.strip().lower()[:3]: field for field in fields}
    return [named[month] for month in _MONTH_NAMES] if named.keys() >= set(_MONTH_NAMES) else []


def months_as_rows(table: pd.DataFrame, keys: Sequence[str], name: str) -> pd.DataFrame:
    """Such a table with its `keys`, a column `month`, and the index in a column `name`."""
    months = {field: number for number, field in enumerate(month_fields(list(table)), 1)}
    rows = table.melt(keys, list(months), var_name="month", value_name=name)
    return rows.assign(month=rows["month"].map(months))
