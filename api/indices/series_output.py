"""The series table that an index gives: its rows, its group, and the earlier table it joins."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...algorithms.errors import InputError, listing
from ...algorithms.indices.bloom_table import blooms_of_group
from ...algorithms.indices.joining import SeriesTable, join_tables, require_joinable
from ...algorithms.indices.periods import Period, Windows
from ...algorithms.io.cubes import Cube
from ...algorithms.io.tables import Table
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..job import Job
from ..keywords import TableLike
from .keywords import SeriesKeywords

# Names that a table or QGIS gives a meaning of its own.
_RESERVED = ("time", "date", "group", "region", "fid", "geometry")


def as_series(tables: Iterable[Table], progress: Progress) -> list[SeriesTable]:
    return [SeriesTable.of(table.name, table.rows, progress) for table in tables]


class SeriesOutput:
    """Made before the long work, so that a table or a name that cannot be used is refused first."""

    def __init__(self, given: SeriesKeywords, job: Job) -> None:
        self._job, self.progress, self.group = job, job.progress, given.group
        self._earlier = as_series(job.tables_from(given.table), job.progress)
        self._column = ""

    def column(self, name: str) -> str:
        """Note the name of the next column, unless it is reserved."""
        if name.lower() in _RESERVED:
            raise InputError(
                tr("A series cannot be called {name}. Choose another NAME.", name=name)
            )
        self._column = name
        return name

    def blooms(self, given: "TableLike | None") -> SeriesTable:
        """This group's rows of a bloom table, or of the earlier table if there is no other.

        If the new series has no group, it takes that of those rows.
        """
        tables = as_series(self._job.tables_from(given), self.progress) or self._earlier
        if not tables:
            raise InputError(tr("Give the table from Bloom timing in BLOOM."))
        bloom = blooms_of_group(tables[0], self.group)
        if "group" in bloom.rows:
            self.group = bloom.rows["group"].iloc[0]
        return bloom

    def checked(self, period: Period, cube: Cube) -> Period:
        """Refuse rows that would be empty, or that cannot join TABLE."""
        if period.steps.size == 0:
            raise InputError(
                tr(
                    "{name} runs from {first} to {last}, and so holds none of the years, seasons "
                    "or blooms in full. Give a longer record, choose other months, or raise "
                    "MAX_MISSING.",
                    name=cube.name,
                    first=cube.time.span()[0],
                    last=cube.time.span()[1],
                )
            )
        if isinstance(period, Windows) and period.cut_short:
            self.progress.warn(
                tr(
                    "These years are left out, because the record holds only part of their "
                    "months: {years}.",
                    years=listing(period.cut_short),
                )
            )
        for earlier in self._earlier:
            rows = period.table(self._column, np.zeros((len(period.steps), len(period.regions))))
            planned = SeriesTable(cube.name, rows).in_group(self.group)
            require_joinable([earlier, planned])
            if earlier.overlaps(planned):
                raise InputError(
                    tr(
                        "{table} already has {name} for these times. Give the new series its own "
                        "NAME, or this model its own GROUP.",
                        table=earlier.name,
                        name=self._column,
                    )
                )
        return period

    def save(self, series: pd.DataFrame, title: str, why_gaps: str = "") -> pd.DataFrame:
        """The series joined to the earlier table. `why_gaps` tells a further cause of gaps."""

        table = SeriesTable(title, series).in_group(self.group)
        self._tell_gaps(series[table.variables], why_gaps)
        joined = join_tables([*self._earlier, table], self.progress)
        self._job.save(output=joined)
        return joined

    def _tell_gaps(self, values: pd.DataFrame, why_gaps: str) -> None:
        gaps = values.isna().sum()
        causes = tr("A gap is a time for which there are no data, or months are missing.")
        causes = f"{causes} {why_gaps}".strip()
        if (gaps == len(values)).all() and not why_gaps:
            raise InputError(
                tr(
                    "{names} would have no value at all. Check that the regions lie at sea and "
                    "are deep enough. If months are missing, raise MAX_MISSING.",
                    names=listing(values),
                )
            )
        for count, names in gaps[gaps > 0].groupby(gaps):
            self.progress.warn(
                tr(
                    "{names}: {count} of {rows} rows are gaps. {causes}",
                    names=listing(names.index),
                    count=count,
                    rows=len(values),
                    causes=causes,
                )
            )
