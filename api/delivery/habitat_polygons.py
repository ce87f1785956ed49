"""`api.habitat_polygons`"""

from contextlib import ExitStack
from dataclasses import field
from typing import TYPE_CHECKING, Annotated

from ...algorithms.legend import MapClass
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterLike, ReportKeywords, TableOutput
from ..result import Result, as_features

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from ...reports.layout import Report


class _Keywords(ReportKeywords):
    """input: A raster with class codes in its first band. Its legend gives the names.
    confidence: A raster on any grid, which is averaged over each polygon. Of several
        bands, that with the name of the map's is taken, or else the first.
    min_area: The minimum mapping unit, in m². Smaller patches take the class around them.
    simplify: Bends smaller than about this many metres are taken out of the shared borders.
    output: A file for `polygons`.
    output_table: A file for `table`.
    """

    input: RasterLike = field(kw_only=False)
    confidence: "RasterLike | None" = None
    min_area: Annotated[float, Limits(0, 1e14)] = 0.0
    simplify: Annotated[float, Limits(0, 1e6)] = 0.0
    output: TableOutput = True
    output_table: TableOutput = False


class HabitatPolygonsResult(Result):
    """polygons: A GeoDataFrame in the raster's CRS, with `class_code`, `class_name`, `area_km2`,
        any mean `confidence`, and the share of the cells that were `merged` from other classes.
    table: For each class: its polygons, their area and share, and its area in the raster.
    legend: The code, the label and the colour of each class.
    """

    polygons: "gpd.GeoDataFrame"
    table: "pd.DataFrame"
    legend: list[MapClass]


@takes(_Keywords)
def habitat_polygons(given: _Keywords, job: Job) -> HabitatPolygonsResult:
    """Turn a raster of classes into polygons with their names, areas and mean confidence."""
    from ...algorithms.habitats import polygons as method
    from ...algorithms.io.blocks import open_bands, open_classes

    raster, confidence = job.raster_from(given.input), None
    with open_bands(raster.source, raster.name, raster.crs) as bands:
        subject, frame = bands[0][0], bands[0][1].frame
    with ExitStack() as stack:
        place = frame, job.progress
        classes = stack.enter_context(open_classes(raster.source, raster.name, raster.crs, *place))
        for other in job.rasters_from(given.confidence):
            with open_bands(*(source := (other.source, other.name, other.crs))) as bands:
                number = next((n for n, (name, _) in enumerate(bands, 1) if name == subject), 1)
            confidence = stack.enter_context(open_classes(*source, *place, number))
        found = method.habitat_polygons(
            classes,
            raster.legend,
            confidence,
            given.min_area,
            given.simplify,
            job.progress,
        )
    polygons = as_features(found.polygons, frame.crs)
    job.save(output=polygons, output_table=found.table)

    def report() -> "Report":
        from ...reports.habitatpolygons import habitat_report

        return habitat_report(found)

    return HabitatPolygonsResult(
        polygons=polygons, table=found.table, legend=found.legend, log=job.log(report)
    )
