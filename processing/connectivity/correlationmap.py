"""`shelfsea:correlationmap`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterPoint

from ... import api
from ...algorithms.translation import tr
from ...reports.palettes import BLUE_TO_RED
from ...ui.styles.rasters import Ramp
from ...ui.styles.vectors import Plain
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import SourceType, explained, raster_output, report_output, table_output
from .shared import METHOD_SOURCE, MODULES, anomaly_parameters, circle_parameters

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
        tr("Maps how the anomalies at one point correlate with those everywhere else."),
        tr(
            "The sea cell nearest to the point is used. Circles show its length-scale at each "
            "threshold, and the report shows how correlation decays with distance. A threshold "
            "that is never reached has no circle."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        tooltip = tr("Click on the map, or type longitude and latitude as 3.2,56.1 [EPSG:4326].")
        yield explained(QgsProcessingParameterPoint("POINT", tr("Point")), tooltip)
        yield from circle_parameters()
        tooltip = tr("Spearman correlation with the point, a band per variable.")
        yield raster_output("OUTPUT", tr("Correlation"), tooltip)
        tooltip = tr("A circle for each variable and threshold, whose radius is the length-scale.")
        yield table_output("OUTPUT_CIRCLES", tr("Length circles"), tooltip, SourceType.VectorLine)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.correlation_map)
        run.note(tr("Time scale"), found.time_scale)
        first = found.neighbourhoods[0].name
        run.show_features(
            "OUTPUT_CIRCLES",
            found.circles,
            tr("Length circles: {name}", name=first),
            Plain("#1c1c1c", 0.4, "threshold", only=("variable", first)),
            Qgis.WkbType.MultiLineString,
        )
        title = tr("Correlation with the point: {name}", name=first)
        run.show_raster("OUTPUT", title, Ramp(-1, 1, BLUE_TO_RED))
