"""One variable through time, read on demand."""

import re
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xarray as xr

from ...errors import InputError
from ...grids.grid import Grid
from ...progress import SILENT, Progress
from ...seamatrix import SeaMatrix
from ...timeaxis import TimeAxis
from ...translation import tr
from .bed import Zeros
from .depths import Depth, at_depth, follows_terrain
from .matrices import Matrix, gather
from .piece import Levels, Piece
from .reading import Block, ReadRequest, read_blocks


@dataclass(frozen=True, eq=False)
class Cube:
    """`origins[step]` is the number of the piece that holds a step, and its place in there."""

    pieces: tuple[Piece, ...]
    time: TimeAxis
    origins: np.ndarray

    @property
    def name(self) -> str:
        return self.pieces[0].name

    @cached_property
    def horizontal(self) -> xr.Dataset | None:
        """The input's own horizontal coordinates, which take a new opening. None for a raster."""
        read = self.pieces[0].horizontal
        return read() if read else None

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

    @cached_property
    def follows_terrain(self) -> bool:
        """Whether the depths of its levels differ from place to place."""
        return follows_terrain(self._first_piece)

    @property
    def used_pieces(self) -> list[Piece]:
        """The pieces that hold at least one of its steps."""
        return [self.pieces[number] for number in np.unique(self.origins[:, 0])]

    def with_pieces(self, change: Callable[[Piece], Piece]) -> "Cube":
        """Each piece that holds a step is changed, and the others are dropped."""
        used, numbers = np.unique(self.origins[:, 0], return_inverse=True)
        pieces = tuple(change(self.pieces[number]) for number in used)
        return Cube(pieces, self.time, np.column_stack([numbers, self.origins[:, 1]]))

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

    def at_depth(
        self,
        depth: Depth,
        cells: np.ndarray | None = None,
        zeros: Zeros = "automatic",
        progress: Progress = SILENT,
    ) -> "Cube":
        """A cube whose surface is that depth, for reading `cells`. The log tells of it."""
        return at_depth(self, depth, cells, zeros, progress)

    def blocks(
        self,
        cells: np.ndarray | None = None,
        levels: slice | None = None,
        progress: Progress = SILENT,
        in_order: bool = False,
    ) -> Generator[Block, None, None]:
        """Yield step numbers with their values, (steps, levels, cells), a few megabytes at a time.

        Only the box around `cells` is read, and without `levels` only the surface. Blocks come
        file by file, unless they must be `in_order` of time.
        """
        with closing(read_blocks([ReadRequest(self, cells, levels, in_order)], progress)) as blocks:
            for _, block in blocks:
                yield block

    def read_level(
        self, cells: np.ndarray | None = None, depth_m: Depth = None, progress: Progress = SILENT
    ) -> np.ndarray:
        """All values at one depth, or at the surface, as float32 (time, cells)."""
        matrix = Matrix(self.name, len(self.time), len(self.grid if cells is None else cells))
        for steps, block in self.at_depth(depth_m, cells).blocks(cells, None, progress):
            matrix.put(steps, block[:, 0])
        return matrix.finish(progress)

    def sea_matrix(self, cells: np.ndarray | None = None, progress: Progress = SILENT) -> SeaMatrix:
        """The series of the sea cells among `cells`, at the surface."""
        return gather([(ReadRequest(self, cells), lambda _: None)], progress)[0].matrix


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
