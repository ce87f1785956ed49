"""The bathymetry parameters that the terrain algorithms share."""

from collections.abc import Iterator

from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import advanced, band, choice, number

MODULES = ("rasterio", "pyproj", "numba")

_POSITIVE = {
    "up": tr("Up: elevation, with the seabed below zero"),
    "down": tr("Down: depth, with the seabed above zero"),
    "automatic": tr("Automatic, for a raster that shows sea"),
    "declared": tr("Automatic, for a raster of sea or of land"),
}


def relief_parameters() -> Iterator[Definition]:
    tooltip = tr(
        "Automatic goes by the raster's attributes, names and values, and stops if they leave a "
        "doubt. The log states what was used."
    )
    yield choice("POSITIVE", tr("Values are positive"), tooltip, _POSITIVE)
    yield band("BAND", tr("Band"), tr("The band that holds the bathymetry; the first if not set."))
    tooltip = tr("1 for metres, 0.3048 for feet. If not set, the unit that the raster declares.")
    yield advanced(number("Z_FACTOR", tr("Metres per vertical unit"), tooltip))
    tooltip = tr("In metres above the raster's zero. Cells at or above it are land.")
    yield advanced(number("SEA_LEVEL", tr("Sea level"), tooltip))
