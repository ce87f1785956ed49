"""The bathymetry parameters that the terrain algorithms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import advanced, band, choice, number

if TYPE_CHECKING:
    from ...algorithms.grids.blocks import Band
    from ...algorithms.progress import Progress
    from ...algorithms.terrain.relief import Relief
    from ..run import Run

MODULES = ("rasterio", "pyproj", "numba")

_POSITIVE = {
    "UP": tr("Up: elevation, with the seabed below zero"),
    "DOWN": tr("Down: depth, with the seabed above zero"),
    "AUTOMATIC": tr("Automatic: down if nine cells in ten are above zero"),
    "UP_UNLESS_DEPTH": tr('Up, unless its name has "depth" and its cells are above zero'),
}


def relief_parameters(positive: str) -> Iterator[Definition]:
    tooltip = tr("Which way the raster's values grow. The log states what was used.")
    default = list(_POSITIVE).index(positive)
    yield choice("POSITIVE", tr("Values are positive"), tooltip, _POSITIVE, default)
    yield band("BAND", tr("Band"), tr("The band that holds the bathymetry; the first if not set."))
    tooltip = tr("1 for metres, 0.3048 for feet, 0.01 for centimetres.")
    yield advanced(number("Z_FACTOR", tr("Metres per vertical unit"), tooltip, 1.0, 1e-6))
    tooltip = tr("In metres above the raster's zero. Cells at or above it are land.")
    yield advanced(number("SEA_LEVEL", tr("Sea level"), tooltip, 0.0, -11000.0, 9000.0))


@contextmanager
def open_bathymetry(run: "Run") -> Iterator["Band"]:
    from ...algorithms.io.blocks import open_band

    layer = run.rasters("INPUT")[0]
    with open_band(layer.source, layer.name, layer.crs, max(run.integer("BAND"), 1)) as found:
        yield found


def read_relief(run: "Run", bathymetry: "Band", progress: "Progress") -> "Relief":
    from ...algorithms.terrain.relief import Positive, survey_relief

    positive = Positive[run.choice("POSITIVE", _POSITIVE)]
    return survey_relief(bathymetry, positive, run.number("Z_FACTOR"), progress)
