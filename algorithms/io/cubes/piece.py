"""What every file format has to tell about one variable in one file."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...errors import InputError
from ...grids.grid import Grid
from ...timeaxis import TimeAxis
from ...translation import tr

ReadBox = Callable[[slice, slice, tuple[slice, ...]], np.ndarray]
"""Takes steps, levels and a horizontal box; gives (steps, levels, *box) with NaN for no value."""


class NotACube(Exception):
    """A variable is not a gridded series. The message says why, to follow "because"."""


@dataclass(frozen=True, eq=False)
class Levels:
    """The vertical axis, in the file's order. Terrain-following levels have no depths."""

    count: int
    surface: int
    depth_m: np.ndarray | None = None
    bounds_m: np.ndarray | None = None

    def nearest(self, depth_m: float | None, variable: str) -> int:
        """The level for a depth, or the shallowest for None."""
        if not depth_m:
            return self.surface
        if self.depth_m is None:
            raise InputError(
                tr(
                    "{variable} has no levels at fixed depths, so it cannot be read at "
                    "{depth:g} m. Leave DEPTH empty for the surface.",
                    variable=variable,
                    depth=depth_m,
                )
            )
        offsets = np.abs(self.depth_m - depth_m)
        if offsets.min() > np.abs(np.diff(self.depth_m)).max(initial=1 + 0.1 * depth_m):
            raise InputError(
                tr(
                    "{variable} has no level near {depth:g} m: its levels run from {top:g} to "
                    "{bottom:g} m. Choose another DEPTH.",
                    variable=variable,
                    depth=depth_m,
                    top=self.depth_m.min(),
                    bottom=self.depth_m.max(),
                )
            )
        return int(offsets.argmin())


@dataclass(frozen=True, eq=False)
class Layout:
    """A grid, and where in a file's horizontal array of `shape` each of its cells is stored."""

    grid: Grid
    shape: tuple[int, ...]
    stored_at: np.ndarray


@dataclass(frozen=True, eq=False)
class Piece:
    """`time` is in the file's order. Reads are cheapest in multiples of `chunk_steps`."""

    path: str
    name: str
    layout: Layout
    time: TimeAxis
    open: Callable[[], AbstractContextManager[ReadBox]]
    levels: Levels = field(default_factory=lambda: Levels(1, 0))
    attributes: Mapping[str, Any] = field(default_factory=dict)
    chunk_steps: int = 1
    stored_zero: float = 0.0
    """What a 0 in the file is unpacked to. Some models write land so."""
