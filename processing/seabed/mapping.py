"""The parameters and layers that the algorithms which map a model share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterFile

from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import (
    SourceType,
    advanced,
    explained,
    features,
    number,
    raster,
    raster_output,
    report_output,
)
from .shared import predictors_parameter

if TYPE_CHECKING:
    from ...api.seabed.results import MapResult
    from ..run import Run

APPLICABILITY_HELP = tr(
    "Outside the area of applicability the predictors are unlike those at any sample, and "
    "the validation's scores do not hold."
)


def model_parameter(tooltip: str) -> Definition:
    model = QgsProcessingParameterFile(
        "MODEL", tr("Model"), fileFilter=tr("Sediment models (*.npz);;All files (*.*)")
    )
    return explained(model, tooltip)


def model_parameters(tooltip: str) -> Iterator[Definition]:
    yield model_parameter(tooltip)
    yield predictors_parameter(tr("Matched to the model's predictors by name, in any order."))


def rock_and_grid_parameters() -> Iterator[Definition]:
    tooltip = tr("Cells whose centres lie inside are rock, and get no other prediction.")
    yield features("ROCK_AREAS", tr("Rock polygons"), tooltip, SourceType.VectorPolygon)
    tooltip = tr("Cells of 0.5 or more in this raster are rock, so it may be a probability.")
    yield advanced(raster("ROCK_MASK", tr("Rock raster"), tooltip))
    tooltip = tr("For a model trained with rock points: from this probability up, it is rock.")
    yield advanced(number("ROCK_THRESHOLD", tr("Rock threshold"), tooltip))
    tooltip = tr("A raster on whose cells to map. By default, the model's own grid.")
    yield advanced(raster("GRID", tr("Grid"), tooltip))


def last_outputs() -> Iterator[Definition]:
    tooltip = tr("1 where the validation's scores hold, and 0 where the model extrapolates.")
    yield raster_output("OUTPUT_APPLICABILITY", tr("Area of applicability"), tooltip)
    tooltip = tr("How unlike the nearest sample a cell is; two samples are 1 apart on average.")
    yield raster_output("OUTPUT_DISSIMILARITY", tr("Dissimilarity index"), tooltip)
    tooltip = tr("From 0 to 1. Only a model trained with rock points gives it.")
    yield raster_output("OUTPUT_ROCK", tr("Probability of rock"), tooltip)
    yield report_output()


def show_maps(run: "Run", found: "MapResult") -> None:
    from ...api.seabed.mapping import outputs_of
    from ...ui.styles.sediment import present

    run.progress.inform(found.summary)
    outputs = outputs_of(found.overview.mapper.model)
    for product, title, style in present(found.overview):
        run.show_raster(outputs[product].upper(), title, style)
