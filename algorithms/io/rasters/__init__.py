"""Rasters: every one that Shelf Sea reads or writes passes through here."""

from ...raster import Raster
from .arrays import as_raster
from .maps import open_map
from .reading import (
    blaming,
    frame_of,
    open_raster,
    read_bands,
    require_place_on_earth,
)
from .sampling import values_at
from .writing import WriteBlock, raster_writer, write_raster

__all__ = [
    "Raster",
    "WriteBlock",
    "as_raster",
    "blaming",
    "frame_of",
    "open_map",
    "open_raster",
    "raster_writer",
    "read_bands",
    "require_place_on_earth",
    "values_at",
    "write_raster",
]
