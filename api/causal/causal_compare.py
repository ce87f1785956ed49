"""`api.causal_compare`"""

from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.errors import InputError, listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, ReportKeywords, TableLike, TableOutput
from ..result import Result

if TYPE_CHECKING:
    import pandas as pd

    from ...algorithms.causal.comparison import Comparison
    from ...reports.layout import Report


class _Keywords(ReportKeywords):
    """input: The `links` of `causal_discovery`, as a DataFrame or a file: one, or a list. They must
        have two groups or more among them.
    kernel_width: An odd number of steps. Links whose lags differ by this many count as unrelated.
    reference: The group to rank the others against, such as observations. By default, each is
        ranked by its mean dissimilarity to all the others.
    direction: Which of a variable's links count in its own dissimilarity.
    self_links: Whether links from a variable's own past count.
    lag_tolerance: For the F1 score, two links of one sign match if their lags differ by no more
        than this many steps.
    output: A file for `dissimilarity`.
    output_variables: A file for `variables`.
    output_nearest: A file for `nearest`.
    output_agreement: A file for `agreement`.
    output_ranking: A file for `ranking`.
    """

    input: "TableLike | Sequence[TableLike]" = field(kw_only=False)
    kernel_width: Annotated[int, Limits(1, 99)] = 3
    reference: str = ""
    direction: Literal["outgoing", "incoming", "both"] = "outgoing"
    self_links: bool = True
    lag_tolerance: Annotated[int, Limits(0, 400)] = 2
    output: TableOutput = True
    output_variables: TableOutput = True
    output_nearest: TableOutput = True
    output_agreement: TableOutput = True
    output_ranking: TableOutput = True


class CausalCompareResult(Result):
    """dissimilarity: A DataFrame with a row per pair of groups.
    variables: A DataFrame with a row per pair of groups and variable.
    nearest: A DataFrame of the most and the least similar group, for each group and variable.
    agreement: A DataFrame of every group's strength for every pair and lag, and whether they agree.
    ranking: A DataFrame of the groups in order of dissimilarity, with their F1 scores.
    """

    dissimilarity: "pd.DataFrame"
    variables: "pd.DataFrame | None"
    nearest: "pd.DataFrame | None"
    agreement: "pd.DataFrame | None"
    ranking: "pd.DataFrame | None"


@takes(_Keywords)
def causal_compare(given: _Keywords, job: Job) -> CausalCompareResult:
    """Measure how much the causal graphs of models differ, and in which links."""
    import pandas as pd

    from ...algorithms.causal.agreement import agreement_table
    from ...algorithms.causal.comparison import Comparison, Measure, compare_runs
    from ...algorithms.io.links import read_links

    measure = Measure(given.kernel_width, given.self_links, given.direction, given.lag_tolerance)
    _, comparing, writing = job.progress.split(1, 1, 2)
    inputs = [(table.name, table.rows) for table in job.tables_from(given.input)]
    if not inputs:
        raise InputError(tr("{name} must be given.", name="INPUT"))
    runs = compare_runs(read_links(inputs, job.progress), measure, comparing)
    _check_reference(given.reference, runs, job.progress)

    def ranking(run: Comparison) -> pd.DataFrame:
        return run.ranking_table(given.reference if given.reference in run.groups else "")

    makers = (
        ("output", Comparison.pair_table),
        ("output_variables", Comparison.variable_table),
        ("output_nearest", Comparison.nearest_table),
        ("output_agreement", agreement_table),
        ("output_ranking", ranking),
    )
    tables = {
        name: pd.concat(map(make_table, runs), ignore_index=True)
        for (name, make_table), _ in writing.each(makers)
        if job.wants(name)
    }
    job.save(**tables)

    def report() -> "Report":
        from ...reports.causalcompare import comparison_report

        return comparison_report(runs, [ranking(run) for run in runs], measure)

    return CausalCompareResult(
        dissimilarity=tables.get("output"),
        variables=tables.get("output_variables"),
        nearest=tables.get("output_nearest"),
        agreement=tables.get("output_agreement"),
        ranking=tables.get("output_ranking"),
        log=job.log(report),
    )


def _check_reference(reference: str, runs: "list[Comparison]", progress: Progress) -> None:
    lacking = [run for run in runs if reference and reference not in run.groups]
    if len(lacking) == len(runs):
        raise InputError(
            tr(
                "There is no group {name}. Set REFERENCE to one of: {groups}.",
                name=reference,
                groups=listing(dict.fromkeys(group for run in runs for group in run.groups), 60),
            )
        )
    for comparison in lacking:
        progress.warn(
            tr(
                "The run {run} lacks {name}, so its groups are ranked against each other.",
                run=comparison.run,
                name=reference,
            )
        )
