"""One variable through time, read on demand."""

import math
import re
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ...errors import InputError, listing
from ...grids.grid import Grid
from ...memory import require_memory
from ...progress import SILENT, Progress
from ...seamatrix import SeaMatrix
from ...timeaxis import TimeAxis
from ...translation import tr
from .piece import Layout, Levels, Piece

Block = tuple[np.ndarray, np.ndarray]
"""Step numbers, and their values."""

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
    def member(self) -> str:
        """Its name in an ensemble, or empty."""
        return self.pieces[0].member

    @property
    def long_name(self) -> str:
        return str(self.pieces[0].attributes.get("long_name", self.name))

    @property
    def units(self) -> str:
        """As the files declare them. Some files of a series may declare none."""
        declared = (str(piece.attributes.get("units", "")) for piece in self.pieces)
        return next(filter(None, declared), "")

    @property
    def grid(self) -> Grid:
        return self.pieces[0].layout.grid

    @property
    def levels(self) -> Levels:
        """Those of the first step. Other files of the series may have other levels."""
        return self._first_piece.levels

    @property
    def label(self) -> str:
        """The variable and the file of its first step, for a message."""
        return self._first_piece.label

    @property
    def _first_piece(self) -> Piece:
        return self.pieces[self.origins[0, 0] if len(self.origins) else 0]

    def tell_level(self, depth_m: float | None, progress: Progress) -> None:
        """Log which of several levels is read. A depth that some file lacks is refused."""
        pieces = [self.pieces[number] for number in np.unique(self.origins[:, 0])]
        depths = set()
        for piece in pieces:
            level = piece.levels.nearest(depth_m, piece.label)
            if piece.levels.count > 1 and piece.levels.depth_m is not None:
                depths.add(round(piece.levels.depth_m[level], 1))
        if len(depths) == 1:
            progress.inform(tr("The level at {depth:.1f} m is used.", depth=depths.pop()))
        elif depths:
            progress.warn(
                tr(
                    "The files of {name} have different levels. Each is read at its own nearest "
                    "one ({depths} m), so the series may jump where they meet.",
                    name=self.name,
                    depths=listing(sorted(depths)),
                )
            )
        if any(piece.levels.is_surface_assumed for piece in pieces):
            progress.warn(
                tr(
                    "{name} does not say which of its levels is the surface, so the first is "
                    'used. If they count from the bed, number them and set positive to "up".',
                    name=self.label,
                )
            )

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
        in_order: bool = False,
    ) -> Generator[Block, None, None]:
        """Yield step numbers with their values, (steps, levels, cells), a few megabytes at a time.

        Only the box around `cells` is read. Without `levels`, the one level nearest to `depth_m`
        is read, or the surface. Blocks come file by file, unless they must be `in_order` of time.
        The next one is read while the caller works on the last.
        """
        source, steps_done = self._read(cells, levels, depth_m, in_order), 0
        progress.update(0)
        with ThreadPoolExecutor(1) as reader:
            try:
                coming = reader.submit(next, source, None)
                while block := coming.result():
                    coming = reader.submit(next, source, None)
                    yield block
                    steps_done += len(block[0])
                    progress.update(steps_done / len(self.time))
            finally:
                reader.submit(source.close)  # GDAL's files belong to the thread that opened them.

    def read_level(
        self,
        cells: np.ndarray | None = None,
        depth_m: float | None = None,
        progress: Progress = SILENT,
    ) -> np.ndarray:
        """All values at one depth, or at the surface, as float32 (time, cells)."""
        values = np.empty(self._shape_that_fits(cells), np.float32)
        for steps, block in self.blocks(cells, None, depth_m, progress):
            values[steps] = block[:, 0]
        return values

    def sea_matrix(
        self,
        cells: np.ndarray | None = None,
        depth_m: float | None = None,
        progress: Progress = SILENT,
    ) -> SeaMatrix:
        """The series of the sea cells among `cells`.

        Cells that are blank in the first block are not stored, until one of them has a value.
        """
        shape = self._shape_that_fits(cells)
        is_read = np.zeros(len(self.time), bool)
        for steps, block in self.blocks(cells, None, depth_m, progress):
            if not is_read.any():
                is_blank = np.isnan(block).all(axis=(0, 1))
                kept, land = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
                values = np.empty((shape[0], len(kept)), np.float32)
            elif not np.isnan(block.take(land, axis=2)).all():
                whole = np.full(shape, np.nan, np.float32)
                for step in np.flatnonzero(is_read):
                    whole[step, kept] = values[step]
                values, kept, land = whole, np.arange(shape[1]), land[:0]
            values[steps], is_read[steps] = _take(block[:, 0], kept, axis=1), True
        kept = kept if cells is None else cells[kept]
        return SeaMatrix.of(self.name, values, self.time, self.grid, kept)

    def _shape_that_fits(self, cells: np.ndarray | None) -> tuple[int, int]:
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
        return shape

    def _read(
        self, cells: np.ndarray | None, levels: slice | None, depth_m: float | None, in_order: bool
    ) -> Generator[Block, None, None]:
        box_in = cache(partial(_box_around, cells=cells))
        # Cubes that are read in order are often read several side by side.
        most_values = _MOST_VALUES_PER_READ // (4 if in_order else 1)
        for steps in self._visits(in_order):
            piece, places = self.pieces[self.origins[steps[0], 0]], self.origins[steps, 1]
            level = piece.levels.nearest(depth_m, piece.label)
            chosen = levels or slice(level, level + 1)
            box, in_box = box_in(piece.layout)
            step_values = math.prod(part.stop - part.start for part in box)
            step_values *= len(range(piece.levels.count)[chosen])
            batch_of_step = _batches(piece, places, step_values, most_values)
            with piece.open() as read:
                for batch in np.unique(batch_of_step):
                    wanted = places[batch_of_step == batch]
                    values = read(slice(int(wanted.min()), int(wanted.max()) + 1), chosen, box)
                    values = _take(values, wanted - wanted.min(), axis=0)
                    values = _take(values.reshape(*values.shape[:2], -1), in_box, axis=2)
                    yield steps[batch_of_step == batch], values

    def _visits(self, in_order: bool) -> list[np.ndarray]:
        """The steps to read at each opening of a file."""
        piece, place = self.origins.T
        steps = np.arange(len(piece)) if in_order else np.argsort(piece, kind="stable")
        ends = (np.diff(piece[steps]) != 0) | (in_order & (np.diff(place) < 0))
        return np.split(steps, np.flatnonzero(ends) + 1) if len(steps) else []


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


