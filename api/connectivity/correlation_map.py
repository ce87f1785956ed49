"""`api.correlation_map`"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, cast

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterOutput, TableLike, TableOutput
from ..result import Result, as_features
from .keywords import AnomalyKeywords, CircleKeywords, check_point

if TYPE_CHECKING:
    import geopandas as gpd
    import xarray as xr

    from ...algorithms.grids.grid import Grid
    from ...algorithms.networks.neighbourhood import Neighbourhood
    from ...reports.layout import Report
    from .correlation_input import CorrelationInput, Ranked


class _Keywords(CircleKeywords, AnomalyKeywords):
    """point: Its longitude and latitude. The nearest sea cell is used.
    point_variable: The variable that is taken at the point. By default, the one that is mapped.
    series: A series table, to be used in place of the point.
    series_field: Its column of values. It can be left out if there is only one.
    time_field: Its column of dates or years, or several such as year and month. By default, the
        column named time or date, or else year, month and day.
    max_lag: The strongest correlation is sought up to this many steps before and after.
    alpha: The false discovery rate: the expected share of chance cells in `significant`.
    output: A GeoTIFF of `correlation`, with a band per variable.
    output_significant: A GeoTIFF of `significant`, with the same bands.
    output_lag: A GeoTIFF of `lag`, with the same bands.
    output_circles: A file for `circles`.
    """

    point: "tuple[float, float] | None" = None
    point_variable: str = ""
    series: "TableLike | None" = None
    series_field: str = ""
    time_field: Sequence[str] = ()
    max_lag: Annotated[int, Limits(0, 400)] = 0
    alpha: Annotated[float, Limits(1e-6, 0.5)] = 0.05
    output: RasterOutput = True
    output_significant: RasterOutput = True
    output_lag: RasterOutput = False
    output_circles: TableOutput = True


class CorrelationMapResult(Result):
    """correlation: A DataArray by variable, on the input's cells: Spearman's with the point or the
        series, at the lag where it is strongest.
    significant: The same, with NaN where chance explains it. None if that was not asked for.
    lag: A DataArray of those lags, in steps. It is positive where the cell follows the point.
    circles: A GeoDataFrame with a circle for each variable and each threshold that is reached.
        Its radius is the length-scale. It is empty with `point_variable` or `series`.
    neighbourhoods: For each variable that has circles, the cell that was used and the decay of its
        correlation without a lag.
    grid: The cells that those refer to.
    time_scale: The variations that the lengths describe, such as "1 day to 10 days".
    """

    correlation: "xr.DataArray"
    significant: "xr.DataArray | None"
    lag: "xr.DataArray"
    circles: "gpd.GeoDataFrame"
    neighbourhoods: "list[Neighbourhood]"
    grid: "Grid"
    time_scale: str


@takes(_Keywords)
def correlation_map(given: _Keywords, job: Job) -> CorrelationMapResult:
    """Map how the anomalies at one point, or a series, correlate with those everywhere else."""
    import numpy as np

    from ...algorithms.grids.frame import LON_LAT
    from ...algorithms.networks.circles import Circles
    from ...algorithms.networks.lagged import lagged_map
    from ...algorithms.networks.neighbourhood import circles_of, neighbourhood

    _check(given)
    settings = Circles(given.thresholds, given.measure, given.max_radius)
    is_tested = job.wants("output_significant", "output_report")
    read, variables = job.remember(lambda: _read(given, job))
    # Reading moves the progress bar.
    quiet, maps, around = Progress(is_cancelled=job.progress.is_cancelled), [], []
    for each in variables:
        ranks, series = each.ranks, each.series
        if series is None:
            around.append(neighbourhood(ranks, *cast(tuple[float, float], given.point), settings))
            series = ranks.rows[[around[-1].node]][0]
        lags = each.slots, series, given.max_lag
        maps.append(lagged_map(ranks, *lags, is_tested, quiet, job.executor))
        del each, ranks
    _tell_unreached(around, job.progress)

    source, grid, names = read.source, read.source.grid, [each.name for each in maps]
    correlation, lag = [each.correlation for each in maps], [each.lag for each in maps]
    significant = [each.significant(given.alpha) for each in maps] if is_tested else []
    job.write_cells("output", grid, names, correlation)
    job.write_cells("output_significant", grid, names, significant)
    job.write_cells("output_lag", grid, names, lag, "steps")
    circles = as_features(circles_of(around), LON_LAT)
    job.save(output_circles=circles)

    def report() -> "Report":
        from ...reports.correlationmap import correlation_report
        from ...reports.removed import removed_section

        other = read.other.name if read.other else ""
        page = correlation_report(grid, around, other, maps, significant, given.max_lag)
        page = source.with_time_scale(page) if around else page
        return replace(page, sections=[*page.sections, removed_section(read.removed())])

    # Placed once, since the input is opened for its coordinates each time.
    bands = [correlation, lag, significant] if is_tested else [correlation, lag]
    axes = {"part": range(len(bands)), "variable": names}
    placed = source.labelled("correlation", np.array(bands), axes).drop_vars("part")
    return CorrelationMapResult(
        correlation=placed[0],
        significant=placed[2] if is_tested else None,
        lag=placed[1].rename("lag").assign_attrs(units="steps"),
        circles=circles,
        neighbourhoods=around,
        grid=grid,
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def _check(given: _Keywords) -> None:
    if given.series is None and given.point is None:
        raise InputError(
            tr("There is nothing to correlate with. Give POINT, or a table in SERIES.")
        )
    if given.series is not None and (given.point is not None or given.point_variable):
        raise InputError(
            tr("SERIES takes the place of the point. Leave POINT and POINT_VARIABLE empty.")
        )
    if given.point is not None:
        check_point(given.point)


def _read(given: _Keywords, job: Job) -> "tuple[CorrelationInput, Iterator[Ranked]]":
    from .correlation_input import CorrelationInput

    opening, working = job.progress.split(6 if given.point_variable else 1, 19)
    read = CorrelationInput(given, job, opening)
    return read, read.variables(working)


def _tell_unreached(neighbourhoods: "list[Neighbourhood]", progress: Progress) -> None:
    for each in neighbourhoods:
        for threshold, length_km in zip(each.thresholds, each.length_km, strict=True):
            if length_km == float("inf"):
                message = tr(
                    "{name} never falls to {threshold:g} around the point, so it has no circle.",
                    name=each.name,
                    threshold=threshold,
                )
                progress.warn(message)
