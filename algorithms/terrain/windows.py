"""The measures that are taken in a rectangular window around each cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import surface

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class WindowMeasures:
    """Cells that share one window size. Each measure is a property, so shared work is done once.

    `z`, `width_m` and `height_m` have a margin of half a window and one cell more. `axes` is the
    matrix that rotates a gradient from the raster's axes to east and north.
    """

    z: np.ndarray
    width_m: np.ndarray
    height_m: np.ndarray
    half_rows: int
    half_columns: int
    axes: np.ndarray
    is_horn: bool

    def measure(self, names: Sequence[str]) -> np.ndarray:
        """(names, rows, columns), with NaN exactly where the elevation is missing."""
        is_missing = np.isnan(self._inside(self.z[1:-1, 1:-1]))
        if is_missing.all():
            return np.full((len(names), *is_missing.shape), np.nan, np.float32)
        values = np.stack([getattr(self, name) for name in names], dtype=np.float32)
        np.copyto(values, np.nan, where=is_missing)
        return values

    @property
    def slope(self) -> np.ndarray:
        return np.arctan(self._steepness) * np.float32(180 / np.pi)

    @property
    def eastness(self) -> np.ndarray:
        return self._downhill(self.axes[0])

    @property
    def northness(self) -> np.ndarray:
        return self._downhill(self.axes[1])

    @property
    def roughness(self) -> np.ndarray:
        return surface.window_range(self._window_z, self.half_rows, self.half_columns)

    @property
    def rugosity(self) -> np.ndarray:
        ratio = surface.surface_ratio(self.z, self.width_m[1:-1], self.height_m[1:-1])
        has_no_triangle = np.isnan(ratio) & ~np.isnan(self.z[1:-1, 1:-1])
        if has_no_triangle.any():
            along, down = self._horn[0][:, has_no_triangle]
            ratio[has_no_triangle] = np.sqrt(1 + along**2 + down**2)
        if self.is_horn:
            return self._inside(ratio)
        is_present = ~np.isnan(ratio)
        return self._sum(np.where(is_present, ratio, 0)) / np.maximum(self._sum(is_present), 1)

    @property
    def plan_curvature(self) -> np.ndarray:
        return self._curvatures[0]

    @property
    def profile_curvature(self) -> np.ndarray:
        return self._curvatures[1]

    @property
    def max_curvature(self) -> np.ndarray:
        return self._curvatures[2]

    @property
    def vrm(self) -> np.ndarray:
        """Cells whose neighbours do not fix a plane have no normal, and are skipped."""
        gradient, is_fixed = self._horn
        x, y, up = (self._sum(part) for part in surface.unit_normals(gradient, is_fixed))
        count = self._sum(is_fixed)
        resultant = np.sqrt(x * x + y * y + up * up) / np.maximum(count, 1)
        return np.where((count > 0) & (resultant < 1 - _ROUNDING), 1 - resultant, 0)

    @cached_property
    def _horn(self) -> tuple[np.ndarray, np.ndarray]:
        return surface.horn_gradient(self.z, self.width_m[1:-1], self.height_m[1:-1])

    @cached_property
    def _window_z(self) -> np.ndarray:
        return np.ascontiguousarray(self.z[1:-1, 1:-1])

    @cached_property
    def _derivatives(self) -> np.ndarray:
        rows = slice(self.half_rows + 1, -self.half_rows - 1)
        sizes = self.width_m[rows], self.height_m[rows]
        return surface.quadratic_fit(self._window_z, *sizes, self.half_rows, self.half_columns)

    @cached_property
    def _curvatures(self) -> np.ndarray:
        return surface.curvatures(self._derivatives)

    @cached_property
    def _gradient(self) -> np.ndarray:
        gradient = self._inside(self._horn[0]) if self.is_horn else self._derivatives[:2]
        return gradient.astype(np.float32)

    @cached_property
    def _steepness(self) -> np.ndarray:
        return np.sqrt(self._gradient[0] ** 2 + self._gradient[1] ** 2)

    def _downhill(self, axis: np.ndarray) -> np.ndarray:
        """0 on level ground, which faces no way."""
        rise = axis[0] * self._gradient[0] + axis[1] * self._gradient[1]
        return -rise / np.where(self._steepness > _ROUNDING, self._steepness, np.inf)

    def _inside(self, values: np.ndarray) -> np.ndarray:
        return values[..., self.half_rows : -self.half_rows, self.half_columns : -self.half_columns]

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return surface.window_sum(
            values.astype(float, copy=False), self.half_rows, self.half_columns
        )
