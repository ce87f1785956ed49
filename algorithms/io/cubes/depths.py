"""A cube at one depth: at a fixed level, on the bed, or between levels that follow the bed."""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Literal
from weakref import WeakKeyDictionary

import numpy as np

from ...errors import InputError, listing
from ...progress import SILENT, Progress
from ...translation import tr
from .bed import Zeros, wet_levels
from .piece import Columns, Layout, Levels, Piece, ReadBox, ReadColumns
from .tiles import Box

if TYPE_CHECKING:
    from .cube import Cube

Depth = float | Literal["bottom"] | None
"""In metres below the surface. None and 0 are the surface."""

_SAMPLED_ROWS = 9
_ONE_LEVEL = Levels(1, 0)
# A depth that lies on the bed may miss it by rounding.
_SLACK_M = 1e-3
# The variables of a file share their levels, and the thickness is slow to read.
_FOLLOW_TERRAIN: WeakKeyDictionary[Levels, bool] = WeakKeyDictionary()


def follows_terrain(piece: Piece) -> bool:
    """Whether the depths of the levels differ from place to place.

    Levels with nominal depths count only if their thickness moves one by over a level's spacing.
    """
    nominal = piece.levels.depth_m
    if piece.columns is None or nominal is None or len(nominal) == 1:
        return piece.columns is not None and nominal is None
    piece = piece.lender or piece
    if piece.levels not in _FOLLOW_TERRAIN:
        _FOLLOW_TERRAIN[piece.levels] = _are_moved(piece, nominal)
    return _FOLLOW_TERRAIN[piece.levels]


def _are_moved(piece: Piece, nominal: np.ndarray) -> bool:
    rows, *others = piece.layout.shape
    spacing = np.abs(np.gradient(nominal))[:, None]
    with _columns_of(piece) as read:
        for row in np.unique(np.linspace(0, rows - 1, _SAMPLED_ROWS).astype(int)).tolist():
            box = (slice(row, row + 1), *(slice(0, size) for size in others))
            centre = read(slice(0, 1), box).centre_m.reshape(len(nominal), -1)
            if (np.abs(centre - nominal[:, None]) > spacing).any():
                return True
    return False


def at_depth(
    cube: "Cube", depth: Depth, cells: np.ndarray | None, zeros: Zeros, progress: Progress
) -> "Cube":
    if any(piece.levels.is_surface_assumed for piece in cube.used_pieces):
        progress.warn(
            tr(
                "{name} does not say which of its levels is the surface, so the first is "
                'used. If they count from the bed, number them and set positive to "up".',
                name=cube.label,
            )
        )
    if depth == "bottom":
        return _on_bed(cube, cells, zeros, progress)
    if depth and cube.follows_terrain:
        return _interpolated(cube, depth, cells, zeros, progress)
    return _at_fixed_level(cube, depth, progress)


def level_depths_of(cube: "Cube", edges: bool) -> "Cube":
    """The depth of each level that follows the terrain; or the tops of all, then the bottoms."""

    @contextmanager
    def reader(piece: Piece) -> Iterator[ReadBox]:
        with _columns_of(piece) as read_columns:

            def read(steps: slice, levels: slice, box: Box) -> np.ndarray:
                found = read_columns(steps, box)
                shape = (steps.stop - steps.start, piece.levels.count, *_shape_of(box))
                parts = [
                    np.broadcast_to(part, shape) for part in (found[1:] if edges else found[:1])
                ]
                return np.concatenate(parts, axis=1)[:, levels]

            yield read

    return cube.with_pieces(
        lambda piece: replace(
            piece,
            open=partial(reader, piece),
            levels=Levels((1 + edges) * piece.levels.count, 0),
            levels_read=2,
        )
    )


def bottom_depths(cube: "Cube", cells: np.ndarray) -> np.ndarray:
    """The depth of each cell's bottom level in the first step; 0 where it is not known."""
    first = cube.at_steps(slice(1))
    (wet,) = wet_levels(first, cells, "automatic", SILENT).values()
    depth_m = np.zeros((cube.levels.count, len(cells)))
    with suppress(InputError):
        if cube.follows_terrain:
            ((_, (depth_m,)),) = level_depths_of(first, False).blocks(cells, slice(0, len(depth_m)))
        else:
            depth_m += cube.levels.require_depths(cube.label)[:, None]
    return np.nan_to_num(depth_m[cube.levels.downwards[wet[cells] - 1], np.arange(len(cells))])


def _at_fixed_level(cube: "Cube", depth_m: float | None, progress: Progress) -> "Cube":
    """A depth that some file lacks is refused."""
    depths = set()
    for levels, piece in {piece.levels: piece for piece in cube.used_pieces}.items():
        level = levels.nearest(depth_m, piece.label)
        if levels.count > 1 and levels.depth_m is not None:
            depths.add(round(levels.depth_m[level], 1))
    if len(depths) > 1:
        progress.warn(
            tr(
                "The files of {name} have different levels. Each is read at its own nearest "
                "one ({depths} m), so the series may jump where they meet.",
                name=cube.name,
                depths=listing(sorted(depths)),
            )
        )
    elif depths and (depth_m or not cube.pieces[0].columns):  # Else the depth may be nominal.
        progress.inform(tr("The level at {depth:.1f} m is used.", depth=depths.pop()))
    if not depth_m:
        return cube

    @cache
    def at_level(levels: Levels) -> Levels:
        return replace(levels, surface=levels.nearest(depth_m, cube.label))

    return cube.with_pieces(lambda piece: replace(piece, levels=at_level(piece.levels)))


