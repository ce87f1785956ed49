"""`shelfsea:sedimentclassify`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Classes
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import band, raster, raster_output, report_output, table_output
from .shared import SCHEMES_HELP, scheme_parameters

if TYPE_CHECKING:
    from ..run import Run


class SedimentClassify(Algorithm):
    key = "sedimentclassify"
    function = staticmethod(api.sediment_classify)
    title = tr("Classify a sediment raster")
    section = SEABED
    keywords = tr("folk, eunis, emodnet, substrate, habitat, mud, sand, gravel, classes, map")
    needs = ("rasterio", "pyproj", "shapely")
    manual = (
        tr("Turns a raster of mud, sand and gravel into a map of EUNIS, Folk or EMODnet classes."),
        tr(
            "The three bands may hold percent or fractions. They are found by their names, or "
            "without names taken in the order mud, sand, gravel. The result carries its class "
            "names and colours, and the table gives the area of each class."
        ),
        SCHEMES_HELP,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("With a band each for mud, sand and gravel, such as a predicted map.")
        yield raster("INPUT", tr("Sediment fractions"), tooltip)
        yield from scheme_parameters()
        tooltip = tr("On any grid. Cells of 0.5 or more become the class of rock and boulders.")
        yield raster("ROCK", tr("Rock mask"), tooltip)
        tooltip = tr("If not set, it is found by its name or its place among three bands.")
        yield band("MUD_BAND", tr("Band of mud"), tooltip)
        yield band("SAND_BAND", tr("Band of sand"), tooltip)
        yield band("GRAVEL_BAND", tr("Band of gravel"), tooltip)
        yield raster_output("OUTPUT", tr("Sediment classes"), tr("Codes from 1; 0 is nodata."))
        tooltip = tr("The cells, the area in km² and the share of the area of each class.")
        yield table_output("OUTPUT_TABLE", tr("Areas of the classes"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.sediment_classify)
        title = tr("Sediment classes: {scheme}", scheme=found.scheme_title)
        run.show_raster("OUTPUT", title, Classes(found.legend))
        run.outputs.table("OUTPUT_TABLE", found.table, tr("Areas of the sediment classes"))
