"""`shelfsea:coastdistance`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterExtent, QgsProcessingParameterFeatureSource

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    explained,
    number,
    raster,
    raster_output,
    switch,
)
from .shared import MODULES, relief_parameters

if TYPE_CHECKING:
    from ..run import Run

_NODATA = {
    "automatic": tr("Automatic: land where the seabed shoals towards zero beside it"),
    "land": tr("Land"),
    "unknown": tr("Unknown"),
}


class CoastDistance(Algorithm):
    key = "coastdistance"
    function = staticmethod(api.coast_distance)
    title = tr("Distance to the coast")
    section = SEABED
    keywords = tr("coast, shore, land, distance, proximity, euclidean, bathymetry, predictor")
    needs = (*MODULES, "shapely")
    manual = (
        tr("Maps the distance from each sea cell to the nearest coast, in km on the ground."),
        tr(
            "Give bathymetry, a coastline, or both. With bathymetry alone, the coast is where its "
            "sea cells meet land, and land beyond the raster's edge is unknown. With both, the "
            "coastline gives the coast and the raster gives the cells to map: that is the better "
            "choice for a survey that stops short of the shore."
        ),
        tr(
            "Distances follow great circles, in any CRS and across 180°. Stephens and Diesing "
            "(2015) use them as a measure of the distance to sources of sediment."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("Gives the grid of the result, and the coast if there is no coastline.")
        yield raster("INPUT", tr("Bathymetry"), tooltip)
        kinds = [SourceType.VectorLine, SourceType.VectorPolygon]
        coastline = QgsProcessingParameterFeatureSource(
            "COASTLINE", tr("Coastline"), kinds, None, True
        )
        yield explained(coastline, tr("Lines, or polygons of land, whose cells become nodata."))
        yield from relief_parameters()
        tooltip = tr("Without a coastline. Nodata may be land that was cut out, or unsurveyed sea.")
        yield advanced(choice("NODATA", tr("Nodata in the bathymetry is"), tooltip, _NODATA))
        tooltip = tr("Otherwise an offshore survey gives no map, and a model can go on without it.")
        yield advanced(switch("REQUIRE_COAST", tr("Stop if there is no coast"), tooltip))
        extent = QgsProcessingParameterExtent(
            "EXTENT", tr("Extent, without bathymetry"), None, True
        )
        yield advanced(explained(extent, tr("That of the coastline, if not set.")))
        tooltip = tr("If not set, the raster is about 1,000 cells across.")
        label = tr("Cell size in km, without bathymetry")
        yield advanced(number("CELL_SIZE", label, tooltip))
        yield raster_output("OUTPUT", tr("Distance to the coast"), tr("In km."))

    def execute(self, run: "Run") -> None:
        crs = next((table.crs for table in run.values.tables("COASTLINE")), "")
        found = run.call(api.coast_distance, extent=run.values.bounds("EXTENT", crs))
        if found.overview is not None:
            style = Ramp(0, Ramp.over(found.overview).high, unit="km")
            run.show_raster("OUTPUT", tr("Distance to the coast"), style)
