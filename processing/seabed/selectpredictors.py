"""`shelfsea:selectpredictors`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputString

from ...algorithms.errors import listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import advanced, number, raster_output, report_output, switch, table_output
from .raster_input import METHOD_SOURCE, MODULES
from .sample_parameters import forest_parameters, read_settings, sample_outputs, sample_parameters

if TYPE_CHECKING:
    from ..run import Run
    from .sample_input import SampleInput


class SelectPredictors(Algorithm):
    key = "selectpredictors"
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
            "set that predicts spatial blocks nearly as well as the best one. The kept rasters "
            "come as one stack, ready for training."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from sample_parameters()
        tooltip = tr("Keep only the smallest set whose validation error is nearly the least.")
        yield switch("THIN", tr("Thin the confirmed predictors"), tooltip, False)
        yield from forest_parameters(trees=200)
        tooltip = tr("How far above the least mean squared error the thinned set's may be.")
        yield advanced(number("TOLERANCE", tr("Thinning tolerance (%)"), tooltip, 2.0, 0.0, 100))
        tooltip = tr("Of the binomial tests, before it is divided by the number of predictors.")
        yield advanced(number("ALPHA", tr("Significance level"), tooltip, 0.01, 1e-6, 0.5))
        tooltip = tr("Predictors that are undecided after this many rounds are tentative.")
        yield advanced(number("ROUNDS", tr("Most rounds"), tooltip, 100, 1, 1000))
        tooltip = tr("A row per predictor: its decision, importance, hits, and whether it is kept.")
        yield table_output("OUTPUT", tr("Decisions"), tooltip)
        tooltip = tr("The kept rasters on one grid, a band each.")
        yield raster_output("OUTPUT_STACK", tr("Kept predictors"), tooltip)
        yield from sample_outputs()
        yield QgsProcessingOutputString("KEPT", tr("Names of the kept predictors"))
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.sediment.model import Training
        from ...algorithms.sediment.selection import boruta, selection_table, thin
        from .sample_input import SampleInput

        reading, testing, thinning, writing = run.progress.split(1, 20, 10 * run.switch("THIN"), 2)
        samples = SampleInput(run, reading)
        training = Training(samples.survey, read_settings(run))
        tested = boruta(training, run.number("ALPHA"), run.integer("ROUNDS"), testing, run.executor)
        thinned = None
        if run.switch("THIN") and len(tested.kept):
            tolerance = run.number("TOLERANCE") / 100
            thinned = thin(training, tested.kept, tolerance, thinning, run.executor)
        table = selection_table(samples.survey.predictors, tested, (thinned or tested).kept)
        run.outputs.table("OUTPUT", table, tr("Predictor selection"))
        kept = table.predictor[table.kept].tolist()
        run.outputs.values["KEPT"] = ",".join(kept)
        run.progress.inform(tr("Kept: {names}.", names=listing(kept, 60) or tr("none")))
        if run.outputs.wants("OUTPUT_STACK"):
            _write_stack(run, samples, kept, writing)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.sediment_selection import selection_report

            run.write_report(selection_report(training, tested, thinned, table))


def _write_stack(run: "Run", samples: "SampleInput", kept: list[str], progress: Progress) -> None:
    from ...algorithms.io.sediment_maps import write_stack
    from ...ui.styles.rasters import Ramp

    bands = [band for name in kept for band in samples.bands if band.name == name]
    if not (bands and samples.grid):
        progress.warn(tr("There is no stack, since no raster is among the kept predictors."))
        return
    first = write_stack(run.outputs.path("OUTPUT_STACK"), bands, samples.grid, progress)
    title = tr("Kept predictors: {band}", band=bands[0].name)
    run.outputs.raster("OUTPUT_STACK", title, Ramp.over(first))
