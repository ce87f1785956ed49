"""A cell of a map of sediment or of another property, with its uncertainty."""

from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsPointXY

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..recipe import Recipe
from . import Answer, Question


def question(layer: Any, recipe: Recipe, place: QgsPointXY) -> Question | None:
    if recipe.algorithm == "propertypredict":
        return partial(_property_answer, recipe, layer.crs().toWkt(), place.x(), place.y())
    if recipe.algorithm != "sedimentpredict":
        return None
    shows_folk = Path(layer.source()) in map(Path, recipe.files.get("OUTPUT_FOLK", ()))
    return partial(_answer, recipe, shows_folk, layer.crs().toWkt(), place.x(), place.y())


def _answer(
    recipe: Recipe, shows_folk: bool, crs: str, lon: float, lat: float, progress: Progress
) -> Answer:
    import numpy as np
    import shapely

    from ...algorithms.sediment.samples import PARTS
    from ...algorithms.sediment.schemes import EUNIS, SCHEMES
    from ...reports.layout import Figure, png
    from ...reports.sediment_cell import describe_cell, draw_cell

    read = partial(_bands_at, recipe, crs, lon, lat)
    percent = np.array(list(read("OUTPUT").values()))
    if np.isnan(percent).any():
        raise InputError(tr("No sediment is mapped here: it is land, rock or outside the map."))
    ends = read("OUTPUT_INTERVALS")
    bounds = np.array([[ends[f"{p}_lower"], ends[f"{p}_upper"]] for p in PARTS]) if ends else None
    codes = read("OUTPUT_FOLK" if shows_folk else "OUTPUT_EUNIS")
    scheme = next((scheme for scheme in SCHEMES if scheme.key in codes), EUNIS)
    caption = describe_cell(
        percent,
        bounds,
        scheme.classes[int(codes[scheme.key]) - 1] if codes else None,
        read("OUTPUT_CONFIDENCE").get(scheme.key),
        is_extrapolated=0 in read("OUTPUT_APPLICABILITY").values(),
    )
    draw = partial(draw_cell, scheme, percent, bounds, recipe.values["TRACE"])
    return Answer(caption, png(Figure("", draw, 3.9, 3.9), 130), [shapely.Point(lon, lat)])


def _property_answer(
    recipe: Recipe, crs: str, lon: float, lat: float, progress: Progress
) -> Answer:
    import math

    import shapely

    from ...algorithms.io.rasters import open_raster
    from ...algorithms.io.rasters.categories import legends
    from ...reports.layout import png
    from ...reports.property_cell import class_cell, number_cell
    from ...reports.sediment_cell import with_caution

    read = partial(_bands_at, recipe, crs, lon, lat)
    ((name, value),) = read("OUTPUT").items()
    if math.isnan(value):
        raise InputError(tr("Nothing is mapped here: it is land, rock or outside the map."))
    with open_raster(recipe.files["OUTPUT"][0]) as dataset:
        legend = legends(dataset)[0]
    if legend:
        chances = read("OUTPUT_PROBABILITIES")
        figure = class_cell(legend, int(value), read("OUTPUT_CONFIDENCE").get(name), chances)
    else:
        figure = number_cell(name, value, list(read("OUTPUT_INTERVALS").values())[:2])
    caption = with_caution(figure.caption, 0 in read("OUTPUT_APPLICABILITY").values())
    return Answer(caption, png(figure, 130), [shapely.Point(lon, lat)])


def _bands_at(recipe: Recipe, crs: str, lon: float, lat: float, output: str) -> dict[str, float]:
    """By name; none if that output was skipped, or has since been deleted."""
    import numpy as np

    from ...algorithms.io.rasters import open_raster, values_at

    (path,) = recipe.files.get(output, [""])
    if output != "OUTPUT" and not Path(path).is_file():
        return {}
    with open_raster(path) as dataset:
        names, bands = dataset.descriptions, dataset.indexes
    values = values_at(path, crs, np.array([lon]), np.array([lat]), bands)
    return dict(zip(names, values[:, 0], strict=True))
