"""Streams cubes in the order of time, several side by side, in batches of a fixed size."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import NoReturn

import numpy as np
from scipy.sparse import csr_array

from ..alignment import align, is_finer
from ..errors import InputError, listing
from ..grids.averaging import area_means
from ..grids.grid import Grid
from ..grids.regridding import overlaps_km2
from ..io.cubes import Cube
from ..io.cubes.bed import Zeros, is_stored_zero, sampled_steps, tell_of_zeros, where_zeros_are_dry
from ..memory import require_memory
from ..parallel import single_threaded_blas, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .variables import describes

_VALUES_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Field:
    """Some cells and levels of a cube. `land`, (levels, cells), marks values to read as gaps."""

    cube: Cube
    cells: np.ndarray
    levels: slice
    land: np.ndarray | None = None
    shares: csr_array | None = None
    """To average onto other cells: the share of each of those that each of `cells` covers."""

    @classmethod
    def on(
        cls, grid: Grid, cells: np.ndarray, cube: Cube, levels: slice, progress: Progress = SILENT
    ) -> "Field":
        """For cells of any grid. On another than the cube's, the values are averaged by area."""
        if grid.matches(cube.grid):
            return cls(cube, cells, levels)
        overlaps = overlaps_km2(grid, cube.grid, replace(progress, show=SILENT.show))[cells]
        if (own := np.unique(overlaps.indices)).size == 0:
            raise InputError(
                tr(
                    "{name} lies on another grid, which does not cover the regions. Give "
                    "variables of one area.",
                    name=cube.name,
                )
            )
        progress.inform(tr("{name} lies on another grid, and is averaged by area.", name=cube.name))
        shares = csr_array(overlaps[:, own] / grid.area_km2[cells, None])
        field = cls(cube, own, levels).without_zero_land("automatic", progress)
        return replace(field, shares=shares)

    @property
    def step_size(self) -> int:
        return len(self.cells) * (self.levels.stop - self.levels.start)

    def without_zero_land(self, zeros: Zeros, progress: Progress = SILENT) -> "Field":
        """Leave out land that is stored as 0: cells that are 0 in steps from the whole record.

        "automatic" does so only if the file does not mark it as missing, and never for a plain 0 of
        ice or snow, which is the value of open water.
        """
        if zeros == "values":
            return self
        is_automatic = zeros == "automatic"
        zero_is_a_value = is_automatic and describes(self.cube, r"(\b|_)(ice|snow)(\b|_)")
        land, quiet = np.ones((1, 1), bool), replace(progress, show=SILENT.show)
        # The first step nearly always settles it, and is far less to read.
        for steps in np.split(sampled_steps(self.cube), [1]):
            sample = replace(self, cube=self.cube.at_steps(steps))
            for number, values in zip(sample.cube.origins[:, 0], sample.each_step(), strict=True):
                progress.check()
                offset = self.cube.pieces[number].packing.offset
                land = land & is_stored_zero(values, offset, also_0=not zero_is_a_value)
                if not land.any():
                    return self
            if 0 in steps and is_automatic:
                land &= where_zeros_are_dry(self.cube, self.cells, self.levels, quiet)
                if not land.any():
                    return self
        if land.all():
            return self
        tell_of_zeros(self.cube, progress)
        return replace(self, land=land)

    def first_step(self) -> np.ndarray:
        """The values of the first step, (levels, cells)."""
        (values,) = replace(self, cube=self.cube.at_steps(slice(1))).each_step()
        return values

    def each_step(self) -> Generator[np.ndarray, None, None]:
        require_memory(
            16 * self.step_size,
            tr("One step of {name}", name=self.cube.name),
            tr("Choose a smaller region or fewer levels."),
        )
        with closing(self.cube.blocks(self.cells, self.levels, in_order=True)) as blocks:
            for _, block in blocks:
                if self.land is not None:
                    block[:, self.land] = np.nan
                yield from block if self.shares is None else _averaged(block, self.shares)


def _averaged(block: np.ndarray, shares: csr_array) -> np.ndarray:
    """A cell has a value if more than half of it is covered."""
    maps = block.reshape(-1, block.shape[2])
    is_covered = (shares @ ~np.isnan(maps).T).T > 0.5
    return np.where(is_covered, area_means(shares, maps), np.nan).reshape(*block.shape[:2], -1)


def batches(
    fields: Sequence[Field], progress: Progress = SILENT, first_step: int = 0
) -> Iterator[tuple[slice, list[np.ndarray]]]:
    """Yield steps with the values of each field, (steps, levels, cells).

    The fields have the same steps, which are numbered from `first_step`.
    """
    count = len(fields[0].cube.time)
    size = max(1, _VALUES_PER_BATCH // max(field.step_size for field in fields))
    with ExitStack() as stack:
        stack.enter_context(single_threaded_blas())  # Its threads would spin while files are read.
        streams = [stack.enter_context(closing(field.each_step())) for field in fields]
        for steps in slices(count, size):
            progress.update(steps.start / count)
            numbers = slice(first_step + steps.start, first_step + steps.stop)
            yield numbers, [_stack(list(islice(stream, size))) for stream in streams]


def _stack(steps: list[np.ndarray]) -> np.ndarray:
    return steps[0][None] if len(steps) == 1 else np.stack(steps)


def at_common_steps(cubes: Sequence[Cube], progress: Progress = SILENT) -> list[Cube]:
    """The cubes, cut to the steps that all of them have, wherever in its month each is stamped."""
    if all(np.array_equal(cube.time.days, cubes[0].time.days) for cube in cubes):
        return list(cubes)
    if any(is_finer(cube.time, other.time) for cube in cubes for other in cubes):
        _refuse_steps(cubes)
    shared = align({cube.name: cube.time for cube in cubes})
    if any(shared.is_averaged(cube.name) for cube in cubes):
        _refuse_steps(cubes)
    for cube in cubes:
        if len(cube.time) > len(shared.time):
            progress.warn(
                tr(
                    "{name}: {count} steps are left out, because another variable lacks them.",
                    name=cube.name,
                    count=len(cube.time) - len(shared.time),
                )
            )
    return [cube.at_steps(shared.members[cube.name].nonzero()[1]) for cube in cubes]


def _refuse_steps(cubes: Sequence[Cube]) -> NoReturn:
    spans = (
        tr(
            "{name} has {count} steps from {first} to {last}",
            name=cube.name,
            count=len(cube.time),
            first=cube.time.span()[0],
            last=cube.time.span()[1],
        )
        for cube in cubes
    )
    raise InputError(
        tr(
            "The variables need the same time steps, but {spans}. Give output of one run, "
            "at one frequency.",
            spans=listing(spans),
        )
    )
