"""The values of layer parameters before any layer is taken, and QGIS's check of them."""

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QFileInfo

from ..algorithms.translation import tr
from ..ui.table_files import TableFile, table_file
from .parameters import SourceType


def with_stand_ins(
    algorithm: QgsProcessingAlgorithm, parameters: dict[Any, Any], context: QgsProcessingContext
) -> dict[Any, Any]:
    """For QGIS's check of the values: an empty layer for each table that only Shelf Sea opens."""
    checked = dict(parameters)
    for definition in algorithm.parameterDefinitions():
        given = parameters.get(name := definition.name())
        entries = entries_of(given)
        files = [file_for_no_layer(definition, entry, context) for entry in entries]
        if any(files):
            empty = QgsVectorLayer("None", "", "memory")
            entries = [empty if file else entry for entry, file in zip(entries, files, strict=True)]
            checked[name] = entries if isinstance(given, list) else empty
    return checked


def file_for_no_layer(
    definition: Any, value: Any, context: QgsProcessingContext
) -> TableFile | None:
    """The file of a parameter that takes any table, if QGIS cannot open that file."""
    if definition.type() == "source":
        takes_tables = SourceType.Vector in definition.dataTypes()
    else:
        takes_tables = definition.type() == "multilayer" and (
            definition.layerType() == SourceType.Vector
        )
    if not takes_tables:
        return None
    if isinstance(value, QgsProcessingFeatureSourceDefinition) and not has_filter(value):
        value = value.source
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    if (file := table_file(None, value)) is None:
        return None
    hint = QgsProcessingUtils.LayerHint.Vector
    return None if QgsProcessingUtils.mapLayerFromString(value, context, True, hint) else file


def why_unopened(
    algorithm: QgsProcessingAlgorithm, parameters: dict[Any, Any], context: QgsProcessingContext
) -> str:
    """QGIS says "not found" of a file that is there but that it cannot open. Empty if none is."""
    for definition in algorithm.parameterDefinitions():
        if definition.type() not in ("source", "raster", "layer", "multilayer"):
            continue
        for entry in entries_of(parameters.get(definition.name())):
            is_file = isinstance(entry, str) and QFileInfo(entry).isFile()
            if not is_file or file_for_no_layer(definition, entry, context):
                continue
            if not definition.checkValueIsAcceptable(entry, context):
                return _unopened(definition.name(), entry)
    return ""


def _unopened(parameter: str, path: str) -> str:
    reason = tr(
        "QGIS cannot open {path} for {parameter}: it is another kind of file, empty, cut off or "
        "damaged.",
        path=path,
        parameter=parameter,
    )
    if Path(path).suffix.lower() != ".nc":
        return reason
    remedy = tr('If it holds several variables, name one: NETCDF:"{path}":variable', path=path)
    return f"{reason} {remedy}"


def has_filter(value: Any) -> bool:
    return isinstance(value, QgsProcessingFeatureSourceDefinition) and bool(
        value.selectedFeaturesOnly or value.filterExpression or value.featureLimit >= 0
    )


def entries_of(given: Any) -> list[Any]:
    """A model passes lists within lists, and NULL for an input that was left empty."""
    if isinstance(given, list):
        return [entry for part in given for entry in entries_of(part)]
    return [] if given in (None, "") else [given]
