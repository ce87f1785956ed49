"""Decides whether a bathymetry holds depths or elevations, and in which unit."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pyproj import CRS

from ..errors import InputError
from ..grids.blocks import Band
from ..grids.spacing import metres_per_map_unit
from ..translation import tr
from ..units import metres_per

UP, DOWN = 1, -1

HIGHEST_FLATS_M = 10.0
"""Tidal flats dry by less than this. A grid that reaches no higher has had its land cut out."""

_USUAL_FLATS_M = 5.0
_NEARLY_ALL = 0.9
_DEPTH_WORDS = re.compile(r"depth|sounding|profondeur|tiefe|diepte|profundidad|dybde|djup")
_ELEVATION_WORDS = re.compile(
    r"[eé]l[eé]v(?![eéi])|height|altitude|hoogte|h[oö]e?he|(?<![a-z])dem(?![a-z])"
)
_SEA_WORDS = re.compile(r"bath?[yi]|sea[ _-]?(bed|floor)|multibeam|mbes")
_NO_UNIT = {"", "1", "-", "unknown", "unspecified", "undefined", "none"}


class Positive(Enum):
    """The last two follow what the raster declares, and differ only if it declares nothing.

    `AUTOMATIC` then takes values above zero for depths, and `DECLARED` for heights of land.
    """

    UP = auto()
    DOWN = auto()
    AUTOMATIC = auto()
    DECLARED = auto()


@dataclass(frozen=True)
class ValueRange:
    """A band's values in metres, with the sign that the file gives them."""

    lowest: float
    highest: float
    share_positive: float
    """Among those that are not 0, which is often a filler for land."""
    share_zero: float
    has_gaps: bool

    @property
    def is_mostly_positive(self) -> bool:
        return self.share_positive >= _NEARLY_ALL

    @property
    def is_mostly_negative(self) -> bool:
        return self.share_positive <= 1 - _NEARLY_ALL

    @property
    def fits_depths_with_flats(self) -> bool:
        return self.lowest > -HIGHEST_FLATS_M and self.highest > 2 * max(-self.lowest, 0)

    @property
    def fits_elevations_with_flats(self) -> bool:
        return self.highest < HIGHEST_FLATS_M and -self.lowest > 2 * max(self.highest, 0)


def metres_per_unit(band: Band) -> float:
    """By the band's unit, or else by its vertical CRS. Without either, metres."""
    attributes, crs = band.attributes, band.frame.crs
    if attributes.units.strip().lower() not in _NO_UNIT:
        if metres := metres_per(attributes.units):
            return metres
        raise InputError(
            tr(
                '{name} is in "{units}", which is not a known unit of length. Choose another '
                "raster or band, or give the metres per vertical unit (Z_FACTOR).",
                name=band.name,
                units=attributes.units,
            )
        )
    if attributes.crs_metres_per_unit:
        return attributes.crs_metres_per_unit
    if crs and CRS(crs).is_projected and 0.3 < metres_per_map_unit(crs) < 0.31:
        raise InputError(
            tr(
                "The coordinates of {name} are in feet, and it does not state the unit of its "
                "values. Give the metres per vertical unit (Z_FACTOR): 0.3048 for feet, or 1 for "
                "metres.",
                name=band.name,
            )
        )
    return 1.0


def direction(band: Band, values: ValueRange, positive: Positive) -> int | None:
    """`UP` or `DOWN`; None if neither the file nor its values settle it."""
    if positive in (Positive.UP, Positive.DOWN):
        return UP if positive is Positive.UP else DOWN
    attributes = band.attributes
    if attributes.positive == "up":
        return UP
    if attributes.positive == "down":
        return DOWN if values.highest > 0 else None
    # From the strongest evidence. A CRS of heights is often attached for its datum alone.
    in_file = [attributes.standard_name, *attributes.names]
    if attributes.crs_positive == "down":
        in_file.append("depth")
    texts = [name.lower() for name in (*in_file, band.name, attributes.file_name)]
    is_named_sea = any(map(_SEA_WORDS.search, texts))
    # A seabed that is all above zero is more likely given as depths.
    is_dry_sea = is_named_sea and values.share_positive == 1
    for index, text in enumerate(texts):
        is_depth, is_elevation = _DEPTH_WORDS.search(text), _ELEVATION_WORDS.search(text)
        if is_depth and not is_elevation:
            return _of_named_depth(values, is_declared=index < len(in_file))
        if is_elevation and not is_depth:
            return None if is_dry_sea and index >= len(in_file) else UP
    if attributes.crs_positive == "up":
        return None if is_dry_sea else UP
    return _of_unnamed(values, shows_sea=is_named_sea or positive is Positive.AUTOMATIC)


def undecided(name: str, values: ValueRange) -> InputError:
    return InputError(
        tr(
            "{name} may hold depths or elevations: its values run from {lowest:.4g} to "
            "{highest:.4g} m, and its name and attributes do not settle it. Set whether the "
            "values are positive up or down (POSITIVE).",
            name=name,
            lowest=values.lowest,
            highest=values.highest,
        )
    )


def _of_named_depth(values: ValueRange, is_declared: bool) -> int | None:
    """Many rasters that are named depth hold negative numbers, so the values have a say."""
    if values.is_mostly_positive and values.fits_elevations_with_flats:
        return None
    if values.is_mostly_positive or values.fits_depths_with_flats:
        return DOWN if is_declared or not values.is_mostly_negative else None
    if values.is_mostly_negative or values.fits_elevations_with_flats:
        is_deeper_than_flats = values.lowest < -_USUAL_FLATS_M
        return UP if is_deeper_than_flats or values.highest <= 0 else None
    return DOWN if is_declared or values.lowest > -HIGHEST_FLATS_M else None


def _of_unnamed(values: ValueRange, shows_sea: bool) -> int | None:
    if values.lowest >= 0 and not shows_sea:
        return UP  # As in any elevation model of land.
    if values.is_mostly_positive:
        # If the negative values are large, these may also be elevations of land with a little sea.
        return DOWN if shows_sea and values.lowest > -HIGHEST_FLATS_M else None
    if values.fits_depths_with_flats:
        # These may also be elevations beside a shallow sea. Depths usually have nodata for land.
        signs_of_depth = values.has_gaps, values.share_positive > 0.5
        if any(signs_of_depth):
            return DOWN if shows_sea and all(signs_of_depth) else None
    return UP
