"""The predictor rasters and the grid, which training and mapping take alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...algorithms.grids.frame import Frame
from ...algorithms.io.predictors import PredictorBand, bands_of, finest, match, require_comparable
from ...algorithms.io.rasters import frame_of, open_raster
from ...algorithms.sediment.trained import SeabedModel
from ...algorithms.translation import tr
from ..job import Job


def predictor_bands(given: Any, job: Job) -> list[PredictorBand]:
    """Every band of some rasters, in order of name."""
    bands = [band for raster in job.rasters_from(given) for band in bands_of(raster, job.progress)]
    return sorted(bands, key=lambda band: band.name)


def bands_for(model: SeabedModel, given: Any, job: Job) -> list[PredictorBand]:
    """The band for each of a model's predictors."""
    matched = match([predictor.name for predictor in model.predictors], predictor_bands(given, job))
    return [
        replace(band, is_categorical=bool(predictor.categories))
        for band, predictor in zip(matched, model.predictors, strict=True)
    ]


def choose_grid(
    given: Any, bands: Sequence[PredictorBand], job: Job, stored: Frame | None = None
) -> Frame:
    """The grid of the raster `given`; else the model's `stored` one; else the finest band's."""
    if chosen := job.rasters_from(given):
        with open_raster(chosen[0].source) as dataset:
            grid, origin = frame_of(dataset, chosen[0].crs), chosen[0].name
    elif stored:
        grid, origin = stored, tr("the model")
    else:
        grid, origin = finest(bands).frame, finest(bands).name
    require_comparable(bands, grid)
    job.progress.inform(
        tr(
            "The predictors are aligned to the grid of {name}: {columns} by {rows} cells.",
            name=origin,
            columns=grid.columns,
            rows=grid.rows,
        )
    )
    return grid
