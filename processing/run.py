"""One run of an algorithm: its parameter values, progress, threads and outputs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterEnum,
)

from ..algorithms.errors import InputError
from ..algorithms.io.staging import Staging
from ..algorithms.progress import Progress
from ..algorithms.raster import Raster
from ..algorithms.translation import tr
from ..api.function import keywords_of
from ..api.job import Job
from ..api.keywords import Keyword
from ..ui.recipe import Recipe, keyword_value, words
from .cluster_input import SCHEDULER
from .layers import FeatureInput, LayerInputs
from .outputs import Outputs

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from ..algorithms.io.cubes import Cube
    from ..algorithms.io.tables import Table
    from ..reports.layout import Report
    from ..ui.styles import Style
    from .algorithm import Algorithm

Option = TypeVar("Option")
Found = TypeVar("Found")


class Run(Job):
    """The job that Processing gives a function. Nothing reaches its destination until `deliver`."""

    def __init__(
        self,
        algorithm: "Algorithm",
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        layers: LayerInputs,
    ) -> None:
        progress = Progress(
            lambda share: feedback.setProgress(100 * share),
            feedback.isCanceled,
            feedback.pushInfo,
            feedback.pushWarning,
        )
        super().__init__(progress)
        self.algorithm, self.parameters, self.context = algorithm, parameters, context
        self._layers = layers
        self._notes: list[tuple[str, str]] = []
        self._tables: dict[str, list[Table]] = {}
        self.recipe = Recipe(algorithm.key, self._plain_values())
        """Goes with every output layer. Algorithms add what a click on one needs to know."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            staging = stack.enter_context(Staging())
            self.outputs = Outputs(
                self.algorithm,
                self.parameters,
                self.context,
                staging,
                self.settings,
                self.recipe,
                self.progress,
            )
            self.outputs.protect(self._layers.files)
            threads = self.context.maximumThreads()
            pool = ThreadPoolExecutor(threads if threads > 0 else os.cpu_count())
            self.executor = stack.enter_context(pool)
            self._cleanup.push(stack.pop_all())
        return self

    def call(self, function: Callable[..., Found], **special: Any) -> Found:
        """With each parameter as the keyword of its name, unless it is among `special`."""
        arguments = {
            keyword.name: self._argument(definition, keyword)
            for definition in self.algorithm.parameterDefinitions()
            if (keyword := keywords_of(function)[definition.name().lower()]).name not in special
        }
        return function(**arguments, **special, job=self)

    def note(self, label: str, text: str) -> None:
        """Add a line to the metadata of the layers that are handed over from now on."""
        self._notes.append((label, text))

    def show_raster(self, output: str, title: str, style: "Style") -> None:
        """Give a raster output its layer's name and style, if it is wanted."""
        if self.wants(output):
            self.outputs.raster(output, title, style)

    def show_features(
        self,
        output: str,
        features: "gpd.GeoDataFrame | None",
        title: str,
        style: "Style",
        kind: Qgis.WkbType,
    ) -> None:
        """Hand over features, if there are any and they are wanted."""
        if features is not None:
            crs = features.crs.to_wkt() if features.crs else ""
            self.outputs.table(output, features, title, style, kind, crs)

    def wants(self, *outputs: str) -> bool:
        return self.outputs.wants(*map(str.upper, outputs))

    def staged(self, output: str) -> Path | None:
        return self.outputs.path(output.upper()) if self.wants(output) else None

    def destination(self, output: str) -> Path:
        return self.outputs.destination(output.upper())

    def protect(self, inputs: Iterable[str]) -> None:
        self.outputs.protect(inputs)

    def save(self, **tables: "pd.DataFrame | None") -> None:
        """Left to the algorithm, which hands each table over with its style."""

    def deliver(self) -> dict[str, Any]:
        return self.outputs.deliver(self.progress)

    def cubes_from(
        self,
        given: Sequence[Any],
        variables: Sequence[str],
        progress: Progress,
        with_members: bool = False,
    ) -> "list[Cube]":
        from ..algorithms.io.cubes import find_sources

        sources = find_sources(given)
        cubes = super().cubes_from(sources, variables, progress, with_members)
        self.recipe.note_cubes(sources, list(dict.fromkeys(cube.name for cube in cubes)))
        return cubes

    def _argument(self, definition: Any, keyword: Keyword) -> Any:
        name, kind = definition.name(), definition.type()
        if definition.isDestination():
            return self.wants(name)
        if not self.is_set(name):
            return None
        if name in self.recipe.values:
            return keyword_value(keyword, self.recipe.values[name])
        if layers := self._layer_arguments(name):
            return layers if kind == "multilayer" else layers[0]
        lon_lat = QgsCoordinateReferenceSystem("EPSG:4326")
        place = self.parameters, name, self.context
        match kind:
            case "multilayer":
                return self.files(name)
            case "file":
                return next(iter(self.files(name)), None)
            case "field":
                fields = self.fields(name)
                return fields if keyword.is_list else next(iter(fields), None)
            case "band":
                return number if (number := self.integer(name)) >= 1 else None
            case "crs":
                return self.algorithm.parameterAsCrs(*place).toWkt()
            case "extent":
                return self.bounds(name, "EPSG:4326")
            case "point":
                point = self.algorithm.parameterAsPoint(*place, lon_lat)
                return point.x(), point.y()
        return self.text(name) or None

    def _layer_arguments(self, name: str) -> list[Any]:
        tables = self._read_tables(name)
        if name == "MASK" and tables:
            self.recipe.areas[name] = tables[0].area("EPSG:4326").wkt
        return [*tables, *self.rasters(name)]

    def _read_tables(self, name: str) -> "list[Table]":
        if name not in self._tables:
            self._tables[name] = [t.table(self.progress) for t in self.tables(name)]
        return self._tables[name]

    def is_set(self, name: str) -> bool:
        value = self.parameters.get(name)
        return value is not None and value != [] and str(value) != "NULL"

    def integer(self, name: str) -> int:
        return self.algorithm.parameterAsInt(self.parameters, name, self.context)

    def number(self, name: str) -> float:
        return self.algorithm.parameterAsDouble(self.parameters, name, self.context)

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.is_set(name) else None

    def switch(self, name: str) -> bool:
        return self.algorithm.parameterAsBoolean(self.parameters, name, self.context)

    def choice(self, name: str, options: Mapping[Option, str]) -> Option:
        return list(options)[self.algorithm.parameterAsEnum(self.parameters, name, self.context)]

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.parameters, name, self.context).strip()

    def words(self, name: str) -> list[str]:
        """Comma-separated text."""
        return words(self.text(name))

    def numbers(self, name: str) -> list[float]:
        """Comma-separated numbers, each once."""
        try:
            return list(dict.fromkeys(float(n) for word in self.words(name) for n in word.split()))
        except ValueError:
            raise InputError(
                tr(
                    '{name} is "{text}". Give numbers with decimal points, separated by commas.',
                    name=name,
                    text=self.text(name),
                )
            ) from None

    def fields(self, name: str) -> list[str]:
        """Field names. From the command line they may be separated by commas or semicolons."""
        given = self.algorithm.parameterAsStrings(self.parameters, name, self.context)
        definition: Any = self.algorithm.parameterDefinition(name)
        tables = self._read_tables(definition.parentLayerParameterName())
        known = [field for table in tables for field in table.fields]
        parts = ([entry] if entry in known else words(entry) for entry in given)
        return list(dict.fromkeys(field for part in parts for field in part if field))

    def bounds(self, name: str, crs: str) -> tuple[float, float, float, float] | None:
        """West, south, east and north of an extent, in `crs`; None if it is not set."""
        if not self.is_set(name):
            return None
        target = QgsCoordinateReferenceSystem(crs)
        box = self.algorithm.parameterAsExtent(self.parameters, name, self.context, target)
        return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()

    def files(self, name: str) -> list[str]:
        """The paths of a file parameter, single or multiple, which no output may then replace."""
        paths = self.algorithm.parameterAsFileList(self.parameters, name, self.context)
        paths = [path for path in paths if path] if self.is_set(name) else []
        self.outputs.protect(paths)
        return paths

    def rasters(self, name: str) -> list[Raster]:
        return self._layers.rasters.get(name, [])

    def tables(self, name: str) -> list[FeatureInput]:
        """The tables or vector layers of a parameter; none if it is not set."""
        return self._layers.features.get(name, [])

    def write_report(self, report: "Report") -> None:
        """Write OUTPUT_REPORT, adding the settings and all that the log was told."""
        from ..reports.layout import render

        page = render(report, self.settings(), self._choices, self._warnings, self.progress)
        self.outputs.path("OUTPUT_REPORT").write_text(page, encoding="utf-8")

    def settings(self) -> list[tuple[str, str]]:
        """The label and value of each input that is set. Files are named without their folders."""
        return self._notes + [
            (definition.description(), self._shown(definition))
            for definition in self._recorded_inputs()
            if self.is_set(definition.name())
        ]

    def _plain_values(self) -> dict[str, Any]:
        """As they are read, since a number may be given as text or as an expression."""
        readers: dict[str, Callable[[str], Any]] = {
            "string": self.text,
            "number": self._whole_or_real,
            "enum": self._chosen,
            "boolean": self.switch,
        }
        return {
            definition.name(): readers[definition.type()](definition.name())
            for definition in self._recorded_inputs()
            if definition.type() in readers and self.is_set(definition.name())
        }

    def _whole_or_real(self, name: str) -> float:
        kind = self.algorithm.parameterDefinition(name).dataType()  # type: ignore[attr-defined]
        is_whole = kind == Qgis.ProcessingNumberParameterType.Integer
        return self.integer(name) if is_whole else self.number(name)

    def _chosen(self, name: str) -> int | list[int]:
        indices = self.algorithm.parameterAsEnums(self.parameters, name, self.context)
        return indices[0] if len(indices) == 1 else indices

    def _recorded_inputs(self) -> list[Any]:
        """Layers and reports are passed on, and must neither name a cluster nor lead to one."""
        definitions = self.algorithm.parameterDefinitions()
        return [d for d in definitions if not d.isDestination() and d.name() != SCHEDULER]

    def _shown(self, definition: Any) -> str:
        name, kind = definition.name(), definition.type()
        if layers := [*self.rasters(name), *self.tables(name)]:
            return ", ".join(layer.name for layer in layers)  # type: ignore[attr-defined]
        if isinstance(definition, QgsProcessingParameterEnum):
            chosen = self.algorithm.parameterAsEnums(self.parameters, name, self.context)
            return ", ".join(definition.options()[index] for index in chosen)
        if kind in ("file", "multilayer"):
            return ", ".join(Path(path).name for path in self.files(name))
        if kind == "field":
            return ", ".join(self.fields(name))
        if kind == "boolean":
            return tr("yes") if self.switch(name) else tr("no")
        return f"{self.number(name):.10g}" if kind == "number" else self.text(name)
