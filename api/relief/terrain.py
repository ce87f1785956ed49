"""`api.terrain`"""

from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Literal, get_args

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import RasterLike, RasterOutput
from ..result import Lazy, Result, plain_report
from .keywords import BathymetryKeywords, Direction, open_bathymetry

if TYPE_CHECKING:
    import numpy as np
    import xarray as xr

    from ...algorithms.terrain.measures import Measures

_Measure = Literal[
    "slope",
    "eastness",
    "northness",
    "roughness",
    "rugosity",
    "plan_curvature",
    "profile_curvature",
    "max_curvature",
    "bpi",
    "vrm",
]
SIGNED_MEASURES = (
    "eastness",
    "northness",
    "plan_curvature",
    "profile_curvature",
    "max_curvature",
    "bpi",
)
"""The measures that change when depths are taken for elevations."""


class _Keywords(BathymetryKeywords):
    """input: The bathymetry, projected or in longitude and latitude.
    mask_land: Whether cells at or above sea level become nodata, and enter no window.
    measures: Each gives a band at each of its scales.
    bpi_radii: 50 is a disc with its centre, and "10-30" is an annulus.
    vrm_sizes: Window widths, odd if in cells. "5x7" is rows by columns.
    scale_unit: That of the radii and sizes. Ground units keep discs round in any CRS.
    window_sizes: The same as `vrm_sizes`, for the other measures. By default 3 by 3 cells.
    bpi_shape: A square "1-2" gives the usual square topographic position index.
    standardise: Whether each BPI band gets a mean of 0 and a standard deviation of 1.
    output: A GeoTIFF, which is written a block at a time.
    """

    input: RasterLike = field(kw_only=False)
    positive: Direction = "declared"
    mask_land: bool = False
    measures: Sequence[_Measure] = get_args(_Measure)
    bpi_radii: Sequence[str] = ("3", "10", "50")
    vrm_sizes: Sequence[str] = ("3", "15")
    scale_unit: Literal["cells", "km", "m"] = "cells"
    window_sizes: Sequence[str] = ()
    bpi_shape: Literal["round", "square"] = "round"
    standardise: bool = False
    output: RasterOutput = True


class TerrainResult(Result):
    """measures: A DataArray with a named band for each measure and scale. It is read on demand.
    units: The name and the unit of each band.
    overview: A small copy of the first band, for choosing colours.
    """

    measures: "Lazy[xr.DataArray | None]" = Lazy()
    units: dict[str, str]
    overview: "np.ndarray"


@takes(_Keywords)
def terrain(given: _Keywords, job: Job) -> TerrainResult:
    """Derive slope, aspect, roughness, rugosity, curvature, BPI and VRM from bathymetry."""
    from ...algorithms.grids.blocks import Overview
    from ...algorithms.io.rasters import raster_writer
    from ...algorithms.terrain.measures import Terrain
    from ...algorithms.terrain.relief import survey_relief
    from ...algorithms.terrain.vertical import Positive

    measures, positive = _measures(given), Positive[given.positive.upper()]
    if given.mask_land and positive is Positive.DECLARED:
        positive = Positive.AUTOMATIC  # With its land left out, a raster must show sea.
    sign_matters = given.mask_land or not set(given.measures).isdisjoint(SIGNED_MEASURES)
    surveying, working = job.progress.split(1, 19)
    with open_bathymetry(given.input, given.band, job) as bathymetry:
        relief = survey_relief(bathymetry, positive, given.z_factor, surveying, sign_matters)
        elevation = relief.sea_only(given.sea_level) if given.mask_land else relief.elevation
        found, shown = Terrain(elevation, measures, job.progress), Overview(elevation.frame)
        names, units = list(found.units), list(found.units.values())
        with raster_writer(job.path("output"), elevation.frame, names, unit=units) as write:
            for first, block, values in found.blocks(working, job.executor):
                write(values, block[0].start, block[1].start, first + 1)
                if first == 0:
                    shown.add(block, values[0])
    return TerrainResult(
        measures=job.streamed_map("output"),
        units=found.units,
        overview=shown.image,
        log=job.log(plain_report(tr("Terrain measures"))),
    )


def _measures(given: _Keywords) -> "Measures":
    from ...algorithms.terrain.measures import Measures
    from ...algorithms.terrain.scales import Unit, parse_rings, parse_windows

    chosen = [name for name in get_args(_Measure) if name in given.measures]
    unit = Unit(given.scale_unit.removeprefix("cells"))
    radii = ",".join(given.bpi_radii) if "bpi" in chosen else ""
    sizes = ",".join(given.vrm_sizes) if "vrm" in chosen else ""
    return Measures(
        [name for name in chosen if name not in ("bpi", "vrm")],
        parse_windows(",".join(given.window_sizes), unit, "WINDOW_SIZES"),
        parse_rings(radii, unit, given.bpi_shape == "square", "BPI_RADII"),
        parse_windows(sizes, unit, "VRM_SIZES"),
        given.standardise,
    )
