"""The parameters that the algorithms built on PCMCI+ share."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import advanced, choice, fields, number, text

if TYPE_CHECKING:
    from ...algorithms.causal.discovery import Settings
    from ...algorithms.causal.series import Series
    from ..run import Run

MODULES = ("tigramite", "joblib", "cftime", "rasterio")
METHOD_SOURCE = tr(
    "The method follows Bénard et al. (2025), doi:10.5194/esd-16-1085-2025. PCMCI+ is run by "
    "tigramite."
)
CORRELATION_TESTS: dict[Any, str] = {
    "linear": tr("Partial correlation"),
    "rank": tr("Partial correlation of ranks (skewed values, outliers)"),
}
TESTS = CORRELATION_TESTS | {"neighbours": tr("Nearest neighbours (non-linear; slow)")}
_LEAST_SHUFFLED_ALPHA = 0.001


def time_parameter(layer: str) -> Definition:
    tooltip = tr(
        "A field of dates, years or step numbers, or several such as year and month. Empty means "
        "the field named time or date, or else year, month and day."
    )
    return fields("TIME_FIELD", tr("Time"), tooltip, optional=True, layer=layer)


def search_parameters() -> Iterator[Definition]:
    tooltip = tr("The longest delay between a cause and its effect that is sought, in time steps.")
    yield number("TAU_MAX", tr("Largest lag (steps)"), tooltip, 5, 0, 400)
    tooltip = tr(
        "A link is kept if its p-value is at most this. Higher finds more, and more false."
    )
    yield number("ALPHA", tr("Significance level"), tooltip, 0.01, 1e-6, 0.5)


def method_parameters(tests: dict[Any, str]) -> Iterator[Definition]:
    yield from search_parameters()
    yield cube_input.anomaly_parameter(
        tr(
            "A shared trend or season makes false links. Automatic removes the trend and, for "
            "steps shorter than a year, the seasonal cycle. Running scores cannot be used."
        )
    )
    tooltip = tr("How it is tested whether two variables are related once others are allowed for.")
    yield advanced(choice("TEST", tr("Test"), tooltip, tests))
    tooltip = tr(
        "Numbers such as 12, 1, 2. Only effects in these months count; their causes may lie in "
        "earlier ones. Empty means all."
    )
    yield advanced(text("MONTHS", tr("Months"), tooltip))
    tooltip = tr(
        "Links that cannot exist at any lag, such as: bloom -> mixing, * -> nao. A star stands for "
        "every other variable."
    )
    yield advanced(text("FORBIDDEN", tr("Forbidden links"), tooltip))
    tooltip = tr(
        "The direction that a link within one step has if it exists, such as: mixing -> nitrate."
    )
    yield advanced(text("DIRECTIONS", tr("Known directions"), tooltip))


def read_settings(run: "Run", variables: Sequence[str], tests: dict[Any, str]) -> "Settings":
    from ...algorithms.causal.assumptions import Assumptions, parse_pairs
    from ...algorithms.causal.discovery import Settings

    months = run.numbers("MONTHS")
    if not set(months) <= set(range(1, 13)):
        raise InputError(
            tr('MONTHS is "{text}". Give numbers from 1 to 12.', text=run.text("MONTHS"))
        )
    test, alpha = run.choice("TEST", tests), run.number("ALPHA")
    if test == "neighbours" and alpha < _LEAST_SHUFFLED_ALPHA:
        raise InputError(
            tr(
                "The nearest-neighbour test would need too many shuffles for this ALPHA. Raise it "
                "to {least:g} or more.",
                least=_LEAST_SHUFFLED_ALPHA,
            )
        )
    assumptions = Assumptions(
        parse_pairs(run.words("FORBIDDEN"), variables),
        parse_pairs(run.words("DIRECTIONS"), variables),
    )
    assumptions.check(variables)
    return Settings(
        run.integer("TAU_MAX"),
        alpha,
        test,
        tuple(int(month) for month in months),
        assumptions,
    )


def read_groups(
    run: "Run", table_parameter: str, fields_parameter: str, group_fields: Sequence[str] = ()
) -> "list[Series]":
    """The series of a table parameter: the chosen fields, or all that are not time or group."""
    from ...algorithms.io.series import read_series, usual_group_fields
    from ...algorithms.io.series_time import month_fields, months_as_rows, usual_time_fields

    table = run.tables(table_parameter)[0]
    known = table.fields.names()
    time_fields = run.fields("TIME_FIELD") or usual_time_fields(known)
    group_fields = group_fields or usual_group_fields(known)
    keys = [*time_fields, *group_fields]
    # A column without a name holds row numbers, or follows a separator at the end of each line.
    others = [name for name in known if not re.fullmatch(r"fid|field_\d+", name)]
    variables = [name for name in run.fields(fields_parameter) or others if name not in keys]
    if not variables:
        raise InputError(
            tr(
                "{table}: no field is left beside the time and the group. Choose the variables in "
                "{parameter}.",
                table=table.name,
                parameter=fields_parameter,
            )
        )
    frame = run.read(table, [*keys, *variables] if time_fields else None)
    if len(time_fields) == 1 and month_fields(variables) and not run.fields(fields_parameter):
        frame = months_as_rows(frame, keys, table.name)
        time_fields, variables = [*time_fields, "month"], [table.name]
    if time_fields:
        run.progress.inform(tr("Time is read from: {fields}.", fields=", ".join(time_fields)))
    else:
        run.progress.warn(
            tr(
                "{table} has no field named time, date or year, so its rows are taken as even "
                "steps in their order, and seasons stay in. Set TIME_FIELD if it has a time.",
                table=table.name,
            )
        )
    if group_fields:
        run.progress.inform(tr("Groups are read from: {fields}.", fields=", ".join(group_fields)))
    return read_series(frame, table.name, variables, time_fields, group_fields, run.progress)
