"""Means by area over the cells of one grid, for the larger cells of another."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..parallel import slices
from .grid import Grid

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Averaging(NamedTuple):
    """`members` has a row for each of `cells` of `grid`: the area of each sea cell within it."""

    grid: Grid
    cells: np.ndarray
    members: "csr_array"


def sea_blocks(grid: Grid, sea_cells: np.ndarray, size: int) -> np.ndarray:
    """The blocks of `size` × `size` cells that are more than half sea."""
    block, _ = grid.block_of_cell(size)
    members = np.bincount(block)
    return np.flatnonzero(2 * np.bincount(block[sea_cells], None, len(members)) > members)


def in_blocks(grid: Grid, sea_cells: np.ndarray, size: int) -> Averaging:
    from scipy.sparse import csr_array

    coarse, kept = grid.coarsened(size), sea_blocks(grid, sea_cells, size)
    places = grid.block_of_cell(size)[0][sea_cells], np.arange(len(sea_cells))
    members = csr_array((grid.area_km2[sea_cells], places), (len(coarse), len(sea_cells)))
    return Averaging(coarse, kept, members[kept])


def in_overlaps(coarse: Grid, overlaps: "csr_array", sea_cells: np.ndarray) -> Averaging:
    """For the cells of `coarse` that are more than half sea. See `overlaps_km2`."""
    members = overlaps[:, sea_cells]
    kept = np.flatnonzero(2 * members.sum(axis=1) > coarse.area_km2)
    return Averaging(coarse, kept, members[kept])


def area_means(members: "csr_array", values: np.ndarray) -> np.ndarray:
    """From (steps, cells) to (steps, rows of `members`), over the cells that have a value."""
    means = np.empty((len(values), members.shape[0]), values.dtype)
    areas = members.sum(axis=1)[:, None]
    for steps in slices(len(values), 16):
        maps = np.array(values[steps].T, float, order="C")
        gaps = np.isnan(maps)
        maps[gaps] = 0
        covered = members @ ~gaps if gaps.any() else areas
        with np.errstate(invalid="ignore"):
            means[steps] = (members @ maps / covered).T
    return means
