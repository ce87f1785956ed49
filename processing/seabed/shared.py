"""What all the algorithms of seabed models share."""

from qgis.core import QgsProcessingParameterMultipleLayers

from ...algorithms.translation import tr
from ..parameters import SourceType, layers

MODULES = ("numba", "rasterio", "pyproj", "shapely", "geopandas")
METHOD_SOURCE = tr(
    "The method builds on Stephens and Diesing (2015), PLoS ONE, and validates as Linnenbrink et "
    "al. (2024) propose."
)


def predictors_parameter(tooltip: str) -> QgsProcessingParameterMultipleLayers:
    return layers("PREDICTORS", tr("Predictor rasters"), tooltip, SourceType.Raster)
