"""`shelfsea:sedimenttrain`"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, features, file_output, report_output, table_output
from .raster_input import METHOD_SOURCE, MODULES
from .sample_parameters import forest_parameters, read_settings, sample_outputs, sample_parameters

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.sediment.model import Training
    from ...algorithms.sediment.validation import Validation
    from ..run import Run
    from .sample_input import SampleInput


class SedimentTrain(Algorithm):
    key = "sedimenttrain"
    title = tr("Train a sediment model")
    section = SEABED
    keywords = tr("sediment, substrate, random forest, grab, grain size, validation, habitat")
    needs = MODULES
    manual = (
        tr("Learns mud, sand and gravel from samples and predictors, and validates the result."),
        tr(
            "Two random forests are grown on the log-ratios of the fractions. Give the model file "
            'and the same rasters to "Map sediment". A raster is known by its file\'s name, so '
            "their order does not matter."
        ),
        tr(
            "The model is scored out-of-bag, on a random third of the stations, and on spatial "
            "blocks. Random splits flatter clustered samples: the spatial score is the one to "
            "expect away from them. The saved model is fitted on all samples."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from sample_parameters()
        tooltip = tr("Places where rock was seen. The model then also predicts where rock is.")
        yield features(
            "ROCK_POINTS", tr("Rock observations"), tooltip, SourceType.VectorPoint, True
        )
        yield from forest_parameters(trees=1000)
        tooltip = tr('The trained model, for "Map sediment".')
        yield file_output("OUTPUT", tr("Model"), tooltip, tr("Sediment models (*.npz)"))
        tooltip = tr("A row for each validation, target and metric. Shares run from 0 to 1.")
        yield table_output("OUTPUT_METRICS", tr("Metrics"), tooltip)
        tooltip = tr("Each sample as measured, and as predicted while it was held out.")
        kind = SourceType.VectorPoint
        yield table_output("OUTPUT_POINTS", tr("Validation points"), tooltip, kind)
        tooltip = tr("Of each predictor in each forest, by node purity and by permutation.")
        yield table_output("OUTPUT_IMPORTANCE", tr("Importance"), tooltip, by_default=False)
        yield from sample_outputs()
        yield report_output()

    def execute(self, run: "Run") -> None:
        import pandas as pd

        from ...algorithms.io.model_file import write_model
        from ...algorithms.sediment.model import Training
        from ...algorithms.sediment.rock import fit_rock
        from ...algorithms.sediment.validation import rock_scores, validate
        from .sample_input import SampleInput

        wants_scores = run.outputs.wants("OUTPUT_METRICS", "OUTPUT_POINTS", "OUTPUT_REPORT")
        wants_report = run.outputs.wants("OUTPUT_REPORT")
        reading, fitting, for_rock, writing, validating, exploring = run.progress.split(
            1, 8, 3 * run.is_set("ROCK_POINTS"), 1, 8 * wants_scores, 2 * wants_report
        )
        samples = SampleInput(run, reading)
        rock_features = _read_rock(run, samples, reading)
        training = Training(samples.survey, read_settings(run))
        model, importance = training.fit(fitting, run.executor)
        model, scores = replace(model, grid=samples.grid), []
        if rock_features is not None:
            rock, unseen = fit_rock(
                samples.survey,
                rock_features,
                model.settings.trees,
                model.settings.seed,
                for_rock,
                run.executor,
            )
            model, scores = replace(model, rock=rock), rock_scores(rock.is_rock, unseen)
        write_model(run.outputs.path("OUTPUT"), model, writing)
        table = importance.table(model.predictors, model.settings.ratios.names)
        run.outputs.table("OUTPUT_IMPORTANCE", table, tr("Importance of predictors"))
        if not wants_scores:
            return

        validations = validate(training, model, validating, run.executor)
        metrics = pd.DataFrame([s for found in validations for s in found.scores()] + scores)
        run.outputs.table("OUTPUT_METRICS", metrics, tr("Sediment model metrics"))
        _write_points(run, samples, training, validations)
        if wants_report:
            from ...algorithms.sediment.dependence import leading_dependences
            from ...reports.sediment_training import training_report

            curves = leading_dependences(model, importance.overall, exploring, run.executor)
            run.write_report(training_report(training, importance, validations, metrics, curves))


def _read_rock(run: "Run", samples: "SampleInput", progress: Progress) -> "np.ndarray | None":
    """The features of each cell with a rock observation."""
    if not run.tables("ROCK_POINTS"):
        return None
    from ...algorithms.io.rock_points import predictors_at_rock
    from ...algorithms.sediment.survey import encode
    from ..features import GEOMETRY

    table, grid = run.tables("ROCK_POINTS")[0], samples.grid
    if grid is None or run.fields("PREDICTOR_FIELDS"):
        raise InputError(tr("To predict rock, every predictor must be a raster."))
    points = run.read(table, [], grid.crs)[GEOMETRY].to_numpy()
    values = predictors_at_rock(points, samples.bands, grid, table.name, progress)
    return encode(samples.survey.predictors, values).features


def _write_points(
    run: "Run", samples: "SampleInput", training: "Training", validations: "list[Validation]"
) -> None:
    from ...algorithms.sediment.validation import sample_table
    from ...ui.styles.vectors import Categories

    table = sample_table(validations)
    table.insert(0, "row", samples.used + 1)
    if training.blocks:
        table.insert(1, "spatial_fold", training.blocks.folds + 1)
        side = training.blocks.side_km
        run.progress.inform(tr("Spatial validation holds out blocks of {side:g} km.", side=side))
    entries = [(1, tr("EUNIS class right"), "#0072b2"), (0, tr("EUNIS class wrong"), "#e69f00")]
    style = Categories("is_right", entries)
    samples.hand_over("OUTPUT_POINTS", samples.used, table, tr("Validation points"), style)
