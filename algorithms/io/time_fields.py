"""Finds the fields that hold the time, by their names."""

import re
from collections.abc import Sequence

import pandas as pd

from .dates import MONTH_NAMES, PARTS

DATE_NAMES = r"date|datum|fecha|yyyymm(dd)?"
TIME_NAMES = r"time|zeit|uhrzeit|heure"
_DATE_AND_TIME_NAMES = r"date(and)?time|timestamp|validtime|dateheure|yyyymmddt?hh\w*"
PART_NAMES = ("year|yr|yy|yyyy", "month|mon|mo", "day|dd|dy", "hour|hr|hh", "minute|mn", "second")
DAY_OF_YEAR_NAMES = r"doy|dayofyear|yday|yearday|jday|julianday"


def usual_time_fields(fields: Sequence[str]) -> list[str]:
    """The fields whose names say that they hold the time; none if there are none.

    >>> usual_time_fields(["Month", "sst", "Year"]), usual_time_fields(["sst", "time (UTC)"])
    (['Year', 'Month'], ['time (UTC)'])
    """
    date, time = named_like(fields, DATE_NAMES), named_like(fields, TIME_NAMES)
    is_bare_time = [field.strip().lower() for field in time] == ["time"]
    if date or is_bare_time:
        return date + time
    parts = part_fields(fields)
    # A field such as "time (s)" may be a duration.
    return named_like(fields, _DATE_AND_TIME_NAMES) or (parts if len(parts) > 1 else time or parts)


def part_fields(fields: Sequence[str]) -> list[str]:
    """The year, month, day and so on, as far as they go; or the year and its day."""
    found: list[str] = []
    for part, names in zip(PARTS, PART_NAMES, strict=True):
        # MM is the month after YY, and the minute after hh. Elsewhere it is millimetres.
        follows_short = found and re.fullmatch("yy|yyyy|hh", plain_name(found[-1]))
        after = fields[list(fields).index(found[-1]) + 1 :][:1] if follows_short else []
        # The full name comes first: beside day, dd is the direction of the wind.
        field = named_like(fields, part) or named_like(fields, names)
        if not (field := field or named_like(after, r"mm\d?|min")):
            break
        found += field
    return found + named_like(fields, DAY_OF_YEAR_NAMES) if len(found) == 1 else found


def month_fields(fields: Sequence[str]) -> list[str]:
    """January to December, in a table of climate indices with a row a year; otherwise none."""
    named = {field.strip().lower()[:3]: field for field in fields}
    return [named[month] for month in MONTH_NAMES] if named.keys() >= set(MONTH_NAMES) else []


def months_as_rows(table: pd.DataFrame, keys: Sequence[str], name: str) -> pd.DataFrame:
    """Such a table with its `keys`, a column `month`, and the index in a column `name`."""
    months = {field: number for number, field in enumerate(month_fields(list(table)), 1)}
    rows = table.melt(keys, list(months), var_name="month", value_name=name)
    return rows.assign(month=rows["month"].map(months))


def plain_name(field: str) -> str:
    """A field's name without its unit, zone and punctuation."""
    bare = re.sub(r"[(\[].*|[ _](utc|gmt|iso_?8601|local)\b.*", "", str(field).strip().lower())
    return re.sub(r"[\W_]", "", bare)


def named_like(fields: Sequence[str], names: str) -> list[str]:
    """The one field that has such a name, the shortest if several have."""
    found = [field for field in fields if re.fullmatch(names, plain_name(field))]
    return sorted(found, key=len)[:1]
