"""`shelfsea:causalcompare`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ... import api
from ...algorithms.translation import tr
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    layers,
    number,
    report_output,
    switch,
    table_output,
    text,
)
from .shared import METHOD_SOURCE

if TYPE_CHECKING:
    from ..run import Run

_DIRECTIONS: dict[Any, str] = {
    "outgoing": tr("Outgoing (its effects)"),
    "incoming": tr("Incoming (its causes)"),
    "both": tr("Both"),
}


class CausalCompare(Algorithm):
    key = "causalcompare"
    function = staticmethod(api.causal_compare)
    title = tr("Compare causal graphs")
    section = CAUSAL
    keywords = tr("causal, model, intercomparison, cmip, dissimilarity, evaluation, ranking, f1")
    needs = ("cftime", "rasterio", "pyproj", "shapely")
    manual = (
        tr("Measures how much the causal graphs of models differ, and in which links."),
        tr(
            "The dissimilarity is the distance between the strengths of two graphs' links, "
            "blurred along the lag so that a link one step later counts as nearly the same. It is "
            "0 for equal graphs, and a link of strength 1 that one graph lacks gives 0.61. Groups "
            "are compared within each run, on the variables that both have."
        ),
        tr(
            "Name a reference, such as observations, to rank the models against it. If causal "
            "discovery was run with a bootstrap, the column noise gives the dissimilarity that "
            "sampling alone would cause."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("One or more outputs of causal discovery, with two groups or more among them.")
        yield layers("INPUT", tr("Links tables"), tooltip, SourceType.Vector)
        tooltip = tr(
            "An odd number of steps. Links whose lags differ by this many count as unrelated."
        )
        yield number("KERNEL_WIDTH", tr("Blur along the lag (steps)"), tooltip)
        tooltip = tr(
            "The group to rank the others against, such as observations. Empty ranks each by its "
            "mean dissimilarity to all the others."
        )
        yield text("REFERENCE", tr("Reference group"), tooltip)
        tooltip = tr("Which of a variable's links count in its own dissimilarity.")
        yield choice("DIRECTION", tr("Links of each variable"), tooltip, _DIRECTIONS)
        tooltip = tr("Whether links from a variable's own past count.")
        yield advanced(switch("SELF_LINKS", tr("Count self-links"), tooltip))
        tooltip = tr("Two links of one sign match if their lags differ by no more than this.")
        yield advanced(number("LAG_TOLERANCE", tr("Lag tolerance of F1 (steps)"), tooltip))
        yield table_output("OUTPUT", tr("Dissimilarity"), tr("A row per pair of groups."))
        tooltip = tr("A row per pair of groups and variable.")
        yield table_output("OUTPUT_VARIABLES", tr("Dissimilarity by variable"), tooltip)
        tooltip = tr("The most and the least similar group, for each group and variable.")
        yield table_output("OUTPUT_NEAREST", tr("Nearest and farthest"), tooltip)
        tooltip = tr("Every group's strength for every pair and lag, and whether they agree.")
        yield table_output("OUTPUT_AGREEMENT", tr("Agreement on links"), tooltip)
        tooltip = tr("The groups in order of dissimilarity, with their F1 scores.")
        yield table_output("OUTPUT_RANKING", tr("Ranking"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.causal_compare)
        tables = {
            "OUTPUT": found.dissimilarity,
            "OUTPUT_VARIABLES": found.variables,
            "OUTPUT_NEAREST": found.nearest,
            "OUTPUT_AGREEMENT": found.agreement,
            "OUTPUT_RANKING": found.ranking,
        }
        for name, table in tables.items():
            run.outputs.table(name, table, self.parameterDefinition(name).description())
