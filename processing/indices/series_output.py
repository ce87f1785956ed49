"""The series table that an index algorithm writes: its rows, its group, and the table it joins."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterEnum

from ...algorithms.errors import InputError, listing
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import SourceType, advanced, explained, features, number, table_output, text

if TYPE_CHECKING:
    import pandas as pd

    from ...algorithms.indices.joining import SeriesTable
    from ...algorithms.indices.periods import Period
    from ...algorithms.io.cubes import Cube
    from ..run import Run

_PERIODS: dict[Any, str] = {
    "monthly": tr("Every month"),
    "season": tr("A season of every year"),
    "bloom": tr("From the start to the peak of every bloom"),
}
_WHOLE_YEAR = (1, 12)
# Names that a table or QGIS gives a meaning of its own.
_RESERVED = ("time", "date", "group", "region", "fid", "geometry")


def period_parameter(otherwise: str) -> Definition:
    options = list(_PERIODS.values())
    tooltip = tr("If none is chosen, a bloom table or a season decides, where one is given.")
    parameter = QgsProcessingParameterEnum("PERIOD", tr("Period"), options, optional=True)
    return explained(parameter, f"{tooltip} {otherwise}")


def window_parameters(season: tuple[int, int] = _WHOLE_YEAR) -> Iterator[Definition]:
    tooltip = tr("From 1 for January to 12. Empty means {month}.", month=season[0])
    yield number("SEASON_START", tr("First month of the season"), tooltip, None, 1, 12)
    tooltip = tr(
        "It is included. A season that crosses the new year, such as 11 to 4, belongs to the "
        "year in which it ends. Empty means {month}.",
        month=season[1],
    )
    yield number("SEASON_END", tr("Last month of the season"), tooltip, None, 1, 12)
    tooltip = tr(
        "A table from Bloom timing. Each year then counts from the start to the peak of its "
        "bloom, in place of a season."
    )
    yield features("BLOOM", tr("Bloom table"), tooltip, SourceType.Vector, optional=True)
    yield missing_parameter()


def missing_parameter() -> Definition:
    tooltip = tr("A year that lacks more of its months than this is a gap.")
    return advanced(number("MAX_MISSING", tr("Months that may be missing"), tooltip, 0, 0, 11))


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
    yield series_output()


def series_output() -> Definition:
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

    def period(
        self,
        cube: "Cube",
        regions: Sequence[str],
        otherwise: str = "season",
        season: tuple[int, int] = _WHOLE_YEAR,
    ) -> "Period":
        """The rows that PERIOD, the season and BLOOM ask for."""
        from ...algorithms.indices import periods

        run, time = self._run, cube.time
        kind = self._kind(otherwise)
        if kind == "monthly":
            own = periods.resolution_of(time)
            return self.checked(
                periods.Steps(time, regions, own if own in ("year", "step") else "month"), cube
            )
        periods.require_months(time, cube.name)
        most_missing = run.integer("MAX_MISSING")
        if kind == "bloom":
            from ...algorithms.indices.bloom import bloom_windows

            bloom = self._bloom()
            return self.checked(
                bloom_windows(bloom.rows, bloom.name, time, regions, most_missing), cube
            )
        first, last = (
            run.integer(name) if run.is_set(name) else month
            for name, month in zip(("SEASON_START", "SEASON_END"), season, strict=True)
        )
        run.progress.inform(
            tr("The season runs from month {first} to month {last}.", first=first, last=last)
        )
        windows = periods.Windows.of_season(time, regions, first, last, most_missing)
        return self.checked(windows, cube)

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

    def _kind(self, otherwise: str) -> str:
        run = self._run
        given = ["bloom"] * bool(run.tables("BLOOM"))
        given += ["season"] * (run.is_set("SEASON_START") or run.is_set("SEASON_END"))
        if run.is_set("PERIOD"):
            kind = run.choice("PERIOD", _PERIODS)
            if set(given) - {kind}:
                run.progress.warn(tr("PERIOD decides, so a season or a bloom table is not used."))
            return kind
        if len(given) > 1:
            raise InputError(tr("Give a season or a BLOOM table, but not both."))
        return given[0] if given else otherwise

    def _bloom(self) -> "SeriesTable":
        """This group's rows of BLOOM; or of TABLE, if only that is given."""
        from ...algorithms.indices.bloom import blooms_of_group

        tables = read_tables(self._run, "BLOOM") or self._earlier
        if not tables:
            raise InputError(tr("Give the table from Bloom timing in BLOOM."))
        bloom = blooms_of_group(tables[0], self._group)
        if "group" in bloom.rows:
            self._group = bloom.rows["group"].iloc[0]
        return bloom
