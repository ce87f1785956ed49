"""The keywords that the functions on bathymetry share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

from ..job import Job
from ..keywords import Keywords, Limits, RasterLike

if TYPE_CHECKING:
    from ...algorithms.grids.blocks import Band

Direction = Literal["up", "down", "automatic", "declared"]


class BathymetryKeywords(Keywords):
    """positive: "up" for elevations, or "down" for depths. The other two follow the raster's
        attributes and names. If those say nothing and the values are above zero, "automatic"
        takes them for depths, and "declared" for heights of land.
    band: The number of the band that holds the bathymetry, from 1. By default the first.
    z_factor: Metres per vertical unit, such as 0.3048 for feet. By default the raster's own unit.
    sea_level: In metres above the raster's zero. Cells at or above it are land.
    """

    positive: Direction = "automatic"
    band: int | None = None
    z_factor: Annotated[float, Limits(1e-6)] | None = None
    sea_level: Annotated[float, Limits(-11000, 9000)] = 0.0


@contextmanager
def open_bathymetry(given: RasterLike, band: int | None, job: Job) -> Iterator["Band"]:
    from ...algorithms.io.blocks import open_band

    raster, number = job.raster_from(given), 1 if band is None else band
    with open_band(raster.source, raster.name, raster.crs, number, job.progress) as found:
        yield found
