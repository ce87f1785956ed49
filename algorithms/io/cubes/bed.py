"""Tells water from the land and the bed, which files mark as missing or store as 0."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from ...progress import SILENT, Progress
from ...translation import tr

if TYPE_CHECKING:
    from .cube import Cube

Zeros = Literal["automatic", "land", "values"]

_SAMPLED_STEPS = 24
_SAMPLED_CELLS = 100_000


def wet_levels(
    cube: "Cube", cells: np.ndarray | None, zeros: Zeros, progress: Progress
) -> dict[Hashable, np.ndarray]:
    """For each signature of the cube's levels, the number that hold water in each cell.

    The bed is the same at all steps, so that a gap or a true 0 never lifts it. Cells that are not
    among `cells` have no water.
    """
    signatures = [piece.levels.signature for piece in cube.pieces]
    found, progress = {}, replace(progress, show=SILENT.show)
    for signature in dict.fromkeys(piece.levels.signature for piece in cube.used_pieces):
        is_alike = np.array([other == signature for other in signatures])
        alike = cube.at_steps(is_alike[cube.origins[:, 0]])
        found[signature] = np.zeros(len(cube.grid), int)
        found[signature][slice(None) if cells is None else cells] = _count_wet(
            alike, cells, zeros, progress
        )
    return found


def is_stored_zero(values: np.ndarray, offsets: ArrayLike, also_0: bool = True) -> np.ndarray:
    """In a packed file, a stored 0 is unpacked to the offset. `also_0` counts a plain 0 too."""
    offsets = np.asarray(offsets, np.float32)
    is_zero = values == 0 if also_0 else np.zeros(values.shape, bool)
    if offsets.any():
        is_zero |= (values.astype(np.float32, copy=False) == offsets) & (offsets != 0)
    return is_zero


def sampled_steps(cube: "Cube") -> np.ndarray:
    return np.unique(np.linspace(0, len(cube.time) - 1, _SAMPLED_STEPS).astype(int))


def tell_of_zeros(cube: "Cube", progress: Progress) -> None:
    progress.inform(
        tr(
            "{name}: cells that are always stored as 0 count as land or sea bed. In the ocean "
            "indices, set ZEROS if they are real values.",
            name=cube.name,
        )
    )


def _count_wet(
    cube: "Cube", cells: np.ndarray | None, zeros: Zeros, progress: Progress
) -> np.ndarray:
    sample = cube.at_steps(sampled_steps(cube))
    has_value, is_not_zero = _survey(sample, cells, progress)
    wet, not_zero = _down_to_last(has_value), _down_to_last(is_not_zero)
    if zeros == "values" or np.array_equal(wet, not_zero):
        return wet
    piece = cube.used_pieces[0]
    if zeros == "automatic" and _marks(sample, progress)[1]:
        return wet
    if len(sample.time) < len(cube.time) and (not_zero < wet)[not_zero > 0].any():
        # A value that is mostly 0, such as sulphide, may have been missed.
        not_zero = _down_to_last(_survey(cube, cells, progress)[1])
    if piece.ends_at_bed:
        not_zero = wet * (not_zero > 0)
    if not np.array_equal(wet, not_zero):
        tell_of_zeros(cube, progress)
    return not_zero


def where_zeros_are_dry(
    cube: "Cube", cells: np.ndarray, levels: slice, progress: Progress
) -> np.ndarray:
    """Where a constant 0 would be land or bed, (levels, cells), by what the file marks as missing.

    If it marks only the land, that is under the last level that is not 0.
    """
    marks_land, marks_bed = _marks(cube, progress)
    if marks_bed or not marks_land:
        return np.array([[not marks_bed]])
    not_zero = _down_to_last(_survey(cube.at_steps(slice(1)), cells, progress)[1])
    return (np.argsort(cube.levels.downwards)[levels, None] >= not_zero) & (not_zero > 0)


def _marks(cube: "Cube", progress: Progress) -> tuple[bool, bool]:
    """Whether the first step has missing values of its own for the land, and for the bed."""
    piece = cube.used_pieces[0]
    # Cells without a position do not tell: NEMO leaves those out, and writes other land as 0.
    placed = np.flatnonzero(np.isfinite(cube.grid.lon))
    cells = placed[:: 1 + len(placed) // _SAMPLED_CELLS]
    wet = _down_to_last(_survey(cube.at_steps(slice(1)), cells, progress)[0])
    marks_land = bool((wet == 0).any())
    # Where all levels hold water in every column, only land could be marked.
    if piece.ends_at_bed or piece.levels.depth_m is None or cube.follows_terrain:
        return marks_land, marks_land
    return marks_land, len(np.unique(wet[wet > 0])) > 1


def _survey(
    cube: "Cube", cells: np.ndarray | None, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Where there is ever a value, and ever one that is not 0: (levels downwards, cells)."""
    levels = cube.levels
    has_value, is_not_zero = np.zeros(
        (2, levels.count, len(cube.grid if cells is None else cells)), bool
    )
    offsets = np.array([piece.packing.offset for piece in cube.pieces])[cube.origins[:, 0]]
    for steps, values in cube.blocks(cells, slice(0, levels.count), progress):
        is_present = ~np.isnan(values)
        has_value |= is_present.any(axis=0)
        is_present &= ~is_stored_zero(values, offsets[steps, None, None])
        is_not_zero |= is_present.any(axis=0)
    return has_value[levels.downwards], is_not_zero[levels.downwards]


def _down_to_last(is_wet: np.ndarray) -> np.ndarray:
    """The number of levels down to the last that is marked."""
    return (len(is_wet) - is_wet[::-1].argmax(axis=0)) * is_wet.any(axis=0)
