"""`shelfsea:variablegroups`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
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
from .shared import METHOD_SOURCE, MODULES, anomaly_parameters

if TYPE_CHECKING:
    from ..run import Run


class VariableGroups(Algorithm):
    key = "variablegroups"
    function = staticmethod(api.variable_groups)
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
            "pairs gives the network. A pair is linked only if it is above its chance level, "
            "which allows for the number of lags and for persistence."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield number("GROUPS", tr("Number of groups"), tr("0 takes the widest eigengap."))
        tooltip = tr("In time steps, each way. Empty means the window of the running scores.")
        yield number("MAX_LAG", tr("Largest lag"), tooltip)
        tooltip = tr("If given, only the shelf is sampled. Depths may be positive or negative.")
        yield raster("BATHYMETRY", tr("Bathymetry"), tooltip)
        tooltip = tr("With a bathymetry, points lie in water shallower than this.")
        yield advanced(number("SHELF_DEPTH", tr("Depth of the shelf (m)"), tooltip))
        tooltip = tr("Sea cells drawn at random; all of them, if there are fewer.")
        yield advanced(number("POINTS", tr("Sample points"), tooltip))
        yield seed()
        tooltip = tr("Mean correlation, coefficient of variation and typical lag of each pair.")
        yield table_output("OUTPUT", tr("Pairs of variables"), tooltip)
        yield table_output("OUTPUT_GROUPS", tr("Groups"), tr("Each variable's group and links."))
        tooltip = tr("The network, for programs such as Gephi and Cytoscape.")
        yield file_output("OUTPUT_GRAPHML", tr("Network"), tooltip, tr("GraphML files (*.graphml)"))
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.variable_groups)
        run.outputs.table("OUTPUT", found.pairs, tr("Pairs of variables"))
        run.outputs.table("OUTPUT_GROUPS", found.groups, tr("Variable groups"))
