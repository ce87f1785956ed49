"""Takes the undeclared missing-value codes out of a series, with one verdict for all its files."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ...missing import MissingCodes
from ...parallel import slices
from ...progress import Progress
from .piece import Piece, ReadBox
from .tiles import tiles_of

_FEWEST_VALUES = 100_000
_MOST_VALUES = 2_000_000


def without_codes(pieces: Sequence[Piece], progress: Progress) -> list[Piece]:
    """The pieces of one variable, which now read its codes as NaN."""
    kinds = {(len(piece.time), piece.layout, piece.chunk_steps): piece for piece in pieces}
    alike = {key: list(_parts(piece)) for key, piece in kinds.items()}
    parts = [(p, *part) for p in pieces for part in alike[len(p.time), p.layout, p.chunk_steps]]
    most_levels = max(piece.levels.count for piece in pieces)

    def read_part(number: int) -> np.ndarray:
        progress.check()
        level, part = divmod(number, len(parts))
        piece, steps, box = parts[part]
        if level >= piece.levels.count:
            return np.empty(0)
        with piece.open() as read:
            return read(steps, slice(level, level + 1), box)

    codes = MissingCodes(
        pieces[0].name,
        len(parts) * most_levels,
        read_part,
        progress.warn,
        units=" ".join(
            str(pieces[0].attributes.get(key, "")) for key in ("units", "standard_name")
        ),
        packings=[piece.packing for piece in pieces],
    )
    return [replace(piece, open=partial(_reader, piece, codes)) for piece in pieces]


def _parts(piece: Piece) -> Iterator[tuple[slice, tuple[slice, ...]]]:
    """Steps and boxes that cover a level, in whole chunks of steps, since those are read whole."""
    shape, count = piece.layout.shape, len(piece.time)
    chunks = max(1, _FEWEST_VALUES // (piece.chunk_steps * math.prod(shape)))
    steps = min(count, chunks * piece.chunk_steps)
    boxes = tiles_of(piece, tuple(slice(0, size) for size in shape), _MOST_VALUES // steps)
    return product(slices(count, steps), boxes)


@contextmanager
def _reader(piece: Piece, codes: MissingCodes) -> Iterator[ReadBox]:
    with piece.open() as read:
        yield lambda steps, levels, box: codes.blank(read(steps, levels, box))
