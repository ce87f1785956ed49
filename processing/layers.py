"""Takes what a run needs from the project's layers, on the main thread, for use on any other."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFields,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterMultipleLayers,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)
from qgis.PyQt.QtCore import QFileInfo

from ..algorithms.errors import InputError
from ..algorithms.legend import MapClass
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .geopackages import Place
from .parameters import SourceType
from .recipe import file_of
from .table_titles import from_its_header

if TYPE_CHECKING:
    from ..algorithms.io.tables import Table


@dataclass(frozen=True)
class FeatureInput:
    name: str
    fields: QgsFields
    crs: QgsCoordinateReferenceSystem
    source: QgsProcessingFeatureSource | QgsVectorLayerFeatureSource
    rows: int
    is_spatial: bool
    path: str = ""
    title_rows: int = 0
    """How many rows above the header are skipped."""

    def table(self, context: QgsProcessingContext, progress: Progress) -> "Table":
        from .features import table_of

        return table_of(self, context, progress)


@dataclass(frozen=True)
class RasterInput:
    """`source` is what GDAL opens. `crs` is the layer's, which the user may have set, as WKT."""

    name: str
    source: str
    crs: str
    legend: tuple[MapClass, ...] = ()
    """The classes of a layer that is drawn by its unique values."""


class LayerInputs:
    """The layers of every parameter by its name, and the files behind them."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
    ) -> None:
        self.features: dict[str, list[FeatureInput]] = {}
        self.rasters: dict[str, list[RasterInput]] = {}
        self.files: list[str] = []
        self._context = context
        for definition in algorithm.parameterDefinitions():
            name = definition.name()
            if definition.isDestination() or not parameters.get(name):
                continue
            if definition.type() == "source":
                self._add_source(algorithm, name, parameters, context)
            elif definition.type() == "raster":
                layer = algorithm.parameterAsRasterLayer(parameters, name, context)
                if layer is None:
                    raise InputError(algorithm.invalidRasterError(parameters, name))
                self._add_layer(name, layer)
            elif (
                isinstance(definition, QgsProcessingParameterMultipleLayers)
                and definition.layerType() != SourceType.File
            ):
                given = parameters[name]
                # One at a time, because QGIS silently drops from a list what it cannot open.
                for entry in _entries(given):
                    layers = algorithm.parameterAsLayerList({name: entry}, name, context)
                    if not layers:
                        raise InputError(algorithm.invalidSourceError({name: entry}, name))
                    if definition.layerType() == SourceType.Raster and not all(
                        isinstance(found, QgsRasterLayer) for found in layers
                    ):
                        raise InputError(tr("{source} is not a raster.", source=entry))
                    for found in layers:
                        self._add_layer(name, found)

    def _add_source(
        self,
        algorithm: QgsProcessingAlgorithm,
        name: str,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
    ) -> None:
        source = algorithm.parameterAsSource(parameters, name, context)
        if source is None:
            raise InputError(algorithm.invalidSourceError(parameters, name))
        found = FeatureInput(
            source.sourceName(),
            source.fields(),
            source.sourceCrs(),
            source,
            source.featureCount(),
            source.wkbType() != Qgis.WkbType.NoGeometry,
        )
        self.features[name] = [found]
        value = parameters[name]
        plain = {
            name: getattr(value, "source", value) if not isinstance(value, QgsMapLayer) else value
        }
        if (layer := algorithm.parameterAsVectorLayer(plain, name, context)) is not None:
            self._note_file(layer)
            found = replace(found, path=file_of(layer.providerType(), layer.source()))
            self.features[name] = [found]
            if not _is_narrowed(value):
                self.features[name] = [self._without_title(found, layer)]

    def _without_title(self, table: FeatureInput, layer: QgsVectorLayer) -> FeatureInput:
        if not (found := from_its_header(layer)):
            return table
        copy, title_rows = found
        self._context.temporaryLayerStore().addMapLayer(copy)
        fields = QgsFields()
        # The dialog offered QGIS's names for the columns, such as field_2.
        offered = table.fields.names() if len(table.fields) == len(copy.fields()) else []
        for field, alias in zip_longest(copy.fields().toList(), offered, fillvalue=""):
            field.setAlias(alias)
            fields.append(field)
        source = QgsProcessingFeatureSource(copy, self._context)
        return replace(table, fields=fields, source=source, title_rows=title_rows)

    def _add_layer(self, name: str, layer: QgsMapLayer) -> None:
        self._note_file(layer)
        if isinstance(layer, QgsVectorLayer):
            source = QgsVectorLayerFeatureSource(layer)
            table = FeatureInput(
                layer.name(),
                layer.fields(),
                layer.crs(),
                source,
                layer.featureCount(),
                layer.isSpatial(),
                file_of(layer.providerType(), layer.source()),
            )
            self.features.setdefault(name, []).append(self._without_title(table, layer))
        elif isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal":
            raster = RasterInput(layer.name(), layer.source(), layer.crs().toWkt(), _legend(layer))
            self.rasters.setdefault(name, []).append(raster)
        else:
            raise InputError(
                tr(
                    "The layer {name} is not a file. Export it to a GeoTIFF first.",
                    name=layer.name(),
                )
            )

    def _note_file(self, layer: QgsMapLayer) -> None:
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if path := parts.get("path"):
            self.files.append(str(Place(Path(path), parts.get("layerName") or "")))


def why_unopened(
    algorithm: QgsProcessingAlgorithm, parameters: dict[Any, Any], context: QgsProcessingContext
) -> str:
    """QGIS says "not found" of a file that is there but that it cannot open. Empty if none is."""
    for definition in algorithm.parameterDefinitions():
        if definition.type() not in ("source", "raster", "multilayer"):
            continue
        for entry in _entries(parameters.get(definition.name())):
            is_file = isinstance(entry, str) and QFileInfo(entry).isFile()
            if is_file and not definition.checkValueIsAcceptable(entry, context):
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


def _is_narrowed(value: Any) -> bool:
    return isinstance(value, QgsProcessingFeatureSourceDefinition) and bool(
        value.selectedFeaturesOnly or value.filterExpression or value.featureLimit >= 0
    )


def _entries(given: Any) -> list[Any]:
    """A model passes lists within lists, and NULL for an input that was left empty."""
    if isinstance(given, list):
        return [entry for part in given for entry in _entries(part)]
    return [] if given in (None, "") else [given]


def _legend(layer: QgsRasterLayer) -> tuple[MapClass, ...]:
    renderer = layer.renderer()
    if not isinstance(renderer, QgsPalettedRasterRenderer):
        return ()
    return tuple(MapClass(int(c.value), c.label or "", c.color.name()) for c in renderer.classes())
