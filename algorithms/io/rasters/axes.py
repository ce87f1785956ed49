"""Recognises the horizontal axes of a NetCDF variable or an array."""

import re
from collections.abc import Mapping

_DEGREES = {
    "x": r"lon(gitude|g)?|degrees?[_ ]?e(ast)?",
    "y": r"lat(itude)?|degrees?[_ ]?n(orth)?",
}
_PROJECTED = {
    "x": r"xc?|easting|projection_x_coordinate",
    "y": r"yc?|northing|projection_y_coordinate",
}


def is_in_degrees(letter: str, name: object, attributes: Mapping[str, object]) -> bool:
    """Whether this is longitude (`letter` is "x") or latitude ("y")."""
    is_rotated_pole = str(attributes.get("standard_name", "")).startswith("grid_")
    units = str(attributes.get("units", "")).lower()
    has_other_unit = bool(units) and not units.startswith("deg")
    return not (is_rotated_pole or has_other_unit) and _matches(_DEGREES[letter], name, attributes)


def is_axis(letter: str, name: object, attributes: Mapping[str, object]) -> bool:
    return _matches(f"{_DEGREES[letter]}|{_PROJECTED[letter]}", name, attributes)


def _matches(pattern: str, name: object, attributes: Mapping[str, object]) -> bool:
    hints = name, *(attributes.get(key, "") for key in ("standard_name", "units", "axis"))
    return any(re.fullmatch(pattern, str(hint).strip(), re.I) for hint in hints)
