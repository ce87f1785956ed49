"""`shelfsea:variablegroups`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import (
    advanced,
    file_output,
    number,
    raster,
    report_output,
    seed,
    table_output,
)
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.seamatrix import SeaMatrix
    from ..run import Run


class VariableGroups(Algorithm):
    key = "variablegroups"
    title = tr("Variable groups")
    section = CONNECTIVITY
    keywords = tr("variables, groups, coupling, lag, dendrogram, ecosystem, network, graphml")
    needs = (*MODULES, "networkx")
    manual = (
        tr("Finds which variables move together, and sorts them into groups."),
        tr(
            "At sample points across the sea, each pair of variables is compared by the absolute "
            "Spearman correlation of their anomalies, at the lag that makes it largest. The table "
            "gives its mean, its variation from place to place, and the typical lag: positive if "
            "the second variable follows the first."
        ),
        tr(
            "Spectral clustering of the means gives the groups, and the strongest quarter of the "
            "pairs gives the network. The variables must share a grid and a time step."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield number(
            "GROUPS", tr("Number of groups"), tr("0 takes the widest eigengap."), 0, 0, 1000
        )
        tooltip = tr("In time steps, each way. Empty means the window of the running scores.")
        yield number("MAX_LAG", tr("Largest lag"), tooltip, None, 0, 1000)
        tooltip = tr("If given, only the shelf is sampled. Depths may be positive or negative.")
        yield raster("BATHYMETRY", tr("Bathymetry"), tooltip, optional=True)
        tooltip = tr("With a bathymetry, points lie in water shallower than this.")
        yield advanced(
            number("SHELF_DEPTH", tr("Depth of the shelf (m)"), tooltip, 200.0, 0.0, 12000)
        )
        tooltip = tr("Sea cells drawn at random; all of them, if there are fewer.")
        yield advanced(number("POINTS", tr("Sample points"), tooltip, 300, 2, 100_000))
        yield seed()
        tooltip = tr("Mean correlation, coefficient of variation and typical lag of each pair.")
        yield table_output("OUTPUT", tr("Pairs of variables"), tooltip)
        yield table_output("OUTPUT_GROUPS", tr("Groups"), tr("Each variable's group and links."))
        tooltip = tr("The network, for programs such as Gephi and Cytoscape.")
        yield file_output(
            "OUTPUT_GRAPHML", tr("Network"), tooltip, tr("GraphML files (*.graphml)"), False
        )
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.io.graphml import write_graphml
        from ...algorithms.networks.couplings import common_points, couple_variables

        opening, reading, comparing = run.progress.split(1, 14, 5)
        source = AnomalyInput(run, opening)
        _require_two([cube.name for cube in source.cubes])
        samples = _sample(run, source, reading)
        _require_two([sample.name for sample in samples])
        cells = common_points(samples, run.integer("POINTS"), run.integer("SEED"))
        run.progress.inform(tr("{count} points are sampled.", count=len(cells)))
        max_lag = run.integer("MAX_LAG" if run.is_set("MAX_LAG") else "WINDOW")
        couplings = couple_variables(samples, cells, max_lag, comparing, run.executor)
        groups = couplings.groups(run.integer("GROUPS"), run.integer("SEED"))

        run.outputs.table("OUTPUT", couplings.pairs(), tr("Pairs of variables"))
        run.outputs.table("OUTPUT_GROUPS", couplings.members(groups), tr("Variable groups"))
        if run.outputs.wants("OUTPUT_GRAPHML"):
            write_graphml(run.outputs.path("OUTPUT_GRAPHML"), couplings.graph(groups))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.variablegroups import groups_report

            run.write_report(groups_report(couplings, groups))


def _require_two(names: list[str]) -> None:
    if len(names) < 2:
        raise InputError(
            tr("Groups need two variables or more, and there is only {name}.", name=names[0])
        )


def _sample(run: "Run", source: AnomalyInput, progress: Progress) -> "list[SeaMatrix]":
    """Anomalies at a few times more cells than are needed, since the variables' seas may differ."""
    on_shelf = _shelf_cells(run, source)
    if on_shelf is not None:
        source.narrow_to(on_shelf, tr("No cell of the grid lies on the shelf of BATHYMETRY."))
    samples: list[SeaMatrix] = []
    for cube, part in progress.each(source.cubes):
        reading, removing = part.split(9, 1)
        if (matrix := source.sea_matrix(cube, reading)) is None:
            continue
        if not samples:
            matrix = matrix.sampled(4 * run.integer("POINTS"), run.integer("SEED"))
            source.narrow_to(matrix.sea_cells)
        samples.append(source.anomalies(matrix, removing))
    return samples


def _shelf_cells(run: "Run", source: AnomalyInput) -> "np.ndarray | None":
    import numpy as np

    from ...algorithms.io.rasters import values_at

    if not run.rasters("BATHYMETRY"):
        return None
    (layer,) = run.rasters("BATHYMETRY")
    (heights,) = values_at(layer.source, layer.crs, source.grid.lon, source.grid.lat)
    # Only sea cells are sampled, so the size of a value is its depth under either sign.
    return np.flatnonzero(np.abs(heights) < run.number("SHELF_DEPTH"))
