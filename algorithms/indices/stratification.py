"""Potential density at a depth, minus that at the surface."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from ..errors import InputError
from ..grids.grid import Grid
from ..io.cubes import Cube, coarsest_of
from ..io.cubes.depths import bottom_depths
from ..parallel import slices
from ..progress import SILENT, Progress
from ..translation import tr
from ..units import require_factor
from .fields import Field, batches
from .levels import Layer, level_depths, require_same_levels, runs_of_same_levels
from .means import gather
from .regions import Index, Regions
from .seawater import PotentialDensity

Maps = Iterator[tuple[slice, np.ndarray]]


def stratification(
    cubes: Sequence[Cube],
    regions: Regions,
    depth: float | Literal["bottom"] = 100,
    use: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Index:
    """Potential density at a depth in metres, or at the bottom, minus that at the surface.

    It is in kg/m³. `cubes` is potential density, or temperature and salinity, and `regions` lie on
    the coarsest of their grids. Values are interpolated linearly to the depth. Shallower cells
    have no value.
    """
    grid, is_sea = coarsest_of(cubes).grid, np.zeros(len(regions.cells), bool)

    def maps() -> Maps:
        for start, run, part in runs_of_same_levels(cubes, progress):
            if depth == "bottom" or run[0].follows_terrain:
                sampling = _at_surface_and_depth(run, grid, regions.cells, depth, part)
            else:
                sampling = _around_depth(run, grid, regions.cells, depth, part)
            for steps, density in _densities(run, grid, regions.cells, sampling, part, start):
                is_sea[:] |= ~np.isnan(density).all(axis=(0, 1))
                yield steps, sampling.weights @ density

    index = gather(maps(), regions, use)
    if depth != "bottom" and (shallow := (is_sea & np.isnan(index.mean_map)).sum()):
        progress.warn(
            tr(
                "{count} of {cells} sea cells have no water at {depth:g} m, and are left out.",
                count=shallow,
                cells=is_sea.sum(),
                depth=depth,
            )
        )
    return index


class _Sampling(NamedTuple):
    """The sum by `weights` over the `chosen` levels of each variable's `fields` is the index."""

    fields: list[list[Field]]
    chosen: np.ndarray
    depth_m: np.ndarray
    weights: np.ndarray


def _around_depth(
    cubes: Sequence[Cube], grid: Grid, cells: np.ndarray, depth_m: float, progress: Progress
) -> _Sampling:
    for other in cubes[1:]:
        require_same_levels(cubes[0], other)
    levels, weights = _levels_and_weights(cubes[0], depth_m)
    # One read for all three levels, since a compressed chunk usually holds them all.
    span = slice(int(levels.min()), int(levels.max()) + 1)
    fields = [[Field.on(grid, cells, cube, span, progress)] for cube in cubes]
    return _Sampling(fields, levels - span.start, level_depths(cubes[-1])[levels, None], weights)


def _at_surface_and_depth(
    cubes: Sequence[Cube],
    grid: Grid,
    cells: np.ndarray,
    depth: float | Literal["bottom"],
    progress: Progress,
) -> _Sampling:
    fields = []
    for cube in cubes:
        if cube.levels.count == 1:
            raise InputError(
                tr("{name} has a single level. Give a variable with several.", name=cube.label)
            )
        upper = Field.on(grid, cells, cube, Layer.at(cube).levels, progress)
        deep = cube.at_depth(depth, upper.cells, progress=progress)
        lower = replace(upper, cube=deep, levels=Layer.at(deep).levels)
        is_averaged = upper.shares is not None
        fields.append([upper if is_averaged else upper.without_zero_land("automatic"), lower])
    deep_m = bottom_depths(coarsest_of(cubes), cells) if depth == "bottom" else np.array([depth])
    return _Sampling(fields, np.arange(2), np.stack([0 * deep_m, deep_m]), np.array([-1.0, 1]))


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
    cubes: Sequence[Cube],
    grid: Grid,
    cells: np.ndarray,
    sampling: _Sampling,
    progress: Progress,
    start: int,
) -> Maps:
    """Yield steps with their potential density in kg/m³, (steps, levels, cells)."""
    computed = None
    if len(cubes) > 1:
        computed = PotentialDensity(cubes[0], cubes[1], grid, cells, sampling.depth_m)
    scale = 1.0 if computed else require_factor(cubes[0].units, "kg/m³", cubes[0].label)
    for steps, blocks in batches(list(chain(*sampling.fields)), progress, start):
        of_cubes = (blocks[own] for own in slices(len(blocks), len(blocks) // len(cubes)))
        values = [np.hstack(parts)[:, sampling.chosen].astype(float) for parts in of_cubes]
        # No water has a density of exactly 0, or a temperature and a salinity that both are.
        values[-1][np.all([part == 0 for part in values], axis=0)] = np.nan
        yield steps, computed.of(*values) if computed else scale * values[0]
