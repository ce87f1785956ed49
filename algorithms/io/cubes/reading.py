"""Reads cubes in blocks of whole steps, on a thread that works ahead of the caller."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, partial
from threading import Event
from typing import TYPE_CHECKING, cast

import numpy as np

from ...errors import Cancelled
from ...parallel import slices
from ...progress import Progress
from .piece import Layout, Piece
from .tiles import Box, Tiles, tiles_of

if TYPE_CHECKING:
    from .cube import Cube

Block = tuple[np.ndarray, np.ndarray]
"""Step numbers, and their values: (steps, levels, cells)."""
_BoxIn = Callable[[Layout], tuple[Box, np.ndarray | None]]

_VALUES_PER_READ = 4_000_000
_VALUES_PER_TILE = 8_000_000
_VALUES_WORTH_SKIPPING = 200_000
_MOST_BYTES_OF_TILES = 400_000_000
_POLL_SECONDS = 0.1
# Of the time that a file with long chunks takes, this share goes into unpacking them.
_UNPACKING = 0.8


@dataclass(frozen=True, eq=False)
class ReadRequest:
    """What to read of a cube. By default, all `cells` and only the surface of the `levels`."""

    cube: "Cube"
    cells: np.ndarray | None = None
    levels: slice | None = None
    in_order: bool = False


@dataclass
class _Tally:
    """Shared with the thread that reads."""

    steps_done: float = 0
    is_over: Event = field(default_factory=Event)

    def add(self, steps: float) -> None:
        if self.is_over.is_set():
            raise Cancelled
        self.steps_done += steps


def read_blocks(
    wanted: Sequence[ReadRequest], progress: Progress
) -> Generator[tuple[int, Block], None, None]:
    """Yield the number of a cube with a block of it. Cubes that share files open each once."""
    tally, total = _Tally(), sum(len(own.cube.time) for own in wanted) or 1
    source = _in_turns(wanted, tally)
    progress.update(0)
    with ThreadPoolExecutor(1) as reader:
        try:
            coming = reader.submit(next, source, None)
            while True:
                while not wait([coming], _POLL_SECONDS).done:
                    progress.update(tally.steps_done / total)
                if not (block := coming.result()):
                    break
                share_done = tally.steps_done / total
                coming = reader.submit(next, source, None)
                yield block
                progress.update(share_done)
        finally:
            tally.is_over.set()
            reader.submit(source.close)  # GDAL's files belong to the thread that opened them.


def _in_turns(
    wanted: Sequence[ReadRequest], tally: _Tally
) -> Generator[tuple[int, Block], None, None]:
    """Read the cubes in turn. Each keeps its file open, so cubes that share it open it once."""
    boxes: dict[int, _BoxIn] = {}
    # Small blocks are joined, since each costs its user a fixed time.
    enough = _VALUES_PER_READ // max(4, len(wanted))
    with ExitStack() as stack:
        turns: deque[tuple[int, Iterator[Block], list[Block]]] = deque()
        for number, own in enumerate(wanted):
            box_in = boxes.setdefault(id(own.cells), cache(partial(_box_around, cells=own.cells)))
            turns.append((number, stack.enter_context(closing(_read(own, box_in, tally))), []))
        sizes = [0] * len(wanted)
        while turns:
            number, blocks, held = turn = turns.popleft()
            if block := next(blocks, None):
                turns.append(turn)
                held.append(block)
                sizes[number] += block[1].size
            if held and (block is None or sizes[number] >= enough):
                steps, values = zip(*held, strict=True)
                held.clear()
                sizes[number] = 0
                yield number, (_joined(steps), _joined(values))


def _read(wanted: ReadRequest, box_in: _BoxIn, tally: _Tally) -> Generator[Block, None, None]:
    cube = wanted.cube
    for steps in _visits(cube, wanted.in_order):
        piece, places = cube.pieces[cube.origins[steps[0], 0]], cube.origins[steps, 1]
        levels = wanted.levels or slice(piece.levels.surface, piece.levels.surface + 1)
        box, in_box = box_in(piece.layout)
        per_cell = (levels.stop - levels.start) * piece.levels_read
        step_values = per_cell * math.prod(part.stop - part.start for part in box)
        with piece.open() as read:
            for batch in _batches(piece, places, step_values):
                own = places[batch]
                span = slice(int(own.min()), int(own.max()) + 1)
                read_box = partial(_steps_in, partial(read, span, levels), own - span.start)
                most_cells = _VALUES_PER_TILE // (per_cell * (span.stop - span.start))
                if step_values <= per_cell * most_cells:
                    values = _take(read_box(box), in_box, axis=2)
                    tally.add(len(own))
                    yield steps[batch], values
                else:
                    tiles = list(tiles_of(piece, box, most_cells))
                    yield from _by_tiles(wanted, piece, steps[batch], read_box, tiles, tally)


def _by_tiles(
    wanted: ReadRequest,
    piece: Piece,
    steps: np.ndarray,
    read_box: Callable[[Box], np.ndarray],
    boxes: list[Box],
    tally: _Tally,
) -> Iterator[Block]:
    indices, tiles = _indices(piece.layout, wanted.cells), None
    # Cubes that are read in order are often read several side by side.
    most_bytes = _MOST_BYTES_OF_TILES // (4 if wanted.in_order else 1)
    for box in boxes:
        within = [(p.start <= i) & (i < p.stop) for p, i in zip(box, indices, strict=True)]
        if (cells := np.flatnonzero(np.logical_and.reduce(within))).size:
            values = read_box(box)
            values = _take(values, _places_in(box, [index[cells] for index in indices]), axis=2)
            shape = len(steps), values.shape[1], len(indices[0])
            tiles = tiles or Tiles(shape, values.dtype, most_bytes, piece.label)
            tiles.put(cells, values)
        tally.add(_UNPACKING * len(steps) / len(boxes))
    for part in slices(len(steps), max(1, _VALUES_PER_READ // (shape[1] * shape[2]))):
        tally.add((1 - _UNPACKING) * len(steps[part]))
        yield steps[part], cast(Tiles, tiles).at_steps(part)


def _steps_in(read: Callable[[Box], np.ndarray], kept: np.ndarray, box: Box) -> np.ndarray:
    """(steps, levels, cells of the box)."""
    values = _take(read(box), None if _are_all(kept, kept.max() + 1) else kept, axis=0)
    return values.reshape(*values.shape[:2], -1)


def _visits(cube: "Cube", in_order: bool) -> list[np.ndarray]:
    """The steps to read at each opening of a file."""
    piece, place = cube.origins.T
    steps = np.arange(len(piece)) if in_order else np.argsort(piece, kind="stable")
    ends = (np.diff(piece[steps]) != 0) | (in_order & (np.diff(place) < 0))
    return np.split(steps, np.flatnonzero(ends) + 1) if len(steps) else []


def _batches(piece: Piece, places: np.ndarray, step_values: int) -> Sequence[np.ndarray | slice]:
    """The steps of each read: whole chunks, since a compressed one is unpacked for any part of it.

    A read also ends where much is skipped, as between seasons.
    """
    if len(places) == 1:
        return [slice(1)]
    chunks = places // piece.chunk_steps
    skipped = (np.diff(chunks, prepend=chunks[0]) - 1) * piece.chunk_steps
    ends = skipped * piece.levels.count * len(piece.layout.grid) > _VALUES_WORTH_SKIPPING
    chunks_per_read = max(1, _VALUES_PER_READ // (piece.chunk_steps * step_values))
    batch = chunks // chunks_per_read * len(places) + ends.cumsum()
    return [np.flatnonzero(batch == number) for number in np.unique(batch)]


def _indices(layout: Layout, cells: np.ndarray | None) -> Sequence[np.ndarray]:
    """The cells' indices along each horizontal dimension of the stored array."""
    stored_at = layout.stored_at if cells is None else layout.stored_at[cells]
    return np.unravel_index(stored_at, layout.shape)


def _box_around(layout: Layout, cells: np.ndarray | None) -> tuple[Box, np.ndarray | None]:
    """The part of the stored array that holds `cells`, and their `_places_in` it."""
    indices = _indices(layout, cells)
    box = tuple(slice(int(index.min()), int(index.max()) + 1) for index in indices)
    return box, _places_in(box, indices)


def _places_in(box: Box, indices: Sequence[np.ndarray]) -> np.ndarray | None:
    """The cells' flat indices within the box. None if they are the whole box, in its order."""
    shape = [part.stop - part.start for part in box]
    within = [index - part.start for index, part in zip(indices, box, strict=True)]
    places = np.ravel_multi_index(within, shape)
    return None if _are_all(places, math.prod(shape)) else places


def _are_all(indices: np.ndarray, count: int) -> bool:
    return len(indices) == count and (count == 1 or bool((np.diff(indices) == 1).all()))


def _take(values: np.ndarray, indices: np.ndarray | None, axis: int) -> np.ndarray:
    return values if indices is None else values.take(indices, axis=axis)


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
