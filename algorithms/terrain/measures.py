"""Takes terrain measures over a raster of any size, a block at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from math import prod

import numpy as np

from ..errors import InputError
from ..grids.blocks import Band, Block, blocks, squares, widened, within
from ..grids.spacing import ground_spacing
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..translation import tr
from .scales import Ring, Window
from .steps import NEAREST_NEIGHBOURS, SURFACE_UNITS, TILE_SIDE, RingStep, Step, WindowStep

_SMALLEST_BLOCK, _LARGEST_BLOCK = 1024, 3072
_BYTES_PER_CELL = 40


@dataclass(frozen=True)
class Measures:
    """What to measure. Each of `surface` is taken in each of `windows`, and 3 x 3 by default."""

    surface: Sequence[str] = tuple(SURFACE_UNITS)
    windows: Sequence[Window] = ()
    bpi_rings: Sequence[Ring] = ()
    vrm_windows: Sequence[Window] = ()
    standardise_bpi: bool = False


class Terrain:
    """The measures of one elevation band, in metres and positive up. Scales are checked at once.

    >>> from affine import Affine
    >>> from shelfsea.algorithms.grids.frame import Frame
    >>> ramp = np.tile([-30.0, -20, -10], (3, 1))
    >>> band = Band.of(ramp, Frame(Affine(10, 0, 5e5, 0, -10, 6e6), "EPSG:32631", 3, 3))
    >>> found = Terrain(band, Measures(["slope", "eastness"], bpi_rings=[Ring(1)])).arrays()
    >>> {name: round(float(values[1, 2]), 3) for name, values in found.items()}
    {'slope': 45.0, 'eastness': -1.0, 'bpi_1': 2.5}
    """

    def __init__(self, elevation: Band, measures: Measures, progress: Progress = SILENT) -> None:
        self._elevation, self._frame, self._measures = elevation, elevation.frame, measures
        spacing = ground_spacing(self._frame, elevation.name, progress)
        windows = (measures.windows or [NEAREST_NEIGHBOURS]) if measures.surface else []
        self._steps: list[Step] = [
            *(WindowStep(measures.surface, w, self._frame, spacing) for w in windows),
            *(RingStep(ring, self._frame, spacing) for ring in measures.bpi_rings),
            *(WindowStep(["vrm"], w, self._frame, spacing) for w in measures.vrm_windows),
        ]
        if not self._steps:
            raise InputError(
                tr("There is nothing to measure. Choose a measure and give it a size.")
            )
        self.units = {name: unit for step in self._steps for name, unit in step.units.items()}
        """The name and unit of each band, in order."""
        if measures.standardise_bpi:
            self.units |= {name: "" for name in self.units if name.startswith("bpi")}

        reach = np.max([step.reach for step in self._steps], axis=0)
        # Larger blocks for larger rings, so that the margin's share of the work stays small.
        self._block_size = int(
            np.clip(6 * reach.max() // 256 * 256, _SMALLEST_BLOCK, _LARGEST_BLOCK)
        )
        cells = np.minimum(self._block_size + 2 * reach, self._frame.shape).prod()
        remedy = tr("Give smaller BPI radii, or resample the bathymetry to larger cells.")
        require_memory(float(cells) * _BYTES_PER_CELL, tr("The largest radius"), remedy)

    def blocks(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Iterator[tuple[int, Block, np.ndarray]]:
        """Yield the index of a band, a block, and its values in that band and the next few.

        Blocks without any elevation are left out.
        """
        rings = [step for step in self._steps if isinstance(step, RingStep)]
        standardised = rings if self._measures.standardise_bpi else []
        learning, measuring = progress.split(len(standardised), len(self._steps) + 2)
        moments = self._moments(standardised, learning, executor) if standardised else {}
        names = list(self.units)
        for step, block, values in self._walk(self._steps, measuring, executor):
            if step in moments:
                mean, deviation = moments[step]
                values = (values - mean) / (deviation or 1)
            yield names.index(next(iter(step.units))), block, values

    def arrays(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> dict[str, np.ndarray]:
        """Every band by its name, for a raster that fits in memory."""
        stack = np.full((len(self.units), *self._frame.shape), np.nan, np.float32)
        for first, (rows, columns), values in self.blocks(progress, executor):
            stack[first : first + len(values), rows, columns] = values
        return dict(zip(self.units, stack, strict=True))

    def _walk(
        self, steps: Sequence[Step], progress: Progress, executor: Executor | None
    ) -> Iterator[tuple[Step, Block, np.ndarray]]:
        reach = np.max([step.reach for step in steps], axis=0).tolist()
        wanted = filter(self._elevation.may_have_data, blocks(self._frame, self._block_size))
        for block, block_progress in progress.each(list(wanted)):
            outer = widened(block, self._frame, *reach)
            z = self._elevation.read(outer)
            runs = _runs_with_data(block, ~np.isnan(z[within(block, outer)]))
            jobs = [(step, area) for step in steps for area in self._cheapest_cover(runs, step)]
            for (step, area), part in block_progress.each(jobs):
                near = widened(area, self._frame, *step.reach)
                for piece, values in step.measure(
                    z[within(near, outer)], near, area, part, executor
                ):
                    yield step, piece, values

    def _cheapest_cover(self, runs: list[Block], step: Step) -> list[Block]:
        """The runs, or one box around them all if their margins would cost more."""
        if not runs:
            return []
        rows, columns = (
            slice(min(side.start for side in sides), max(side.stop for side in sides))
            for sides in zip(*runs, strict=True)
        )

        def cost(areas: list[Block]) -> int:
            outers = (widened(area, self._frame, *step.reach) for area in areas)
            return sum(prod(side.stop - side.start for side in outer) for outer in outers)

        return min([(rows, columns)], runs, key=cost)

    def _moments(
        self, steps: Sequence[Step], progress: Progress, executor: Executor | None
    ) -> dict[Step, tuple[float, float]]:
        """The mean and standard deviation of each step's band over the whole raster."""
        sums = {step: np.zeros(3) for step in steps}
        for step, _, values in self._walk(steps, progress, executor):
            present = values[~np.isnan(values)].astype(float)
            sums[step] += present.size, present.sum(), np.square(present).sum()
        means = {step: totals[1:] / max(totals[0], 1) for step, totals in sums.items()}
        return {
            s: (float(m), float(max(square - m * m, 0) ** 0.5)) for s, (m, square) in means.items()
        }


def _runs_with_data(block: Block, has_data: np.ndarray) -> list[Block]:
    """In each row of the output's tiles, the unbroken runs of tiles that have data."""
    runs: list[Block] = []
    for tile in squares(block, TILE_SIDE):
        if has_data[within(tile, block)].any():
            rows, columns = tile
            if runs and runs[-1][0] == rows and runs[-1][1].stop == columns.start:
                columns = slice(runs.pop()[1].start, columns.stop)
            runs.append((rows, columns))
    return runs
