"""Where each output is to go. All are checked before the long work starts."""

import re
from enum import Enum, auto
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProperty,
)

from ..algorithms.errors import InputError
from ..algorithms.io.staging import Staging
from ..algorithms.translation import tr
from .geopackages import Place
from .parameters import SourceType
from .table_formats import table_extensions

# Such as memory:, ogr:dbname=... and postgres://, but not the drive letter in C:\maps.
_PROVIDER_PREFIX = re.compile(r"\w{2,}:")


class Route(Enum):
    FILE = auto()
    """A file or folder that is staged, and moved into place."""
    PACKAGE = auto()
    """A layer that is staged, and copied into a package that may hold others."""
    MEMORY = auto()
    DIRECT = auto()
    """Written by QGIS where it belongs: to a database, or onto the end of a layer."""


class Destinations:
    """By the names of the outputs that the user asked for, which always include OUTPUT."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        staging: Staging,
    ) -> None:
        self._algorithm, self._context, self._staging = algorithm, context, staging
        self.routes: dict[str, Route] = {}
        self.places: dict[str, Place] = {}
        """For those that end in a file."""
        self.staged: dict[str, Path] = {}
        """For those that are written aside first."""
        for definition in algorithm.destinationParameterDefinitions():
            name = definition.name()
            value: Any = parameters.get(name)
            is_layer = isinstance(value, QgsProcessingOutputLayerDefinition)
            target = value.sink if is_layer else value
            if isinstance(target, QgsProperty):
                target = target.valueAsString(context.expressionContext())[0]
            if not target and name != "OUTPUT":
                continue
            text = str(target or QgsProcessing.TEMPORARY_OUTPUT)
            if isinstance(definition, QgsProcessingParameterFeatureSink):
                self.routes[name] = self._route_table(name, text, is_layer and value.useRemapping())
                if definition.dataType() == SourceType.Vector:
                    self.refuse_shapefile(name)
            else:
                _require_geotiff(name, value)
                self.routes[name] = self._route_file(name, text, definition.type())

    def by_route(self, *routes: Route) -> set[str]:
        return {name for name, route in self.routes.items() if route in routes}

    def suffix(self, name: str) -> str:
        """The suffix of an output that is a file of its own; otherwise empty."""
        return self.places[name].path.suffix.lower() if self.routes.get(name) is Route.FILE else ""

    def refuse_shapefile(self, name: str) -> None:
        """For a table without geometry."""
        if self.suffix(name) == ".shp":
            raise InputError(
                tr("{name} has no geometry for a shapefile. Save it as .csv or .gpkg.", name=name)
            )

    def _route_file(self, name: str, text: str, kind: str) -> Route:
        given: dict[Any, Any] = {name: text}
        if kind == "rasterDestination":
            path = Path(
                self._algorithm.parameterAsOutputLayer(given, name, self._context)
            ).absolute()
            if path.suffix.lower() not in (".tif", ".tiff"):
                raise InputError(
                    tr("{path} must end in .tif: rasters are written as GeoTIFF.", path=path)
                )
        else:
            path = Path(
                self._algorithm.parameterAsFileOutput(given, name, self._context)
            ).absolute()
        self._claim(name, Place(path))
        stage = self._staging.folder if kind == "folderDestination" else self._staging.file
        self.staged[name] = stage(path)
        return Route.FILE

    def _route_table(self, name: str, text: str, is_appended: bool) -> Route:
        is_uri = _PROVIDER_PREFIX.match(text)
        if text == QgsProcessing.TEMPORARY_OUTPUT or text.startswith("memory:"):
            return Route.MEMORY
        if is_uri and not text.startswith("ogr:"):
            return Route.DIRECT
        place = Place.of(text)
        if is_appended or (is_uri and not place.is_in_package):
            self.places[name] = place.as_input()
            return Route.DIRECT
        if not place.is_in_package:
            path = self._algorithm.parameterAsOutputLayer({name: text}, name, self._context)
            place = Place(Path(path).absolute()).as_output()
            if place.path.suffix.lower().removeprefix(".") not in table_extensions():
                raise InputError(
                    tr(
                        "Shelf Sea writes no table like {path}. End its name in .gpkg or .csv.",
                        path=path,
                    )
                )
        self._claim(name, place)
        if place.is_whole_file:
            self.staged[name] = self._staging.file(place.path)
            return Route.FILE
        self.staged[name] = self._staging.aside(place.path) / "layer.gpkg"
        return Route.PACKAGE

    def _claim(self, name: str, place: Place) -> None:
        if any(place.overlaps(other) for other in self.places.values()):
            raise InputError(
                tr("Two outputs are both named {path}. Give each its own name.", path=place)
            )
        self.places[name] = place


def _require_geotiff(name: str, destination: Any) -> None:
    """From QGIS 4, a raster's destination may name a format, and COG also ends in .tif."""
    if isinstance(destination, str) or not hasattr(destination, "format"):
        return
    if destination.format().lower() not in ("", "gtiff"):
        raise InputError(
            tr(
                "{name} cannot be written as {format}. Choose GeoTIFF, and convert it afterwards.",
                name=name,
                format=destination.format(),
            )
        )
