"""One run of an algorithm: it calls the function, and hands its results to QGIS."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
)

from ..algorithms.io.staging import Staging
from ..algorithms.progress import Progress
from ..api.function import keywords_of
from ..api.job import Job
from ..api.keywords import Keyword
from ..ui.recipe import Recipe
from .layers import LayerInputs
from .outputs import Outputs
from .values import Values

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from ..algorithms.io.cubes import Cube
    from ..ui.styles import Style

Found = TypeVar("Found")


class Run(Job):
    """The job that Processing gives a function. Nothing reaches its destination until `deliver`."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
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
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self.values = Values(algorithm, parameters, context, layers, self.progress)
        self._notes: list[tuple[str, str]] = []
        self.recipe = Recipe(algorithm.name(), self.values.plain())
        """Goes with every output layer. Algorithms add what a click on one needs to know."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            staging = stack.enter_context(Staging())
            self.outputs = Outputs(
                self._algorithm,
                self._parameters,
                self._context,
                staging,
                self.settings,
                self.recipe,
                self.progress,
            )
            self.outputs.protect(self.values.layers.files)
            threads = self._context.maximumThreads()
            pool = ThreadPoolExecutor(threads if threads > 0 else os.cpu_count())
            self.executor = stack.enter_context(pool)
            self._cleanup.push(stack.pop_all())
        return self

    def __exit__(self, *error: Any) -> None:
        """Lets go of the context and its layers now, and does not wait for the garbage collector.

        That may run on the thread of a later task, and QGIS can crash if they are deleted there.
        """
        try:
            super().__exit__(*error)
        finally:
            vars(self).clear()

    def call(self, function: Callable[..., Found], **special: Any) -> Found:
        """With each parameter as the keyword of its name, unless it is among `special`."""
        arguments = {
            keyword.name: self._argument(definition, keyword)
            for definition in self._algorithm.parameterDefinitions()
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

    def settings(self) -> list[tuple[str, str]]:
        return [*self._notes, *self.values.settings()]

    def _argument(self, definition: Any, keyword: Keyword) -> Any:
        if definition.isDestination():
            return self.wants(definition.name())
        value = self.values.argument(definition, keyword)
        if definition.type() == "file" and value:
            self.protect([value])
        elif definition.name() == "MASK" and value is not None:
            self.recipe.areas["MASK"] = value.area("EPSG:4326").wkt
        return value
