"""Gathers a run's outputs, and delivers all of them or none."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFields,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..algorithms.errors import InputError
from ..algorithms.io.staging import Staging, unwritten
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from ..ui.styles import Style
from .packages import Place, add_to_package
from .presentation import Presentation
from .recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd

# Such as memory:, ogr:dbname=... and postgres://, but not the drive letter in C:\maps.
_PROVIDER_PREFIX = re.compile(r"\w{2,}:")
_STYLED_BY_FILE = (".shp", ".geojson", ".fgb", ".kml", ".tif", ".asc", ".vrt", ".img")


@dataclass(frozen=True)
class _Table:
    frame: "pd.DataFrame"
    geometry: Qgis.WkbType
    crs: str
    originals: QgsFields


class Outputs:
    """Every destination is checked on creation, before the long work starts."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        staging: Staging,
        settings: Callable[[], list[tuple[str, str]]],
        recipe: Recipe,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self._staging, self._settings, self._recipe = staging, settings, recipe
        self._wanted: set[str] = set()
        self._in_memory: set[str] = set()
        self._places: dict[str, Place] = {}
        self._destinations: dict[str, str] = {}
        self._staged: dict[str, Path] = {}
        self._for_packages: dict[str, Path] = {}
        self._tables: dict[str, _Table] = {}
        self._presentations: dict[str, Presentation] = {}
        self._extras: dict[str, Presentation] = {}
        self.values: dict[str, Any] = {}
        """Outputs that are not files or layers, such as numbers."""
        for definition in algorithm.destinationParameterDefinitions():
            self._prepare(definition.name(), definition.type())

    def wants(self, *names: str) -> bool:
        """Whether the user asked for any of these outputs."""
        return not self._wanted.isdisjoint(names)

    def protect(self, input_paths: Iterable[str]) -> None:
        """Refuse to go on if an output would replace one of these files, or layers in a file."""
        inputs = [Place.of(path).as_input() for path in input_paths]
        for name, destination in self._places.items():
            if any(destination.overlaps(place) for place in inputs):
                raise InputError(
                    tr(
                        "{name} would replace {path}, which is an input. Choose another name.",
                        name=name,
                        path=destination,
                    )
                )

    def path(self, name: str) -> Path:
        """Where to write a file or folder output."""
        return self._staged[name]

    def destination(self, name: str) -> Path:
        """Where a file or folder output will be once it is delivered."""
        return Path(self._destinations[name])

    def raster(self, name: str, title: str, style: Style) -> Path:
        """Where to write a raster output, which arrives with this layer name and style."""
        self._presentations[name] = self._present(title, style)
        return self.path(name)

    def member(self, name: str, file_name: str, title: str, style: Style) -> None:
        """Style a file in a folder output, and have the Toolbox load it."""
        presentation = self._extras[str(self.destination(name) / file_name)] = self._present(
            title, style
        )
        presentation.store(self.path(name) / file_name, self.destination(name))

    def variable(self, name: str, variable: str, title: str, style: Style) -> None:
        """Have the Toolbox load one variable of a NetCDF output."""
        self._extras[f'NETCDF:"{self.destination(name)}":{variable}'] = self._present(title, style)

    def table(
        self,
        name: str,
        frame: "pd.DataFrame",
        title: str,
        style: Style | None = None,
        geometry: Qgis.WkbType = Qgis.WkbType.NoGeometry,
        crs: str = "",
        originals: QgsFields | None = None,
    ) -> None:
        """Hand over a table, with a `geometry` column if it has a type. Ignored if not wanted.

        Columns that were read from the fields `originals` keep their types.
        """
        is_shapefile = self._destinations.get(name, "").lower().endswith(".shp")
        if is_shapefile and geometry == Qgis.WkbType.NoGeometry:
            raise InputError(
                tr("{name} has no geometry for a shapefile. Save it as .csv or .gpkg.", name=name)
            )
        if self.wants(name):
            self._tables[name] = _Table(frame, geometry, crs, originals or QgsFields())
            self._presentations[name] = self._present(title, style)

    def deliver(self, progress: Progress) -> dict[str, Any]:
        staged = self._staged | self._for_packages
        for name in self._tables.keys() & staged.keys():
            self._stage_table(name, staged[name], progress)
        self._staging.require_room()
        results = {
            name: destination
            for name, destination in self._destinations.items()
            if self._staged[name].exists()
        }
        rasters = (self._presentations.keys() - self._tables.keys()) & results.keys()
        self._recipe.files.update({name: [results[name]] for name in sorted(rasters)})
        for name in self._presentations.keys() & results.keys():
            self._presentations[name].store(self._staged[name], self.destination(name).parent)
            self._spare_namesake(name, progress)
        for name in self._tables.keys() & self._in_memory:
            results[name] = self._write_table(name, self._parameters, progress)
        progress.update(1)
        progress.check()

        # Layers in packages and databases cannot be moved into place, so they come last.
        def write_in_place() -> None:
            for name in sorted(self._tables.keys() - self._staged.keys() - self._in_memory):
                if name in self._for_packages:
                    results[name] = self._add_to_package(name)
                else:
                    results[name] = self._write_table(name, self._parameters, Progress())

        self._staging.commit(write_in_place)
        self._queue_for_loading(results)
        return results | self.values

    def _spare_namesake(self, name: str, progress: Progress) -> None:
        """QGIS styles coast.shp and coast.tif alike by coast.qml, so that is left as it is."""
        path, style = self.destination(name), self._staged[name].with_suffix(".qml")
        for other in {path.with_suffix(suffix) for suffix in _STYLED_BY_FILE} - {path}:
            if style.exists() and (other.exists() or str(other) in self._destinations.values()):
                style.unlink()
                progress.warn(
                    tr(
                        "No style is saved beside {name}, since it would apply to {other} too.",
                        name=path.name,
                        other=other.name,
                    )
                )

    def _present(self, title: str, style: Style | None) -> Presentation:
        return Presentation(
            title, style, self._algorithm.displayName(), self._settings(), self._recipe
        )

    def _prepare(self, name: str, kind: str) -> None:
        value = self._parameters.get(name)
        target = value.sink if isinstance(value, QgsProcessingOutputLayerDefinition) else value
        if isinstance(target, QgsProperty):
            target = target.valueAsString(self._context.expressionContext())[0]
        if not target and name != "OUTPUT":
            return
        self._wanted.add(name)
        text = str(target or QgsProcessing.TEMPORARY_OUTPUT)
        if kind == "sink":
            is_appended = (
                isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()
            )
            self._prepare_sink(name, text, is_appended)
            return
        algorithm = self._algorithm
        given: dict[Any, Any] = {name: text}
        if kind == "rasterDestination":
            path = Path(algorithm.parameterAsOutputLayer(given, name, self._context)).absolute()
            if path.suffix.lower() not in (".tif", ".tiff"):
                raise InputError(
                    tr("{path} must end in .tif: rasters are written as GeoTIFF.", path=path)
                )
        else:
            path = Path(algorithm.parameterAsFileOutput(given, name, self._context)).absolute()
        self._claim(name, Place(path))
        self._destinations[name] = str(path)
        stage = self._staging.folder if kind == "folderDestination" else self._staging.file
        self._staged[name] = stage(path)

    def _prepare_sink(self, name: str, text: str, is_appended: bool) -> None:
        is_uri = _PROVIDER_PREFIX.match(text)
        if text == QgsProcessing.TEMPORARY_OUTPUT or text.startswith("memory:"):
            self._in_memory.add(name)
            return
        if is_uri and not text.startswith("ogr:"):
            return
        place = Place.of(text)
        if is_appended or (is_uri and not place.is_in_package):
            self._places[name] = place.as_input()
            return
        if not place.is_in_package:
            path = self._algorithm.parameterAsOutputLayer({name: text}, name, self._context)
            place = Place(Path(path).absolute()).as_output()
            if not QgsVectorFileWriter.driverForExtension(place.path.suffix):
                raise InputError(
                    tr(
                        "QGIS writes no table like {path}. End its name in .gpkg or .csv.",
                        path=path,
                    )
                )
        self._claim(name, place)
        if place.is_whole_file:
            self._destinations[name] = str(place.path)
            self._staged[name] = self._staging.file(place.path)
        else:
            self._for_packages[name] = self._staging.aside(place.path) / "layer.gpkg"

    def _claim(self, name: str, place: Place) -> None:
        if any(place.overlaps(other) for other in self._places.values()):
            raise InputError(
                tr("Two outputs are both named {path}. Give each its own name.", path=place)
            )
        self._places[name] = place

    def _stage_table(self, name: str, path: Path, progress: Progress) -> None:
        self._write_table(name, {name: str(path)}, progress)
        # A package is written in one transaction, whose failure QGIS does not report.
        rows = len(self._tables[name].frame)
        if path.suffix.lower() == ".gpkg" and QgsVectorLayer(str(path)).featureCount() != rows:
            raise unwritten(self._places[name], tr("rows are missing"))

    def _add_to_package(self, name: str) -> str:
        place, presentation = self._places[name], self._presentations[name]
        add_to_package(self._for_packages[name], place)
        if presentation.style is not None:
            presentation.apply(layer := QgsVectorLayer(str(place)))
            layer.saveStyleToDatabaseV2(place.layer, presentation.title, True, "")
        return str(place)

    def _write_table(self, name: str, parameters: dict[Any, Any], progress: Progress) -> str:
        from .features import features_of, fields_of

        table = self._tables[name]
        is_csv = self._destinations.get(name, "").lower().endswith(".csv")
        is_in_package = name in self._places and self._places[name].is_in_package
        sink, identifier = self._algorithm.parameterAsSink(
            {name: parameters.get(name) or QgsProcessing.TEMPORARY_OUTPUT},
            name,
            self._context,
            fields_of(table.frame, is_csv, is_in_package, table.originals),
            table.geometry,
            QgsCoordinateReferenceSystem(table.crs),
            QgsFeatureSink.SinkFlag.RegeneratePrimaryKey,
        )
        features = features_of(table.frame, is_csv)
        while batch := list(islice(features, 5000)):
            progress.check()
            if not sink.addFeatures(batch, QgsFeatureSink.Flag.FastInsert):
                raise unwritten(self._places.get(name, name), sink.lastError())
        sink.finalize()
        return identifier

    def _queue_for_loading(self, results: dict[str, str]) -> None:
        layers = []
        for name, presentation in self._presentations.items():
            value = self._parameters.get(name)
            if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
                label = self._algorithm.parameterDefinition(name).description()
                chosen = "" if value.destinationName == label else value.destinationName
                place = self._places.get(name)
                title = chosen or presentation.layer_name(str(place.path) if place else None)
                details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
                layers.append((results[name], presentation, details))
        if project := self._context.project():
            layers += [
                (source, extra, QgsProcessingContext.LayerDetails(extra.title, project))
                for source, extra in self._extras.items()
            ]
        for order, (source, presentation, details) in enumerate(layers):
            # The first output that the algorithm hands over lies on top.
            details.layerSortKey = len(layers) - order
            if source.startswith("NETCDF:"):  # Else QGIS opens it as a table.
                details.layerTypeHint = QgsProcessingUtils.LayerHint.Raster
            presentation.on_loading(self._context, source, details)
