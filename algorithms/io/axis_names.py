"""Recognises horizontal coordinates by their names and attributes, for cubes and rasters alike."""

import re
from collections.abc import Mapping
from typing import Any

from ..units import WEST_OR_SOUTH, conversion_factor, same_units

Attributes = Mapping[Any, Any]

_POSITIONS = {"x": "longitude", "y": "latitude"}

_POSITION_NAMES = {
    "x": r"(nav_|geo|[tuxc])?lon(gitude|g|c|cell)?(_\w+|\d)?|glam[tuvf]|xt_ocean",
    "y": r"(nav_|geo|[tuxyc])?lat(itude|c|cell)?(_\w+|\d)?|gphi[tuvf]|yt_ocean",
}
_POSITION_UNITS = {"x": r"degrees?[_ ]?e(ast)?", "y": r"degrees?[_ ]?n(orth)?"}
_AXIS_NAMES = {
    "x": r"xc?|easting|rlon|projection_x_coordinate|grid_longitude",
    "y": r"yc?|northing|rlat|projection_y_coordinate|grid_latitude",
}
_DEGREES = r"deg|°|^lon|^lat|^(dd|e|n|east|north|unknown)$"


def declares_position(letter: str, attributes: Attributes) -> bool:
    """Whether CF's attributes say longitude (`letter` is "x") or latitude ("y")."""
    has_unit = re.fullmatch(_POSITION_UNITS[letter], text_of(attributes, "units"))
    return bool(has_unit) or text_of(attributes, "standard_name") == _POSITIONS[letter]


def is_position(letter: str, name: object, attributes: Attributes) -> bool:
    """Whether this is longitude or latitude, by its attributes or by a usual name."""
    is_named = re.fullmatch(_POSITION_NAMES[letter], str(name).lower()) is not None
    is_described = name in ("x", "y") and text_of(attributes, "long_name") == _POSITIONS[letter]
    is_rotated_pole = text_of(attributes, "standard_name").startswith("grid_")
    return not is_rotated_pole and (
        is_named or is_described or declares_position(letter, attributes)
    )


def is_map_axis(letter: str, name: object, attributes: Attributes) -> bool:
    """Whether this is the x or y of a map, in any CRS."""
    hints = str(name).lower(), text_of(attributes, "axis"), text_of(attributes, "standard_name")
    return any(re.fullmatch(_AXIS_NAMES[letter], hint) for hint in hints)


def degrees_per(units: str) -> float | None:
    """What turns an angle into degrees east or north; None for a unit of anything else.

    >>> [degrees_per(units) for units in ("", "decimal degrees", "degrees_west", "km")]
    [1.0, 1.0, -1.0, None]
    """
    if re.fullmatch(WEST_OR_SOUTH, units):
        return -1.0
    if re.search(_DEGREES, units) or same_units(units, "1"):
        return 1.0
    return conversion_factor(units, "degree")


def text_of(attributes: Attributes, key: str) -> str:
    return str(attributes.get(key, "")).strip().lower()
