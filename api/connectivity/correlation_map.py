"""`api.correlation_map`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import RasterOutput, TableOutput
from ..result import Result, as_features
from .keywords import AnomalyKeywords, CircleKeywords

if TYPE_CHECKING:
    import geopandas as gpd
    import xarray as xr

    from ...algorithms.grids.grid import Grid
    from ...algorithms.networks.correlation import Ranks
    from ...algorithms.networks.neighbourhood import Neighbourhood
    from ...reports.layout import Report
    from .anomaly_input import AnomalyInput


class _Keywords(CircleKeywords, AnomalyKeywords):
    """point: Its longitude and latitude. The nearest sea cell is used.
    output: A GeoTIFF of `correlation`, with a band per variable.
    output_circles: A file for `circles`.
    """

    point: "tuple[float, float]"
    output: RasterOutput = True
    output_circles: TableOutput = True


class CorrelationMapResult(Result):
    """correlation: A DataArray by variable, on the input's cells: Spearman's, with the point.
    circles: A GeoDataFrame with a circle for each variable and each threshold that is reached.
        Its radius is the length-scale.
    neighbourhoods: For each variable, the cell that was used and the decay of its correlation.
    grid: The cells that those refer to.
    time_scale: The variations that the lengths describe, such as "1 day to 10 days".
    """

    correlation: "xr.DataArray"
    circles: "gpd.GeoDataFrame"
    neighbourhoods: "list[Neighbourhood]"
    grid: "Grid"
    time_scale: str


@takes(_Keywords)
def correlation_map(given: _Keywords, job: Job) -> CorrelationMapResult:
    """Map how the anomalies at one point correlate with those everywhere else."""
    import numpy as np
    import pandas as pd

    from ...algorithms.grids.frame import LON_LAT
    from ...algorithms.networks.circles import Circles
    from ...algorithms.networks.neighbourhood import neighbourhood

    if np.shape(given.point) != (2,) or not abs(given.point[1]) <= 90:
        raise InputError(
            tr("POINT is not a longitude and latitude. Add its CRS, as in x,y [EPSG:32631].")
        )
    settings = Circles(given.thresholds, given.measure, given.max_radius)
    source, ranked = job.remember(lambda: _ranked(given, job))
    found = [neighbourhood(ranks, *given.point, settings) for ranks in ranked]
    for each in found:
        for threshold in np.compress(np.isinf(each.length_km), each.thresholds):
            message = tr(
                "{name} never falls to {threshold:g} around the point, so it has no circle.",
                name=each.name,
                threshold=threshold,
            )
            job.progress.warn(message)

    names, correlation = [each.name for each in found], [each.correlation for each in found]
    job.write_cells("output", source.grid, names, correlation)
    circles = as_features(pd.concat([each.circles() for each in found]), LON_LAT)
    job.save(output_circles=circles)

    def report() -> "Report":
        from ...reports.correlationmap import correlation_report

        return source.with_removed(source.with_time_scale(correlation_report(source.grid, found)))

    return CorrelationMapResult(
        correlation=source.labelled("correlation", correlation, {"variable": names}),
        circles=circles,
        neighbourhoods=found,
        grid=source.grid,
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def _ranked(given: _Keywords, job: Job) -> "tuple[AnomalyInput, Iterator[Ranks]]":
    from .anomaly_input import AnomalyInput

    opening, working = job.progress.split(1, 19)
    source = AnomalyInput(given, job, opening)
    return source, source.variables(working).analyse(lambda ranks, progress, executor: ranks)
