"""`api.coast_distance`"""

from contextlib import nullcontext
from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterLike, RasterOutput, TableLike
from ..result import Lazy, Result, plain_report
from .keywords import BathymetryKeywords, open_bathymetry

if TYPE_CHECKING:
    import numpy as np
    import xarray as xr

    from ...algorithms.grids.blocks import Band
    from ...algorithms.terrain.coast import Coast

_NODATA_IS_LAND = {"automatic": None, "land": True, "unknown": False}


class _Keywords(BathymetryKeywords):
    """input: The bathymetry. It gives the grid, and the coast if there is no coastline.
    coastline: Lines, or polygons of land, whose cells become nodata.
    nodata: What nodata in the bathymetry is, without a coastline. "automatic" takes it for land
        only where the seabed shoals towards zero beside it.
    require_coast: Whether bathymetry that shows no coast is refused. If not, it gives no map.
    extent: West, south, east and north in the coastline's CRS, for a grid without bathymetry.
        By default that of the coastline.
    cell_size: In km, for such a grid. By default it is about 1,000 cells across.
    output: A GeoTIFF, which is written a block at a time.
    """

    input: "RasterLike | None" = field(default=None, kw_only=False)
    coastline: "TableLike | None" = None
    nodata: Literal["automatic", "land", "unknown"] = "automatic"
    require_coast: bool = True
    extent: "tuple[float, float, float, float] | None" = None
    cell_size: Annotated[float, Limits(1e-6)] | None = None
    output: RasterOutput = True


class CoastDistanceResult(Result):
    """distances: A DataArray in km, which is read on demand. None if there is no coast.
    overview: A small copy of it, for choosing colours.
    """

    distances: "Lazy[xr.DataArray | None]" = Lazy()
    overview: "np.ndarray | None"


@takes(_Keywords)
def coast_distance(given: _Keywords, job: Job) -> CoastDistanceResult:
    """Map the distance from each sea cell to the nearest coast, in km on the ground."""
    from ...algorithms.terrain.coast import NoCoast

    finding, measuring = job.progress.split(1, 4)
    opened = nullcontext() if given.input is None else open_bathymetry(given.input, given.band, job)
    with opened as bathymetry:
        try:
            overview = _write(_find_coast(given, job, bathymetry, finding), job, measuring)
        except NoCoast as reason:
            if given.require_coast:
                raise
            job.progress.warn(tr("The distance to the coast is left out. {reason}", reason=reason))
            overview = None
    return CoastDistanceResult(
        distances=job.streamed_map("output"),
        overview=overview,
        log=job.log(plain_report(tr("Distance to the coast"))),
    )


def _find_coast(
    given: _Keywords, job: Job, bathymetry: "Band | None", progress: Progress
) -> "Coast":
    from ...algorithms.terrain.coast import coast_of_relief
    from ...algorithms.terrain.coastline import Coastline
    from ...algorithms.terrain.relief import survey_relief
    from ...algorithms.terrain.vertical import Positive

    if given.coastline is not None:
        table = job.table_from(given.coastline)
        coastline = Coastline(table.name, table.geometries_in(""), table.crs)
        grid = bathymetry or coastline.blank_band(given.extent, given.cell_size)
        return coastline.coast(grid, progress)
    if bathymetry is None:
        raise InputError(tr("Give bathymetry (INPUT), a coastline (COASTLINE), or both."))
    surveying, tracing = progress.split(1, 1)
    relief = survey_relief(bathymetry, Positive[given.positive.upper()], given.z_factor, surveying)
    return coast_of_relief(relief, given.sea_level, _NODATA_IS_LAND[given.nodata], tracing)


def _write(coast: "Coast", job: Job, progress: Progress) -> "np.ndarray":
    from ...algorithms.grids.blocks import Overview
    from ...algorithms.io.rasters import raster_writer

    frame = coast.cells.frame
    shown = Overview(frame)
    with raster_writer(job.path("output"), frame, ["coast_distance"], unit="km") as write:
        for block, distances in coast.distances_km(progress, job.executor):
            write(distances[None], block[0].start, block[1].start)
            shown.add(block, distances)
    return shown.image
