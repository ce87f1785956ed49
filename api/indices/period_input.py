"""The rows of a series: every month, a season of every year, or every bloom."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...algorithms.errors import InputError
from ...algorithms.indices import periods
from ...algorithms.indices.bloom_table import bloom_windows
from ...algorithms.intervals import resolution_of
from ...algorithms.io.cubes import Cube
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .keywords import WHOLE_YEAR, PeriodKeywords, SeasonKeywords
from .series_output import SeriesOutput


def read_period(
    given: SeasonKeywords,
    output: SeriesOutput,
    cube: Cube,
    regions: Sequence[str],
    otherwise: str = "season",
    season: tuple[int, int] = WHOLE_YEAR,
) -> periods.Period:
    """The rows that the keywords ask for. `otherwise` and `season` are the index's defaults."""
    time, kind = cube.time, _kind(given, output.progress) or otherwise
    if kind == "monthly":
        own = resolution_of(time)
        steps = periods.Steps(time, regions, own if own in ("year", "step") else "month")
        return output.checked(steps, cube)
    periods.require_months(time, cube.name)
    if kind == "bloom":
        blooms = output.blooms(given.bloom)
        windows = bloom_windows(blooms.rows, blooms.name, time, regions, given.max_missing)
        moves = any(
            (pd.DataFrame(ends.T).nunique() > 1).any() for ends in (windows.first, windows.last)
        )
        if moves and not given.remove_seasons:
            output.progress.warn(
                tr(
                    "The bloom's months differ between years, so the index also follows its "
                    "timing. Set REMOVE_SEASONS if you will seek links between such indices."
                )
            )
        return output.checked(replace(windows, without_seasons=given.remove_seasons), cube)
    first, last = given.season_start or season[0], given.season_end or season[1]
    output.progress.inform(
        tr("The season runs from month {first} to month {last}.", first=first, last=last)
    )
    windows = periods.Windows.of_season(time, regions, first, last, given.max_missing)
    return output.checked(windows, cube)


def _kind(given: SeasonKeywords, progress: Progress) -> str | None:
    """The period that is chosen, or that a season or a bloom table implies."""
    is_given = {"bloom": given.bloom is not None, "season": given.season_start or given.season_end}
    implied = [kind for kind in is_given if is_given[kind]]
    if isinstance(given, PeriodKeywords) and given.period:
        if set(implied) - {given.period}:
            progress.warn(tr("PERIOD decides, so a season or a bloom table is not used."))
        return given.period
    if len(implied) > 1:
        raise InputError(tr("Give a season or a BLOOM table, but not both."))
    return next(iter(implied), None)
