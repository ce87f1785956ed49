"""`shelfsea:habitatpolygons`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.delivery import Habitats
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, number, raster, report_output, table_output

if TYPE_CHECKING:
    from ..run import Run


class HabitatPolygons(Algorithm):
    key = "habitatpolygons"
    function = staticmethod(api.habitat_polygons)
    title = tr("Habitat polygons")
    section = SEABED
    keywords = tr("polygonize, vectorise, minimum mapping unit, sieve, simplify, area, classes")
    needs = ("rasterio", "pyproj", "shapely", "geopandas", "numba")
    manual = (
        tr("Turns a raster of classes into polygons with their names, areas and mean confidence."),
        tr(
            "Names and colours come from the raster's legend. Areas are those on the ground, also "
            "in longitude and latitude. A patch under the minimum mapping unit takes the class "
            "with which it shares the longest border. Each border is simplified once for both "
            "sides, so that there are no gaps or overlaps."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        yield raster("INPUT", tr("Map of classes"), tr("Class codes, in the first band."))
        tooltip = tr(
            "On any grid. The band that is named as the map's is averaged, or else the first."
        )
        yield raster("CONFIDENCE", tr("Confidence"), tooltip)
        tooltip = tr("Smaller patches are merged. A hectare is 10000 m². 0 keeps every patch.")
        yield number("MIN_AREA", tr("Minimum mapping unit (m²)"), tooltip)
        tooltip = tr("Smaller bends are removed. Try one or two cells. 0 keeps the cells' edges.")
        yield number("SIMPLIFY", tr("Simplify borders by (m)"), tooltip)
        tooltip = tr("With class_code, class_name, area_km2, and any mean confidence.")
        yield table_output("OUTPUT", self.title, tooltip, SourceType.VectorPolygon)
        tooltip = tr("The polygons and the area of each class, beside its area in the raster.")
        yield table_output("OUTPUT_TABLE", tr("Areas of the classes"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.habitat_polygons)
        style = Habitats(found.legend)
        run.show_features("OUTPUT", found.polygons, self.title, style, Qgis.WkbType.Polygon)
        run.outputs.table("OUTPUT_TABLE", found.table, tr("Areas of the classes"))
