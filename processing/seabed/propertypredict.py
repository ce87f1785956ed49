"""`shelfsea:propertypredict`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import raster_output, scheduler_parameter
from .mapping import (
    APPLICABILITY_HELP,
    last_outputs,
    model_parameters,
    rock_and_grid_parameters,
    show_maps,
)
from .shared import METHOD_SOURCE, MODULES

if TYPE_CHECKING:
    from ..run import Run


class PropertyPredict(Algorithm):
    key = "propertypredict"
    function = staticmethod(api.property_predict)
    title = tr("Map a seabed property")
    section = SEABED
    keywords = tr("predict, interpolate, habitat, uncertainty, carbon, species, hardness")
    needs = MODULES
    manual = (
        tr("Maps a number or a class, and its uncertainty, from a trained model."),
        tr(
            "Give the rasters that the model was trained on, in any order. A number gets its "
            "expected value and a 95% interval. A class gets the most probable one, with named "
            "codes from 1, and its probability. The report leads with the score to expect."
        ),
        APPLICABILITY_HELP,
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from model_parameters(tr('The file that "Train a model of a seabed property" wrote.'))
        yield from rock_and_grid_parameters()
        yield scheduler_parameter()

        tooltip = tr("The expected number, or the code of the most probable class.")
        yield raster_output("OUTPUT", tr("Map"), tooltip)
        tooltip = tr("For a number: the lower end, the upper end and the width.")
        yield raster_output("OUTPUT_INTERVALS", tr("95% intervals"), tooltip)
        tooltip = tr("For a class: a band for each one, from 0 to 1.")
        yield raster_output("OUTPUT_PROBABILITIES", tr("Class probabilities"), tooltip)
        tooltip = tr("For a class: the probability of the one that is mapped.")
        yield raster_output("OUTPUT_CONFIDENCE", tr("Confidence"), tooltip)
        yield from last_outputs()

    def execute(self, run: "Run") -> None:
        show_maps(run, run.call(api.property_predict))
