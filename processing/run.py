"""One run of an algorithm: its parameter values, progress, threads and outputs."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterEnum,
)

from ..algorithms.errors import InputError
from ..algorithms.io.staging import Staging
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .cluster_input import SCHEDULER, connect
from .layers import FeatureInput, LayerInputs, RasterInput
from .outputs import Outputs
from .recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd
    import shapely

    from ..reports.layout import Report
    from .algorithm import Algorithm

Option = TypeVar("Option")


class Run:
    """A context manager. Nothing reaches the user's destinations until `finish`."""

    def __init__(
        self,
        algorithm: "Algorithm",
        parameters: dict[Any, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        layers: LayerInputs,
    ) -> None:
        self.algorithm, self.parameters, self.context = algorithm, parameters, context
        self._feedback, self._layers = feedback, layers
        self.recipe = Recipe(algorithm.key, self._plain_values())
        """Goes with every output layer. Algorithms add what a click on one needs to know."""
        self._choices: list[str] = []
        self._left_out: list[str] = []
        self.progress = Progress(
            lambda share: feedback.setProgress(100 * share),
            feedback.isCanceled,
            self._inform,
            self._warn,
        )

    def __enter__(self) -> "Run":
        with ExitStack() as stack:
            staging = stack.enter_context(Staging())
            self.outputs = Outputs(
                self.algorithm, self.parameters, self.context, staging, self.settings, self.recipe
            )
            self.outputs.protect(self._layers.files)
            threads = self.context.maximumThreads()
            pool = ThreadPoolExecutor(threads if threads > 0 else os.cpu_count())
            self.executor = stack.enter_context(pool)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def finish(self) -> dict[str, Any]:
        return self.outputs.deliver(self.progress)

    def cluster(self) -> Executor | None:
        """Connect to the cluster that SCHEDULER names, if any, until the run ends."""
        if not (address := self.text(SCHEDULER)):
            return None
        cluster = self._cleanup.enter_context(connect(address, self.progress))
        # Only to the log: a report is the same wherever its work was done.
        self._feedback.pushInfo(
            tr(
                "Workers in the cluster: {workers}. Threads in all: {threads}.",
                workers=len(cluster.threads),
                threads=sum(cluster.threads.values()),
            )
        )
        return cluster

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
        return _words(self.text(name))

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
        known = {n for found in self._layers.features.values() for n in found[0].fields.names()}
        parts = ([entry] if entry in known else _words(entry) for entry in given)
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

    def rasters(self, name: str) -> list[RasterInput]:
        return self._layers.rasters.get(name, [])

    def tables(self, name: str) -> list[FeatureInput]:
        """The tables or vector layers of a parameter, for `read`; none if it is not set."""
        return self._layers.features.get(name, [])

    def read(
        self, table: FeatureInput, columns: Sequence[str] | None = None, crs: str | None = None
    ) -> "pd.DataFrame":
        """The fields `columns`, or all. With a `crs`, geometries too: in it, or as stored if ""."""
        from .features import read_features

        return read_features(table, columns, crs, self.context, self.progress)

    def area(self, name: str) -> "shapely.Geometry | None":
        """All the polygons of a parameter as one, in longitude and latitude."""
        if not self.tables(name):
            return None
        import shapely

        from .features import GEOMETRY, dissolved

        area = dissolved(self.read(self.tables(name)[0], [], "EPSG:4326")[GEOMETRY])
        self.recipe.areas[name] = shapely.to_wkt(area)
        return area

    def write_report(self, report: "Report") -> None:
        """Write OUTPUT_REPORT, adding the settings and all that the log was told."""
        from ..reports.layout import render

        page = render(report, self.settings(), self._choices, self._left_out, self.progress)
        self.outputs.path("OUTPUT_REPORT").write_text(page, encoding="utf-8")

    def settings(self) -> list[tuple[str, str]]:
        """The label and value of each input that is set. Files are named without their folders."""
        return [
            (definition.description(), self._shown(definition))
            for definition in self._recorded_inputs()
            if self.is_set(definition.name())
        ]

    def _plain_values(self) -> dict[str, Any]:
        """As they are read, since a number may be given as text or as an expression."""
        readers: dict[str, Callable[[str], Any]] = {
            "string": self.text,
            "number": self.number,
            "enum": self._chosen,
            "boolean": self.switch,
        }
        return {
            definition.name(): readers[definition.type()](definition.name())
            for definition in self._recorded_inputs()
            if definition.type() in readers and self.is_set(definition.name())
        }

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

    def _inform(self, message: str) -> None:
        if message not in self._choices:
            self._choices.append(message)
            self._feedback.pushInfo(message)

    def _warn(self, message: str) -> None:
        if message not in self._left_out:
            self._left_out.append(message)
            self._feedback.pushWarning(message)


def _words(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,;]", text) if word.strip()]
