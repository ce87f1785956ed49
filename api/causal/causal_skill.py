"""`api.causal_skill`"""

from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Annotated

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, SeedKeywords, TableLike, TableOutput
from ..result import Result
from .keywords import GroupKeywords

if TYPE_CHECKING:
    import pandas as pd

    from ...reports.layout import Report

_MOST_VARIABLES = 200


class _Keywords(SeedKeywords, GroupKeywords):
    """input: Your own series table, as for `causal_discovery`. The result then says how strong a
        link must be to be found in it, and `variables`, `steps` and `causes` are not used.
    fields: Its columns to use. By default, all but the time, the group and the member.
    variables: The numbers of variables to try.
    steps: The length of the record.
    repeats: How many random processes are tried for each number of variables. With a table, 40
        links are planted for each repeat.
    causes: How many links lead into each variable. With more, each is weaker.
    output: A file for `table`.
    """

    input: "TableLike | None" = field(default=None, kw_only=False)
    fields: Sequence[str] = ()
    variables: Sequence[float] = (3, 5, 7, 10, 20, 40)
    steps: Annotated[int, Limits(1, 100_000)] = 500
    repeats: Annotated[int, Limits(1, 10_000)] = 20
    causes: Annotated[int, Limits(1, 4)] = 3
    output: TableOutput = True


class CausalSkillResult(Result):
    """table: A DataFrame of precision and recall, with a row per number of variables. For an
    `input`, a row per group and ordered pair instead, with the least effect that is found.
    """

    table: "pd.DataFrame"


@takes(_Keywords)
def causal_skill(given: _Keywords, job: Job) -> CausalSkillResult:
    """Show how far causal discovery can be trusted with so many variables and time steps."""
    return _on_random_processes(given, job) if given.input is None else _on_table(given, job)


def _on_table(given: _Keywords, job: Job) -> CausalSkillResult:
    import pandas as pd

    from ...algorithms.causal.detection import detection_limits
    from ...algorithms.causal.discovery import Settings
    from ...algorithms.causal.series import preparation
    from .series_input import prepared_group, read_groups

    if not given.tau_max:
        raise InputError(tr("Links are planted at lag 1. Set TAU_MAX to 1 or more."))
    settings = Settings(given.tau_max, given.alpha, seed=given.seed)
    keys = given.time_field, given.group_field, given.member_field
    groups = read_groups(job.table_from(given.input), given.fields, *keys, job.progress)
    tables = []
    for raw, part in job.progress.each(groups):
        series = prepared_group(raw, given.anomaly, settings, part)
        regression, _ = preparation(raw, given.anomaly)
        tables.append(
            detection_limits(series, regression, settings, given.repeats, part, job.executor)
        )
    table = pd.concat(tables, ignore_index=True)
    job.save(output=table)

    def report() -> "Report":
        from ...reports.causalskill import limits_report

        return limits_report(table)

    return CausalSkillResult(table=table, log=job.log(report))


def _on_random_processes(given: _Keywords, job: Job) -> CausalSkillResult:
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
