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

SCHEDULER = "SCHEDULER"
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
        set_optional(parameter, parameter.name() != "OUTPUT")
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
    set_optional(parameter, default is None and not keyword.is_required)


def set_optional(parameter: QgsProcessingParameterDefinition, is_optional: bool) -> None:
    optional = Qgis.ProcessingParameterFlag.Optional
    flags = parameter.flags() | optional
    parameter.setFlags(flags if is_optional else flags ^ optional)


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


def number(name: str, label: str, tooltip: str) -> QgsProcessingParameterNumber:
    return explained(QgsProcessingParameterNumber(name, label), tooltip)


def text(name: str, label: str, tooltip: str) -> QgsProcessingParameterString:
    """For a keyword that is a list, the entries are separated by commas."""
    return explained(QgsProcessingParameterString(name, label), tooltip)


def variable(name: str, label: str, tooltip: str) -> QgsProcessingParameterString:
    """The name of one variable of the cube input."""
    return offering("variable", text(name, label, tooltip))


def switch(name: str, label: str, tooltip: str) -> QgsProcessingParameterBoolean:
    return explained(QgsProcessingParameterBoolean(name, label), tooltip)


def choice(
    name: str, label: str, tooltip: str, options: Mapping[str, str]
) -> QgsProcessingParameterEnum:
    """`options` maps each of the keyword's words to what the user reads."""
    parameter = QgsProcessingParameterEnum(name, label)
    parameter.setMetadata({_LABELS: dict(options)})
    return explained(parameter, tooltip)


def features(
    name: str, label: str, tooltip: str, kind: Qgis.ProcessingSourceType
) -> QgsProcessingParameterFeatureSource:
    return explained(QgsProcessingParameterFeatureSource(name, label, [kind]), tooltip)


def raster(name: str, label: str, tooltip: str) -> QgsProcessingParameterRasterLayer:
    return explained(QgsProcessingParameterRasterLayer(name, label), tooltip)


def layers(
    name: str, label: str, tooltip: str, kind: Qgis.ProcessingSourceType
) -> QgsProcessingParameterMultipleLayers:
    """Several layers, or with the kind `File` several paths."""
    return explained(QgsProcessingParameterMultipleLayers(name, label, kind), tooltip)


def band(name: str, label: str, tooltip: str) -> QgsProcessingParameterBand:
    """It stands under Advanced."""
    return advanced(explained(QgsProcessingParameterBand(name, label, None, "INPUT"), tooltip))


def fields(
    name: str, label: str, tooltip: str, *, layer: str = "INPUT"
) -> QgsProcessingParameterField:
    """One or more fields of any type, since the numbers of a CSV file arrive as text."""
    parameter = QgsProcessingParameterField(
        name, label, parentLayerParameterName=layer, allowMultiple=True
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
    return advanced(number("SEED", tr("Random seed"), tooltip))


def scheduler_parameter() -> QgsProcessingParameterString:
    tooltip = tr(
        "The address of a dask.distributed scheduler, such as tcp://host:8786. The data are then "
        "sent to its workers, which need Shelf Sea but not QGIS. Empty means this machine alone."
    )
    return advanced(text(SCHEDULER, tr("Dask scheduler"), tooltip))


def raster_output(name: str, label: str, tooltip: str) -> QgsProcessingParameterRasterDestination:
    return explained(QgsProcessingParameterRasterDestination(name, label), tooltip)


def table_output(
    name: str, label: str, tooltip: str, kind: Qgis.ProcessingSourceType = SourceType.Vector
) -> QgsProcessingParameterFeatureSink:
    """A table, or with another `kind` a layer of features."""
    return explained(QgsProcessingParameterFeatureSink(name, label, kind), tooltip)


def file_output(
    name: str, label: str, tooltip: str, file_filter: str
) -> QgsProcessingParameterFileDestination:
    return explained(QgsProcessingParameterFileDestination(name, label, file_filter), tooltip)


def report_output() -> QgsProcessingParameterFileDestination:
    tooltip = tr("One HTML file with the figures, the numbers, the settings and what was left out.")
    return file_output("OUTPUT_REPORT", tr("Report"), tooltip, tr("HTML files (*.html)"))
