"""`api.sediment_classify`"""

from contextlib import ExitStack
from dataclasses import field
from typing import TYPE_CHECKING

from ...algorithms.legend import MapClass
from ..function import takes
from ..job import Job
from ..keywords import RasterLike, RasterOutput, TableOutput
from ..result import Lazy, Result
from .keywords import SCHEME_NAMED, SchemeKeywords

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ...algorithms.grids.blocks import Band
    from ...reports.layout import Report


class _Keywords(SchemeKeywords):
    """input: A raster with a band each for mud, sand and gravel, in percent or as fractions.
    rock: A raster on any grid. Cells of 0.5 or more become the class of rock and boulders.
    mud_band: Its number, from 1. By default it is found by its name, or is the first of three.
    sand_band: Likewise; the second of three.
    gravel_band: Likewise; the third of three.
    output: A GeoTIFF, which is written a block at a time.
    output_table: A file for `table`.
    """

    input: RasterLike = field(kw_only=False)
    rock: "RasterLike | None" = None
    mud_band: int | None = None
    sand_band: int | None = None
    gravel_band: int | None = None
    output: RasterOutput = True
    output_table: TableOutput = False


class SedimentClassifyResult(Result):
    """classes: A DataArray of codes from 1, with NaN for no class. It is read on demand.
    table: The cells, the area in km² and the share of the area of each class.
    legend: The code, the label and the colour of each class.
    scheme_title: The name of the scheme.
    """

    classes: "Lazy[xr.DataArray | None]" = Lazy()
    table: "pd.DataFrame"
    legend: list[MapClass]
    scheme_title: str


@takes(_Keywords)
def sediment_classify(given: _Keywords, job: Job) -> SedimentClassifyResult:
    """Turn a raster of mud, sand and gravel into a map of EUNIS, Folk or EMODnet classes."""
    from ...algorithms.grids.spacing import ground_spacing
    from ...algorithms.io.rasters import raster_writer
    from ...algorithms.sediment.classifying import classify_raster

    scheme = SCHEME_NAMED[given.scheme]
    with ExitStack() as stack:
        parts, rock = _open_inputs(given, job, stack)
        frame, legend = parts[0].frame, scheme.legend(with_rock=rock is not None)
        spacing = ground_spacing(frame, parts[0].name, job.progress)
        with raster_writer(
            job.path("output"), frame, [scheme.key], "uint8", classes=legend
        ) as write:
            found = classify_raster(
                parts, rock, spacing, scheme, given.trace, write, job.progress, job.executor
            )
    job.save(output_table=found.table)

    def report() -> "Report":
        from ...reports.classes import class_map_report

        return class_map_report(found, legend, scheme, given.trace)

    return SedimentClassifyResult(
        classes=job.streamed_map("output"),
        table=found.table,
        legend=legend,
        scheme_title=scheme.title,
        log=job.log(report),
    )


def _open_inputs(given: _Keywords, job: Job, stack: ExitStack) -> "tuple[list[Band], Band | None]":
    from ...algorithms.io.blocks import numbered_band, open_bands, open_classes
    from ...algorithms.sediment.classifying import find_parts

    raster = job.raster_from(given.input)
    bands = stack.enter_context(open_bands(raster.source, raster.name, raster.crs, job.progress))
    chosen = [number or 0 for number in (given.mud_band, given.sand_band, given.gravel_band)]
    numbers = find_parts([text for text, _ in bands], chosen, raster.name, job.progress)
    parts = [numbered_band(bands, number, raster.name) for number in numbers]
    if given.rock is None:
        return parts, None
    mask = job.raster_from(given.rock)
    rock = open_classes(mask.source, mask.name, mask.crs, parts[0].frame, job.progress)
    return parts, stack.enter_context(rock)
