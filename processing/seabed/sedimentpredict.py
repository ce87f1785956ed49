"""`shelfsea:sedimentpredict`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...api.classes.keywords import SCHEME_NAMED
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import advanced, choice, number, raster_output, scheduler_parameter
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

_ESTIMATORS = {
    "expected": tr("Expected fractions"),
    "log_ratio": tr("Back-transformed mean log-ratio, as in the paper"),
}


class SedimentPredict(Algorithm):
    key = "sedimentpredict"
    function = staticmethod(api.sediment_predict)
    title = tr("Map sediment")
    section = SEABED
    keywords = tr("sediment, substrate, predict, EUNIS, Folk, habitat, uncertainty, mud, rock")
    needs = MODULES
    manual = (
        tr("Maps mud, sand and gravel, their classes and their uncertainty from a trained model."),
        tr(
            "Give the rasters that the model was trained on, in any order. Each cell gets its "
            "expected fractions, their 95% intervals and the probability of each class. The class "
            "maps show the most probable class. The report leads with the score to expect."
        ),
        tr(
            "The paper's estimator back-transforms the mean log-ratios, and classifies the result. "
            "It exaggerates whichever fraction is largest."
        ),
        APPLICABILITY_HELP,
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from model_parameters(tr('The file that "Train a sediment model" wrote.'))
        tooltip = tr("Expected fractions are unbiased. The paper's estimator is for comparison.")
        yield choice("ESTIMATOR", tr("Estimator"), tooltip, _ESTIMATORS)
        titles = {word: scheme.title for word, scheme in SCHEME_NAMED.items() if word != "eunis"}
        yield choice("FOLK_SCHEME", tr("Folk scheme"), tr("The classes of the Folk map."), titles)
        yield from rock_and_grid_parameters()
        tooltip = tr('In Folk 15, a sediment is "slightly gravelly" from this much gravel upwards.')
        yield advanced(number("TRACE", tr("Trace of gravel (%)"), tooltip))
        yield scheduler_parameter()

        yield raster_output("OUTPUT", tr("Fractions"), tr("Mud, sand and gravel in percent."))
        tooltip = tr("The lower end, upper end and width, for both log-ratios and each fraction.")
        yield raster_output("OUTPUT_INTERVALS", tr("95% intervals"), tooltip)
        tooltip = tr("1 mud and sandy mud, 2 sand and muddy sand, 3 coarse, 4 mixed, 5 rock.")
        yield raster_output("OUTPUT_EUNIS", tr("EUNIS classes"), tooltip)
        yield raster_output("OUTPUT_FOLK", tr("Folk classes"), tr("In the chosen Folk scheme."))
        tooltip = tr("From 0 to 1: a band for each EUNIS class, and then for each Folk class.")
        yield raster_output("OUTPUT_PROBABILITIES", tr("Class probabilities"), tooltip)
        tooltip = tr("The probability of the mapped class: a band for EUNIS and one for Folk.")
        yield raster_output("OUTPUT_CONFIDENCE", tr("Confidence"), tooltip)
        yield from last_outputs()

    def execute(self, run: "Run") -> None:
        show_maps(run, run.call(api.sediment_predict))
