"""The parameters of the gridded series, which are the same in every algorithm that takes one."""

from collections.abc import Iterator

from qgis.core import QgsProcessingParameterDefinition

from ..algorithms.translation import tr
from .parameters import (
    SourceType,
    advanced,
    choice,
    features,
    layers,
    offering,
    text,
    variable,
)

CUBE_MODULES = ("xarray", "cftime", "h5netcdf", "h5py", "rasterio", "pyproj", "shapely")

ANOMALIES = {
    "automatic": tr("Automatic"),
    "none": tr("None (raw values)"),
    "running": tr("Running scores"),
    "climatology": tr("Remove monthly climatology and trend"),
    "trend": tr("Remove trend"),
    "smooth": tr("Remove curved trend and drifting seasons"),
}


def file_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    tooltip = tr(
        "NetCDF files or multi-band rasters, in any order; or a folder, or a wildcard such as "
        "sst_*.nc. Give this or layers."
    )
    yield layers("INPUT", tr("Gridded series (files)"), tooltip, SourceType.File)
    tooltip = tr("Raster layers of the project whose bands are time steps. Give this or files.")
    yield layers("LAYERS", tr("Gridded series (layers)"), tooltip, SourceType.Raster)


def variables_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr("Names as in the files, separated by commas. Empty means every gridded series.")
    return offering("variables", text("VARIABLES", tr("Variables"), tooltip))


def variable_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr("The name as in the files. It can be left empty if they hold only one series.")
    return variable("VARIABLE", tr("Variable"), tooltip)


def depth_parameter(tooltip: str = "") -> QgsProcessingParameterDefinition:
    tooltip = tooltip or tr(
        'In metres, or "bottom" for the deepest level of each water column. Empty means the '
        "surface. Of fixed levels the nearest is used; those that follow the bed are interpolated."
    )
    return offering("depth", text("DEPTH", tr('Depth (m, or "bottom")'), tooltip))


def extent_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    """The period and the mask."""
    tooltip = tr("A year, month or day, such as 2001, 2001-06 or 2001-06-30. It is included.")
    yield advanced(offering("date", text("START", tr("Start of the period"), tooltip)))
    yield advanced(offering("date", text("END", tr("End of the period"), tooltip)))
    tooltip = tr("Only the cells whose centres lie in these polygons are analysed.")
    yield features("MASK", tr("Mask"), tooltip, SourceType.VectorPolygon)


def anomaly_parameter(tooltip: str) -> QgsProcessingParameterDefinition:
    return choice("ANOMALY", tr("Anomalies"), tooltip, ANOMALIES)
