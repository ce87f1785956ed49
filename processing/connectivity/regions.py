"""`shelfsea:regions`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingOutputNumber

from ... import api
from ...algorithms.legend import numbered_classes
from ...algorithms.translation import tr
from ...api.connectivity.regions import sweep_band
from ...reports.palettes import MAGMA_REVERSED, region_colour
from ...ui.styles.rasters import Classes, Ramp
from ...ui.styles.vectors import Categories
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    number,
    raster_output,
    report_output,
    scheduler_parameter,
    seed,
    table_output,
)
from .shared import METHOD_SOURCE, MODULES, anomaly_parameters, network_parameters

if TYPE_CHECKING:
    from ..run import Run


class Regions(Algorithm):
    key = "regions"
    function = staticmethod(api.regions)
    title = tr("Connected regions")
    section = CONNECTIVITY
    keywords = tr("regions, clusters, spectral, network, provinces, boundaries, netcdf")
    needs = MODULES
    manual = (
        tr("Divides the sea into regions whose waters vary together."),
        tr(
            "For each variable, the most strongly correlated cells are linked into a network, "
            "which spectral clustering cuts where it is weakest. With 0 clusters, the number is "
            "chosen from the eigengap and the agreement between variables; the report shows "
            "both, and says if no number stands out."
        ),
        tr(
            "Boundary frequency is the share of variables for which a place lies on a boundary. "
            "Regions are the connected areas where it is low, as lettered polygons. With one "
            "variable they are its clusters."
        ),
        tr(
            "Clustering cuts any sea into regions. One is robust only if its waters vary together "
            "more than those across its border, by more than chance gives in a featureless sea. "
            "The others are drawn in grey."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield from network_parameters()
        tooltip = tr("For each variable. 0 chooses a number from 2 to 20.")
        yield number("CLUSTERS", tr("Number of clusters"), tooltip)
        tooltip = tr("If set, all pairs at least this correlated are linked, whatever the density.")
        yield advanced(number("THRESHOLD", tr("Fixed correlation threshold"), tooltip))
        tooltip = tr("Regions lie where the boundary frequency is under this.")
        yield advanced(number("BOUNDARY_LIMIT", tr("Boundary frequency limit"), tooltip))
        tooltip = tr("Smaller areas are not regions.")
        yield advanced(number("MIN_AREA", tr("Least area (% of the sea)"), tooltip))
        yield seed()
        yield scheduler_parameter()
        yield raster_output("OUTPUT", tr("Clusters"), tr("Labels from 1, a band per variable."))
        tooltip = tr("The share of variables, from 0 to 1, for which a node lies on a boundary.")
        yield raster_output("OUTPUT_BOUNDARIES", tr("Boundary frequency"), tooltip)
        tooltip = tr(
            "Lettered polygons with their area, inner correlation, contrast and robust field."
        )
        yield table_output("OUTPUT_REGIONS", tr("Regions"), tooltip, SourceType.VectorPolygon)
        tooltip = tr("Labels for every number of clusters from 2 to 20, a band each per variable.")
        yield raster_output("OUTPUT_SWEEP", tr("Sweep over the number of clusters"), tooltip)
        yield report_output()
        yield QgsProcessingOutputNumber("CLUSTERS_USED", tr("Number of clusters used"))
        yield QgsProcessingOutputNumber("VARIABLES_USED", tr("Number of variables used"))

    def execute(self, run: "Run") -> None:
        found = run.call(api.regions)
        run.outputs.values["CLUSTERS_USED"] = found.clusters_used
        run.outputs.values["VARIABLES_USED"] = found.variables_used
        entries = [
            (
                name,
                name if is_robust else tr("{name} (not robust)", name=name),
                region_colour(row, is_robust),
            )
            for row, name, is_robust in found.regions[["region", "robust"]].itertuples()
        ]
        run.show_features(
            "OUTPUT_REGIONS",
            found.regions,
            tr("Robust regions") if found.regions.robust.any() else tr("Regions (none is robust)"),
            Categories("region", entries, label_field="region"),
            Qgis.WkbType.MultiPolygon,
        )
        run.show_raster("OUTPUT_BOUNDARIES", tr("Boundary frequency"), Ramp(0, 1, MAGMA_REVERSED))
        first = found.clusters["variable"].item(0)
        classes = Classes(numbered_classes(found.clusters_used))
        run.show_raster("OUTPUT", tr("Clusters: {name}", name=first), classes)
        if found.sweep is not None:
            counts = found.sweep["k"].to_numpy()
            title = tr("Sweep: {band}", band=sweep_band(first, counts[0]))
            run.show_raster("OUTPUT_SWEEP", title, Classes(numbered_classes(counts[-1])))
