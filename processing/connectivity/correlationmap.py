"""`shelfsea:correlationmap`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ... import api
from ...algorithms.translation import tr
from ...reports.palettes import BLUE_TO_RED
from ...ui.styles.rasters import Ramp
from ...ui.styles.vectors import Plain
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..causal.shared import time_parameter
from ..parameters import (
    SourceType,
    advanced,
    features,
    fields,
    number,
    raster_output,
    report_output,
    table_output,
    variable,
)
from .shared import METHOD_SOURCE, MODULES, anomaly_parameters, circle_parameters, point_parameter

if TYPE_CHECKING:
    from ..run import Run


class CorrelationMap(Algorithm):
    key = "correlationmap"
    function = staticmethod(api.correlation_map)
    title = tr("Correlation map of a point")
    section = CONNECTIVITY
    keywords = tr("correlation, point, teleconnection, one-point map, decay, spearman, netcdf")
    needs = MODULES
    manual = (
        tr("Maps how the anomalies at one point, or a series, correlate with those elsewhere."),
        tr(
            "The sea cell nearest to the point is used. Circles show its length-scale at each "
            "threshold, and the report shows how correlation decays with distance. A threshold "
            "that is never reached has no circle."
        ),
        tr(
            "Another variable at the point, or a series from a table, can take its place; there "
            "are then no circles. With lags, each cell gets its strongest correlation, and a "
            "positive lag means that it follows the point."
        ),
        tr(
            "A second map leaves out what chance explains. It allows for persistence, for the "
            "number of lags and for the number of cells."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        tooltip = tr("Click on the map, or type longitude and latitude as 3.2,56.1 [EPSG:4326].")
        yield point_parameter(tooltip)
        tooltip = tr("Empty means that each variable is correlated with itself at the point.")
        yield variable("POINT_VARIABLE", tr("Variable at the point"), tooltip)
        tooltip = tr("A series table, such as a climate index or a mooring's record.")
        yield features("SERIES", tr("Series in place of the point"), tooltip, SourceType.Vector)
        tooltip = tr("It can be left empty if the table has only one.")
        field = fields("SERIES_FIELD", tr("Field of the series"), tooltip, layer="SERIES")
        field.setAllowMultiple(False)
        yield field
        yield time_parameter("SERIES")
        tooltip = tr("The strongest correlation is sought up to this many steps before and after.")
        yield number("MAX_LAG", tr("Largest lag (steps)"), tooltip)
        tooltip = tr("The expected share of chance cells among those that are kept.")
        yield advanced(number("ALPHA", tr("False discovery rate"), tooltip))
        yield from circle_parameters()
        tooltip = tr("Spearman correlation with the point, a band per variable.")
        yield raster_output("OUTPUT", tr("Correlation"), tooltip)
        tooltip = tr("The same, with nodata where chance explains it.")
        yield raster_output("OUTPUT_SIGNIFICANT", tr("Correlation beyond chance"), tooltip)
        tooltip = tr("Of the strongest correlation, in steps. Positive where the cell follows.")
        yield raster_output("OUTPUT_LAG", tr("Lag"), tooltip)
        tooltip = tr("A circle for each variable and threshold, whose radius is the length-scale.")
        yield table_output("OUTPUT_CIRCLES", tr("Length circles"), tooltip, SourceType.VectorLine)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.correlation_map)
        run.note(tr("Time scale"), found.time_scale)
        first = found.correlation["variable"].item(0)
        run.show_features(
            "OUTPUT_CIRCLES",
            found.circles,
            tr("Length circles: {name}", name=first),
            Plain("#1c1c1c", 0.4, "threshold", only=("variable", first)),
            Qgis.WkbType.MultiLineString,
        )
        title = tr("Correlation with the point: {name}", name=first)
        if not found.neighbourhoods:
            title = tr("Correlation with the series: {name}", name=first)
        run.show_raster("OUTPUT", title, Ramp(-1, 1, BLUE_TO_RED))
        title = tr("Correlation beyond chance: {name}", name=first)
        run.show_raster("OUTPUT_SIGNIFICANT", title, Ramp(-1, 1, BLUE_TO_RED))
        most = max(1.0, float(abs(found.lag).max()))
        lags = Ramp(-most, most, BLUE_TO_RED, tr("steps"))
        run.show_raster("OUTPUT_LAG", tr("Lag: {name}", name=first), lags)
