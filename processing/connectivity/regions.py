"""`shelfsea:regions`"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingOutputNumber

from ...algorithms.legend import distinct_colour, numbered_classes
from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..parameters import (
    SourceType,
    advanced,
    number,
    raster_output,
    report_output,
    seed,
    table_output,
)
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters
from .network_input import NetworkInput, network_parameters
from .variable_queue import VariableQueue

if TYPE_CHECKING:
    from ...algorithms.networks.clusters import Clusters
    from ...algorithms.networks.regions import InnerCorrelation, Regionalisation
    from ..run import Run


class Regions(Algorithm):
    key = "regions"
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
            "Robust regions are the connected areas where it is low, as lettered polygons. With "
            "one variable they are its clusters."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield from network_parameters()
        tooltip = tr("For each variable. 0 chooses a number from 2 to 20.")
        yield number("CLUSTERS", tr("Number of clusters"), tooltip, 0, 0, 100)
        tooltip = tr("If set, all pairs at least this correlated are linked, whatever the density.")
        yield advanced(
            number("THRESHOLD", tr("Fixed correlation threshold"), tooltip, None, 0.0, 1)
        )
        tooltip = tr("Robust regions lie where the boundary frequency is under this.")
        yield advanced(
            number("BOUNDARY_LIMIT", tr("Boundary frequency limit"), tooltip, 0.5, 0.01, 1)
        )
        tooltip = tr("Smaller areas are not robust regions.")
        yield advanced(number("MIN_AREA", tr("Least area (% of the sea)"), tooltip, 1.0, 0.0, 100))
        yield seed()
        yield scheduler_parameter()
        yield raster_output("OUTPUT", tr("Clusters"), tr("Labels from 1, a band per variable."))
        tooltip = tr("The share of variables, from 0 to 1, for which a node lies on a boundary.")
        yield raster_output("OUTPUT_BOUNDARIES", tr("Boundary frequency"), tooltip)
        tooltip = tr("Lettered polygons with their area and their mean inner correlation.")
        yield table_output(
            "OUTPUT_REGIONS", tr("Robust regions"), tooltip, SourceType.VectorPolygon
        )
        tooltip = tr("Labels for every number of clusters from 2 to 20, a band each per variable.")
        yield raster_output("OUTPUT_SWEEP", tr("Sweep over the number of clusters"), tooltip, False)
        yield report_output()
        yield QgsProcessingOutputNumber("CLUSTERS_USED", tr("Number of clusters used"))
        yield QgsProcessingOutputNumber("VARIABLES_USED", tr("Number of variables used"))

    def execute(self, run: "Run") -> None:
        from ...algorithms.networks.regions import regionalise

        opening, working, writing = run.progress.split(1, 18, 1)
        cluster, count = run.cluster(), run.integer("CLUSTERS")
        source = AnomalyInput(run, opening)
        network = NetworkInput(run, source.grid)
        variables, inner = _clusters(
            run, network, source.variables(working, cluster, network.coarsen)
        )
        limits = run.number("BOUNDARY_LIMIT"), run.number("MIN_AREA") / 100
        result = regionalise(network.grid, variables, inner, count, *limits, writing)
        run.outputs.values["CLUSTERS_USED"] = result.count
        run.outputs.values["VARIABLES_USED"] = len(variables)
        _write_polygons(run, result)
        _write_rasters(run, result)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.regions import regions_report

            run.write_report(regions_report(result))


def _clusters(
    run: "Run", network: NetworkInput, variables: VariableQueue
) -> "tuple[list[Clusters], InnerCorrelation]":
    from ...algorithms.networks.analyses import Linking, clusters_of
    from ...algorithms.networks.clusters import SWEEP
    from ...algorithms.networks.regions import InnerCorrelation

    count = run.integer("CLUSTERS")
    sweeps = count == 0 or run.outputs.wants("OUTPUT_SWEEP")
    counts = [k for k in (count, *(SWEEP if sweeps else ())) if k]
    inner = InnerCorrelation()
    sample = inner.sample(variables.first_ranks())
    if run.is_set("THRESHOLD"):
        linking = Linking(threshold=run.number("THRESHOLD"))
    else:
        linking = network.linking(variables.first_ranks())
    analysis = partial(clusters_of, linking, counts, run.integer("SEED"), sample)
    found = []
    for clusters, correlations in variables.analyse(analysis):
        found.append(clusters)
        inner.add_correlations(correlations)
    return found, inner


def _write_polygons(run: "Run", result: "Regionalisation") -> None:
    from ...algorithms.grids.outlines import outlines
    from ...ui.styles.vectors import Categories

    if not run.outputs.wants("OUTPUT_REGIONS"):
        return
    frame = result.grid.view.frame
    shapes = outlines(frame, result.grid.to_map(result.regions + 1, 0))
    table = result.table.assign(geometry=[shapes.get(row + 1) for row in result.table.index])
    entries = [(name, name, distinct_colour(row)) for row, name in table.region.items()]
    style = Categories("region", entries, label_field="region")
    kind = Qgis.WkbType.MultiPolygon
    run.outputs.table("OUTPUT_REGIONS", table, tr("Robust regions"), style, kind, frame.crs)


def _write_rasters(run: "Run", result: "Regionalisation") -> None:
    import numpy as np

    from ...algorithms.io.rasters import write_raster
    from ...reports.palettes import MAGMA_REVERSED
    from ...ui.styles.rasters import Classes, Ramp

    grid = result.grid

    def write_labels(name: str, title: str, bands: dict[str, np.ndarray], count: int) -> None:
        images = {band: grid.to_map((row + 1).astype(np.uint8), 0) for band, row in bands.items()}
        classes = numbered_classes(count)
        path = run.outputs.raster(name, title, Classes(classes))
        write_raster(path, grid.view.frame, images, classes=classes)

    if run.outputs.wants("OUTPUT_BOUNDARIES"):
        path = run.outputs.raster(
            "OUTPUT_BOUNDARIES", tr("Boundary frequency"), Ramp(0, 1, MAGMA_REVERSED)
        )
        write_raster(path, grid.view.frame, {"boundary_frequency": grid.to_map(result.frequency)})
    names = [variable.name for variable in result.variables]
    bands = dict(zip(names, result.labels, strict=True))
    write_labels("OUTPUT", tr("Clusters: {name}", name=names[0]), bands, result.count)
    if run.outputs.wants("OUTPUT_SWEEP"):
        bands = {
            f"{variable.name} k={count}": variable.labels[count]
            for variable in result.variables
            for count in sorted(variable.labels)
        }
        most = max(max(variable.labels) for variable in result.variables)
        write_labels("OUTPUT_SWEEP", tr("Sweep: {band}", band=next(iter(bands))), bands, most)
