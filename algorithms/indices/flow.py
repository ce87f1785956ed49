"""What a variable of flow holds, and how it becomes a volume flux."""

from dataclasses import dataclass

import numpy as np

from ..io.cubes import Cube
from ..units import conversion_factor, unexpected_units
from .lattice import compass_at, dot, length, unit
from .variables import describes

SEA_WATER_KG_M3 = 1025.0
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
        if scale := transport_scale(cube):
            return cls(cube, scale, per_width=False, per_thickness=False)
        if scale := conversion_factor(cube.units, "m2/s"):
            return cls(cube, scale, per_width=True, per_thickness=False)
        if scale := conversion_factor(cube.units or "m/s", "m/s"):
            return cls(cube, scale, per_width=True, per_thickness=True)
        raise unexpected_units(cube.label, cube.units, "m/s, m³/s, kg/s")

    @property
    def is_geographic(self) -> bool:
        """Whether it points east or north, and not along the model's own axis."""
        return self.per_width and describes(self.cube, "eastward|northward")

    def across(self, side_km: np.ndarray) -> np.ndarray:
        """The factor from this flow to m³/s through each face; per metre of depth if a velocity."""
        return self.scale * (1000 * length(side_km) if self.per_width else np.ones(len(side_km)))


def transport_scale(cube: Cube) -> float | None:
    """The factor to m³/s from a transport of volume or of mass; None for any other variable."""
    if to_kg_s := conversion_factor(cube.units, "kg/s"):
        return to_kg_s / SEA_WATER_KG_M3
    return conversion_factor(cube.units, "m3/s")


def compass_parts(normal: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The eastward and the northward part of directions, (2, ...), with a slight turn ignored."""
    parts = np.array([dot(unit(normal), way) for way in compass_at(positions)])
    return parts if np.abs(parts).min(axis=0).max(initial=0) > _TURNED else np.rint(parts)