def _box_around(layout: Layout, cells: np.ndarray | None) -> tuple[tuple[slice, ...], np.ndarray]:
    """The part of the stored array that holds `cells`, and the place of each in that part."""
    stored_at = layout.stored_at if cells is None else layout.stored_at[cells]
    indices = np.unravel_index(stored_at, layout.shape)
    box = tuple(slice(int(index.min()), int(index.max()) + 1) for index in indices)
    shape = [part.stop - part.start for part in box]
    return box, np.ravel_multi_index([index - index.min() for index in indices], shape)


def _batches(piece: Piece, places: np.ndarray, step_values: int, most_values: int) -> np.ndarray:
    """The read that takes each step. A read ends where much is skipped, as between seasons."""
    chunks = places // piece.chunk_steps
    skipped = (np.diff(chunks, prepend=chunks[0]) - 1) * piece.chunk_steps
    ends = skipped * piece.levels.count * len(piece.layout.grid) > _VALUES_WORTH_SKIPPING
    steps_per_read = _steps_per_read(piece.chunk_steps, step_values, most_values)
    return places // steps_per_read * len(places) + ends.cumsum()


def _steps_per_read(chunk_steps: int, step_values: int, most_values: int) -> int:
    """Whole chunks where they fit, since a compressed chunk is unpacked for any part of it."""
    chunks = max(1, _VALUES_PER_READ // (chunk_steps * step_values))
    return max(1, min(chunks * chunk_steps, most_values // step_values))


def _take(values: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    """As `take`, without the copy when nothing would change."""
    is_all = len(indices) == values.shape[axis] and (np.diff(indices) == 1).all()
    return values if is_all else values.take(indices, axis=axis)
