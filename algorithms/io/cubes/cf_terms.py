"""Reads the variables that place the levels of another, at that variable's own points."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from ...missing import HUGE
from .cf_horizontal import Dimensions
from .sources import ReadPart

# ROMS keeps its depths at the rho points. Along these dimensions, the others lie between two.
_STAGGERED = ("xi_u", "eta_v", "xi_psi", "eta_psi")
_ROMS_POINTS = re.compile(r"(?<=_)(u|v|psi)$")


@dataclass(frozen=True, eq=False)
class Points:
    """Where a variable's values lie. `order` names its time, level and horizontal dimensions.

    FVCOM's currents lie in triangles, whose `corners`, (3, triangles), count its nodes from 1.
    """

    order: Dimensions
    corners: xr.Variable | None = None

    @classmethod
    def of(cls, variables: Mapping[Hashable, xr.Variable], order: Dimensions) -> "Points":
        corners = variables.get("nv")
        return cls(order, corners if corners is not None and order[-1] in corners.dims else None)

    def can_read(self, term: xr.Variable) -> bool:
        known = {*self.order, *(self._along(term, name) for name in self.order[2:])}
        return all(name in known or size == 1 for name, size in term.sizes.items())

    def read(
        self, read_part: ReadPart, term: xr.Variable, steps: slice, box: tuple[slice, ...]
    ) -> np.ndarray:
        """As floats that broadcast to (steps, levels, *box)."""
        along_time, vertical, *horizontal = self.order
        order = [along_time, vertical, *(self._along(term, name) for name in horizontal)]
        chosen: dict[Hashable, slice | int] = {d: 0 for d in term.dims if d != vertical}
        chosen[along_time] = steps
        for name, own, part in zip(horizontal, order[2:], box, strict=True):
            if own not in term.dims or own == name:
                chosen[own] = part
            elif self.corners is not None:
                chosen[own] = slice(0, term.sizes[own])
            else:
                stop = min(part.stop + (name in _STAGGERED), term.sizes[own])
                chosen[own] = slice(part.start, stop)
        stored = read_part(term, chosen)
        values = stored.transpose(*(name for name in order if name in stored.dims)).values
        values = values.astype(np.float32).reshape([stored.sizes.get(name, 1) for name in order])
        values[np.abs(values) >= HUGE] = np.nan
        for axis, (name, part) in enumerate(zip(horizontal, box, strict=True), start=2):
            if order[axis] != name:
                values = self._between(read_part, values, axis, part)
        return values

    def _along(self, term: xr.Variable, name: Hashable) -> Hashable:
        """The term's dimension that stands for a horizontal one of the variable."""
        rho = _ROMS_POINTS.sub("rho", str(name))
        other = "node" if self.corners is not None else rho
        return other if name not in term.dims and other in term.dims else name

    def _between(
        self, read_part: ReadPart, values: np.ndarray, axis: int, part: slice
    ) -> np.ndarray:
        name = self.order[axis]
        if self.corners is not None:
            corners = read_part(self.corners, {name: part}).transpose(name, ...).values
            return values[..., corners.astype(int) - 1].mean(axis=-1)
        if name not in _STAGGERED:
            return values
        before = np.arange(part.stop - part.start)
        return (values.take(before, axis) + values.take(before + 1, axis, mode="clip")) / 2
