"""`api.select_predictors`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from ...algorithms.errors import InputError, listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterOutput, TableOutput
from ..result import Lazy, Result
from .keywords import FractionKeywords, SampleKeywords, Trees

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import xarray as xr

    from ...reports.layout import Report
    from .sample_input import SampleInput


class _Keywords(SampleKeywords, FractionKeywords):
    """target: In place of the three fractions, one field: a number or a class.
    thin: Keep only the smallest set whose validation error is nearly the least.
    trees: The number of trees in each forest.
    tolerance: How far above the least mean squared error the thinned set's may be, in percent.
    alpha: The level of the binomial tests, before it is divided by the number of predictors.
    rounds: Predictors that are undecided after this many rounds are tentative.
    output: A file for `table`.
    output_stack: A GeoTIFF of `stack`, or False to skip it.
    """

    mud: Sequence[str] = ()
    sand: Sequence[str] = ()
    gravel: Sequence[str] = ()
    target: str = ""
    thin: bool = False
    trees: Trees = 200
    tolerance: Annotated[float, Limits(0, 100)] = 2.0
    alpha: Annotated[float, Limits(1e-6, 0.5)] = 0.01
    rounds: Annotated[int, Limits(1, 1000)] = 100
    output: TableOutput = True
    output_stack: RasterOutput = True


class SelectionResult(Result):
    """table: A DataFrame with a row per predictor: its decision, importance and hits.
    kept: The names of the predictors that are kept, the most important first.
    stack: A DataArray of the kept rasters on one grid, which training takes. Or None.
    preview: A small copy of the stack's first band, with that band's name. Or None.
    left_out: The rows that could not be used, each with the reason.
    samples_used: The number of samples that were used.
    """

    table: "pd.DataFrame"
    kept: list[str]
    stack: "Lazy[xr.DataArray | None]" = Lazy()
    preview: "tuple[str, np.ndarray] | None"
    left_out: "pd.DataFrame"
    samples_used: int


@takes(_Keywords)
def select_predictors(given: _Keywords, job: Job) -> SelectionResult:
    """Find the predictors that tell more about the sediment, or a property, than chance does."""
    from ...algorithms.sediment.model import Training
    from ...algorithms.sediment.selection import boruta, selection_table, thin
    from .sample_input import SampleInput, read_settings
    from .target_input import read_fractions, read_property

    reading, testing, thinning, writing = job.progress.split(1, 20, 10 * given.thin, 2)
    rows = job.table_from(given.input)
    # Dialogs fill in the fractions by themselves, so a target overrides them.
    if given.target:
        target = read_property(given.target, given.categorical, rows, reading)
    elif given.mud or given.sand or given.gravel:
        target = read_fractions(given, rows, reading)
    else:
        raise InputError(tr("Choose the fields of mud, sand and gravel, or one TARGET."))
    samples = SampleInput(given, rows, target, job, reading)
    training = Training(samples.survey, read_settings(given, given.trees))
    tested = boruta(training, given.alpha, given.rounds, testing, job.executor)
    thinned = None
    if given.thin and len(tested.kept):
        thinned = thin(training, tested.kept, given.tolerance / 100, thinning, job.executor)
    table = selection_table(samples.survey.predictors, tested, (thinned or tested).kept)
    kept = table.predictor[table.kept].tolist()
    job.progress.inform(tr("Kept: {names}.", names=listing(kept, 60) or tr("none")))
    preview = _write_stack(samples, kept, job, writing) if job.wants("output_stack") else None
    job.save(output=table, output_left_out=samples.left_out)

    def report() -> "Report":
        from ...reports.seabed_selection import selection_report

        return selection_report(training, tested, thinned, table)

    return SelectionResult(
        table=table.reset_index(drop=True),
        kept=kept,
        stack=job.streamed_map("output_stack") if preview else lambda: None,
        preview=preview,
        left_out=samples.left_out,
        samples_used=len(samples.used),
        log=job.log(report),
    )


def _write_stack(
    samples: "SampleInput", kept: list[str], job: Job, progress: Progress
) -> "tuple[str, np.ndarray] | None":
    from ...algorithms.io.predictor_stack import write_stack

    bands = [band for name in kept for band in samples.bands if band.name == name]
    if not (bands and samples.grid):
        progress.warn(tr("There is no stack, since no raster is among the kept predictors."))
        return None
    return bands[0].name, write_stack(job.path("output_stack"), bands, samples.grid, progress)
