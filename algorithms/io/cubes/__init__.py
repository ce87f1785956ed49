"""The cube reader: gridded series from NetCDF and raster files, however they are split up."""

from .common_grid import CommonGrid, coarsest_of
from .cube import Cube
from .labelled import labelled
from .search import CubeSource, find_sources, open_cubes

__all__ = [
    "CommonGrid",
    "Cube",
    "CubeSource",
    "coarsest_of",
    "find_sources",
    "labelled",
    "open_cubes",
]