def _on_bed(cube: "Cube", cells: np.ndarray | None, zeros: Zeros, progress: Progress) -> "Cube":
    if cube.levels.is_in_air:
        raise InputError(
            tr("The levels of {name} lie in the air, and have no bottom.", name=cube.label)
        )
    if all(piece.levels.count == 1 for piece in cube.used_pieces):
        progress.warn(tr("{name} has no levels, so it is used as it is.", name=cube.name))
        return cube
    wet = wet_levels(cube, cells, zeros, progress)
    progress.inform(tr("{name} is read at the bottom level of each water column.", name=cube.name))
    own, depth_m = wet[cube.levels.signature], cube.levels.depth_m
    is_cut_short = 2 * np.sum(own == cube.levels.count) > np.count_nonzero(own)
    if depth_m is not None and is_cut_short and not cube.follows_terrain:
        progress.warn(
            tr(
                "Most columns of {name} reach its last level, at {depth:.0f} m. If the file was "
                "cut there, that is not the sea bed.",
                name=cube.name,
                depth=depth_m.max(),
            )
        )
    return _derived(cube, wet, _bed_reader)


@contextmanager
def _bed_reader(piece: Piece, wet: np.ndarray) -> Iterator[ReadBox]:
    with piece.open() as read_levels:

        def read(steps: slice, _: slice, box: Box) -> np.ndarray:
            level, is_sea = piece.levels.downwards[wet[box] - 1], wet[box] > 0
            if not is_sea.any():
                return np.full((steps.stop - steps.start, 1, *level.shape), np.nan, np.float32)
            first, last = int(level[is_sea].min()), int(level[is_sea].max())
            values = read_levels(steps, slice(first, last + 1), box)
            chosen = np.where(is_sea, level - first, 0)[None, None]
            return np.where(is_sea, np.take_along_axis(values, chosen, axis=1), np.nan)

        yield read


def _interpolated(
    cube: "Cube", depth_m: float, cells: np.ndarray | None, zeros: Zeros, progress: Progress
) -> "Cube":
    level_depths_of(cube.at_steps(slice(1)), False).read_level(np.zeros(1, int))  # May refuse.
    progress.inform(
        tr(
            "The levels of {name} follow the bed. It is interpolated to {depth:g} m below the "
            "surface, and shallower water has no value.",
            name=cube.name,
            depth=depth_m,
        )
    )
    wet = wet_levels(cube, cells, zeros, progress)
    return _derived(cube, wet, partial(_depth_reader, depth_m))


@contextmanager
def _depth_reader(depth_m: float, piece: Piece, wet: np.ndarray) -> Iterator[ReadBox]:
    """Interpolates linearly between level centres, and is constant out to the surface and bed."""
    downwards = piece.levels.downwards
    with piece.open() as read_levels, _columns_of(piece) as read_columns:

        def read(steps: slice, _: slice, box: Box) -> np.ndarray:
            found, last = read_columns(steps, box), np.maximum(wet[box] - 1, 0)[None, None]
            shape = (len(found.centre_m), len(downwards), *_shape_of(box))
            columns = Columns(*(np.broadcast_to(part, shape) for part in found))
            passed = (columns.centre_m <= depth_m).sum(axis=1, keepdims=True)
            above, below = (downwards[np.clip(passed + i, 0, last)] for i in (-1, 0))
            upper, lower = (np.take_along_axis(columns.centre_m, i, 1) for i in (above, below))
            share = (depth_m - upper) / np.where(lower > upper, lower - upper, np.inf)
            bed = np.take_along_axis(columns.bottom_m, downwards[last], 1)
            top = columns.top_m[:, downwards[:1]]
            is_water = (wet[box] > 0) & (top - _SLACK_M <= depth_m) & (depth_m <= bed + _SLACK_M)
            if not is_water.any():
                return np.full((steps.stop - steps.start, 1, *shape[2:]), np.nan, np.float32)
            needed = np.concatenate([above[is_water], below[is_water]])
            first, stop = int(needed.min()), int(needed.max()) + 1
            values = read_levels(steps, slice(first, stop), box)
            high, low = (
                np.take_along_axis(values, np.where(is_water, i - first, 0), 1)
                for i in (above, below)
            )
            return np.where(is_water, high + share * (low - high), np.nan)

        yield read


def _derived(
    cube: "Cube",
    wet: dict[Hashable, np.ndarray],
    reader: Callable[[Piece, np.ndarray], AbstractContextManager[ReadBox]],
) -> "Cube":
    """`reader` gives the one level of a piece, from the wet levels in the piece's own array."""

    @cache
    def as_stored(signature: Hashable, layout: Layout) -> np.ndarray:
        counts = np.zeros(math.prod(layout.shape), int)
        counts[layout.stored_at] = wet[signature]
        return counts.reshape(layout.shape)

    return cube.with_pieces(
        lambda piece: replace(
            piece,
            open=partial(reader, piece, as_stored(piece.levels.signature, piece.layout)),
            levels=_ONE_LEVEL,
            levels_read=piece.levels.count,
            columns=None,
        )
    )


def _columns_of(piece: Piece) -> AbstractContextManager[ReadColumns]:
    if piece.columns is None:
        raise InputError(
            tr(
                "The levels of {name} follow the bed, and this file does not give their depths, "
                "as others of the series do.",
                name=piece.label,
            )
        )
    return piece.columns()


def _shape_of(box: Box) -> tuple[int, ...]:
    return tuple(part.stop - part.start for part in box)
