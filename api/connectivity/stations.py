"""`api.stations`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, Limits, RasterOutput, SeedKeywords, TableLike, TableOutput
from ..result import Result, as_features
from .keywords import AnomalyKeywords

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd
    import xarray as xr

    from ...algorithms.grids.grid import Grid
    from ...algorithms.stations.design import Design
    from ...reports.layout import Report

_SHORTFALL = 0.1


class _Keywords(ClusterKeywords, SeedKeywords, AnomalyKeywords):
    """count: The number of new stations. With 0, the `existing` ones are only scored.
    existing: Points, or a table with longitude and latitude: stations that stay.
    allowed: Polygons in which a new station may go. By default, all the sea.
    area: Polygons whose variance is to be explained. By default, all the sea.
    error: The standard deviation of a measurement's error, in the variable's unit: one number, or
        entries such as ["sst=0.1", "salinity=0.02"]. By default, there is none.
    standardise: Whether every cell counts the same. If not, cells count by their variance.
    output: A file for `stations`.
    output_explained: A GeoTIFF of `explained`, with a band per variable.
    output_curve: A file for `curve`.
    """

    count: Annotated[int, Limits(0, 200)] = 10
    existing: "TableLike | None" = None
    allowed: "TableLike | None" = None
    area: "TableLike | None" = None
    error: Sequence[str] = ()
    standardise: bool = True
    output: TableOutput = True
    output_explained: RasterOutput = True
    output_curve: TableOutput = True


class StationsResult(Result):
    """stations: A GeoDataFrame of points by `rank`, the `existing` ones first. `variance_added` is
        the share that each adds to those before it, `variance_total` is their running sum, and
        `variance_lost` is what the whole network would lose without it.
    explained: A DataArray by variable, on the input's cells: the share of each cell's variance
        that the stations explain.
    curve: A DataFrame by the number of `stations`: the share explained when `fitted` on all steps,
        and on `held_out` steps beside `even` and `random` networks.
    variance_explained: The share of the variance that the stations explain, on all steps.
    variance_held_out: The share on steps that were held out. Quote this one.
    time_scale: The variations that the shares describe, such as "1 day to 10 days".
    """

    stations: "gpd.GeoDataFrame"
    explained: "xr.DataArray"
    curve: "pd.DataFrame"
    variance_explained: float
    variance_held_out: float
    time_scale: str


@takes(_Keywords)
def stations(given: _Keywords, job: Job) -> StationsResult:
    """Find where a few moorings would tell most about the whole field."""
    from ...algorithms.grids.frame import LON_LAT
    from ...algorithms.stations.design import design_network
    from .station_input import StationInput

    if given.count == 0 and given.existing is None:
        raise InputError(tr("COUNT is 0, so there is nothing to do. Raise it, or give EXISTING."))
    reading, designing = job.progress.split(2, 1)
    read = StationInput.of(given, job, reading)
    source, grid = read.source, read.source.grid
    found = design_network(
        read.fields, read.sites, given.count, given.seed, designing, job.executor
    )
    if found.held_out < found.explained - _SHORTFALL:
        job.progress.warn(
            tr(
                "The stations explain {fitted:.0%} on the steps that chose them, but {held:.0%} on "
                "others: the record is short for so many. Their shares and the map are too high.",
                fitted=found.explained,
                held=max(found.held_out, 0),
            )
        )

    points, curve = as_features(_points(found, grid, read.existing), LON_LAT), found.curve()
    explained = [fit.explained for fit in found.fits]
    job.write_cells("output_explained", grid, found.names, explained)
    job.save(output=points, output_curve=curve)

    def report() -> "Report":
        from ...reports.stations import stations_report

        page = stations_report(grid, found, points, source.time_scale())
        return source.with_removed(page, keep_unit=True)

    return StationsResult(
        stations=points,
        explained=source.labelled("explained", explained, {"variable": found.names}),
        curve=curve,
        variance_explained=found.explained,
        variance_held_out=found.held_out,
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def _points(found: "Design", grid: "Grid", existing: "pd.DataFrame") -> "pd.DataFrame":
    """An existing station keeps its own position, and a new one has that of its cell."""
    import numpy as np
    import pandas as pd
    import shapely

    from ...algorithms.grids.sphere import wrap_longitude

    new, rank = found.cells[found.existing :], np.arange(1, len(found.cells) + 1)
    lon = np.append(existing.longitude, grid.lon[new])
    lat = np.append(existing.latitude, grid.lat[new])
    return pd.DataFrame(
        {
            "rank": rank,
            "longitude": wrap_longitude(lon),
            "latitude": lat,
            "variance_added": found.added,
            "variance_total": found.added.cumsum(),
            "variance_lost": found.lost,
            "existing": rank <= found.existing,
            "name": [*existing.name, *(f"new_{number + 1}" for number in range(len(new)))],
            "geometry": shapely.points(wrap_longitude(lon, grid.middle_longitude), lat),
        }
    )
