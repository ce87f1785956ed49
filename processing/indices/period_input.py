"""The rows of a series: every month, a season of every year, or every bloom."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingParameterEnum

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import SourceType, advanced, explained, features, number
from .series_output import SeriesOutput

if TYPE_CHECKING:
    from ...algorithms.indices.periods import Period
    from ...algorithms.io.cubes import Cube
    from ..run import Run

_PERIODS: dict[Any, str] = {
    "monthly": tr("Every month"),
    "season": tr("A season of every year"),
    "bloom": tr("From the start to the peak of every bloom"),
}
_WHOLE_YEAR = (1, 12)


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


def read_period(
    run: "Run",
    output: SeriesOutput,
    cube: "Cube",
    regions: Sequence[str],
    otherwise: str = "season",
    season: tuple[int, int] = _WHOLE_YEAR,
) -> "Period":
    """The rows that PERIOD, the season and BLOOM ask for, if `output` can take them."""
    from ...algorithms.indices import periods

    time, kind = cube.time, _kind(run, otherwise)
    if kind == "monthly":
        own = periods.resolution_of(time)
        steps = periods.Steps(time, regions, own if own in ("year", "step") else "month")
        return output.checked(steps, cube)
    periods.require_months(time, cube.name)
    most_missing = run.integer("MAX_MISSING")
    if kind == "bloom":
        from ...algorithms.indices.bloom import bloom_windows

        blooms = output.blooms()
        windows = bloom_windows(blooms.rows, blooms.name, time, regions, most_missing)
        return output.checked(windows, cube)
    first, last = (
        run.integer(name) if run.is_set(name) else month
        for name, month in zip(("SEASON_START", "SEASON_END"), season, strict=True)
    )
    run.progress.inform(
        tr("The season runs from month {first} to month {last}.", first=first, last=last)
    )
    return output.checked(periods.Windows.of_season(time, regions, first, last, most_missing), cube)


def _kind(run: "Run", otherwise: str) -> str:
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
