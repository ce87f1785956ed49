"""The parameters that the algorithms built on PCMCI+ share."""

from collections.abc import Iterator

from qgis.core import QgsProcessingParameterDefinition

from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import advanced, choice, fields, number, text

MODULES = ("tigramite", "joblib", "cftime", "rasterio")
METHOD_SOURCE = tr(
    "The method follows Bénard et al. (2025), doi:10.5194/esd-16-1085-2025. PCMCI+ is run by "
    "tigramite."
)
_TESTS = {
    "linear": tr("Partial correlation"),
    "rank": tr("Partial correlation of ranks (skewed values, outliers)"),
    "neighbours": tr("Nearest neighbours (non-linear; slow)"),
}


def time_parameter(layer: str) -> Definition:
    tooltip = tr(
        "A field of dates, years or step numbers, or several such as year and month. Empty means "
        "the field named time or date, or else year, month and day."
    )
    return fields("TIME_FIELD", tr("Time"), tooltip, layer=layer)


def group_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    tooltip = tr(
        "Fields that tell the models or regions apart. Each group is analysed alone. Empty means "
        "the fields named group and region, if there are any."
    )
    yield fields("GROUP_FIELD", tr("Groups"), tooltip)
    tooltip = tr(
        "Fields that tell several runs of one model apart. They make one graph together, and the "
        "mean of three or more is removed as the forced signal. Empty means the field named member."
    )
    yield fields("MEMBER_FIELD", tr("Ensemble members"), tooltip)


def search_parameters() -> Iterator[Definition]:
    tooltip = tr("The longest delay between a cause and its effect that is sought, in time steps.")
    yield number("TAU_MAX", tr("Largest lag (steps)"), tooltip)
    tooltip = tr(
        "A link is kept if its p-value is at most this. Higher finds more, and more false."
    )
    yield number("ALPHA", tr("Significance level"), tooltip)


def anomaly_parameter() -> QgsProcessingParameterDefinition:
    return cube_input.anomaly_parameter(
        tr(
            "A shared trend or season makes false links. Automatic removes a curved trend and, "
            "for steps shorter than a year, the seasons. Running scores cannot be used."
        )
    )


def method_parameters() -> Iterator[Definition]:
    yield from search_parameters()
    yield anomaly_parameter()
    tooltip = tr("How it is tested whether two variables are related once others are allowed for.")
    yield advanced(choice("TEST", tr("Test"), tooltip, _TESTS))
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
