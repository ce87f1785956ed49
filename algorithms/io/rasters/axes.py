"""Recognises the horizontal axes of a NetCDF variable or an array."""

import numpy as np

from ...errors import InputError
from ...grids.views import is_even
from ...translation import tr
from ..axis_names import Attributes, degrees_per, is_map_axis, is_position, text_of


def is_in_degrees(letter: str, name: object, attributes: Attributes) -> bool:
    """Whether this is longitude (`letter` is "x") or latitude ("y"), in degrees east or north."""
    units = text_of(attributes, "units")
    is_plain_angle = (
        name == letter and units.startswith("deg") and "standard_name" not in attributes
    )
    return (is_plain_angle or is_position(letter, name, attributes)) and degrees_per(units) == 1


def is_axis(letter: str, name: object, attributes: Attributes) -> bool:
    return is_position(letter, name, attributes) or is_map_axis(letter, name, attributes)


def edge_and_step(
    centres: np.ndarray, name: str, stated_edge: float = np.nan, stated_step: float = np.nan
) -> tuple[float, float]:
    """Where an axis begins, and the size of its cells.

    The stated ones are used if they fit, so that a map returns to exactly its own grid.
    """
    count = len(centres)
    step = (centres[-1] - centres[0]) / (count - 1) if count > 1 else stated_step
    if not (is_even(centres) if count > 1 else abs(step) > 0 and np.isfinite(centres[0])):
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
