"""What a variable of flow holds, and how it becomes a volume flux."""

from dataclasses import dataclass

import numpy as np

from ..io.cubes import Cube
from .lattice import dot, east_and_north, length, unit
from .variables import describes, find_scale, unit_scale

SEA_WATER_KG_M3 = 1025.0
TRANSPORT_UNITS = {"m3s": 1.0, "sv|sverdrups?|1e6m3s": 1e6, "kgs": 1 / SEA_WATER_KG_M3}
_VELOCITY_UNITS = {"ms|": 1.0, "cms": 0.01}
_PER_WIDTH_UNITS = {"m2s": 1.0}
# A grid that is turned by less than this, about 1°, runs east and north.
_TURNED = 0.02


@dataclass(frozen=True, eq=False)
class Flow:
    """One component of velocity, of transport per metre of width, or of transport per cell."""

    cube: Cube
    scale: float
    per_width: bool
    per_thickness: bool

    @classmethod
    def of(cls, cube: Cube) -> "Flow":
        if scale := find_scale(cube, TRANSPORT_UNITS):
            return cls(cube, scale, False, False)
        if scale := find_scale(cube, _PER_WIDTH_UNITS):
            return cls(cube, scale, True, False)
        return cls(cube, unit_scale(cube, _VELOCITY_UNITS, "m/s, m³/s, kg/s"), True, True)

    @property
    def is_geographic(self) -> bool:
        """Whether it points east or north, and not along the model's own axis."""
        return self.per_width and describes(self.cube, "eastward|northward")

    def across(self, side_km: np.ndarray) -> np.ndarray:
        """The factor to m³/s through faces of these sides; per metre of depth for a velocity."""
        return self.scale * (1000 * length(side_km) if self.per_width else np.ones(len(side_km)))


def compass_parts(normal: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The eastward and the northward part of directions, (2, ...), with a slight turn ignored."""
    parts = np.array([dot(unit(normal), way) for way in east_and_north(positions)])
    return parts if np.abs(parts).min(axis=0).max(initial=0) > _TURNED else np.rint(parts)
