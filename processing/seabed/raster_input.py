"""The predictor rasters and the grid, which training and prediction take alike."""

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterMultipleLayers,
    QgsProcessingUtils,
)

from ...algorithms.translation import tr
from ..parameters import SourceType, layers

if TYPE_CHECKING:
    from ...algorithms.grids.frame import Frame
    from ...algorithms.io.predictors import PredictorBand
    from ..run import Run

MODULES = ("numba", "rasterio", "pyproj", "shapely")
METHOD_SOURCE = tr("The method follows Stephens and Diesing (2015), PLoS ONE.")


def predictors_parameter(tooltip: str, optional: bool) -> QgsProcessingParameterMultipleLayers:
    return layers("PREDICTORS", tr("Predictor rasters"), tooltip, SourceType.Raster, optional)


def read_bands(run: "Run", name: str) -> "list[PredictorBand]":
    """Every band of a parameter's rasters, in order of name."""
    from ...algorithms.io.predictors import bands_of
    from ...algorithms.io.rasters import Raster

    temporary = QgsProcessingUtils.tempFolder()
    bands = [
        band
        for raster in run.rasters(name)
        for band in bands_of(
            Raster(
                raster.name,
                raster.source,
                raster.crs,
                (),
                Path(raster.source).is_relative_to(temporary),
            )
        )
    ]
    return sorted(bands, key=lambda band: band.name)


def choose_grid(run: "Run", bands: "list[PredictorBand]", stored: "Frame | None" = None) -> "Frame":
    """GRID's; or else the one stored in a model; or else the finest predictor's."""
    from ...algorithms.io.predictors import finest, require_comparable

    if chosen := read_bands(run, "GRID"):
        grid, origin = chosen[0].frame, run.rasters("GRID")[0].name
    elif stored:
        grid, origin = stored, tr("the model")
    else:
        grid, origin = finest(bands).frame, finest(bands).name
    require_comparable(bands, grid)
    run.progress.inform(
        tr(
            "The predictors are aligned to the grid of {name}: {columns} by {rows} cells.",
            name=origin,
            columns=grid.columns,
            rows=grid.rows,
        )
    )
    return grid
