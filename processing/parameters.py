"""Builders of parameters. Each takes a name, a label and a tooltip.

Defaults, limits and what is optional come from the keyword of that name in the API.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterBand,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ..algorithms.translation import tr
from ..api.keywords import Keyword
from ..ui.choosers import WIDGET_TYPE

Parameter = TypeVar("Parameter", bound=QgsProcessingParameterDefinition)
SourceType = Qgis.ProcessingSourceType

_LABELS = "labels"


def with_defaults(algorithm: QgsProcessingAlgorithm, parameters: dict[Any, Any]) -> dict[Any, Any]:
    """Batch rows pass an empty string for an option that is not set."""
    given = {name: value for name, value in parameters.items() if not _is_empty(value)}
    defaults = {
        definition.name(): definition.defaultValue()
        for definition in algorithm.parameterDefinitions()
        if not definition.isDestination()
    }
    return defaults | given


def _is_empty(value: Any) -> bool:
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        return (
            value.sink.propertyType() == Qgis.PropertyType.Static and not value.sink.staticValue()
        )
    return value in (None, "", [""])


def follow_keyword(parameter: Any, keyword: Keyword) -> None:
    """Give a parameter the default, the limits and the choices of its keyword."""
    if parameter.isDestination():
        parameter.setCreateByDefault(keyword.default)
        return
    default = None if keyword.is_required or keyword.default in ("", ()) else keyword.default
    if parameter.type() == "number" and keyword.limits:
        kinds = Qgis.ProcessingNumberParameterType
        parameter.setDataType(kinds.Integer if keyword.kind is int else kinds.Double)
        parameter.setMinimum(keyword.limits.least)
        parameter.setMaximum(keyword.limits.most)
    elif parameter.type() == "enum":
        labels = parameter.metadata()[_LABELS]
        parameter.setMetadata({})
        parameter.setOptions([labels[word] for word in keyword.choices])
        parameter.setAllowMultiple(keyword.is_list)
        if default is not None:
            number_of = keyword.choices.index
            default = [*map(number_of, default)] if keyword.is_list else number_of(default)
    elif keyword.is_list and default:
        default = ",".join(map(str, default))
    parameter.setDefaultValue(default)
    optional = Qgis.ProcessingParameterFlag.Optional
    flags = parameter.flags() | optional
    parameter.setFlags(flags if default is None and not keyword.is_required else flags ^ optional)


def explained(parameter: Parameter, tooltip: str) -> Parameter:
    parameter.setHelp(tooltip)
    return parameter


def advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameter


def offering(options: str, parameter: Parameter) -> Parameter:
    """Give dialogs a list of "variables", "variable", "depth", "date", or a grain size's fields."""
    parameter.setMetadata({"widget_wrapper": {"widget_type": WIDGET_TYPE, "offers": options}})
    return parameter


def number(
    name: str,
    label: str,
    tooltip: str,
    default: float | None = None,
    least: float = 0,
    most: float = 1e9,
) -> QgsProcessingParameterNumber:
    """A whole number if `least` is an int. Optional if there is no default."""
    kinds = Qgis.ProcessingNumberParameterType
    kind = kinds.Integer if isinstance(least, int) else kinds.Double
    parameter = QgsProcessingParameterNumber(
        name, label, kind, default, default is None, least, most
    )
    return explained(parameter, tooltip)


def text(
    name: str, label: str, tooltip: str, default: str | None = None
) -> QgsProcessingParameterString:
    """Optional if there is no default."""
    return explained(
        QgsProcessingParameterString(name, label, default, optional=not default), tooltip
    )


def variable(name: str, label: str, tooltip: str) -> QgsProcessingParameterString:
    """The name of one variable of the cube input."""
    return offering("variable", text(name, label, tooltip))


def switch(
    name: str, label: str, tooltip: str, default: bool = False
) -> QgsProcessingParameterBoolean:
    return explained(QgsProcessingParameterBoolean(name, label, default), tooltip)


