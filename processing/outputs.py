"""Gathers a run's outputs, and delivers all of them or none."""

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
    QgsVectorLayer,
)

from ..algorithms.io.staging import Staging, is_replaceable, require_replaceable, unwritten
from ..algorithms.progress import SILENT, Progress
from ..algorithms.translation import tr
from ..api.script_job import replaces_input
from ..ui.recipe import Recipe
from ..ui.styles import Style
from .destinations import Destinations, Route
from .geopackages import Place, add_to_package, wait_for_lock
from .loaded_layers import place_of, released, require_no_edits
from .presentation import Presentation
from .table_formats import require_rows

if TYPE_CHECKING:
    import pandas as pd

_STYLED_BY_FILE = (".shp", ".geojson", ".fgb", ".kml", ".tif", ".asc", ".vrt", ".img")
# A lock is worth a longer wait once there is work to lose.
_LOCK_SECONDS_BEFORE, _LOCK_SECONDS_AFTER = 10, 120


@dataclass(frozen=True)
class _Table:
    frame: "pd.DataFrame"
    geometry: Qgis.WkbType
    crs: str
    originals: QgsFields


class Outputs:
    """Algorithms write or hand over their results here. `deliver` puts them in place."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        staging: Staging,
        settings: Callable[[], list[tuple[str, str]]],
        recipe: Recipe,
        progress: Progress = SILENT,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self._staging, self._settings, self._recipe = staging, settings, recipe
        self._destinations = Destinations(algorithm, parameters, context, staging)
        self._tables: dict[str, _Table] = {}
        self._presentations: dict[str, Presentation] = {}
        self._extras: dict[str, Presentation] = {}
        self.values: dict[str, Any] = {}
        """Outputs that are not files or layers, such as numbers."""
        self._require_free(progress)

    def wants(self, *names: str) -> bool:
        """Whether the user asked for any of these outputs."""
        return any(name in self._destinations.routes for name in names)

    def protect(self, input_paths: Iterable[str]) -> None:
        """Refuse to go on if an output would replace one of these files, or layers in a file."""
        inputs = [Place.of(path).as_input() for path in input_paths]
        for name, destination in self._destinations.places.items():
            if any(destination.overlaps(place) for place in inputs):
                raise replaces_input(name, destination)

    def path(self, name: str) -> Path:
        """Where to write a file or folder output."""
        return self._destinations.staged[name]

    def destination(self, name: str) -> Path:
        """Where a file or folder output will be once it is delivered."""
        return self._destinations.places[name].path

    def raster(self, name: str, title: str, style: Style) -> Path:
        """Where to write a raster output, which arrives with this layer name and style."""
        self._presentations[name] = self._present(title, style)
        return self.path(name)

    def member(self, name: str, file_name: str, title: str, style: Style) -> None:
        """Style a file in a folder output, and have the Toolbox load it."""
        presentation = self._present(title, style)
        self._extras[str(self.destination(name) / file_name)] = presentation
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
        if geometry == Qgis.WkbType.NoGeometry:
            self._destinations.refuse_shapefile(name)
        if self.wants(name):
            self._tables[name] = _Table(frame, geometry, crs, originals or QgsFields())
            self._presentations[name] = self._present(title, style)

    def deliver(self, progress: Progress) -> dict[str, Any]:
        for name in self._tables.keys() & self._destinations.staged.keys():
            self._stage_table(name, progress)
        self._staging.require_room()
        files = self._destinations.by_route(Route.FILE)
        results = {
            name: str(self.destination(name))
            for name, staged in self._destinations.staged.items()
            if name in files and staged.exists()
        }
        rasters = (self._presentations.keys() - self._tables.keys()) & results.keys()
        self._recipe.files.update({name: [results[name]] for name in sorted(rasters)})
        for name in self._presentations.keys() & results.keys():
            self._presentations[name].store(self.path(name), self.destination(name).parent)
            self._spare_namesake(name, progress)
        for name in self._tables.keys() & self._destinations.by_route(Route.MEMORY):
            results[name] = self._write_table(name, self._parameters, progress)
        self._wait_for_packages(_LOCK_SECONDS_AFTER, progress)
        progress.update(1)
        progress.check()

        # Layers in packages and databases cannot be moved into place, so they come last.
        def write_in_place() -> None:
            for name in sorted(
                self._tables.keys() & self._destinations.by_route(Route.PACKAGE, Route.DIRECT)
            ):
                if self._destinations.routes[name] is Route.PACKAGE:
                    results[name] = self._add_to_package(name)
                else:
                    results[name] = self._write_table(name, self._parameters, Progress())

        with released(self._replaced(), self._context.project()):
            self._staging.commit(write_in_place)
        self._queue_for_loading(results)
        return results | self.values

    def _require_free(self, progress: Progress) -> None:
        """Find out before the work whether anything holds on to what it is to replace."""
        places, project = self._destinations.places, self._context.project()
        existing = [
            places[name] for name in self._destinations.staged if places[name].path.is_file()
        ]
        require_no_edits(existing, project)
        self._wait_for_packages(_LOCK_SECONDS_BEFORE, progress)
        for name in self._destinations.by_route(Route.FILE):
            if not is_replaceable(places[name].path):
                with released({places[name]: None}, project):
                    require_replaceable(places[name].path)

    def _wait_for_packages(self, seconds: float, progress: Progress) -> None:
        for place in self._destinations.places.values():
            if place.is_in_existing_package:
                wait_for_lock(place, seconds, progress)

    def _replaced(self) -> dict[Place, Presentation | None]:
        """The existing places that delivery will replace, each with its new name and style."""
        places = self._destinations.places
        replaced: dict[Place, Presentation | None] = dict.fromkeys(
            map(Place, self._staging.destinations())
        )
        replaced |= {place_of("gdal", source): look for source, look in self._extras.items()}
        for name in self._destinations.staged:
            replaced[places[name]] = self._presentations.get(name)
        return {place: look for place, look in replaced.items() if place.path.is_file()}

    def _spare_namesake(self, name: str, progress: Progress) -> None:
        """QGIS styles coast.shp and coast.tif alike by coast.qml, so that is left as it is."""
        path, style = self.destination(name), self.path(name).with_suffix(".qml")
        new_files = {self.destination(output) for output in self._destinations.by_route(Route.FILE)}
        for other in {path.with_suffix(suffix) for suffix in _STYLED_BY_FILE} - {path}:
            if style.exists() and (other.exists() or other in new_files):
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

    def _stage_table(self, name: str, progress: Progress) -> None:
        path = self.path(name)
        self._write_table(name, {name: str(path)}, progress)
        require_rows(path, len(self._tables[name].frame), self._destinations.places[name])

    def _add_to_package(self, name: str) -> str:
        place, presentation = self._destinations.places[name], self._presentations[name]
        add_to_package(self.path(name), place)
        presentation.store_in_package(QgsVectorLayer(str(place)), place.layer)
        return str(place)

    def _write_table(self, name: str, parameters: dict[Any, Any], progress: Progress) -> str:
        from .features import features_of, fields_of

        table = self._tables[name]
        is_csv = self._destinations.suffix(name) == ".csv"
        is_in_package = (
            name in self._destinations.places and self._destinations.places[name].is_in_package
        )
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
                raise unwritten(self._destinations.places.get(name, name), sink.lastError())
        # Not `finalize`, which QGIS 3.40 lacks.
        if not sink.flushBuffer():
            raise unwritten(self._destinations.places.get(name, name), sink.lastError())
        return identifier

    def _queue_for_loading(self, results: dict[str, str]) -> None:
        layers = []
        for name, presentation in self._presentations.items():
            value = self._parameters.get(name)
            if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
                label = self._algorithm.parameterDefinition(name).description()
                chosen = "" if value.destinationName == label else value.destinationName
                place = self._destinations.places.get(name)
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
