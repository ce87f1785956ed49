"""A cell of a connectivity map: its correlations, its length circles, or its covariance fit."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from qgis.core import QgsPointXY, QgsRasterLayer

from ... import api
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ...api.job import Item, Job, Value
from ..bands import band_name
from ..recipe import Recipe
from . import Answer, Question

_CONNECTIVITY = (
    *("anomalies", "lengthscales", "correlationmap"),
    *("networklengthscales", "regions", "variablegroups", "covariance", "stations"),
)


class CubeExplorer:
    """Keeps the last variable's series, so that the next click needs only one matrix product."""

    def __init__(self) -> None:
        self._key: object = None
        self._kept: list[Any] = []

    def question(self, layer: Any, recipe: Recipe, place: QgsPointXY) -> Question | None:
        if recipe.algorithm not in _CONNECTIVITY:
            return None
        variable = _variable_shown(layer, recipe.values["VARIABLES"])
        return partial(self._answer, recipe, variable, place.x(), place.y())

    def _answer(
        self, recipe: Recipe, variable: str, lon: float, lat: float, progress: Progress
    ) -> Answer:
        paths = [*recipe.files["INPUT"], *recipe.files["LAYERS"]]
        key = recipe, variable, [Path(path).stat().st_mtime_ns for path in paths]
        if self._key != key:
            self._key, self._kept = key, []
        keywords = recipe.cube_keywords()
        # The others are opened but not read: the coarsest of them sets the grid.
        names = [variable, *recipe.values["VARIABLES"]]
        keywords.update(variables=names, point=(lon, lat), job=_Click(progress, self._kept))
        if recipe.algorithm == "covariance":
            return _fit(recipe.keywords_for(api.covariance) | keywords)
        own_point = {"point_variable": "", "max_lag": 0}
        return _correlations(recipe.keywords_for(api.correlation_map) | keywords | own_point)


def _fit(keywords: dict[str, Any]) -> Answer:
    from ...reports.covariance import described_fit, draw_fit
    from ...reports.layout import Figure, png

    (found,), function = api.covariance(**keywords).cell_fits, keywords["function"]
    figure = Figure("", partial(draw_fit, found, function), 3.2, 3.9)
    return Answer(described_fit(found, function), png(figure, 130), found.outlines(function))


def _correlations(keywords: dict[str, Any]) -> Answer:
    from ...reports.correlationmap import draw_neighbourhood
    from ...reports.layout import Figure, png

    result = api.correlation_map(**keywords)
    (found,) = result.neighbourhoods
    lengths = [
        tr("{length:.1f} km at {threshold:g}", length=length, threshold=threshold)
        if length < float("inf")
        else tr("never falls to {threshold:g}", threshold=threshold)
        for threshold, length in zip(found.thresholds, found.length_km, strict=True)
    ]
    caption = tr(
        "{name} at longitude {lon:.3f}, latitude {lat:.3f}: {lengths}.",
        name=found.name,
        lon=found.lon,
        lat=found.lat,
        lengths="; ".join(lengths),
    )
    figure = Figure("", partial(draw_neighbourhood, result.grid, found, stacked=True), 5.4, 3.9)
    return Answer(caption, png(figure, 130), list(result.circles.geometry))


class _Click(Job):
    """A job without outputs, which reads its input only if `kept` is empty."""

    def __init__(self, progress: Progress, kept: list[Any]) -> None:
        super().__init__(progress)
        self._kept_input = kept

    def remember(
        self, read: Callable[[], tuple[Value, Iterable[Item]]]
    ) -> tuple[Value, Iterable[Item]]:
        if not self._kept_input:
            source, variables = read()
            self._kept_input += [source, list(islice(variables, 1))]
        return self._kept_input[0], self._kept_input[1]


def _variable_shown(layer: Any, variables: list[str]) -> str:
    """Bands are named for their variable, with at most a threshold or a k after it."""
    bands = layer.renderer().usesBands() if isinstance(layer, QgsRasterLayer) else []
    name = band_name(layer, bands[0]) if bands else ""
    return next((v for v in variables if v in (name, name.rpartition(" ")[0])), variables[0])