def choice(
    name: str, label: str, tooltip: str, options: Mapping[Any, str], default: int = 0
) -> QgsProcessingParameterEnum:
    """`options` maps each of the keyword's words to what the user reads."""
    parameter = QgsProcessingParameterEnum(name, label, list(options.values()), False, default)
    parameter.setMetadata({_LABELS: {str(word): text for word, text in options.items()}})
    return explained(parameter, tooltip)


def features(
    name: str, label: str, tooltip: str, kind: Qgis.ProcessingSourceType, optional: bool = False
) -> QgsProcessingParameterFeatureSource:
    return explained(
        QgsProcessingParameterFeatureSource(name, label, [kind], None, optional), tooltip
    )


def raster(
    name: str, label: str, tooltip: str, optional: bool = False
) -> QgsProcessingParameterRasterLayer:
    return explained(QgsProcessingParameterRasterLayer(name, label, None, optional), tooltip)


def layers(
    name: str, label: str, tooltip: str, kind: Qgis.ProcessingSourceType, optional: bool = False
) -> QgsProcessingParameterMultipleLayers:
    """Several layers, or with the kind `File` several paths."""
    return explained(
        QgsProcessingParameterMultipleLayers(name, label, kind, None, optional), tooltip
    )


def band(name: str, label: str, tooltip: str, layer: str = "INPUT") -> QgsProcessingParameterBand:
    """Optional, and under Advanced. `Run.integer` gives less than 1 if it is not set."""
    return advanced(explained(QgsProcessingParameterBand(name, label, None, layer, True), tooltip))


def fields(
    name: str, label: str, tooltip: str, optional: bool = False, layer: str = "INPUT"
) -> QgsProcessingParameterField:
    """One or more fields of any type, since the numbers of a CSV file arrive as text."""
    parameter = QgsProcessingParameterField(
        name, label, parentLayerParameterName=layer, allowMultiple=True, optional=optional
    )
    return offering("fields", explained(parameter, tooltip))


def grain_fields() -> Iterator[QgsProcessingParameterField]:
    """MUD, SAND and GRAVEL, which dialogs preselect from the names of the fields."""
    tooltip = tr("In percent or as fractions. Several fields, such as clay and silt, are summed.")
    yield offering("mud", fields("MUD", tr("Mud (under 63 µm)"), tooltip))
    yield offering("sand", fields("SAND", tr("Sand (63 µm to 2 mm)"), tooltip))
    yield offering("gravel", fields("GRAVEL", tr("Gravel (2 mm and over)"), tooltip))


def seed() -> QgsProcessingParameterNumber:
    tooltip = tr("The same seed gives the same result, with any number of threads.")
    return advanced(number("SEED", tr("Random seed"), tooltip, 0, 0, 2**31 - 1))


def raster_output(
    name: str, label: str, tooltip: str, by_default: bool = True
) -> QgsProcessingParameterRasterDestination:
    """Like every output, it may be skipped unless its name is OUTPUT."""
    optional = name != "OUTPUT"
    parameter = QgsProcessingParameterRasterDestination(name, label, None, optional, by_default)
    return explained(parameter, tooltip)


def table_output(
    name: str,
    label: str,
    tooltip: str,
    kind: Qgis.ProcessingSourceType = SourceType.Vector,
    by_default: bool = True,
) -> QgsProcessingParameterFeatureSink:
    """A table, or with another `kind` a layer of features."""
    optional = name != "OUTPUT"
    parameter = QgsProcessingParameterFeatureSink(name, label, kind, None, optional, by_default)
    return explained(parameter, tooltip)


def file_output(
    name: str, label: str, tooltip: str, file_filter: str, by_default: bool = True
) -> QgsProcessingParameterFileDestination:
    optional = name != "OUTPUT"
    parameter = QgsProcessingParameterFileDestination(
        name, label, file_filter, None, optional, by_default
    )
    return explained(parameter, tooltip)


def report_output() -> QgsProcessingParameterFileDestination:
    tooltip = tr("One HTML file with the figures, the numbers, the settings and what was left out.")
    return file_output("OUTPUT_REPORT", tr("Report"), tooltip, tr("HTML files (*.html)"))
