"""Takes the undeclared missing-value codes out of a series, with one verdict for all its files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from ...missing import MissingCodes
from ...progress import Progress
from .piece import Piece, ReadBox

_VALUES_PER_PART = 250_000


def without_codes(pieces: Sequence[Piece], progress: Progress) -> list[Piece]:
    """The pieces of one variable, which now read its codes as NaN."""
    parts = []
    for piece in pieces:
        steps = max(1, _VALUES_PER_PART // len(piece.layout.grid))
        starts = range(0, len(piece.time), steps)
        parts += [(piece, slice(start, min(start + steps, len(piece.time)))) for start in starts]
    most_levels = max(piece.levels.count for piece in pieces)

    def read_part(number: int) -> np.ndarray:
        progress.check()
        level, part = divmod(number, len(parts))
        piece, steps = parts[part]
        level = min(level, piece.levels.count - 1)
        with piece.open() as read:
            return read(
                steps, slice(level, level + 1), tuple(slice(0, n) for n in piece.layout.shape)
            )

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


@contextmanager
def _reader(piece: Piece, codes: MissingCodes) -> Iterator[ReadBox]:
    with piece.open() as read:
        yield lambda steps, levels, box: codes.blank(read(steps, levels, box))
