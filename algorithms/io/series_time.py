"""The time of a series table: dates in any calendar, years, steps, or year and month fields."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from ..columns import parse_numbers
from ..errors import InputError
from ..timeaxis import TimeAxis
from ..translation import tr
from . import dates
from .dates import MONTH_NAMES, PARTS
from .epochs import since_epoch
from .time_fields import (
    DATE_NAMES,
    DAY_OF_YEAR_NAMES,
    PART_NAMES,
    TIME_NAMES,
    named_like,
    plain_name,
    usual_time_fields,
)

_ZONE_IN_NAME = re.compile(r"(?:UTC|GMT)\s*([+-]\d\d?(?::?\d\d)?)", re.IGNORECASE)
_UNREAD_DATE = (
    rf"\d\d?[-/. ]\w{{1,3}}[-/. ]\d\d\b|\d{{4}}-?[WQM]\d|({'|'.join(MONTH_NAMES)})[-/. ]?\d\d$"
)
_ROWS_TO_JUDGE = 50


def parse_times(columns: pd.DataFrame, table_name: str) -> np.ndarray:
    """A row per time: one plain number, or the parts of a date. A row with a blank is NaN.

    >>> parse_times(pd.DataFrame({"time": ["2001-02-30"]}), "table").astype(int).tolist()
    [[2001, 2, 30, 0, 0, 0]]
    """
    date, time = named_like(list(columns), DATE_NAMES), named_like(list(columns), TIME_NAMES)
    zone = _ZONE_IN_NAME.search(" ".join(map(str, columns)))
    if date and time:
        column = _with_clock(columns[date[0]], columns[time[0]])
    elif columns.shape[1] > 1:
        return _from_fields(columns, table_name)
    else:
        column = columns.iloc[:, 0]
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    numbers, is_text = parse_numbers(column)
    if not is_text.any():
        return _from_numbers(numbers, str(column.name), table_name)
    try:
        parts = dates.from_text(_texts(column).tolist(), zone[1] if zone else "")
    except dates.AmbiguousOrder:
        raise InputError(
            tr(
                "In {table}, the field {field} holds dates such as {value}, in which the day or "
                "the month may come first. Save them as year-month-day, such as 2001-06-30.",
                table=table_name,
                field=column.name,
                value=column[is_text].iloc[-1],
            )
        ) from None
    _refuse_unread(column, np.isnan(parts[:, 0]) & (is_text | ~np.isnan(numbers)), table_name)
    return parts


def declared_calendar(column: pd.Series) -> str | None:
    """That of a column of `cftime` dates."""
    return getattr(next(iter(column.dropna()), None), "calendar", None)


def time_axis(times: np.ndarray, name: str, calendar: str | None = None) -> TimeAxis:
    """The axis of sorted, distinct rows of `parse_times`."""
    if times.shape[1] == 1:
        return dates.numbered_axis(times[:, 0])
    if (axis := dates.dated_axis(times, [calendar] if calendar else dates.CALENDARS)) is None:
        raise InputError(
            tr(
                "The dates of {name} fit no calendar: one such as 31 April is among them, or "
                "both 30 February and 31 March. Correct them.",
                name=name,
            )
        )
    return axis


def refuse_unused_dates(table: pd.DataFrame, table_name: str) -> None:
    """For a table whose rows would count as plain steps, and so keep their seasons."""
    columns = (
        table
        if isinstance(table.index, pd.RangeIndex)
        else table.reset_index(allow_duplicates=True)
    )
    for field, column in columns.items():
        sample = column.dropna().iloc[:: 1 + column.count() // _ROWS_TO_JUDGE]
        if _holds_dates(sample) or _holds_years_with_seasons(sample, len(column)):
            raise InputError(
                tr(
                    "In {table}, the field {field} seems to hold dates, but is not the time "
                    "field. Without dates the seasons would stay in and make false links. Give "
                    "it in TIME_FIELD, or make it a column named time.",
                    table=table_name,
                    field=field,
                )
            )


def _texts(column: pd.Series) -> pd.Series:
    return column.astype("string").fillna("").str.strip()


def _with_clock(date: pd.Series, clock: pd.Series) -> pd.Series:
    """The time of day is added only where it tells the rows of one date apart."""
    days, clocks = _texts(date), _texts(clock)
    is_clock = clocks.str.match(r"\d\d?:\d\d")
    if clocks[is_clock].groupby(days[is_clock]).nunique().gt(1).any():
        days = days.str.replace(r"[T ]00:00:00.*", "", regex=True)
        return days.mask(is_clock & (days != ""), days + " " + clocks).rename(date.name)
    return date


def _holds_dates(sample: pd.Series) -> bool:
    numbers, is_text = parse_numbers(sample)
    if not is_text.any():
        is_named = re.search("date|time", str(sample.name), re.IGNORECASE) is not None
        is_date = len(set(numbers)) > 2 and dates.from_numbers(numbers) is not None
        return is_date or (is_named and dates.resemble_dates(numbers))
    texts = _texts(sample)[is_text]
    with suppress(dates.AmbiguousOrder):
        if np.isnan(dates.from_text(texts.tolist())[:, 0]).mean() > 0.5:
            return bool(texts.str.match(_UNREAD_DATE, case=False).all())
    # One date in every row is that of the download.
    return texts.nunique() > 1


def _holds_years_with_seasons(sample: pd.Series, rows: int) -> bool:
    """Years in order, with several rows for each: decimal years, or a field such as Jahr."""
    years = parse_numbers(sample)[0]
    if len(years) < 2 or not ((years > 1800) & (years < 2200)).all():
        return False
    return bool((np.diff(years) >= 0).all() and 1 <= np.ptp(years) < rows / 3)


def _from_numbers(numbers: np.ndarray, field: str, table_name: str) -> np.ndarray:
    known = ~np.isnan(numbers)
    units = re.search(r"[a-z]+ since [^)\]]+", field, re.IGNORECASE)
    if units and known.any() and (time := since_epoch(numbers[known], units[0], "standard")):
        counted = np.full((len(numbers), len(PARTS)), np.nan)
        counted[known] = [[getattr(date, part) for part in PARTS] for date in time.dates]
        return counted
    is_serial = ~known | ((numbers >= 10_000) & (numbers < 100_000))
    if "date" in field.lower() and is_serial.all() and not _are_yymmdd(numbers[known]):
        # A spreadsheet's day numbers.
        seconds = pd.Series(np.rint(numbers * 86400))
        return dates.parts_of(pd.to_datetime(seconds, unit="s", origin="1899-12-30"))
    if (parts := dates.from_numbers(numbers)) is not None:
        return parts
    if dates.resemble_dates(numbers):
        raise InputError(
            tr(
                "In {table}, the field {field} holds numbers such as {value:.15g}, which look "
                "like dates but cannot all be read as such. Save them as year-month-day. If they "
                "are a spreadsheet's day numbers, name the field date. If they are plain steps, "
                "count them from 1.",
                table=table_name,
                field=field,
                value=np.nanmax(numbers),
            )
        )
    is_year = named_like([field], PART_NAMES[0])
    return (_with_century(numbers, field) if is_year else numbers)[:, None]


def _are_yymmdd(numbers: np.ndarray) -> bool:
    """A few day numbers can look so by chance, but not more than a month of them."""
    return len(set(numbers)) > 31 and dates.fit_yymmdd(numbers)


def _with_century(years: np.ndarray, field: str) -> np.ndarray:
    """For years of two digits that run past 99, or lie from 30 to 99 in a field named YY.

    Others stay as they are, since models count their years from 0 or 1.
    """
    is_short = years < 100
    distinct = np.unique(years[is_short])
    if len(distinct) == 0 or ((years >= 100) & (years < 1000)).any():
        return years
    gaps = np.diff(distinct, prepend=distinct[0])
    if gaps.max() > 20 and distinct[0] + 100 - distinct[-1] <= 3:
        return years + is_short * np.where(years >= distinct[gaps.argmax()], 1900, 2000)
    return years + 1900 * is_short if plain_name(field) == "yy" and distinct[0] >= 30 else years


def _from_fields(columns: pd.DataFrame, table_name: str) -> np.ndarray:
    named = usual_time_fields(list(columns))
    fields = named if len(named) == columns.shape[1] else list(columns)
    by_day_of_year = bool(named_like(fields[1:2], DAY_OF_YEAR_NAMES))
    parts = np.full((len(columns), len(PARTS)), np.nan)
    second = (1, 366) if by_day_of_year else (1, 12)
    limits = ((0, 9999), second, (1, 31), (0, 24), (0, 59), (0, 60))
    for index, (field, (least, most)) in enumerate(zip(fields, limits, strict=False)):
        numbers, is_text = parse_numbers(columns[field])
        if PARTS[index] == "month" and is_text.any():
            names = _texts(columns[field]).str[:3].str.lower()
            for month, month_name in enumerate(MONTH_NAMES, 1):
                numbers[names.isin([month_name])] = month
        is_bad = (is_text & np.isnan(numbers)) | (numbers < least) | (numbers > most)
        _refuse_unread(columns[field], is_bad | (numbers % 1 > 0), table_name)
        parts[:, index] = numbers
    parts[np.isnan(parts[:, : len(fields)]).any(axis=1)] = np.nan
    parts[:, 0] = _with_century(parts[:, 0], fields[0])
    if by_day_of_year:
        parts[:, :3] = dates.from_day_of_year(parts[:, 0], parts[:, 1])[:, :3]
    return dates.completed(parts)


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
