"""One variable through time, read on demand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError, listing
from ...grids.grid import Grid
from ...memory import require_memory
from ...progress import SILENT, Progress
from ...seamatrix import SeaMatrix
from ...timeaxis import TimeAxis
from ...translation import tr
from .piece import Levels, Piece

_VALUES_PER_READ = 4_000_000
_MOST_VALUES_PER_READ = 130_000_000
_VALUES_WORTH_SKIPPING = 200_000


@dataclass(frozen=True, eq=False)
class Cube:
    """`origins[step]` is the number of the piece that holds a step, and its place in there."""

    pieces: tuple[Piece, ...]
    time: TimeAxis
    origins: np.ndarray

    @property
    def name(self) -> str:
        return self.pieces[0].name

    @property
    def long_name(self) -> str:
        return str(self.pieces[0].attributes.get("long_name", self.name))

    @property
    def units(self) -> str:
        return str(self.pieces[0].attributes.get("units", ""))

    @property
    def grid(self) -> Grid:
        return self.pieces[0].layout.grid

    @property
    def levels(self) -> Levels:
        return self.pieces[0].levels

    def at_steps(self, steps: np.ndarray | slice) -> "Cube":
        return replace(self, time=self.time[steps], origins=self.origins[steps])

    def between(self, start: str = "", end: str = "") -> "Cube":
        """The steps from `start` to `end`, both included, each as 2001, 2001-06 or 2001-06-30."""
        if not (start or end):
            return self
        if not self.time.is_dated:
            raise InputError(
                tr("The steps of {name} have no dates. Leave START and END empty.", name=self.name)
            )
        first, last = _date_parts(start), _date_parts(end)
        dates = [(date.year, date.month, date.day) for date in self.time.dates]
        inside = np.array([d[: len(first)] >= first and d[: len(last)] <= last for d in dates])
        if not inside.any():
            raise InputError(
                tr(
                    "{name} has no step between START and END. It runs from {first} to {last}.",
                    name=self.name,
                    first=self.time.span()[0],
                    last=self.time.span()[1],
                )
            )
        return self.at_steps(inside)

    def blocks(
        self,
        cells: np.ndarray | None = None,
        levels: slice | None = None,
        depth_m: float | None = None,
        progress: Progress = SILENT,
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield step numbers with their values, (steps, levels, cells), a few megabytes at a time.

        Only the box around `cells` is read. Without `levels`, the one level nearest to `depth_m`
        is read, or the surface. Blocks come file by file, so not always in the order of time.
        """
        steps_done = 0
        for number, piece in enumerate(self.pieces):
            steps = np.flatnonzero(self.origins[:, 0] == number)
            if steps.size == 0:
                continue
            level = piece.levels.nearest(depth_m, self.name)
            chosen = levels or slice(level, level + 1)
            box, in_box = _box_around(piece, cells)
            step_values = np.prod([part.stop - part.start for part in box])
            step_values *= len(range(piece.levels.count)[chosen])
            places = self.origins[steps, 1]
            batch_of_step = _batches(piece, places, int(step_values))
            with piece.open() as read:
                for batch in np.unique(batch_of_step):
                    progress.update(steps_done / len(self.time))
                    wanted = places[batch_of_step == batch]
                    values = read(slice(int(wanted.min()), int(wanted.max()) + 1), chosen, box)
                    values = _take(values, wanted - wanted.min(), axis=0)
                    values = _take(values.reshape(*values.shape[:2], -1), in_box, axis=2)
                    yield steps[batch_of_step == batch], values
                    steps_done += len(wanted)

    def read_level(
        self,
        cells: np.ndarray | None = None,
        depth_m: float | None = None,
        progress: Progress = SILENT,
    ) -> np.ndarray:
        """All values at one depth, or at the surface, as float32 (time, cells)."""
        shape = len(self.time), len(self.grid if cells is None else cells)
        # Values, anomalies and ranks are held two at a time.
        require_memory(
            2 * 4 * shape[0] * shape[1],
            tr(
                "{name}, with {steps} steps of {cells} cells,",
                name=self.name,
                steps=shape[0],
                cells=shape[1],
            ),
            tr("Shorten the period with START and END, or choose a smaller area with MASK."),
        )
        values = np.empty(shape, np.float32)
        for steps, block in self.blocks(cells, None, depth_m, progress):
            values[steps] = block[:, 0]
        return values

    def sea_matrix(
        self,
        cells: np.ndarray | None = None,
        depth_m: float | None = None,
        progress: Progress = SILENT,
    ) -> SeaMatrix:
        """The series of the sea cells among `cells`."""
        values = self.read_level(cells, depth_m, progress)
        return SeaMatrix.of(self.name, values, self.time, self.grid, cells)


def require_one_grid(cubes: Sequence[Cube]) -> Grid:
    """The grid that all the cubes share."""
    sets: list[list[Cube]] = []
    for cube in cubes:
        home = next((found for found in sets if found[0].grid.matches(cube.grid)), None)
        if home is None:
            sets.append(home := [])
        home.append(cube)
    if len(sets) > 1:
        raise InputError(
            tr(
                "The variables lie on {count} different grids, and one map needs one grid. "
                "Set VARIABLES to one of these sets: {sets}.",
                count=len(sets),
                sets="; ".join(listing(cube.name for cube in found) for found in sets),
            )
        )
    return cubes[0].grid


def _date_parts(text: str) -> tuple[int, ...]:
    if not text:
        return ()
    parts = tuple(int(part) for part in re.findall(r"\d+", text)[:3])
    is_iso = re.fullmatch(r"\d{1,4}(-\d\d?(-\d\d?([T ].*)?)?)?", text)
    if not is_iso or not all(1 <= n <= most for n, most in zip(parts[1:], (12, 31), strict=False)):
        raise InputError(
            tr('"{text}" is not a date. Write it as 2001, 2001-06 or 2001-06-30.', text=text)
        )
    return parts


def _box_around(piece: Piece, cells: np.ndarray | None) -> tuple[tuple[slice, ...], np.ndarray]:
    """The part of the stored array that holds `cells`, and the place of each in that part."""
    stored_at = piece.layout.stored_at if cells is None else piece.layout.stored_at[cells]
    indices = np.unravel_index(stored_at, piece.layout.shape)
    box = tuple(slice(int(index.min()), int(index.max()) + 1) for index in indices)
    shape = [part.stop - part.start for part in box]
    return box, np.ravel_multi_index([index - index.min() for index in indices], shape)


def _batches(piece: Piece, places: np.ndarray, step_values: int) -> np.ndarray:
    """The read that takes each step. A read ends where much is skipped, as between seasons."""
    chunks = places // piece.chunk_steps
    skipped = (np.diff(chunks, prepend=chunks[0]) - 1) * piece.chunk_steps
    ends = skipped * piece.levels.count * len(piece.layout.grid) > _VALUES_WORTH_SKIPPING
    return places // _steps_per_read(piece.chunk_steps, step_values) * len(places) + ends.cumsum()


def _steps_per_read(chunk_steps: int, step_values: int) -> int:
    """Whole chunks where they fit, since a compressed chunk is unpacked for any part of it."""
    chunks = max(1, _VALUES_PER_READ // (chunk_steps * step_values))
    return max(1, min(chunks * chunk_steps, _MOST_VALUES_PER_READ // step_values))


def _take(values: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    """As `take`, without the copy when nothing would change."""
    is_all = np.array_equal(indices, np.arange(values.shape[axis]))
    return values if is_all else values.take(indices, axis=axis)
