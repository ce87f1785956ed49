"""From keywords to the series of a table, and to the settings of PCMCI+."""

from collections.abc import Sequence

from ...algorithms.causal.assumptions import Assumptions, parse_pairs
from ...algorithms.causal.discovery import Settings, Test, require_length, require_overlap
from ...algorithms.causal.series import Series, prepared
from ...algorithms.columns import labels
from ...algorithms.errors import InputError
from ...algorithms.io.series import (
    read_series,
    usual_group_fields,
    usual_member_field,
    value_fields,
)
from ...algorithms.io.tables import Table
from ...algorithms.io.time_fields import month_fields, months_as_rows, usual_time_fields
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .keywords import AssumptionKeywords
from .members import ensembles

_LEAST_SHUFFLED_ALPHA = 0.001


def read_settings(
    given: AssumptionKeywords, test: Test, variables: Sequence[str], seed: int = 0
) -> Settings:
    if not set(given.months) <= set(range(1, 13)):
        shown = ", ".join(f"{month:g}" for month in given.months)
        raise InputError(tr('MONTHS is "{text}". Give numbers from 1 to 12.', text=shown))
    if test == "neighbours" and given.alpha < _LEAST_SHUFFLED_ALPHA:
        raise InputError(
            tr(
                "The nearest-neighbour test would need too many shuffles for this ALPHA. Raise it "
                "to {least:g} or more.",
                least=_LEAST_SHUFFLED_ALPHA,
            )
        )
    assumptions = Assumptions(
        parse_pairs(given.forbidden, variables), parse_pairs(given.directions, variables)
    )
    assumptions.check(variables)
    months = tuple(int(month) for month in given.months)
    return Settings(given.tau_max, given.alpha, test, months, assumptions, seed)


def read_groups(
    table: Table,
    fields: Sequence[str],
    time_fields: Sequence[str],
    group_fields: Sequence[str],
    member_fields: Sequence[str],
    progress: Progress,
    parameter: str = "FIELDS",
) -> list[Series]:
    """The `fields`, or all that are not time or group. `parameter` names them in a refusal."""
    time_fields = [*map(table.field, time_fields)] or usual_time_fields(table.fields)
    group_fields = [*map(table.field, group_fields)] or usual_group_fields(table.fields)
    unclaimed = [
        name for name in table.fields if name not in (*time_fields, *group_fields, *fields)
    ]
    member_fields = [*map(table.field, member_fields)] or usual_member_field(unclaimed)
    group_fields = [name for name in group_fields if name not in member_fields]
    keys = [*time_fields, *group_fields, *member_fields]
    wanted = fields or value_fields(table.rows)
    variables = [name for name in wanted if table.field(name) not in keys]
    if not variables:
        raise InputError(
            tr(
                "{table}: no field is left beside the time and the group. Choose the variables in "
                "{parameter}.",
                table=table.name,
                parameter=parameter,
            )
        )
    # Without a time field, the reader looks through the other fields for dates that it must refuse.
    frame = table.columns([*keys, *variables, *(() if time_fields else table.fields)])
    if len(time_fields) == 1 and month_fields(variables) and not fields:
        frame = months_as_rows(frame, keys, table.name)
        time_fields, variables = [*time_fields, "month"], [table.name]
    if time_fields:
        progress.inform(tr("Time is read from: {fields}.", fields=", ".join(time_fields)))
    else:
        progress.warn(
            tr(
                "{table} has no field named time, date or year, so its rows are taken as even "
                "steps in their order, and seasons may stay in. Set TIME_FIELD if it has a time.",
                table=table.name,
            )
        )
    if group_fields:
        progress.inform(tr("Groups are read from: {fields}.", fields=", ".join(group_fields)))
    run_fields = [*group_fields, *member_fields]
    runs = read_series(frame, table.name, variables, time_fields, run_fields, progress)
    if not member_fields:
        return runs
    progress.inform(tr("Members are read from: {fields}.", fields=", ".join(member_fields)))
    names = zip(labels(frame, run_fields), labels(frame, group_fields), strict=True)
    return ensembles(runs, {run or table.name: group or table.name for run, group in names})


def prepared_group(series: Series, anomaly: str, settings: Settings, progress: Progress) -> Series:
    """Its anomalies, if it is long enough for the settings."""
    progress.check()
    steps = (series.time.slots[-1] + 1) * series.members
    require_length(series.name, steps, len(series.variables), settings.max_lag)
    series = prepared(series, anomaly, progress)
    require_overlap(series, settings)
    return series
