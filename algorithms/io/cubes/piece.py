"""What every file format has to tell about one variable in one file."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...grids.grid import Grid
from ...missing import Packing
from ...timeaxis import TimeAxis
from ...translation import tr

if TYPE_CHECKING:
    import xarray as xr

ReadBox = Callable[[slice, slice, tuple[slice, ...]], np.ndarray]
"""Takes steps, levels and a horizontal box; gives (steps, levels, *box) with NaN for no value."""


class Columns(NamedTuple):
    """The depth of each level below the sea surface, (steps or 1, levels, *box), in metres."""

    centre_m: np.ndarray
    top_m: np.ndarray
    bottom_m: np.ndarray


ReadColumns = Callable[[slice, tuple[slice, ...]], Columns]
"""Takes steps and a horizontal box."""


class NotACube(Exception):
    """A variable is not a gridded series. The message says why, to follow "because"."""


class NoSteps(NotACube):
    """It is fixed in time, or empty. Other files may hold a series of the same name."""


@dataclass(frozen=True, eq=False)
class Levels:
    """The vertical axis of one file, in its order.

    Levels that follow the bed, lie in the air or are in unknown `units` have no depths.
    """

    count: int
    surface: int
    depth_m: np.ndarray | None = None
    bounds_m: np.ndarray | None = None
    units: str = ""
    has_wrong_bounds: bool = False
    is_surface_assumed: bool = False
    is_in_air: bool = False

    @property
    def downwards(self) -> np.ndarray:
        """The numbers of the levels, from the surface to the bed."""
        if self.depth_m is not None:
            return np.argsort(self.depth_m)
        return np.arange(self.count)[:: 1 if 2 * self.surface < self.count else -1]

    @cached_property
    def signature(self) -> Hashable:
        """Equal for files that have the same levels."""
        arrays = (self.depth_m, self.bounds_m)
        numbers = [None if part is None else part.round(3).tobytes() for part in arrays]
        return self.count, self.surface, self.has_wrong_bounds, *numbers

    def require_depths(self, variable: str) -> np.ndarray:
        """The depth of each level, for work that needs more than the surface."""
        if self.depth_m is not None:
            return self.depth_m
        if self.units:
            raise InputError(
                tr(
                    '{variable} has its levels in "{units}", which cannot be read as depths in '
                    "the sea. Use the surface only, or give the levels in metres.",
                    variable=variable,
                    units=self.units,
                )
            )
        raise InputError(
            tr(
                "{variable} has no levels at fixed depths. Use the surface or the bottom, or give "
                "a 3-D variable with the depths, the thickness or the formula_terms of its levels.",
                variable=variable,
            )
        )

    def nearest(self, depth_m: float | None, variable: str) -> int:
        """The level for a depth, or the surface for None."""
        if not depth_m:
            return self.surface
        depths = self.require_depths(variable)
        offsets = np.abs(depths - depth_m)
        if offsets.min() > np.abs(np.diff(depths)).max(initial=1 + 0.1 * depth_m):
            raise InputError(
                tr(
                    "{variable} has no level near {depth:g} m: its levels run from {top:g} to "
                    "{bottom:g} m. Choose another DEPTH.",
                    variable=variable,
                    depth=depth_m,
                    top=depths.min(),
                    bottom=depths.max(),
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
    """`time` is in the file's order. Reads are cheapest in whole chunks."""

    path: str
    name: str
    layout: Layout
    time: TimeAxis
    open: Callable[[], AbstractContextManager[ReadBox]]
    levels: Levels = field(default_factory=lambda: Levels(1, 0))
    attributes: Mapping[str, Any] = field(default_factory=dict)
    chunk_steps: int = 1
    chunk_box: tuple[int, ...] = ()
    """The horizontal shape of a chunk; empty if rows are read one by one."""
    levels_read: int = 1
    """How many of the file's levels are read to give one."""
    columns: Callable[[], AbstractContextManager[ReadColumns]] | None = None
    """For levels whose depths may differ from place to place."""
    lender: "Piece | None" = None
    """The thickness behind `columns`, if that is in other files."""
    ends_at_bed: bool = False
    """Whether the last level lies on the bed everywhere, as sigma levels do."""
    packing: Packing = field(default_factory=Packing)
    """How the file stores its values."""
    horizontal: "Callable[[], xr.Dataset] | None" = None
    """Gives the input's own horizontal coordinates; None for a raster."""
    notes: tuple[str, ...] = ()
    """For the log: which values the file declares invalid."""
    members: Mapping[str, Callable[[], AbstractContextManager[ReadBox]]] = field(
        default_factory=dict
    )
    """Of an ensemble: how to `open` each member, by its name."""
    member: str = ""
    """The one of those that `open` reads."""

    @property
    def label(self) -> str:
        """The variable and its file, for a message."""
        return f"{self.name} ({Path(self.path).name})"


Found = dict[str, Piece | NotACube | None]
"""Every variable of a file by name: its piece, why it has none, or None if it is not wanted."""
