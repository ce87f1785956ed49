"""Finds the shore in a bathymetry: the sides that its sea cells share with land."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from ..grids.blocks import Block
from .surface import window_sum
from .vertical import HIGHEST_FLATS_M

_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0))
# A seabed beside nodata is at the shore if it is this shallow,
_AWASH_M = 2.0
# or if its slope, taken over a few cells, would bring it up to that in this many more,
_SLOPE_CELLS, _CELLS_TO_SHORE = 3, 2
# or, in shallow water, within this distance. A fine survey stops many cells short of the beach.
_SHALLOW_M, _METRES_TO_SHORE = 10.0, 200.0
# Each side follows the majority of those within this many cells, since single cells are noisy.
_VOTE_CELLS = 7

MARGIN = _VOTE_CELLS + _SLOPE_CELLS
"""How many cells around a block bear on its shore."""


def shore_sides(
    z: np.ndarray, core: Block, sea_level_m: float, nodata_is_land: bool | None, cell_km: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows and columns of the sides' middles, in cells from the corner of the elevations `z`.

    Only the sides of the sea cells in `core` are given.
    If `nodata_is_land` is None, nodata is land only where the seabed shoals towards zero beside it.
    """
    is_sea, is_gap = z < sea_level_m, np.isnan(z)
    is_land = ~is_sea if nodata_is_land else z >= sea_level_m
    sides = [_sea_beside(is_sea, is_land, side) for side in _SIDES]
    if nodata_is_land is None and is_gap.any():
        # A sea level that is raised to take in tidal flats does not deepen the shore.
        zero_m = 0.0 if 0 < sea_level_m <= HIGHEST_FLATS_M else sea_level_m
        edges = [_sea_beside(is_sea, is_gap, side) for side in _SIDES]
        depth, votes = zero_m - z, np.zeros(z.shape)
        for cells, side in zip(edges, _SIDES, strict=True):
            votes[cells] += np.where(_shoals(depth, cells, side, 1000 * cell_km), 1, -1)
        is_shore = window_sum(np.pad(votes, _VOTE_CELLS), _VOTE_CELLS, _VOTE_CELLS) >= 0
        sides += [(r[is_shore[r, c]], c[is_shore[r, c]]) for r, c in edges]
    in_core = np.zeros(z.shape, bool)
    in_core[core] = True
    for (rows, columns), (down, across) in zip(sides, cycle(_SIDES)):
        kept = in_core[rows, columns]
        yield rows[kept] + (1 + down) / 2, columns[kept] + (1 + across) / 2


def _sea_beside(
    is_sea: np.ndarray, is_other: np.ndarray, side: tuple[int, int]
) -> tuple[np.ndarray, ...]:
    (down, across), (rows, columns) = side, is_sea.shape
    return np.nonzero(is_sea & np.pad(is_other, 1)[1 + down :, 1 + across :][:rows, :columns])


def _shoals(
    depth: np.ndarray, cells: tuple[np.ndarray, ...], side: tuple[int, int], cell_m: float
) -> np.ndarray:
    here, rise_per_cell = depth[cells], np.zeros(len(cells[0]))
    for back in range(1, _SLOPE_CELLS + 1):
        behind = tuple(
            np.clip(axis - back * step, 0, length - 1)
            for axis, step, length in zip(cells, side, depth.shape, strict=True)
        )
        # The farthest cell that has a value gives the slope with the least noise.
        rise = (depth[behind] - here) / back
        rise_per_cell = np.where(np.isnan(rise), rise_per_cell, rise.clip(0))
    shallow_reach = max(_CELLS_TO_SHORE, _METRES_TO_SHORE / cell_m)
    reach = np.where(here <= _SHALLOW_M, shallow_reach, _CELLS_TO_SHORE)
    return here - rise_per_cell * reach <= _AWASH_M
