"""`api.next_samples`"""

from collections.abc import Sequence
from dataclasses import field
from os import PathLike
from typing import TYPE_CHECKING, Annotated

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterLike, ReportKeywords, TableLike, TableOutput
from ..result import Result, as_features

if TYPE_CHECKING:
    import geopandas as gpd

    from ...algorithms.sediment.trained import SeabedModel
    from ...reports.layout import Report
    from ..seabed.results import TrainResult


class _Keywords(ReportKeywords):
    """model: A model's file, or the result of training, or its `model`.
    predictors: The rasters, which are matched to the model's predictors by name.
    count: The number of positions to propose.
    area: Polygons. The positions lie inside them, and are chosen to improve the map there.
    grid: A raster on whose cells to choose. By default, the model's own grid.
    output: A file for `points`.
    """

    model: "str | PathLike[str] | TrainResult | SeabedModel" = field(kw_only=False)
    predictors: "RasterLike | Sequence[RasterLike]" = field(kw_only=False)
    count: Annotated[int, Limits(1, 1000)] = 20
    area: "TableLike | None" = None
    grid: "RasterLike | None" = None
    output: TableOutput = True


class NextSamplesResult(Result):
    """points: A GeoDataFrame in the grid's CRS, with `rank`, `longitude`, `latitude`, the share
    of the map's error variance that each is expected to remove as `gain`, the model's
    `uncertainty` there, the `distance_km` to the nearest sample, and whether it is `applicable`.
    """

    points: "gpd.GeoDataFrame"


@takes(_Keywords)
def next_samples(given: _Keywords, job: Job) -> NextSamplesResult:
    """Propose ranked positions at which new samples would improve a model's map most."""
    from ...algorithms.survey_design.proposals import propose
    from ..seabed.mapping import model_from
    from ..seabed.raster_input import bands_for, choose_grid
    from .candidates import candidate_cells

    model = model_from(given.model, job)
    if model.plane is None:
        job.progress.warn(
            tr(
                "The model holds no positions, so the proposals go by the predictors alone and "
                "may lie beside old samples. Train it again on samples with positions."
            )
        )
    bands = bands_for(model, given.predictors, job)
    grid = choose_grid(given.grid, bands, job, model.grid)
    area = next(iter(job.tables_from(given.area)), None)
    _, reading, choosing = job.progress.split(1, 3, 26)
    places, features = candidate_cells(model, bands, grid, area, given.count, reading)
    found = propose(model, features, places, given.count, choosing, job.executor)
    points = as_features(found.table(), grid.crs)
    job.save(output=points)

    def report() -> "Report":
        from ...reports.nextsamples import next_samples_report

        return next_samples_report(found)

    return NextSamplesResult(points=points, log=job.log(report))
