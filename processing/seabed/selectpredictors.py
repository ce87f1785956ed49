"""`shelfsea:selectpredictors`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputString

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import (
    advanced,
    grain_fields,
    number,
    raster_output,
    report_output,
    switch,
    table_output,
)
from .shared import METHOD_SOURCE, MODULES
from .training import (
    forest_parameters,
    predictor_parameters,
    sample_outputs,
    samples_parameter,
    show_left_out,
    target_parameter,
)

if TYPE_CHECKING:
    from ..run import Run


class SelectPredictors(Algorithm):
    key = "selectpredictors"
    function = staticmethod(api.select_predictors)
    title = tr("Select sediment predictors")
    section = SEABED
    keywords = tr("sediment, Boruta, feature selection, importance, random forest, thinning")
    needs = MODULES
    manual = (
        tr("Finds the predictors that tell more about the sediment than chance does (Boruta)."),
        tr(
            "In each round, forests are grown on the predictors and on shuffled copies of them. A "
            "predictor that beats the best copy significantly often is confirmed, and one that "
            "significantly seldom does is rejected."
        ),
        tr(
            "With many samples Boruta confirms nearly everything. Thinning then keeps the smallest "
            "set that predicts held-out areas nearly as well as the best one. The kept rasters "
            "come as one stack, ready for training."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield samples_parameter()
        yield from grain_fields()
        yield target_parameter(tr("Or one other field to learn"))
        yield from predictor_parameters()
        tooltip = tr("Keep only the smallest set whose validation error is nearly the least.")
        yield switch("THIN", tr("Thin the confirmed predictors"), tooltip)
        yield from forest_parameters(has_fractions=True)
        tooltip = tr("How far above the least mean squared error the thinned set's may be.")
        yield advanced(number("TOLERANCE", tr("Thinning tolerance (%)"), tooltip))
        tooltip = tr("Of the binomial tests, before it is divided by the number of predictors.")
        yield advanced(number("ALPHA", tr("Significance level"), tooltip))
        tooltip = tr("Predictors that are undecided after this many rounds are tentative.")
        yield advanced(number("ROUNDS", tr("Most rounds"), tooltip))
        tooltip = tr("A row per predictor: its decision, importance, hits, and whether it is kept.")
        yield table_output("OUTPUT", tr("Decisions"), tooltip)
        tooltip = tr("The kept rasters on one grid, a band each.")
        yield raster_output("OUTPUT_STACK", tr("Kept predictors"), tooltip)
        yield from sample_outputs()
        yield QgsProcessingOutputString("KEPT", tr("Names of the kept predictors"))
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.select_predictors)
        run.outputs.table("OUTPUT", found.table, tr("Predictor selection"))
        run.outputs.values["KEPT"] = ",".join(found.kept)
        show_left_out(run, found.left_out, found.samples_used)
        if found.preview:
            band, image = found.preview
            title = tr("Kept predictors: {band}", band=band)
            run.show_raster("OUTPUT_STACK", title, Ramp.over(image))
