"""`shelfsea:coastdistance`"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterExtent, QgsProcessingParameterFeatureSource

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, advanced, choice, explained, number, raster, raster_output
from .relief_input import MODULES, open_bathymetry, read_relief, relief_parameters

if TYPE_CHECKING:
    from ...algorithms.grids.blocks import Band
    from ...algorithms.progress import Progress
    from ...algorithms.terrain.coast import Coast
    from ..run import Run

_NODATA_IS_LAND = {
    None: tr("Automatic: land, unless the raster shows dry land of its own"),
    True: tr("Land"),
    False: tr("Unknown"),
}


class CoastDistance(Algorithm):
    key = "coastdistance"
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
        yield raster("INPUT", tr("Bathymetry"), tooltip, optional=True)
        kinds = [SourceType.VectorLine, SourceType.VectorPolygon]
        coastline = QgsProcessingParameterFeatureSource(
            "COASTLINE", tr("Coastline"), kinds, None, True
        )
        yield explained(coastline, tr("Lines, or polygons of land, whose cells become nodata."))
        yield from relief_parameters("AUTOMATIC")
        tooltip = tr("Without a coastline. Dry land is any that is 10 m or more above sea level.")
        yield advanced(
            choice("NODATA", tr("Nodata in the bathymetry is"), tooltip, _NODATA_IS_LAND)
        )
        extent = QgsProcessingParameterExtent(
            "EXTENT", tr("Extent, without bathymetry"), None, True
        )
        yield advanced(explained(extent, tr("That of the coastline, if not set.")))
        tooltip = tr("If not set, the raster is about 1,000 cells across.")
        label = tr("Cell size in km, without bathymetry")
        yield advanced(number("CELL_SIZE", label, tooltip, None, 1e-6))
        yield raster_output("OUTPUT", tr("Distance to the coast"), tr("In km."))

    def execute(self, run: "Run") -> None:
        from ...algorithms.grids.blocks import Overview
        from ...algorithms.io.rasters import raster_writer
        from ...ui.styles.rasters import Ramp

        finding, measuring = run.progress.split(1, 4)
        with ExitStack() as stack:
            bathymetry = stack.enter_context(open_bathymetry(run)) if run.rasters("INPUT") else None
            coast = _find_coast(run, bathymetry, finding)
            frame = coast.globe.frame
            shown = Overview(frame)
            path = run.outputs.path("OUTPUT")
            with raster_writer(path, frame, ["coast_distance"], unit="km") as write:
                for block, distances in coast.distances_km(measuring, run.executor):
                    write(distances[None], block[0].start, block[1].start)
                    shown.add(block, distances)
        style = Ramp(0, Ramp.over(shown.image).high, unit="km")
        run.outputs.raster("OUTPUT", tr("Distance to the coast"), style)


def _find_coast(run: "Run", bathymetry: "Band | None", progress: "Progress") -> "Coast":
    from ...algorithms.terrain.coast import coast_of_relief
    from ...algorithms.terrain.coastline import Coastline
    from ..features import GEOMETRY

    if run.tables("COASTLINE"):
        layer = run.tables("COASTLINE")[0]
        shapes = run.read(layer, [], "")[GEOMETRY].to_numpy(copy=True)
        coastline = Coastline(layer.name, shapes, layer.crs.toWkt())
        bounds = run.bounds("EXTENT", coastline.crs)
        grid = bathymetry or coastline.blank_band(bounds, run.optional_number("CELL_SIZE"))
        return coastline.coast(grid, progress)
    if bathymetry is None:
        raise InputError(tr("Give bathymetry (INPUT), a coastline (COASTLINE), or both."))
    surveying, tracing = progress.split(1, 1)
    relief = read_relief(run, bathymetry, surveying)
    nodata_is_land = run.choice("NODATA", _NODATA_IS_LAND)
    return coast_of_relief(relief, run.number("SEA_LEVEL"), nodata_is_land, tracing)
