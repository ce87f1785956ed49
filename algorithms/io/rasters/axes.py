"""Recognises the horizontal axes of a NetCDF variable or an array."""

import re
from collections.abc import Mapping

import numpy as np

from ...errors import InputError
from ...translation import tr

# As a share of a cell. Coordinates that were stored as float32 are never quite even.
_UNEVENNESS = 0.05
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


def edge_and_step(
    centres: np.ndarray, name: str, stated_edge: float = np.nan, stated_step: float = np.nan
) -> tuple[float, float]:
    """Where an axis begins, and the size of its cells.

    The stated ones are used if they fit, so that a map returns to exactly its own grid.
    """
    count = len(centres)
    step = (centres[-1] - centres[0]) / (count - 1) if count > 1 else stated_step
    offsets = np.abs(centres - centres[0] - step * np.arange(count))
    if not offsets.max() < _UNEVENNESS * abs(step):
        raise irregular(name)
    edge = centres[0] - step / 2
    skipped = np.round((edge - stated_edge) / stated_step)
    fitted = stated_edge + skipped * stated_step
    if abs(step - stated_step) * count + abs(edge - fitted) < 1e-6 * abs(step):
        return float(fitted), float(stated_step)
    return float(edge), float(step)


def irregular(name: str) -> InputError:
    return InputError(
        tr(
            "The coordinates of {name} are not evenly spaced along two axes, so it is not a "
            "raster. Interpolate it to a regular grid, for example with Raster > Projections > "
            "Warp.",
            name=name,
        )
    )


def _matches(pattern: str, name: object, attributes: Mapping[str, object]) -> bool:
    hints = (
        name,
        *(attributes.get(key, "") for key in ("standard_name", "long_name", "units", "axis")),
    )
    return any(re.fullmatch(pattern, str(hint).strip(), re.I) for hint in hints)
