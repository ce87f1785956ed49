"""`api.regions`"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from ...algorithms.legend import numbered_classes
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, Limits, RasterOutput, SeedKeywords, TableOutput
from ..result import Result, as_features
from .keywords import AnomalyKeywords, NetworkKeywords

if TYPE_CHECKING:
    import geopandas as gpd
    import xarray as xr

    from ...algorithms.networks.clusters import Clusters
    from ...algorithms.networks.contrast import NodeSample
    from ...algorithms.networks.regions import Regionalisation
    from ...reports.layout import Report
    from .anomaly_input import AnomalyInput
    from .network_input import NetworkInput
    from .variable_queue import VariableQueue


class _Keywords(ClusterKeywords, SeedKeywords, NetworkKeywords, AnomalyKeywords):
    """clusters: The number of clusters of each variable. 0 chooses a number from 2 to 20.
    threshold: If it is given, all pairs at least this correlated are linked, whatever `density`.
    boundary_limit: Regions lie where the boundary frequency is under this.
    min_area: The least area of a region, in percent of the sea.
    output: A GeoTIFF of `clusters`, with a band per variable.
    output_boundaries: A GeoTIFF of `boundaries`.
    output_regions: A file for `regions`.
    output_sweep: A GeoTIFF of `sweep`, or True to compute it.
    """

    clusters: Annotated[int, Limits(0, 100)] = 0
    threshold: Annotated[float | None, Limits(0, 1)] = None
    boundary_limit: Annotated[float, Limits(0.01, 1)] = 0.5
    min_area: Annotated[float, Limits(0, 100)] = 1.0
    output: RasterOutput = True
    output_boundaries: RasterOutput = True
    output_regions: TableOutput = True
    output_sweep: RasterOutput = False


class RegionsResult(Result):
    """clusters: A DataArray by variable, on the nodes: labels from 1, and 0 off the sea.
    boundaries: A DataArray: the share of the variables for which a node lies on a boundary.
    regions: A GeoDataFrame of lettered polygons, with their area and mean inner correlation.
        `robust` is true for those whose `contrast` and `mean_correlation` are beyond chance.
    sweep: A DataArray like `clusters`, by variable and by the number of clusters `k`. Or None.
    clusters_used: The number of clusters.
    variables_used: The number of variables that have a sea.
    """

    clusters: "xr.DataArray"
    boundaries: "xr.DataArray"
    regions: "gpd.GeoDataFrame"
    sweep: "xr.DataArray | None"
    clusters_used: int
    variables_used: int


@takes(_Keywords)
def regions(given: _Keywords, job: Job) -> RegionsResult:
    """Divide the sea into regions whose waters vary together."""
    import numpy as np

    from ...algorithms.networks.regions import regionalise
    from .anomaly_input import AnomalyInput
    from .network_input import NetworkInput

    opening, working, writing = job.progress.split(1, 18, 1)
    cluster = job.cluster(given.scheduler)
    source = AnomalyInput(given, job, opening)
    network = NetworkInput(given, source.grid, job.progress)
    queue = source.variables(working, cluster, network)
    variables, sample = _cluster(given, network, queue, job.wants("output_sweep"))
    limits = given.boundary_limit, given.min_area / 100
    found = regionalise(network.grid, variables, sample, given.clusters, *limits, writing)

    grid, names = found.grid, [variable.name for variable in variables]
    labels = (found.labels + 1).astype(np.uint8)
    job.write_cells("output", grid, names, labels, classes=numbered_classes(found.count))
    job.write_cells("output_boundaries", grid, ["boundary_frequency"], [found.frequency])
    polygons = _polygons(found)
    job.save(output_regions=polygons)

    def report() -> "Report":
        from ...reports.regions import regions_report

        return source.with_removed(regions_report(found))

    return RegionsResult(
        clusters=source.labelled("cluster", labels, {"variable": names}, block_size=network.size),
        boundaries=source.labelled("boundary_frequency", found.frequency, block_size=network.size),
        regions=polygons,
        sweep=_sweep(job, source, found, network.size) if job.wants("output_sweep") else None,
        clusters_used=found.count,
        variables_used=len(variables),
        log=job.log(report),
    )


def sweep_band(variable: str, count: int) -> str:
    return f"{variable} k={count}"


def _cluster(
    given: _Keywords, network: "NetworkInput", variables: "VariableQueue", wants_sweep: bool
) -> "tuple[list[Clusters], NodeSample]":
    from ...algorithms.networks.analyses import Linking, clusters_of
    from ...algorithms.networks.clusters import SWEEP
    from ...algorithms.networks.contrast import NodeSample

    sweeps = given.clusters == 0 or wants_sweep
    counts = [k for k in (given.clusters, *(SWEEP if sweeps else ())) if k]
    sample = NodeSample(variables.first_ranks())
    if given.threshold is None:
        linking = network.linking(variables.first_ranks())
    else:
        linking = Linking(threshold=given.threshold)
    analysis = partial(clusters_of, linking, counts, given.seed, sample.cells)
    found = []
    for clusters, correlations in variables.analyse(analysis):
        found.append(clusters)
        sample.add(correlations)
    return found, sample


def _polygons(found: "Regionalisation") -> "gpd.GeoDataFrame":
    from ...algorithms.grids.outlines import outlines

    frame = found.grid.view.frame
    shapes = outlines(frame, found.grid.to_map(found.regions + 1, 0))
    table = found.table.assign(geometry=[shapes.get(row + 1) for row in found.table.index])
    return as_features(table, frame.crs)


def _sweep(job: Job, source: "AnomalyInput", found: "Regionalisation", size: int) -> "xr.DataArray":
    import numpy as np

    names = [variable.name for variable in found.variables]
    counts = sorted(set.intersection(*(set(variable.labels) for variable in found.variables)))
    labels = np.array(
        [[variable.labels[count] + 1 for count in counts] for variable in found.variables], np.uint8
    )
    bands = [sweep_band(name, count) for name in names for count in counts]
    job.write_cells("output_sweep", found.grid, bands, labels, "", numbered_classes(counts[-1]))
    return source.labelled("cluster", labels, {"variable": names, "k": counts}, block_size=size)
