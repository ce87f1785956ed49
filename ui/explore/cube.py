"""A cell of a connectivity map: its correlations, its length circles and their decay."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ...processing.connectivity import ALGORITHMS, CorrelationMap
from ...processing.layers import LayerInputs, RasterInput
from ...processing.parameters import with_defaults
from ...processing.recipe import Recipe
from ..bands import band_name
from . import Answer, Question

if TYPE_CHECKING:
    from ...algorithms.networks.circles import Circles
    from ...algorithms.networks.correlation import Ranks

    Loaded = tuple[Ranks, Circles]


class CubeExplorer:
    """Keeps the last variable's ranks, so that the next click needs only one matrix product."""

    def __init__(self) -> None:
        self._key: object = None
        self._loaded: Loaded | None = None

    def question(self, layer: Any, recipe: Recipe, place: QgsPointXY) -> Question | None:
        if recipe.algorithm not in (algorithm.key for algorithm in ALGORITHMS):
            return None
        variable = _variable_shown(layer, recipe.values["VARIABLES"])
        return partial(
            self._answer, recipe, variable, _loader(recipe, variable), place.x(), place.y()
        )

    def _answer(
        self,
        recipe: Recipe,
        variable: str,
        load: "Callable[[Progress], Loaded]",
        lon: float,
        lat: float,
        progress: Progress,
    ) -> Answer:
        from ...algorithms.networks.neighbourhood import neighbourhood
        from ...reports.correlationmap import draw_neighbourhood
        from ...reports.layout import Figure, png

        paths = [*recipe.files["INPUT"], *recipe.files["LAYERS"]]
        stamps = [Path(path).stat().st_mtime_ns for path in paths]
        if self._loaded is None or self._key != (recipe, variable, stamps):
            self._loaded = None
            self._loaded, self._key = load(progress), (recipe, variable, stamps)
        ranks, circles = self._loaded
        found = neighbourhood(ranks, lon, lat, circles)
        lengths = [
            tr("{length:.1f} km at {threshold:g}", length=length, threshold=threshold)
            if length < float("inf")
            else tr("never falls to {threshold:g}", threshold=threshold)
            for threshold, length in zip(found.thresholds, found.length_km, strict=True)
        ]
        caption = tr(
            "{name} at longitude {lon:.3f}, latitude {lat:.3f}: {lengths}.",
            name=variable,
            lon=found.lon,
            lat=found.lat,
            lengths="; ".join(lengths),
        )
        figure = Figure("", partial(draw_neighbourhood, ranks.grid, found, stacked=True), 5.4, 3.9)
        return Answer(caption, png(figure, 130), list(found.circles().geometry))


def _variable_shown(layer: Any, variables: list[str]) -> str:
    """Bands are named for their variable, with at most a threshold or a k after it."""
    bands = layer.renderer().usesBands() if isinstance(layer, QgsRasterLayer) else []
    name = band_name(layer, bands[0]) if bands else ""
    return next((v for v in variables if v in (name, name.rpartition(" ")[0])), variables[0])


def _loader(recipe: Recipe, variable: str) -> "Callable[[Progress], Loaded]":
    """Reads the variable just as the correlation map would, with the recipe's settings."""
    algorithm = CorrelationMap()
    algorithm.initAlgorithm()
    context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
    parameters = {**recipe.values, "INPUT": recipe.files["INPUT"], "VARIABLES": variable}
    if "MASK" in recipe.areas:
        parameters["MASK"] = QgsVectorLayer("MultiPolygon?crs=EPSG:4326", "mask", "memory")
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromWkt(recipe.areas["MASK"]))
        parameters["MASK"].dataProvider().addFeatures([feature])
    parameters = with_defaults(algorithm, parameters)
    layers = LayerInputs(algorithm, parameters, context)
    placed = zip(recipe.files["LAYERS"], recipe.values["LAYER_CRS"], strict=True)
    layers.rasters["LAYERS"] = [RasterInput(variable, path, crs) for path, crs in placed]

    def load(progress: Progress) -> "Loaded":
        from ...processing.connectivity.anomaly_input import AnomalyInput
        from ...processing.connectivity.circle_input import read_circles
        from ...processing.run import Run

        with Run(algorithm, parameters, context, feedback, layers) as run:
            opening, reading = progress.split(1, 9)
            (ranks,) = AnomalyInput(run, opening).analyse(lambda ranks, _: ranks, reading)
            return ranks, read_circles(run)

    return load
