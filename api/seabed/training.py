"""From samples and rasters to a validated model, whatever its target."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from ...algorithms.errors import InputError
from ...algorithms.io.model_file import write_model
from ...algorithms.io.rock_points import predictors_at_rock
from ...algorithms.io.tables import Table
from ...algorithms.progress import SILENT, Progress
from ...algorithms.sediment.dependence import leading_dependences
from ...algorithms.sediment.model import Training
from ...algorithms.sediment.rock import fit_rock
from ...algorithms.sediment.survey import encode
from ...algorithms.sediment.trained import Method
from ...algorithms.sediment.validation import assess, rock_scores, sample_table, validate
from ...algorithms.translation import tr
from ...reports.seabed_words import model_summary
from ..job import Job
from .keywords import TrainKeywords
from .results import TrainResult
from .sample_input import SampleInput, read_settings
from .target_input import TargetInput

if TYPE_CHECKING:
    from ...reports.layout import Report


def train(given: TrainKeywords, table: Table, target: TargetInput, job: Job) -> TrainResult:
    method, has_report = Method(given.method), job.staged("output_report") is not None
    reading, fitting, for_rock, validating, writing, exploring = job.progress.split(
        1,
        14 if method is Method.ENSEMBLE else 8,
        3 * (given.rock_points is not None),
        2 if method is Method.ENSEMBLE else 8,
        1,
        2 * has_report,
    )
    samples = SampleInput(given, table, target, job, reading)
    rock_features = _read_rock(given, samples, job, reading)
    training = Training(samples.survey, replace(read_settings(given, given.trees), method=method))
    model, importance = training.fit(fitting, job.executor)
    rock, scores = None, []
    if rock_features is not None:
        known = samples.survey, rock_features, given.trees, given.seed
        rock, unseen = fit_rock(*known, for_rock, job.executor)
        scores = rock_scores(rock.is_rock, unseen)
    validations = validate(training, model, validating, job.executor)
    assessment = assess(validations, scores)
    model = replace(model, grid=samples.grid, rock=rock, assessment=assessment)
    if path := job.staged("output"):
        write_model(path, model, writing)

    points = sample_table(validations)
    points.insert(0, "row", samples.used + 1)
    if samples.survey.plane_km is not None:
        points.insert(1, "spatial_fold", training.split.folds + 1)
    # A report that is asked for later has no progress bar, and no threads of the job.
    threads = (exploring, job.executor) if has_report else (SILENT, None)
    curves = cache(partial(leading_dependences, model, importance.overall, *threads))

    def report() -> "Report":
        from ...reports.seabed_training import training_report

        return training_report(model, importance, validations, curves())

    found = TrainResult(
        model=model,
        metrics=assessment.table(),
        points=samples.located(points, samples.used),
        importance=importance.table(model.predictors, model.target.forest_names),
        left_out=samples.left_out,
        samples_used=len(samples.used),
        summary=model_summary(model),
        log=job.log(report),
    )
    job.save(
        output_metrics=found.metrics,
        output_points=found.points,
        output_importance=found.importance,
        output_left_out=found.left_out,
    )
    return found


def _read_rock(
    given: TrainKeywords, samples: SampleInput, job: Job, progress: Progress
) -> np.ndarray | None:
    """The features of each cell with a rock observation."""
    if given.rock_points is None:
        return None
    table, grid = job.table_from(given.rock_points), samples.grid
    if grid is None or given.predictor_fields:
        raise InputError(tr("To predict rock, every predictor must be a raster."))
    points = table.geometries_in(grid.crs)
    values = predictors_at_rock(points, samples.bands, grid, table.name, progress)
    return encode(samples.survey.predictors, values).features
