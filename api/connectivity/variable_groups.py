"""`api.variable_groups`"""

from typing import TYPE_CHECKING, Annotated

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import FileOutput, Limits, RasterLike, SeedKeywords, TableOutput
from ..result import Result
from .keywords import AnomalyKeywords

if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    import pandas as pd

    from ...algorithms.grids.grid import Grid
    from ...algorithms.io.rasters import Raster
    from ...algorithms.seamatrix import SeaMatrix
    from ...reports.layout import Report
    from .anomaly_input import AnomalyInput


class _Keywords(SeedKeywords, AnomalyKeywords):
    """groups: The number of groups. 0 takes the widest eigengap.
    max_lag: The largest lag, in time steps each way. By default, `window`.
    bathymetry: A raster of depths or elevations. If it is given, only the shelf is sampled.
    shelf_depth: The shelf is shallower than this, in metres.
    points: How many sea cells are drawn at random.
    output: A file for `pairs`.
    output_groups: A file for `groups`.
    output_graphml: A GraphML file for `graph`.
    """

    groups: Annotated[int, Limits(0, 1000)] = 0
    max_lag: Annotated[int | None, Limits(0, 1000)] = None
    bathymetry: "RasterLike | None" = None
    shelf_depth: Annotated[float, Limits(0, 12000)] = 200.0
    points: Annotated[int, Limits(2, 100_000)] = 300
    output: TableOutput = True
    output_groups: TableOutput = True
    output_graphml: FileOutput = False


class VariableGroupsResult(Result):
    """pairs: A DataFrame with each pair's mean correlation, its variation, its typical lag
        and its chance level. Only pairs above that level are linked.
    groups: A DataFrame with each variable's group and its number of links.
    graph: A networkx graph of the variables and the linked pairs.
    """

    pairs: "pd.DataFrame"
    groups: "pd.DataFrame"
    graph: "nx.Graph"


@takes(_Keywords)
def variable_groups(given: _Keywords, job: Job) -> VariableGroupsResult:
    """Find which variables move together, and sort them into groups."""
    from ...algorithms.io.graphml import write_graphml
    from ...algorithms.networks.variable_groups import common_points, correlate_variables
    from .anomaly_input import AnomalyInput

    opening, reading, comparing = job.progress.split(1, 14, 5)
    source = AnomalyInput(given, job, opening)
    _require_two([cube.name for cube in source.cubes])
    if given.bathymetry is not None:
        shelf = _shelf_cells(
            job.raster_from(given.bathymetry), source.grid, given.shelf_depth, job.progress
        )
        source.narrow_to(shelf, tr("No cell of the grid lies on the shelf of BATHYMETRY."))
    samples = _sample(given, source, reading)
    cells = common_points(samples, given.points, given.seed)
    job.progress.inform(tr("{count} points are sampled.", count=len(cells)))
    max_lag = given.window if given.max_lag is None else given.max_lag
    found = correlate_variables(samples, cells, max_lag, comparing, job.executor, given.seed)
    labels = found.groups(given.groups, given.seed)

    pairs, groups, graph = found.pairs(), found.members(labels), found.graph(labels)
    job.save(output=pairs, output_groups=groups)
    if path := job.staged("output_graphml"):
        write_graphml(path, graph)

    def report() -> "Report":
        from ...reports.variablegroups import groups_report

        return source.with_removed(groups_report(found, labels))

    return VariableGroupsResult(
        pairs=pairs.reset_index(drop=True),
        groups=groups.reset_index(drop=True),
        graph=graph,
        log=job.log(report),
    )


def _require_two(names: list[str]) -> None:
    if len(names) < 2:
        raise InputError(
            tr("Groups need two variables or more, and there is only {name}.", name=names[0])
        )


def _sample(given: _Keywords, source: "AnomalyInput", progress: Progress) -> "list[SeaMatrix]":
    """Anomalies at a few times more cells than are needed, since the variables' seas may differ."""
    from ...algorithms.networks.variable_groups import on_coarsest_steps

    samples: list[SeaMatrix] = []
    reading, removing = progress.split(9, 1)
    for cube, part in reading.each(source.cubes):
        if (matrix := source.sea_matrix(cube, part)) is None:
            continue
        if not samples:
            matrix = matrix.sampled(4 * given.points, given.seed)
            source.narrow_to(matrix.sea_cells)
        samples.append(matrix)
    _require_two([sample.name for sample in samples])
    aligned = on_coarsest_steps(samples, progress)
    return [source.anomalies(*each) for each in removing.each(aligned)]


def _shelf_cells(
    bathymetry: "Raster", grid: "Grid", shelf_depth_m: float, progress: Progress
) -> "np.ndarray":
    import numpy as np

    from ...algorithms.io.blocks import band_at_points
    from ...algorithms.terrain.relief import sea_elevations

    elevations = sea_elevations(band_at_points(bathymetry, grid.lon, grid.lat, progress), progress)
    return np.flatnonzero(elevations > -shelf_depth_m)
