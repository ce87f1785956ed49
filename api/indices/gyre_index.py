"""`api.gyre_index`"""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterOutput, TableOutput
from ..result import as_features
from .keywords import (
    BELOW_SURFACE,
    NameKeywords,
    PeriodKeywords,
    RegionKeywords,
    SeriesKeywords,
    SeriesResult,
)

if TYPE_CHECKING:
    import geopandas as gpd
    import xarray as xr

    from ...algorithms.grids.grid import Grid
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.regions import Regions
    from ...algorithms.io.cubes import Cube
    from ...reports.layout import Report


class _Keywords(SeriesKeywords, NameKeywords, PeriodKeywords, RegionKeywords):
    """v: The transport or velocity northwards, or along the model's y axis. By default it is found
        by its usual names.
    u: The eastward velocity. It is needed only for true east and north on a rotated grid.
    stream_function: A ready one, in place of the flow.
    reverse: Whether that stream function is positive in an anticlockwise gyre.
    threshold: In Sv. The gyre is where the cyclonic circulation passes this.
    depth_max: The flow is summed from the surface to this depth, in metres.
    output_stream: A GeoTIFF of `stream_function`.
    output_outline: A file for `outline`.
    """

    v: str = ""
    u: str = ""
    stream_function: str = ""
    reverse: bool = False
    threshold: Annotated[float, Limits(0, 1000)] = 7.5
    depth_max: Annotated[float, BELOW_SURFACE] = 2000
    output_stream: RasterOutput = True
    output_outline: TableOutput = True


class GyreIndexResult(SeriesResult):
    """stream_function: A DataArray of the mean, in Sv. It is negative in an anticlockwise gyre.
    outline: A GeoDataFrame of where that mean passes the threshold. Or None.
    """

    stream_function: "xr.DataArray"
    outline: "gpd.GeoDataFrame | None"


@takes(_Keywords)
def gyre_index(given: _Keywords, job: Job) -> GyreIndexResult:
    """Measure a cyclonic gyre, such as the subpolar gyre, by its stream function.

    By default there is a row for every month. On a global grid, the default region is the
    subpolar North Atlantic.
    """
    from ...algorithms.indices import gyre
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.flow import Flow
    from .map_output import on_input_grid, write_map
    from .period_input import read_period
    from .series_output import SeriesOutput

    opening, working, _ = job.progress.split(1, 18, 1)
    output = SeriesOutput(given, job)
    name = output.column(given.name or "gyre")
    is_stream_function, cubes = _read_flow(given, job, opening)
    grid = cubes[0].grid
    regions = _read_regions(given, job, grid)
    period = read_period(given, output, cubes[0], regions.names, "monthly")
    cubes = [cube.at_steps(period.steps) for cube in cubes]
    why_gaps = tr("So is one at which the cyclonic circulation nowhere passes THRESHOLD.")
    if is_stream_function:
        maps = gyre.stored_stream(cubes[0], regions.cells, given.reverse, working)
        why_gaps += " " + tr("Check the sign of the stream function, and REVERSE.")
    else:
        flows = [Flow.of(cube) for cube in cubes]
        maps = gyre.summed_stream(flows, regions.cells, given.depth_max, working)
    lat = grid.lat[regions.cells]
    index = gyre.gyre_strength(maps, regions, lat, given.threshold, period.use)
    series = period.table(name, index.values)
    table = output.save(series, tr("Gyre strength"), why_gaps)

    cropped, stream = CroppedMap(grid, regions.cells), index.mean_map
    inside = gyre.cyclonic(stream, lat) > given.threshold
    if given.regions is None and given.mask is None and grid.rim[regions.cells][inside].any():
        job.progress.warn(
            tr(
                "The edge of the grid cuts the cyclonic circulation, so the index may cover parts "
                "of several gyres. Look at the outline, and choose one with REGIONS."
            )
        )
    outline = _outline(cropped, inside, given.threshold) if job.wants("output_outline") else None
    job.save(output_outline=outline)
    write_map(job, "output_stream", cropped, {"stream_function": stream}, "Sv")

    def report() -> "Report":
        from ...reports.indices import gyre_report

        return gyre_report(series, given.threshold, cropped, stream, inside)

    return GyreIndexResult(
        table=table,
        group=output.group,
        stream_function=on_input_grid(cubes[0], regions.cells, stream, "stream_function", "Sv"),
        outline=outline,
        log=job.log(report),
    )


def _read_flow(given: _Keywords, job: Job, progress: Progress) -> "tuple[bool, list[Cube]]":
    """Whether the input is a stream function, and its cube; or else the y and perhaps x flow."""
    from ...algorithms.indices.fields import at_common_steps
    from ...algorithms.indices.gyre import needs_eastward
    from ...algorithms.indices.variables import STREAM_FUNCTION, X_FLOW, Y_FLOW
    from .variable_input import CubesByRole

    roles = {"v": Y_FLOW, "u": X_FLOW, "stream_function": STREAM_FUNCTION}
    found = CubesByRole(given, job, roles, progress, bool(given.stream_function or given.v))
    if given.stream_function or (found.find("v") is None and found.find("stream_function")):
        return True, [found.require("stream_function")]
    cubes = [found.require("v", [])]
    if needs_eastward(cubes[0], found.find("u")):
        if found.find("u") is None:
            raise InputError(
                tr(
                    "{name} points north, and the rows of its grid do not run east. Give the "
                    "files of the eastward velocity too, and name it in U.",
                    name=cubes[0].name,
                )
            )
        cubes.append(found.require("u"))
    return False, at_common_steps(cubes, progress)


def _read_regions(given: _Keywords, job: Job, grid: "Grid") -> "Regions":
    from ...algorithms.indices.gyre import SUBPOLAR_BOX, is_global
    from ...algorithms.indices.regions import Regions, cells_in_box
    from .region_input import read_regions

    if given.regions is not None or given.mask is not None or not is_global(grid):
        return read_regions(given, job, grid)
    job.progress.inform(tr("The gyre is sought from 70°W to 0°, and from 45 to 67°N."))
    return Regions.of(grid, {"": cells_in_box(grid, SUBPOLAR_BOX)})


def _outline(cropped: "CroppedMap", inside: np.ndarray, threshold: float) -> "gpd.GeoDataFrame":
    """One row, or none if no cell is inside."""
    import pandas as pd

    row = {
        "threshold_sv": threshold,
        "area_km2": cropped.grid.area_km2[cropped.cells[inside]].sum(),
        "geometry": cropped.outline(inside),
    }
    return as_features(pd.DataFrame([row]).dropna(), cropped.frame.crs)
