"""Reads a table of blooms, whose months are the windows of other indices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..columns import require_numbers
from ..errors import InputError, listing
from ..timeaxis import TimeAxis
from ..translation import tr
from .bloom import PEAK_MONTH, START
from .joining import SeriesTable, join_tables
from .periods import UNNAMED, Windows


def blooms_of_group(table: SeriesTable, group: str) -> SeriesTable:
    """The rows of `group` in a bloom table.

    A table without groups serves every group. If it has just one, `group` may be empty.
    """
    rows = table.rows
    if not {START, PEAK_MONTH} <= set(rows) or rows["time"].dtype.kind != "i":
        raise InputError(
            tr(
                "{table} is not a bloom table, which has whole years in time, and the fields "
                "{start} and {peak}. Make one with Bloom timing.",
                table=table.name,
                start=START,
                peak=PEAK_MONTH,
            )
        )
    if "group" in rows:
        groups = rows["group"].unique().tolist()
        if group not in groups and (group or len(groups) > 1):
            raise InputError(
                tr(
                    "{table} holds the blooms of {groups}. Set GROUP to this model's name there.",
                    table=table.name,
                    groups=listing(groups),
                )
            )
        rows = rows[rows["group"] == (group or groups[0])]
    table = replace(table, rows=rows)
    # Joined to itself, it loses repeated rows, and two blooms in one year are refused.
    return replace(
        table, rows=join_tables([replace(table, rows=rows[[*table.keys, START, PEAK_MONTH]])])
    )


def bloom_windows(
    table: pd.DataFrame,
    table_name: str,
    time: TimeAxis,
    regions: Sequence[str],
    most_missing: int = 0,
) -> Windows:
    """The months from start to peak in each year of one group's bloom table.

    An index without regions of its own takes those of the table, and gets a series for each.
    """
    names = table["region"] if "region" in table else pd.Series("", table.index)
    known = tuple(names.unique())
    regions = known if tuple(regions) == UNNAMED else regions
    if known != UNNAMED and (absent := [name for name in regions if name not in known]):
        raise InputError(
            tr(
                "{table} has no bloom for {absent}. Its regions are {known}. Time the bloom with "
                "the same REGIONS and REGION_FIELD.",
                table=table_name,
                absent=listing(absent),
                known=listing(known),
            )
        )
    first, last = (require_numbers(table[name], table_name) for name in (START, PEAK_MONTH))
    # Months of the calendar, typed by hand, may run from November to February.
    first = first - 12 * (first > last)
    is_no_month = (first % 1 > 0) | (last % 1 > 0) | (last > 18)
    if (is_no_month | (first > last) | (last - first > 11)).any():
        raise InputError(
            tr(
                "In {table}, {start} and {peak} must be whole months, with 1 for January.",
                table=table_name,
                start=START,
                peak=PEAK_MONTH,
            )
        )
    years = np.unique(table["time"])
    # A bloom year may reach into the calendar year before or after.
    years = years[years >= time.years[0] - (last > 12).any()]
    years = years[years <= time.years[-1] + (first < 1).any()]
    places = pd.MultiIndex.from_product([UNNAMED if known == UNNAMED else regions, years])
    months = pd.DataFrame({"first": first, "last": last}, [names, table["time"]]).reindex(places)
    first, last = months.to_numpy().T.reshape(2, *places.levshape)
    return Windows(time, regions, years, first, last, most_missing)
