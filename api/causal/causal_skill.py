"""`api.causal_skill`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, SeedKeywords, TableOutput
from ..result import Result
from .keywords import SearchKeywords

if TYPE_CHECKING:
    import pandas as pd

    from ...reports.layout import Report

_MOST_VARIABLES = 200


class _Keywords(SeedKeywords, SearchKeywords):
    """variables: The numbers of variables to try.
    steps: The length of the record.
    repeats: How many random processes are tried for each number of variables.
    causes: How many links lead into each variable. With more, each is weaker.
    output: A file for `table`.
    """

    variables: Sequence[float] = (3, 5, 7, 10, 20, 40)
    steps: Annotated[int, Limits(1, 100_000)] = 500
    repeats: Annotated[int, Limits(1, 10_000)] = 20
    causes: Annotated[int, Limits(1, 4)] = 3
    output: TableOutput = True


class CausalSkillResult(Result):
    """table: A DataFrame of precision and recall, with a row per number of variables."""

    table: "pd.DataFrame"


@takes(_Keywords)
def causal_skill(given: _Keywords, job: Job) -> CausalSkillResult:
    """Show how far causal discovery can be trusted with so many variables and time steps."""
    from ...algorithms.causal.discovery import Settings, require_length
    from ...algorithms.causal.skill import skill

    if not given.variables or not set(given.variables) <= set(range(2, _MOST_VARIABLES + 1)):
        raise InputError(
            tr(
                'VARIABLES is "{text}". Give whole numbers from 2 to {most}.',
                text=", ".join(f"{count:g}" for count in given.variables),
                most=_MOST_VARIABLES,
            )
        )
    counts = sorted(map(int, given.variables))
    settings = Settings(given.tau_max, given.alpha, seed=given.seed)
    require_length(tr("The record"), given.steps, counts[-1], settings.max_lag)
    table = skill(
        counts, given.steps, given.repeats, given.causes, settings, job.progress, job.executor
    )
    job.save(output=table)

    def report() -> "Report":
        from ...reports.causalskill import skill_report

        return skill_report(table)

    return CausalSkillResult(table=table, log=job.log(report))
