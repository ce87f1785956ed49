"""The series table that an index algorithm writes: its rows, its group, and the table it joins."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError, listing
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import SourceType, features, table_output, text

if TYPE_CHECKING:
    import pandas as pd

    from ...algorithms.indices.joining import SeriesTable
    from ...algorithms.indices.periods import Period
    from ...algorithms.io.cubes import Cube
    from ..run import Run

# Names that a table or QGIS gives a meaning of its own.
_RESERVED = ("time", "date", "group", "region", "fid", "geometry")


def name_parameter(default: str) -> Definition:
    tooltip = tr("Empty means {default}.", default=default)
    return text("NAME", tr("Name of the new column"), tooltip)


def table_parameters() -> Iterator[Definition]:
    tooltip = tr(
        "The model or run, written in a group column. Set it in each row of a batch run, so that "
        "the tables can be joined."
    )
    yield text("GROUP", tr("Group"), tooltip)
    tooltip = tr("An earlier series table. The output holds it too, joined to the new series.")
    yield features("TABLE", tr("Add to this table"), tooltip, SourceType.Vector, optional=True)
    yield output_parameter()


def output_parameter() -> Definition:
    tooltip = tr("A row per time, group and region, and a column per variable.")
    return table_output("OUTPUT", tr("Series"), tooltip)


def read_tables(run: "Run", parameter: str) -> "list[SeriesTable]":
    from ...algorithms.indices.joining import SeriesTable

    return [SeriesTable.of(t.name, run.read(t), run.progress) for t in run.tables(parameter)]


class SeriesOutput:
    """Made before the long work, so that a table or a name that cannot be used is refused first."""

    def __init__(self, run: "Run") -> None:
        self._run, self._group = run, run.text("GROUP")
        self._earlier = read_tables(run, "TABLE")
        self._column = ""

    def column(self, default: str) -> str:
        name = self._run.text("NAME") if self._run.is_set("NAME") else default
        if name.lower() in _RESERVED:
            raise InputError(
                tr("A series cannot be called {name}. Choose another NAME.", name=name)
            )
        self._column = name
        return name

    def blooms(self) -> "SeriesTable":
        """This group's rows of BLOOM; or of TABLE, if only that is given.

        Without GROUP, the new series takes the group of those rows.
        """
        from ...algorithms.indices.bloom import blooms_of_group

        tables = read_tables(self._run, "BLOOM") or self._earlier
        if not tables:
            raise InputError(tr("Give the table from Bloom timing in BLOOM."))
        bloom = blooms_of_group(tables[0], self._group)
        if "group" in bloom.rows:
            self._group = bloom.rows["group"].iloc[0]
        return bloom

    def checked(self, period: "Period", cube: "Cube") -> "Period":
        """Refuse rows that would be empty, or that cannot join TABLE."""
        import numpy as np

        from ...algorithms.indices.joining import SeriesTable, require_one_pace
        from ...algorithms.indices.periods import Windows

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
            self._run.progress.warn(
                tr(
                    "These years are left out, because the record holds only part of their "
                    "months: {years}.",
                    years=listing(period.cut_short),
                )
            )
        for earlier in self._earlier:
            rows = period.table(self._column, np.zeros((len(period.steps), len(period.regions))))
            planned = SeriesTable(cube.name, rows).in_group(self._group)
            require_one_pace([earlier, planned])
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

    def write(self, series: "pd.DataFrame", title: str, why_gaps: str = "") -> None:
        """`why_gaps` is a cause of gaps besides missing data, as a sentence."""
        from ...algorithms.indices.joining import SeriesTable, join_tables

        table = SeriesTable(title, series).in_group(self._group)
        self._tell_gaps(series[table.variables], why_gaps)
        joined = join_tables([*self._earlier, table], self._run.progress)
        self._run.outputs.table("OUTPUT", joined, self.titled(title))

    def titled(self, title: str) -> str:
        """A layer's name, which tells the models of a batch run apart."""
        return f"{title} ({self._group})" if self._group else title

    def _tell_gaps(self, values: "pd.DataFrame", why_gaps: str) -> None:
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
            self._run.progress.warn(
                tr(
                    "{names}: {count} of {rows} rows are gaps. {causes}",
                    names=listing(names.index),
                    count=count,
                    rows=len(values),
                    causes=causes,
                )
            )
