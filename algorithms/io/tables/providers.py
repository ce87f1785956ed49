"""The layouts that data providers keep to, and that their files do not spell out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import listing
from ...progress import Progress
from ...translation import tr
from ..dates import MONTH_NAMES
from .table import Table, field_names

_MONTHS = [month.title() for month in MONTH_NAMES]
_NDBC_YEAR = ("YY", "YYYY", "#YY")
# QGIS adds _1 to a name that differs from another only in case.
_NDBC_TIME = {"MM": "month", "DD": "day", "hh": "hour", "mm": "minute", "mm_1": "minute"}


def with_providers_names(table: Table, progress: Progress) -> Table:
    """Name the time fields of a buoy's file, and the columns of an index without a header."""
    fields = table.fields
    if fields[1:3] == ["MM", "DD"] and fields[0] in _NDBC_YEAR:
        return _buoy_table(table)
    has_no_names = fields == field_names([""] * len(fields))
    has_month_numbers = fields[1:] == [str(month) for month in range(1, 13)]
    if (has_no_names or has_month_numbers) and (names := _index_names(table)):
        progress.inform(
            tr(
                "The columns of {table} are read as: {fields}.",
                table=table.name,
                fields=listing(names),
            )
        )
        return _renamed(table, names)
    return table


def _buoy_table(table: Table) -> Table:
    """NDBC writes MM or nines for a gap, and wrote years with two digits until 1998."""
    table = _renamed(table, ["year", *(_NDBC_TIME.get(name, name) for name in table.fields[1:])])
    rows = table.rows.copy()
    for name in table.fields[1:]:
        # A sensor that is absent gives nothing but nines. 999.0 hPa and 99° are values.
        nines = ["9999.0"] if name in ("PRES", "BAR", "BARO") else ["99.0", "99.00", "999", "999.0"]
        rows[name] = rows[name].mask(rows[name].isin(["MM", *nines]))
    years = rows["year"].astype("string").str.replace(r"^([7-9]\d)$", r"19\1", regex=True)
    return replace(table, rows=rows.assign(year=years))


def _index_names(table: Table) -> list[str]:
    """A year and its twelve months in each row, or a date's parts and the index."""
    if len(table.rows) < 2 or len(table.fields) not in (3, 4, 13, 14):
        return []
    numbers = table.rows.iloc[:, :3].apply(pd.to_numeric, errors="coerce")
    years, months, days = (column for _, column in numbers.items())
    if not years.between(1000, 3000).all():
        return []
    if len(table.fields) > len(_MONTHS):
        is_yearly = (np.diff(years) == 1).all()
        return ["year", *_MONTHS, "annual"][: len(table.fields)] if is_yearly else []
    if not months.between(1, 12).all():
        return []
    if len(table.fields) == 3:
        return ["year", "month", table.name] if (np.diff(12 * years + months) == 1).all() else []
    is_daily = days.between(1, 31).all() and ((days.diff() == 1) | (days == 1)).iloc[1:].all()
    return ["year", "month", "day", table.name] if is_daily else []


def _renamed(table: Table, names: list[str]) -> Table:
    new_names = dict(zip(table.fields, field_names(names), strict=True))
    aliases = {alias: new_names[field] for alias, field in table.aliases.items()} | new_names
    return replace(table, rows=table.rows.rename(columns=new_names), aliases=aliases)
