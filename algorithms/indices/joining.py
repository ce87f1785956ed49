"""Joins series tables on time, group and region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..columns import labels, measured_values, parse_numbers
from ..errors import InputError, listing
from ..intervals import Resolution, resolution_of
from ..io.series import usual_group_fields, value_fields
from ..io.series_time import parse_times
from ..io.time_fields import month_fields, months_as_rows, usual_time_fields
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .periods import ISO_LENGTH
from .table_steps import on_common_steps

KEYS = ("time", "group", "region")

_ISO = "{:04.0f}-{:02.0f}-{:02.0f}T{:02.0f}:{:02.0f}:{:02.0f}"
_DAYS_OF_PARTS = (365.25, 30.44, 1, 1 / 24, 1 / 1440, 1 / 86400)


@dataclass(frozen=True, eq=False)
class SeriesTable:
    """`rows` has `time` as Shelf Sea writes it, `group` and `region` as text or not at all."""

    name: str
    rows: pd.DataFrame

    @classmethod
    def of(cls, name: str, table: pd.DataFrame, progress: Progress = SILENT) -> "SeriesTable":
        """From a table as it was saved, whatever its way of writing the time."""
        table = table.rename(columns=str.strip)
        if month_fields(list(table)):
            kept = [*usual_time_fields(list(table)), *usual_group_fields(list(table))]
            table = months_as_rows(table, kept, name)
        time_fields = usual_time_fields(list(table))
        if not time_fields:
            raise InputError(
                tr(
                    "{table} has no field named time, date or year. Rename the one that holds "
                    "the time. Its fields are: {fields}.",
                    table=name,
                    fields=listing(table),
                )
            )
        times = parse_times(table[time_fields], name)
        timed = ~np.isnan(times[:, 0])
        if not timed.any():
            raise InputError(tr("{table} has no row with a time. Check the file.", table=name))
        key_fields = usual_group_fields(list(table))
        keys = {field.lower(): labels(table, [field], progress)[timed] for field in key_fields}
        keys = {key: texts for key, texts in keys.items() if (texts != "").any()}
        others = [name for name in value_fields(table) if name not in (*time_fields, *key_fields)]
        values = pd.DataFrame(
            {field: _values(table[field], name, progress) for field in others}, table.index
        )
        if untimed := values[~timed].notna().any(axis=1).sum():
            progress.warn(tr("{table}: {count} rows have no time.", table=name, count=untimed))
        time = _time_labels(times[timed], list(keys.values()), table[time_fields[0]][timed])
        rows = pd.DataFrame({"time": time, **keys})
        return cls(name, pd.concat([rows, values[timed].reset_index(drop=True)], axis=1))

    @property
    def keys(self) -> list[str]:
        return [key for key in KEYS if key in self.rows]

    @property
    def variables(self) -> list[str]:
        return [name for name in self.rows if name not in KEYS]

    @property
    def is_dated(self) -> bool:
        return isinstance(self.rows["time"].iloc[0], str)

    @property
    def frequency(self) -> str:
        """The frequency of the rows, such as "months", for messages."""
        if not self.is_dated:
            return tr("years or numbered steps")
        length = len(self.rows["time"].iloc[0])
        return {7: tr("months"), 10: tr("days")}.get(length, tr("parts of days"))

    def overlaps(self, other: "SeriesTable") -> list[str]:
        """The variables that both have, for a time, group and region that they share."""
        keys = [key for key in self.keys if key in other.keys]
        return [
            name
            for name in self.variables
            if name in other.variables
            and len(self.rows.dropna(subset=name)[keys].merge(other.rows.dropna(subset=name)[keys]))
        ]

    def in_group(self, group: str) -> "SeriesTable":
        return replace(self, rows=self.rows.assign(group=group)) if group else self


def join_tables(tables: Sequence[SeriesTable], progress: Progress = SILENT) -> pd.DataFrame:
    """A row for every time, group and region of any table, and a column for every variable.

    A table without groups or regions holds for each of the others'. Dated rows are averaged over
    the steps of the coarsest table.

    >>> mixing = pd.DataFrame({"time": [1, 1], "region": ["N", "S"], "mld": [300.0, 80.0]})
    >>> nao = pd.DataFrame({"time": [1], "nao": [9.0]})
    >>> join_tables([SeriesTable("mixing", mixing), SeriesTable("nao", nao)])
       time region    mld  nao
    0     1      N  300.0  9.0
    1     1      S   80.0  9.0
    """
    require_joinable(tables)
    if len(tables) > 1 and tables[0].is_dated:
        # Two values for one time must be refused, not averaged.
        distinct = [
            join_tables([table]) if table.rows.duplicated(table.keys).any() else table.rows
            for table in tables
        ]
        aligned = on_common_steps([table.name for table in tables], distinct, progress)
        tables = [replace(table, rows=rows) for table, rows in zip(tables, aligned, strict=True)]
    keys = [key for key in KEYS if any(key in table.rows for table in tables)]
    members = _members(tables, keys[1:])
    spread = [_spread(table, members) for table in tables]
    stacked = pd.concat(spread, keys=range(len(tables)), names=["table", "row"])
    progress.check()
    rows = stacked.groupby([stacked[key] for key in [*keys[1:], "time"]])
    variables = [name for name in stacked if name not in keys]
    first = rows[variables].transform("first")
    for name in variables:
        progress.check()
        if (differs := _differs(stacked[name], first[name])).any():
            _refuse_conflict(tables, stacked, keys, name, int(differs.argmax()))
    return rows[variables].first().reset_index()[[*keys, *variables]]


def named_as_groups(tables: Sequence[SeriesTable], progress: Progress) -> Sequence[SeriesTable]:
    """Make each table a group, if all lack groups and give different values of the same variables.

    A batch run over several models gives such tables.
    """
    names = {table.name for table in tables}
    alike = all(set(table.rows) == set(tables[0].rows) - {"group"} for table in tables)
    if not alike or len(names) < len(tables):
        return tables
    places = pd.concat([table.rows[table.keys].drop_duplicates() for table in tables])
    distinct = pd.concat([table.rows.drop_duplicates(table.keys) for table in tables])
    if len(places.drop_duplicates()) == len(distinct.drop_duplicates()):
        return tables
    progress.inform(tr("The tables have the same variables and no groups, so each is a group."))
    return [table.in_group(table.name) for table in tables]


def _values(column: pd.Series, table_name: str, progress: Progress) -> np.ndarray | pd.Series:
    """A field of remarks stays text. Stray text among numbers is refused."""
    numbers, is_text = parse_numbers(column)
    words = column[is_text].astype(str).map(lambda text: any(map(str.isalpha, text))).sum()
    if is_text.any() and (np.isnan(numbers).all() or words > np.isfinite(numbers).sum()):
        return column.where(column != "")
    return measured_values(column, table_name, progress)


def _time_labels(times: np.ndarray, keys: list[np.ndarray], written: pd.Series) -> np.ndarray:
    if times.shape[1] == 1:
        return times[:, 0].astype(int) if (times % 1 == 0).all() else times[:, 0]
    days = pd.Series(times @ _DAYS_OF_PARTS).sort_values()
    gaps = days.groupby([key[days.index] for key in keys] or np.zeros(len(days))).diff()
    resolution: Resolution = "month" if written.astype(str).str.len().max() <= 7 else "day"
    if (gaps > 0).any():
        resolution = resolution_of(TimeAxis(np.cumsum([0, *gaps[gaps > 0]]), "standard"))
    if resolution == "year":
        return times[:, 0].astype(int)
    return np.array([_ISO.format(*parts)[: ISO_LENGTH[resolution]] for parts in times.tolist()])


def require_joinable(tables: Sequence[SeriesTable]) -> None:
    """A year's row may stand for a season or a bloom, so finer rows are not averaged onto it."""
    for other in tables[1:]:
        if other.is_dated != tables[0].is_dated:
            raise InputError(
                tr(
                    "The rows of {first} are {first_frequency}, and those of {other} are "
                    "{other_frequency}. Make the series again with the same PERIOD or STEP.",
                    first=tables[0].name,
                    first_frequency=tables[0].frequency,
                    other=other.name,
                    other_frequency=other.frequency,
                )
            )


