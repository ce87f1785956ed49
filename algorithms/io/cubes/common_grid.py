"""Brings cubes on different grids onto the coarsest of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ...errors import InputError, listing
from ...grids.grid import Grid
from ...grids.regridding import coarsest, overlaps_km2
from ...progress import SILENT, Progress
from ...translation import tr
from .cube import Cube


@dataclass(frozen=True, eq=False)
class CommonGrid:
    """The grid of `cube`. For each other grid, `overlaps` has the areas that their cells share."""

    cube: Cube
    overlaps: dict[Grid, csr_array]
    cells: np.ndarray | None
    """The cells that every grid covers; None if there is only one grid."""

    @classmethod
    def of(cls, cubes: Sequence[Cube], progress: Progress) -> "CommonGrid":
        sets, chosen = _by_grid(cubes), coarsest_of(cubes)
        grid, others = chosen.grid, [own for own in sets if own[0] is not chosen]
        overlaps: dict[Grid, csr_array] = {}
        is_covered = np.ones(len(grid), bool)
        for own in others:
            shared = overlaps_km2(grid, own[0].grid, replace(progress, show=SILENT.show))
            overlaps |= dict.fromkeys((cube.grid for cube in own), shared)
            is_covered &= 2 * shared.sum(axis=1) > grid.area_km2
        if not is_covered.any():
            raise InputError(
                tr(
                    "The variables lie on {count} different grids, which have no area in common. "
                    "Set VARIABLES to one of these sets: {sets}.",
                    count=len(sets),
                    sets="; ".join(_names(own) for own in sets),
                )
            )
        if others:
            progress.inform(
                tr(
                    "The variables lie on different grids. The coarsest is that of {name}, with "
                    "cells of {size:.3g} km. Averaged by area onto its {count} cells that all "
                    "grids cover: {names}.",
                    name=chosen.name,
                    size=grid.spacing_km(is_covered),
                    count=is_covered.sum(),
                    names=_names([cube for own in others for cube in own]),
                )
            )
        return cls(chosen, overlaps, np.flatnonzero(is_covered) if others else None)


def coarsest_of(cubes: Sequence[Cube]) -> Cube:
    """The first cube on the coarsest grid. Of equally coarse grids, that with most cubes wins."""
    sets = sorted(_by_grid(cubes), key=lambda own: (-len(own), min(cube.name for cube in own)))
    firsts = [own[0] for own in sets]
    return firsts[coarsest([cube.grid for cube in firsts]) if len(firsts) > 1 else 0]


def _by_grid(cubes: Sequence[Cube]) -> list[list[Cube]]:
    sets: list[list[Cube]] = []
    for cube in cubes:
        home = next((found for found in sets if found[0].grid.matches(cube.grid)), None)
        if home is None:
            sets.append(home := [])
        home.append(cube)
    return sets


def _names(cubes: Sequence[Cube]) -> str:
    return listing(dict.fromkeys(cube.name for cube in cubes))
