"""Shapes on a grid whose longitudes may run from 0 to 360, or past 180°."""

from collections.abc import Sequence

import numpy as np
import shapely
from pyproj import CRS

from .frame import Frame


def at_every_turn(shapes: Sequence[shapely.Geometry] | np.ndarray, frame: Frame) -> np.ndarray:
    """(shapes, copies): in degrees, each shape is repeated one turn to the west and to the east."""
    shapes = np.array(shapes, object)
    if not (frame.crs and CRS(frame.crs).is_geographic):
        return shapes[:, None]
    shifts = np.array([[-360, 0], [0, 0], [360, 0]])
    return np.column_stack([shapely.transform(shapes, shift.__add__) for shift in shifts])
