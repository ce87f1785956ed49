"""Reads a series table: a row per time step, a column per variable, and perhaps groups."""

import re
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np
import pandas as pd

from ..causal.series import Series
from ..columns import labels, measured_values
from ..errors import InputError
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .series_time import declared_calendar, parse_times, refuse_unused_dates, time_axis

_UNNAMED = re.compile(r"field_\d+")


def usual_group_fields(fields: Sequence[str]) -> list[str]:
    """The fields `group` and `region`, as far as the table has them."""
    return [field for name in ("group", "region") for field in fields if field.lower() == name]


def usual_member_field(fields: Sequence[str]) -> list[str]:
    return [field for field in fields if field.lower() == "member"]


def value_fields(table: pd.DataFrame) -> list[str]:
    """Without the row labels, and without the empty field that follows a last separator.

    A GeoPackage numbers its rows in fid. R and pandas put row labels first, and give them no name.

    >>> value_fields(pd.DataFrame({"field_1": [1], "sst": [8], "field_3": [5], "field_4": [None]}))
    ['sst', 'field_3']
    """
    fields = dropwhile(_UNNAMED.fullmatch, (field for field in table if field != "fid"))
    return [f for f in fields if not (_UNNAMED.fullmatch(f) and table[f].isna().all())]


def read_series(
    table: pd.DataFrame,
    table_name: str,
    variables: Sequence[str],
    time_fields: Sequence[str] = (),
    group_fields: Sequence[str] = (),
    progress: Progress = SILENT,
) -> list[Series]:
    """Each group's series, sorted by time. Without time fields, the rows are the steps.

    >>> table = pd.DataFrame({"year": [2003, 2001, 2002], "sst": ["9,5", "8", "NA"]})
    >>> read_series(table, "buoy", ["sst"], ["year"])[0].values.ravel()
    array([8. , nan, 9.5])
    """
    if not time_fields:
        refuse_unused_dates(table.drop(columns=list(group_fields)), table_name)
    values = np.column_stack(
        [measured_values(table[name], table_name, progress) for name in variables]
    )
    times = parse_times(table[list(time_fields)], table_name) if time_fields else None
    calendar = declared_calendar(table[time_fields[0]]) if time_fields else None
    names = labels(table, group_fields, progress)
    has_values = ~np.isnan(values).all(axis=1)
    if times is not None:
        is_kept = ~np.isnan(times[:, 0])
        if untimed := (has_values & ~is_kept).sum():
            progress.warn(
                tr("{table}: {count} rows have no time.", table=table_name, count=untimed)
            )
    else:
        is_kept = has_values | (names != "") | (not group_fields)
    if not (has_values & is_kept).any():
        raise InputError(
            tr("{table} has no row with a time and a value. Check the fields.", table=table_name)
        )

    kept = pd.Series(np.flatnonzero(is_kept))
    series = []
    for name, members in kept.groupby(np.where(names == "", table_name, names)[kept], sort=False):
        progress.check()
        rows = members.to_numpy()
        if times is None:
            time = TimeAxis.undated(len(rows))
        else:
            rows = rows[np.lexsort(times[rows].T[::-1])]
            _refuse_repeats(table[list(time_fields)], times, rows, table_name, name)
            time = time_axis(times[rows], name, calendar)
        series.append(Series(name, tuple(variables), values[rows], time))
    return series


def regions_as_columns(series: pd.DataFrame) -> pd.DataFrame:
    """A column per region, with the variable's name in front if there are several."""
    wide = series.pivot(index="time", columns="region")
    is_single = len(wide.columns.unique(0)) == 1
    wide.columns = [region if is_single else f"{name}_{region}" for name, region in wide.columns]
    return wide.reset_index()


def _refuse_repeats(
    columns: pd.DataFrame, times: np.ndarray, rows: np.ndarray, table_name: str, group: str
) -> None:
    repeats = np.flatnonzero((np.diff(times[rows], axis=0) == 0).all(axis=1))
    if repeats.size:
        first, second = rows[repeats[0] : repeats[0] + 2]
        raise InputError(
            tr(
                "In {place}, the time {time} is repeated, in rows {first} and {second}. If the "
                "table holds several models, runs or regions, name their fields in GROUP_FIELD. "
                "If the time takes several fields, such as year and month, give all in "
                "TIME_FIELD. Otherwise remove one of the rows.",
                place=table_name if group == table_name else f"{table_name} ({group})",
                time=labels(columns.iloc[[first]], list(columns))[0],
                first=first + 1,
                second=second + 1,
            )
        )
