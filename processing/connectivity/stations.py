"""`shelfsea:stations`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingOutputNumber

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ...ui.styles.vectors import Stations as StationStyle
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    features,
    number,
    raster_output,
    report_output,
    scheduler_parameter,
    seed,
    switch,
    table_output,
    text,
)
from .shared import MODULES, anomaly_parameters, time_scale_note

if TYPE_CHECKING:
    from ..run import Run


class Stations(Algorithm):
    key = "stations"
    function = staticmethod(api.stations)
    title = tr("Best places for stations")
    section = CONNECTIVITY
    keywords = tr("stations, moorings, buoys, observing network, design, sensors, monitoring")
    needs = MODULES
    manual = (
        tr("Finds where a few moorings would tell most about the whole field."),
        tr(
            "The anomalies of every sea cell are regressed on those at the stations. Stations are "
            "added where they explain most, and then exchanged while that helps. With several "
            "variables, each station measures all, and each variable counts the same."
        ),
        tr(
            "The score to quote is that on steps that were held out, which the report sets beside "
            "evenly spaced and random stations. The stations that are delivered, their shares and "
            "the map come from all the steps."
        ),
        tr(
            "With existing stations and no new ones, it scores that network, and says how much "
            "would be lost without each station."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        tooltip = tr("With 0, the existing stations are only scored.")
        yield number("COUNT", tr("Number of new stations"), tooltip)
        tooltip = tr("Points, or a table with longitude and latitude. These stations stay.")
        yield features("EXISTING", tr("Existing stations"), tooltip, SourceType.Vector)
        tooltip = tr("Polygons. Empty means all the sea.")
        yield features("ALLOWED", tr("Where a station may go"), tooltip, SourceType.VectorPolygon)
        tooltip = tr("Polygons whose variance is to be explained. Stations may lie outside them.")
        yield features("AREA", tr("Area that matters"), tooltip, SourceType.VectorPolygon)
        tooltip = tr(
            "A standard deviation in the variable's unit, such as 0.1. For several variables, "
            "write sst=0.1, salinity=0.02. Empty means exact measurements."
        )
        yield text("ERROR", tr("Measurement error"), tooltip)
        tooltip = tr("Every cell then counts the same. Otherwise cells count by their variance.")
        yield advanced(switch("STANDARDISE", tr("Standardise each cell"), tooltip))
        yield seed()
        yield scheduler_parameter()
        tooltip = tr(
            "By rank, with the share of the variance that each adds, and that it alone has."
        )
        yield table_output("OUTPUT", tr("Stations"), tooltip, SourceType.VectorPoint)
        tooltip = tr("The share of each cell's variance, from 0 to 1: a band per variable.")
        yield raster_output("OUTPUT_EXPLAINED", tr("Variance explained"), tooltip)
        tooltip = tr(
            "The variance explained against the number of stations, beside other networks."
        )
        yield table_output("OUTPUT_CURVE", tr("Scores by number of stations"), tooltip)
        yield report_output()
        yield QgsProcessingOutputNumber("VARIANCE_EXPLAINED", tr("Share explained, on all steps"))
        yield QgsProcessingOutputNumber("VARIANCE_HELD_OUT", tr("Share explained, held out"))

    def execute(self, run: "Run") -> None:
        found = run.call(api.stations)
        run.note(tr("Time scale"), found.time_scale)
        run.outputs.values["VARIANCE_EXPLAINED"] = found.variance_explained
        run.outputs.values["VARIANCE_HELD_OUT"] = found.variance_held_out
        run.show_features(
            "OUTPUT", found.stations, tr("Stations"), StationStyle(), Qgis.WkbType.Point
        )
        title = tr("Variance explained: {name}", name=found.explained["variable"].item(0))
        run.show_raster(
            "OUTPUT_EXPLAINED", title, Ramp(0, 1).noted(time_scale_note(found.time_scale))
        )
        run.outputs.table("OUTPUT_CURVE", found.curve, tr("Scores by number of stations"))
