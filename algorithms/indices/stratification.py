"""Potential density at a depth, minus that at the surface."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..errors import InputError
from ..io.cubes import Cube
from ..progress import SILENT, Progress
from ..translation import tr
from ..units import require_factor
from .fields import Field, batches
from .levels import level_depths, require_same_levels, runs_of_same_levels
from .means import gather
from .regions import Index, Regions
from .seawater import PotentialDensity
from .variables import require_same_grid


def stratification(
    cubes: Sequence[Cube],
    regions: Regions,
    depth_m: float = 100,
    use: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Index:
    """Potential density at `depth_m` minus that at the surface, in kg/m³.

    `cubes` is potential density, or temperature and salinity. Density is interpolated linearly
    to the depth. Shallower cells have no value.
    """
    for other in cubes[1:]:
        require_same_grid(cubes[0], other)
    is_sea = np.zeros(len(regions.cells), bool)

    def maps() -> Iterator[tuple[slice, np.ndarray]]:
        for start, run, part in runs_of_same_levels(cubes, progress):
            for other in run[1:]:
                require_same_levels(run[0], other)
            levels, weights = _levels_and_weights(run[0], depth_m)
            for steps, density in _densities(run, regions.cells, levels, part, start):
                is_sea[:] |= ~np.isnan(density).all(axis=(0, 1))
                yield steps, weights @ density

    index = gather(maps(), regions, use)
    if shallow := (is_sea & np.isnan(index.mean_map)).sum():
        progress.warn(
            tr(
                "{count} of {cells} sea cells have no water at {depth:g} m, and are left out.",
                count=shallow,
                cells=is_sea.sum(),
                depth=depth_m,
            )
        )
    return index


def _levels_and_weights(cube: Cube, depth_m: float) -> tuple[np.ndarray, np.ndarray]:
    """The levels whose weighted sum is the value at `depth_m` minus that at the surface."""
    depths = level_depths(cube)
    if not depths.min() < depth_m <= depths.max() + 1e-3:
        raise InputError(
            tr(
                "The levels of {name} run from {top:g} to {bottom:g} m. Choose a DEPTH between "
                "them.",
                name=cube.label,
                top=depths.min(),
                bottom=depths.max(),
            )
        )
    order = np.argsort(depths)
    weights = np.empty(len(depths))
    weights[order] = [np.interp(depth_m, depths[order], one) for one in np.eye(len(depths))]
    weights[order[0]] -= 1
    levels = np.flatnonzero(np.abs(weights) > 1e-6)
    return levels, weights[levels] - weights[levels].mean()


def _densities(
    cubes: Sequence[Cube], cells: np.ndarray, levels: np.ndarray, progress: Progress, start: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield steps with their potential density in kg/m³, (steps, levels, cells)."""
    # One read for all three levels, since a compressed chunk usually holds them all.
    span = slice(int(levels.min()), int(levels.max()) + 1)
    computed = PotentialDensity(cubes[0], cubes[1], cells, levels) if len(cubes) > 1 else None
    scale = 1.0 if computed else require_factor(cubes[0].units, "kg/m³", cubes[0].label)
    for steps, blocks in batches([Field(cube, cells, span) for cube in cubes], progress, start):
        values = [block[:, levels - span.start].astype(float) for block in blocks]
        # No water has a density of exactly 0, or a temperature and a salinity that both are.
        values[-1][np.all([part == 0 for part in values], axis=0)] = np.nan
        yield steps, computed.of(*values) if computed else scale * values[0]
