"""The values of a run's parameters: as arguments of its function, and as settings to show."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
)

from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from ..api.keywords import Keyword
from ..ui.plain_values import keyword_value, words
from .layers import LayerInputs
from .parameters import SCHEDULER

if TYPE_CHECKING:
    from ..algorithms.io.tables import Table

_PLAIN_KINDS = ("string", "number", "enum", "boolean")
_LON_LAT = "EPSG:4326"


class Values:
    """Read through QGIS, since any value may be given as text or as an expression."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        layers: LayerInputs,
        progress: Progress,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self.layers, self._progress = layers, progress
        self._tables: dict[str, list[Table]] = {}

    def argument(self, definition: Any, keyword: Keyword) -> Any:
        """None if the parameter is not set. Points and extents are in longitude and latitude."""
        name, kind = definition.name(), definition.type()
        if not self._is_set(name):
            return None
        if kind in _PLAIN_KINDS:
            return keyword_value(keyword, self._plain(definition))
        if layers := [*self.tables(name), *self.layers.rasters.get(name, [])]:
            return layers if kind == "multilayer" else layers[0]
        algorithm, place = self._algorithm, self._place(name)
        match kind:
            case "multilayer":
                return self._files(name)
            case "file":
                return next(iter(self._files(name)), None)
            case "field":
                fields = self._fields(definition)
                return fields if keyword.is_list else next(iter(fields), None)
            case "band":
                return number if (number := algorithm.parameterAsInt(*place)) >= 1 else None
            case "crs":
                return algorithm.parameterAsCrs(*place).toWkt()
            case "extent":
                return self.bounds(name, _LON_LAT)
            case "point":
                point = algorithm.parameterAsPoint(*place, QgsCoordinateReferenceSystem(_LON_LAT))
                return point.x(), point.y()
        return self._text(name) or None

    def tables(self, name: str) -> "list[Table]":
        """Each is read once."""
        if name not in self._tables:
            found = self.layers.features.get(name, [])
            self._tables[name] = [layer.table(self._progress) for layer in found]
        return self._tables[name]

    def bounds(self, name: str, crs: str) -> tuple[float, float, float, float] | None:
        """West, south, east and north of an extent, in `crs`; None if it is not set."""
        if not self._is_set(name):
            return None
        target = QgsCoordinateReferenceSystem(crs)
        box = self._algorithm.parameterAsExtent(*self._place(name), target)
        return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()

    def plain(self) -> dict[str, Any]:
        """The numbers, texts, switches and choices that are set. A choice is given by number."""
        return {d.name(): self._plain(d) for d in self._recorded() if d.type() in _PLAIN_KINDS}

    def settings(self) -> list[tuple[str, str]]:
        """The label and value of each input that is set. Files are named without their folders."""
        return [(each.description(), self._shown(each)) for each in self._recorded()]

    def _recorded(self) -> list[Any]:
        """Layers and reports are passed on, and must neither name a cluster nor lead to one."""
        inputs = (d for d in self._algorithm.parameterDefinitions() if not d.isDestination())
        return [each for each in inputs if each.name() != SCHEDULER and self._is_set(each.name())]

    def _place(self, name: str) -> tuple[dict[Any, Any], str, QgsProcessingContext]:
        return self._parameters, name, self._context

    def _is_set(self, name: str) -> bool:
        value = self._parameters.get(name)
        return value is not None and value != [] and str(value) != "NULL"

    def _plain(self, definition: Any) -> Any:
        algorithm, place = self._algorithm, self._place(definition.name())
        match definition.type():
            case "number" if definition.dataType() == Qgis.ProcessingNumberParameterType.Integer:
                return algorithm.parameterAsInt(*place)
            case "number":
                return algorithm.parameterAsDouble(*place)
            case "boolean":
                return algorithm.parameterAsBoolean(*place)
            case "enum":
                numbers = algorithm.parameterAsEnums(*place)
                return numbers[0] if len(numbers) == 1 else numbers
        return self._text(definition.name())

    def _text(self, name: str) -> str:
        return self._algorithm.parameterAsString(*self._place(name)).strip()

    def _files(self, name: str) -> list[str]:
        return [path for path in self._algorithm.parameterAsFileList(*self._place(name)) if path]

    def _fields(self, definition: Any) -> list[str]:
        """From the command line, their names may be separated by commas or semicolons."""
        given = self._algorithm.parameterAsStrings(*self._place(definition.name()))
        tables = self.tables(definition.parentLayerParameterName())
        known = [field for table in tables for field in table.fields]
        parts = ([entry] if entry in known else words(entry) for entry in given)
        return list(dict.fromkeys(field for part in parts for field in part if field))

    def _shown(self, definition: Any) -> str:
        name = definition.name()
        layers: list[Any] = self.layers.rasters.get(name) or self.layers.features.get(name, [])
        if layers:
            return ", ".join(layer.name for layer in layers)
        match definition.type():
            case "enum":
                chosen = self._algorithm.parameterAsEnums(*self._place(name))
                return ", ".join(definition.options()[number] for number in chosen)
            case "file" | "multilayer":
                return ", ".join(Path(path).name for path in self._files(name))
            case "field":
                return ", ".join(self._fields(definition))
            case "boolean":
                return tr("yes") if self._plain(definition) else tr("no")
            case "number":
                return f"{self._plain(definition):.10g}"
        return self._text(name)
