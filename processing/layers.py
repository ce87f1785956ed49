"""Takes what a run needs from the project's layers, on the main thread, for use on any other."""

from dataclasses import dataclass, replace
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
    QgsProcessingParameterMultipleLayers,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ..algorithms.errors import InputError
from ..algorithms.io.table_formats import split_layer_name
from ..algorithms.legend import MapClass
from ..algorithms.progress import Progress
from ..algorithms.raster import Raster
from ..algorithms.translation import tr
from ..ui.layer_files import file_of
from ..ui.table_files import TableFile, table_file
from .geopackages import Place
from .layer_values import entries_of, file_for_no_layer, has_filter
from .parameters import SourceType

if TYPE_CHECKING:
    from ..algorithms.io.tables import Table


@dataclass(frozen=True)
class FeatureInput:
    name: str
    layer_fields: QgsFields
    """As QGIS has them, with their types. They need not be the table's."""
    crs: QgsCoordinateReferenceSystem
    source: QgsProcessingFeatureSource | QgsVectorLayerFeatureSource
    rows: int
    is_spatial: bool
    path: str = ""
    file: TableFile | None = None
    """If it is set, this is read, and not `source`."""

    def table(self, progress: Progress) -> "Table":
        from .features import table_of

        return table_of(self, progress)


class LayerInputs:
    """The layers of every parameter by its name, and the files behind them."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
    ) -> None:
        self.features: dict[str, list[FeatureInput]] = {}
        self.rasters: dict[str, list[Raster]] = {}
        self.files: list[str] = []
        self._context = context
        for definition in algorithm.parameterDefinitions():
            name = definition.name()
            if definition.isDestination() or not parameters.get(name):
                continue
            if definition.type() == "source":
                self._add_source(algorithm, name, parameters, context)
            elif definition.type() in ("raster", "layer"):
                place = parameters, name, context
                # A raster first, since QGIS can open some raster files as tables too.
                layer: QgsMapLayer | None = algorithm.parameterAsRasterLayer(*place)
                if layer is None and definition.type() == "layer":
                    layer = algorithm.parameterAsVectorLayer(*place)
                if layer is None:
                    raise InputError(algorithm.invalidRasterError(parameters, name))
                self._add_layer(name, layer)
            elif (
                isinstance(definition, QgsProcessingParameterMultipleLayers)
                and definition.layerType() != SourceType.File
            ):
                given = parameters[name]
                # One at a time, because QGIS silently drops from a list what it cannot open.
                for entry in entries_of(given):
                    if file := file_for_no_layer(definition, entry, context):
                        self._add_file(name, file)
                        continue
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
        value = parameters[name]
        if file := file_for_no_layer(algorithm.parameterDefinition(name), value, context):
            self._add_file(name, file)
            return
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
        plain = {
            name: getattr(value, "source", value) if not isinstance(value, QgsMapLayer) else value
        }
        if (layer := algorithm.parameterAsVectorLayer(plain, name, context)) is not None:
            self._note_file(layer)
            found = _with_file(found, layer, has_filter(value))
        self.features[name] = [found]

    def _add_file(self, name: str, file: TableFile) -> None:
        path, _ = split_layer_name(file.source)
        self.files.append(str(path))
        self._context.temporaryLayerStore().addMapLayer(
            empty := QgsVectorLayer("None", "", "memory")
        )
        source = QgsProcessingFeatureSource(empty, self._context)
        found = FeatureInput(path.stem, QgsFields(), empty.crs(), source, 0, False, str(path), file)
        self.features.setdefault(name, []).append(found)

    def _add_layer(self, name: str, layer: QgsMapLayer) -> None:
        self._note_file(layer)
        if isinstance(layer, QgsVectorLayer):
            found = FeatureInput(
                layer.name(),
                layer.fields(),
                layer.crs(),
                QgsVectorLayerFeatureSource(layer),
                layer.featureCount(),
                layer.isSpatial(),
            )
            self.features.setdefault(name, []).append(_with_file(found, layer))
        elif isinstance(layer, QgsRasterLayer) and layer.providerType() == "gdal":
            source, crs = layer.source(), layer.crs().toWkt()
            is_temporary = Path(source).is_relative_to(QgsProcessingUtils.tempFolder())
            raster = Raster(layer.name(), source, crs, _legend(layer), is_temporary)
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
        if path := file_of(layer.providerType(), layer.source()):
            self.files.append(str(Place(Path(path), parts.get("layerName") or "")))


def _with_file(
    found: FeatureInput, layer: QgsVectorLayer, is_narrowed: bool = False
) -> FeatureInput:
    file = None if is_narrowed else table_file(layer)
    path = file_of(layer.providerType(), layer.source())
    return replace(found, path=path, file=file, is_spatial=found.is_spatial and not file)


def _legend(layer: QgsRasterLayer) -> tuple[MapClass, ...]:
    renderer = layer.renderer()
    if not isinstance(renderer, QgsPalettedRasterRenderer):
        return ()
    return tuple(MapClass(int(c.value), c.label or "", c.color.name()) for c in renderer.classes())
