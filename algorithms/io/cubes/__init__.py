"""The cube reader: gridded series from NetCDF and raster files, however they are split up."""

from .cube import Cube, require_one_grid
from .labelled import labelled
from .search import CubeSource, find_sources, open_cubes

__all__ = ["Cube", "CubeSource", "find_sources", "labelled", "open_cubes", "require_one_grid"]
