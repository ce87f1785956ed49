"""The measures at one scale: their bands, how far they look, and their values in a block."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..grids.blocks import Block, within
from ..grids.frame import Frame
from ..grids.spacing import Spacing
from ..parallel import map_pieces
from ..progress import Progress
from ..translation import tr
from .bpi import bpi
from .scales import Ring, Window
from .windows import WindowMeasures

SURFACE_UNITS = {
    "slope": "°",
    "eastness": "",
    "northness": "",
    "roughness": "m",
    "rugosity": "",
    "plan_curvature": "1/m",
    "profile_curvature": "1/m",
    "max_curvature": "1/m",
}
NEAREST_NEIGHBOURS = Window(3, 3)
MOST_SURFACE_CELLS = 101
MOST_VRM_CELLS = 1001

_STRIP_ROWS = 64
TILE_SIDE = 256
"""The side of the tiles in a written GeoTIFF, in cells."""


class WindowStep:
    """The surface measures, or VRM, in one size of window."""

    def __init__(
        self, names: Sequence[str], window: Window, frame: Frame, spacing: Spacing
    ) -> None:
        is_vrm = "vrm" in names
        self._names, self._spacing = names, spacing
        self._is_horn = window == NEAREST_NEIGHBOURS
        self._halves = window.halves(spacing, MOST_VRM_CELLS if is_vrm else MOST_SURFACE_CELLS)
        a, b, _, d, e, _ = frame.transform[:6]
        self._axes = (np.array([[a, b], [d, e]]) / np.hypot([a, b], [d, e])).astype(np.float32)
        suffix = "" if self._is_horn and not is_vrm else f"_{window.label}"
        self.units = {name + suffix: SURFACE_UNITS.get(name, "") for name in names}
        self.reach = tuple((self._halves.max(axis=0) + 1).tolist())

    def measure(
        self,
        z: np.ndarray,
        near: Block,
        block: Block,
        progress: Progress,
        executor: Executor | None,
    ) -> Iterator[tuple[Block, np.ndarray]]:
        """Yield the measures of `block` in strips. `z` holds `near`: the block and its margin."""
        rows, columns = block
        strips = self._strips(rows)

        def work(strip: slice) -> np.ndarray:
            return self._window_measures(z, near, (strip, columns)).measure(self._names)

        top, waiting = rows.start, []
        for strip, values in zip(strips, map_pieces(work, strips, progress, executor), strict=True):
            waiting.append(values)
            if strip.stop % TILE_SIDE == 0 or strip.stop == rows.stop:
                yield (slice(top, strip.stop), columns), np.concatenate(waiting, axis=1)
                top, waiting = strip.stop, []

    def _strips(self, rows: slice) -> list[slice]:
        """Rows that share a window size, and are few enough to stay in the processor's cache."""
        changes = np.flatnonzero(np.diff(self._halves[rows], axis=0).any(axis=1)) + rows.start + 1
        height = _STRIP_ROWS if 4 * self.reach[0] <= _STRIP_ROWS else TILE_SIDE
        cuts = sorted({*range(rows.start, rows.stop, height), *changes.tolist(), rows.stop})
        return [slice(*ends) for ends in pairwise(cuts)]

    def _window_measures(self, z: np.ndarray, near: Block, block: Block) -> WindowMeasures:
        halves = self._halves[block[0].start].tolist()
        wanted = [
            (side.start - half - 1, side.stop + half + 1)
            for side, half in zip(within(block, near), halves, strict=True)
        ]
        present = z[tuple(slice(max(start, 0), stop) for start, stop in wanted)]
        margins = [
            (max(-start, 0), max(stop - length, 0))
            for (start, stop), length in zip(wanted, z.shape, strict=True)
        ]
        rows = np.arange(*wanted[0]) + near[0].start
        return WindowMeasures(
            np.pad(present, margins, constant_values=np.nan),
            self._spacing.width_m.take(rows, mode="clip"),
            self._spacing.height_m.take(rows, mode="clip"),
            halves[0],
            halves[1],
            self._axes,
            self._is_horn,
        )


class RingStep:
    """BPI in one disc or annulus."""

    def __init__(self, ring: Ring, frame: Frame, spacing: Spacing) -> None:
        self._ring, self._spacing = ring, spacing
        self.units = {f"bpi_{ring.label}": "m"}
        self.reach = ring.reach(spacing, frame.shape)
        height, width = ring.unit.cell_size(spacing)
        finest = [width.argmin()]
        outer, hole = ring.runs(height[finest], width[finest], self.reach)
        cells = np.maximum(2 * outer + 1, 0).sum() - np.maximum(2 * hole + 1, 0).sum()
        if cells < 2:
            raise InputError(
                tr(
                    "A BPI radius of {radius} takes in no other cell of this raster, whose cells "
                    "are {cell:.4g} m high. Check the radius and the unit of the scales.",
                    radius=ring.label.replace("_", "-"),
                    cell=np.median(spacing.height_m),
                )
            )

    def measure(
        self,
        z: np.ndarray,
        near: Block,
        block: Block,
        progress: Progress,
        executor: Executor | None,
    ) -> Iterator[tuple[Block, np.ndarray]]:
        core, spacing = within(block, near), self._spacing[block[0]]
        yield (
            block,
            bpi(np.ascontiguousarray(z), core, spacing, self._ring, progress, executor)[None],
        )


Step = WindowStep | RingStep
