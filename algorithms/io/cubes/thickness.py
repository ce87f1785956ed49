"""Lends the thickness of a model's levels to variables in other files, as NEMO splits them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import InputError
from ...translation import tr
from .piece import Columns, Piece, ReadColumns


class Thickness:
    """`variables` holds the pieces of each variable of thickness, the most preferred first."""

    def __init__(self, variables: Sequence[Sequence[Piece]]) -> None:
        self._variables = [own for own in variables if all(piece.columns for piece in own)]

    def lent_to(self, pieces: list[Piece]) -> list[Piece]:
        """The pieces, with a thickness from another file where their own files give no depths."""
        if all(piece.columns or piece.levels.count == 1 for piece in pieces):
            return pieces
        alike = [own for own in self._variables if _are_alike(own[0], pieces[0])]
        if not alike:
            return pieces
        # Without its own, a current takes the thickness of the cells beside it.
        lenders = max(alike, key=lambda own: own[0].layout.grid.matches(pieces[0].layout.grid))
        steps = {
            round(day, 3): (lender, step)
            for lender in lenders
            for step, day in enumerate(lender.time.days.tolist())
        }
        return [
            piece
            if piece.columns
            else replace(piece, columns=partial(_reader, piece, steps), lender=lenders[0])
            for piece in pieces
        ]


def _are_alike(first: Piece, other: Piece) -> bool:
    return (first.levels.count, first.layout.shape) == (other.levels.count, other.layout.shape)


@contextmanager
def _reader(piece: Piece, steps: dict[float, tuple[Piece, int]]) -> Iterator[ReadColumns]:
    """A thickness with a single step, as in mesh_mask.nc, holds at all times."""

    def at_step(day: float, box: tuple[slice, ...]) -> Columns:
        found = next(iter(steps.values())) if len(steps) == 1 else steps.get(round(day, 3))
        if found is None or found[0].columns is None:
            raise InputError(
                tr(
                    "The depths of {name} need {thickness}, which lacks some of its steps. Give "
                    "the files of both for the same period and at the same frequency.",
                    name=piece.label,
                    thickness=next(iter(steps.values()))[0].name,
                )
            )
        with found[0].columns() as read:
            return read(slice(found[1], found[1] + 1), box)

    def read(chosen: slice, box: tuple[slice, ...]) -> Columns:
        days = piece.time.days[chosen].tolist()[: 1 if len(steps) == 1 else None]
        each = [at_step(day, box) for day in days]
        return Columns(*map(np.concatenate, zip(*each, strict=True)))

    yield read
