"""The thickness of a model's levels, and sums and means over a range of depths."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..io.cubes import Cube
from ..io.cubes.depths import level_depths_of
from ..io.cubes.level_edges import edges_between
from ..io.cubes.piece import Piece
from ..progress import Progress
from ..translation import tr
from .fields import Field
from .regions import ratio


@dataclass(frozen=True, eq=False)
class Layer:
    """Consecutive levels of a cube, with their tops and bottoms, (levels, 1), and a depth range.

    Levels that follow the terrain have `edges` instead, which are read beside the values.
    """

    levels: slice
    top_m: np.ndarray
    bottom_m: np.ndarray
    range_m: tuple[float, float]
    edges: Cube | None = None

    @classmethod
    def at(cls, cube: Cube) -> "Layer":
        """The layer of the cube's surface level alone, with a nominal thickness of 1 m."""
        level = cube.levels.surface
        return cls(slice(level, level + 1), np.zeros((1, 1)), np.ones((1, 1)), (0, 1))

    @classmethod
    def between(cls, cube: Cube, top_m: float, bottom_m: float) -> "Layer":
        if cube.follows_terrain:
            unknown = np.full((cube.levels.count, 1), np.nan)
            edges = level_depths_of(cube, edges=True)
            return cls(slice(0, len(unknown)), unknown, unknown, (top_m, bottom_m), edges)
        tops, bottoms = level_bounds(cube).T
        inside_m = np.minimum(bottoms, bottom_m) - np.maximum(tops, top_m)
        found = np.flatnonzero(inside_m > 0)
        if found.size == 0:
            raise InputError(
                tr(
                    "{name} has no level from {top:g} to {bottom:g} m: its levels span "
                    "{first:.0f} to {last:.0f} m. Choose other depths.",
                    name=cube.label,
                    top=top_m,
                    bottom=bottom_m,
                    first=tops.min(),
                    last=bottoms.max(),
                )
            )
        levels = slice(int(found[0]), int(found[-1]) + 1)
        return cls(levels, tops[levels, None], bottoms[levels, None], (top_m, bottom_m))

    def warn_if_short(self, name: str, progress: Progress) -> None:
        """Of a file whose levels end above the depth that is asked for."""
        if (reach_m := self.bottom_m.max()) < self.range_m[1]:
            progress.warn(tr("{name} ends at {depth:.0f} m.", name=name, depth=reach_m))

    def edge_fields(self, cells: np.ndarray) -> list[Field]:
        """To be read beside the values, and given to `during`."""
        return [Field(self.edges, cells, slice(0, self.edges.levels.count))] if self.edges else []

    def during(self, *edges: np.ndarray) -> "Layer":
        """For a batch of `edge_fields`. Its tops and bottoms are then (steps, levels, cells)."""
        if not edges:
            return self
        tops, bottoms = np.split(edges[0], 2, axis=1)
        return Layer(self.levels, tops, bottoms, self.range_m)

    @property
    def thickness_m(self) -> np.ndarray:
        """The thickness of the part of each level that lies in the depth range."""
        top_m, bottom_m = self.range_m
        return np.fmax(np.minimum(self.bottom_m, bottom_m) - np.maximum(self.top_m, top_m), 0)

    @property
    def share(self) -> np.ndarray:
        """The share of each level's thickness that lies in the depth range."""
        return np.nan_to_num(ratio(self.thickness_m, self.bottom_m - self.top_m))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean by thickness of the levels that have a value. It drops the axis of levels."""
        if values.shape[1] == 1 and self.top_m.ndim == 2:
            return values[:, 0]
        return ratio(*sum_levels(values, self.thickness_m))


def runs_of_same_levels(
    cubes: Sequence[Cube],
    progress: Progress,
    key: Callable[[Piece], Hashable] = lambda piece: piece.levels.signature,
) -> Iterator[tuple[int, list[Cube], Progress]]:
    """Cut cubes with common steps wherever the next file of any of them has other levels.

    Yields each run's first step, the cubes cut to it, and its share of the progress.
    `key` tells which files count as alike.
    """
    starts = {0}
    for cube in cubes:
        pieces = cube.origins[:, 0]
        for step in np.flatnonzero(np.diff(pieces)) + 1:
            if key(cube.pieces[pieces[step]]) != key(cube.pieces[pieces[step - 1]]):
                starts.add(int(step))
    edges = [*sorted(starts), len(cubes[0].time)]
    for (start, stop), part in zip(pairwise(edges), progress.split(*np.diff(edges)), strict=True):
        yield start, [cube.at_steps(slice(start, stop)) for cube in cubes], part


def sum_levels(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of the levels that have a value, and the sum of their weights."""
    present = ~np.isnan(values)
    weights = weights.astype(values.dtype)
    product, weights = (
        ("slc,l->sc", weights[:, 0]) if weights.ndim == 2 else ("slc,slc->sc", weights)
    )
    total = np.einsum(product, np.where(present, values, 0), weights)
    return total, np.einsum(product, present, weights)


def level_depths(cube: Cube) -> np.ndarray:
    return cube.levels.require_depths(cube.label)


def level_bounds(cube: Cube) -> np.ndarray:
    """The top and bottom of each level. Without bounds in the file, levels meet halfway."""
    depth_m = level_depths(cube)
    if cube.levels.has_wrong_bounds:
        raise InputError(
            tr(
                "The levels of {name} lie outside their own bounds, so their thickness is not "
                "known. Correct the unit of the bounds in the file, or remove them.",
                name=cube.label,
            )
        )
    if cube.levels.bounds_m is not None:
        return cube.levels.bounds_m
    order = np.argsort(depth_m)
    edges = edges_between(depth_m[order])
    return np.column_stack([edges[:-1], edges[1:]])[np.argsort(order)]


def require_same_levels(first: Cube, other: Cube) -> None:
    if first.levels.count != other.levels.count or not (
        first.follows_terrain or np.allclose(level_depths(first), level_depths(other), rtol=0.01)
    ):
        raise InputError(
            tr(
                "{first} and {other} have different levels. Give output of one model, on the "
                "same levels.",
                first=first.label,
                other=other.label,
            )
        )