def _members(tables: Sequence[SeriesTable], keys: list[str]) -> pd.DataFrame:
    """The (group, region) pairs to make rows for.

    A group that no table pairs with a region gets every region, and the other way round.
    """
    members = pd.DataFrame(index=[0])
    for key in keys:
        names = pd.concat([table.rows[[key]] for table in tables if key in table.rows])
        members = members.merge(names.drop_duplicates(), how="cross")
    paired = [table.rows[keys] for table in tables if len(table.keys) == len(KEYS)]
    if not paired:
        return members
    pairs = pd.concat(paired).drop_duplicates()
    is_unpaired = ~(members.group.isin(pairs.group) & members.region.isin(pairs.region))
    return pd.concat([pairs, members[is_unpaired]])


def _spread(table: SeriesTable, members: pd.DataFrame) -> pd.DataFrame:
    shared = table.keys[1:]
    return table.rows.merge(members, on=shared or None, how="inner" if shared else "cross")


def _differs(values: pd.Series, first: pd.Series) -> np.ndarray:
    if not pd.api.types.is_float_dtype(values):
        return (values.notna() & (values != first)).to_numpy()
    # Text files round the last digits.
    return values.notna().to_numpy() & ~np.isclose(values, first, rtol=1e-9, atol=0)


def _refuse_conflict(
    tables: Sequence[SeriesTable], stacked: pd.DataFrame, keys: list[str], name: str, row: int
) -> None:
    place = stacked[keys].iloc[row]
    rivals = stacked[(stacked[keys] == place).all(axis=1) & stacked[name].notna()]
    raise InputError(
        tr(
            "There are different values of {name} for {place}, in {tables}. Give each model its "
            "own GROUP (in a table, a field named group), or each variable its own NAME.",
            name=name,
            place=", ".join(f"{key} {value}" for key, value in place.items()),
            tables=listing(tables[number].name for number in rivals.index.unique("table")),
        )
    )
