"""`shelfsea:correlationmap`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsProcessingParameterPoint

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import SourceType, explained, raster_output, report_output, table_output
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters
from .circle_input import circle_parameters, read_circles

if TYPE_CHECKING:
    from ..run import Run


class CorrelationMap(Algorithm):
    key = "correlationmap"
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
        import numpy as np
        import pandas as pd

        from ...algorithms.grids.frame import LON_LAT
        from ...algorithms.io.rasters import write_raster
        from ...algorithms.networks.neighbourhood import neighbourhood
        from ...reports.palettes import BLUE_TO_RED
        from ...ui.styles.rasters import Ramp
        from ...ui.styles.vectors import Plain

        opening, working = run.progress.split(1, 19)
        point = self.parameterAsPoint(
            run.parameters, "POINT", run.context, QgsCoordinateReferenceSystem(LON_LAT)
        )
        if point.isEmpty() or not abs(point.y()) <= 90:
            raise InputError(
                tr("POINT is not a longitude and latitude. Add its CRS, as in x,y [EPSG:32631].")
            )
        circles = read_circles(run)
        source = AnomalyInput(run, opening)
        results = source.analyse(
            lambda ranks, _: neighbourhood(ranks, point.x(), point.y(), circles), working
        )

        for found in results:
            for threshold in np.compress(np.isinf(found.length_km), found.thresholds):
                message = tr(
                    "{name} never falls to {threshold:g} around the point, so it has no circle.",
                    name=found.name,
                    threshold=threshold,
                )
                run.progress.warn(message)
        table = pd.concat([found.circles() for found in results])
        first = results[0].name
        style = Plain("#1c1c1c", 0.4, "threshold", only=("variable", first))
        title = tr("Length circles: {name}", name=first)
        run.outputs.table(
            "OUTPUT_CIRCLES", table, title, style, Qgis.WkbType.MultiLineString, LON_LAT
        )

        grid = source.grid
        title = tr("Correlation with the point: {name}", name=first)
        path = run.outputs.raster("OUTPUT", title, Ramp(-1, 1, BLUE_TO_RED))
        write_raster(path, grid.view.frame, {r.name: grid.to_map(r.correlation) for r in results})
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.correlationmap import correlation_report

            run.write_report(correlation_report(grid, results))
