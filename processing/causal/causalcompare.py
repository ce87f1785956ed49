"""`shelfsea:causalcompare`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...algorithms.errors import InputError, listing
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
from .discovery_input import METHOD_SOURCE

if TYPE_CHECKING:
    from ...algorithms.causal.comparison import Comparison
    from ..run import Run

_DIRECTIONS: dict[Any, str] = {
    "outgoing": tr("Outgoing (its effects)"),
    "incoming": tr("Incoming (its causes)"),
    "both": tr("Both"),
}


class CausalCompare(Algorithm):
    key = "causalcompare"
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
        yield number("KERNEL_WIDTH", tr("Blur along the lag (steps)"), tooltip, 3, 1, 99)
        tooltip = tr(
            "The group to rank the others against, such as observations. Empty ranks each by its "
            "mean dissimilarity to all the others."
        )
        yield text("REFERENCE", tr("Reference group"), tooltip)
        tooltip = tr("Which of a variable's links count in its own dissimilarity.")
        yield choice("DIRECTION", tr("Links of each variable"), tooltip, _DIRECTIONS)
        tooltip = tr("Whether links from a variable's own past count.")
        yield advanced(switch("SELF_LINKS", tr("Count self-links"), tooltip, True))
        tooltip = tr("Two links of one sign match if their lags differ by no more than this.")
        yield advanced(
            number("LAG_TOLERANCE", tr("Lag tolerance of F1 (steps)"), tooltip, 2, 0, 400)
        )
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
        import pandas as pd

        from ...algorithms.causal.agreement import agreement_table
        from ...algorithms.causal.comparison import Comparison, Measure, compare_runs
        from ...algorithms.io.links import read_links

        measure = Measure(
            run.integer("KERNEL_WIDTH"),
            run.switch("SELF_LINKS"),
            run.choice("DIRECTION", _DIRECTIONS),
            run.integer("LAG_TOLERANCE"),
        )
        _, comparing, writing = run.progress.split(1, 1, 2)
        tables = [(table.name, run.read(table)) for table in run.tables("INPUT")]
        runs = compare_runs(read_links(tables, run.progress), measure, comparing)
        reference = _reference(run, runs)

        def ranking(comparison: Comparison) -> pd.DataFrame:
            return comparison.ranking_table(reference if reference in comparison.groups else "")

        outputs = (
            ("OUTPUT", Comparison.pair_table),
            ("OUTPUT_VARIABLES", Comparison.variable_table),
            ("OUTPUT_NEAREST", Comparison.nearest_table),
            ("OUTPUT_AGREEMENT", agreement_table),
            ("OUTPUT_RANKING", ranking),
        )
        for (name, make_table), _ in writing.each(outputs):
            if run.outputs.wants(name):
                table = pd.concat(map(make_table, runs), ignore_index=True)
                run.outputs.table(name, table, self.parameterDefinition(name).description())
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.causalcompare import comparison_report

            run.write_report(comparison_report(runs, [ranking(found) for found in runs], measure))


def _reference(run: "Run", comparisons: "list[Comparison]") -> str:
    reference = run.text("REFERENCE")
    lacking = [found for found in comparisons if reference and reference not in found.groups]
    if len(lacking) == len(comparisons):
        raise InputError(
            tr(
                "There is no group {name}. Set REFERENCE to one of: {groups}.",
                name=reference,
                groups=listing(dict.fromkeys(g for found in lacking for g in found.groups), 60),
            )
        )
    for found in lacking:
        run.progress.warn(
            tr(
                "The run {run} lacks {name}, so its groups are ranked against each other.",
                run=found.run,
                name=reference,
            )
        )
    return reference
