"""The strength of a cyclonic gyre, from the stream function of the upper ocean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import ndimage

from ..errors import InputError
from ..grids.grid import Grid
from ..io.cubes import Cube
from ..progress import SILENT, Progress
from ..translation import tr
from ..units import unexpected_units
from .fields import Field, batches
from .flow import Flow, compass_parts, transport_scale
from .lattice import Lattice
from .levels import Layer, require_same_levels, runs_of_same_levels, sum_levels
from .means import Maps, Slab, gather
from .regions import Index, Regions

SUBPOLAR_BOX = (-70.0, 45.0, 0.0, 67.0)
"""West, south, east, north."""

_SVERDRUP = 1e6
# Larger than Greenland and smaller than Australia. The stream function is not 0 on an island.
_CONTINENT_KM2 = 3e6


def gyre_strength(
    maps: Maps,
    regions: Regions,
    lat: np.ndarray,
    threshold_sv: float = 7.5,
    use: np.ndarray | None = None,
) -> Index:
    """The mean cyclonic circulation where it passes the threshold, and the mean stream function.

    `maps` are in Sv, with anticlockwise gyres negative.
    """

    def inside_gyre(stream: np.ndarray) -> np.ndarray:
        turning = cyclonic(stream, lat)
        return np.where(turning > threshold_sv, turning, np.nan)

    return gather(maps, regions, use, inside_gyre)


def cyclonic(stream: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Positive where the water turns with the Earth."""
    return np.where(lat < 0, stream, -stream)


def stored_stream(
    cube: Cube, cells: np.ndarray, reverse: bool = False, progress: Progress = SILENT
) -> Maps:
    """The stream function that a file holds, in Sv."""
    to_m3_s = transport_scale(cube)
    if to_m3_s is None:
        raise unexpected_units(cube.label, cube.units, "Sv, m³/s, kg/s")
    scale = (-1 if reverse else 1) * to_m3_s / _SVERDRUP
    for steps, values in Slab(cube, zeros="values").maps(cells, progress):
        yield steps, scale * values


def summed_stream(
    flows: Sequence[Flow],
    cells: np.ndarray,
    depth_m: float = 2000,
    progress: Progress = SILENT,
) -> Maps:
    """Sum the flow across each row of the grid westwards from the coast, as far as `cells`.

    `flows` holds the flow along y and, if `needs_eastward`, the eastward one after it.
    """
    y_flow = flows[0]
    cube, lattice = y_flow.cube, Lattice.of(y_flow.cube)
    land = _land(cube, lattice)
    paths = _Paths.to(lattice, _coasts(lattice, land), lattice.places(cells) & ~land)
    if paths.cells.size == 0:
        raise InputError(
            tr(
                "{name} has no sea in the region with a coast to its east, from which to sum the "
                "flow. Check REGIONS, or give a stream function.",
                name=cube.name,
            )
        )
    side_km = lattice.side_km(paths.cells, 1)
    factors = [flow.across(side_km) for flow in flows]
    if len(flows) > 1:
        east, north = _normal_parts(lattice, paths.cells)
        factors = [factors[0] * north, factors[1] * east]

    place = cube.grid.scatter(paths.cells, np.arange(len(paths.cells)), -1)[cells]
    is_sea = (place >= 0) & np.isin(cells, lattice.cell[~land])
    for start, cubes, part in runs_of_same_levels([flow.cube for flow in flows], progress):
        for other in cubes[1:]:
            require_same_levels(cubes[0], other)
        is_summed = not y_flow.per_thickness and cubes[0].levels.count == 1
        layer = Layer.at(cubes[0]) if is_summed else Layer.between(cubes[0], 0, depth_m)
        layer.warn_if_short(cube.name, part)
        fields = [Field(own, paths.cells, layer.levels) for own in cubes]
        for steps, blocks in batches(fields + layer.edge_fields(paths.cells), part, start):
            present = layer.during(*blocks[len(flows) :])
            through = np.zeros((len(blocks[0]), len(paths.cells)))
            for flow, factor, block in zip(flows, factors, blocks, strict=False):
                weights = present.thickness_m if flow.per_thickness else present.share
                total, wet = sum_levels(block, weights)
                through += np.where(wet.any(axis=1, keepdims=True), total * factor, np.nan)
            yield steps, np.where(is_sea, -paths.sums(through)[:, place] / _SVERDRUP, np.nan)


def needs_eastward(y_flow: Cube, x_flow: Cube | None) -> bool:
    """Whether the flow across the rows has an eastward part, because the grid is rotated.

    Staggered components follow the grid's own axes, so they never need it.
    """
    if not Flow.of(y_flow).is_geographic or (x_flow and not x_flow.grid.matches(y_flow.grid)):
        return False
    lattice = Lattice.of(y_flow)
    placed = lattice.cell[np.isfinite(y_flow.grid.lon[lattice.cell])]
    return bool(_normal_parts(lattice, placed)[0].any())


def is_global(grid: Grid) -> bool:
    """Whether the grid goes round the world at the latitudes of the subpolar gyre."""
    sectors = np.unique(grid.lon[np.abs(grid.lat - 55) < 10] // 30)
    return len(sectors) >= 12


def _normal_parts(lattice: Lattice, cells: np.ndarray) -> np.ndarray:
    at = lattice.grid.positions[cells]
    return compass_parts(np.cross(at, lattice.side_km(cells, 1)), at)


@dataclass(frozen=True, eq=False)
class _Paths:
    """Stretches of rows, one after another, that each run west from a coast.

    `start` is, for each of `cells`, the place in `cells` where its stretch begins.
    """

    cells: np.ndarray
    start: np.ndarray

    @classmethod
    def to(cls, lattice: Lattice, coast: np.ndarray, wanted: np.ndarray) -> "_Paths":
        stretches = []
        columns = np.arange(coast.shape[1])[::-1]
        # A row that goes round the world can start only at a coast. Others may start at the rim.
        can_start = coast.any(axis=1) | (not lattice.wraps)
        for row in np.flatnonzero(wanted.any(axis=1) & can_start):
            first_coast = coast[row, columns].argmax() if lattice.wraps else 0
            westward = np.roll(columns, -first_coast)
            sea = np.flatnonzero(~coast[row, westward])
            for basin in np.split(westward[sea], np.flatnonzero(np.diff(sea) > 1) + 1):
                if (ends := np.flatnonzero(wanted[row, basin])).size:
                    stretch = lattice.cell[row, basin[: ends[-1] + 1]]
                    stretches.append(stretch[np.isfinite(lattice.grid.lon[stretch])])
        lengths = np.array([len(stretch) for stretch in stretches], int)
        cells = np.concatenate([np.empty(0, int), *stretches])
        return cls(cells, np.repeat(np.cumsum(lengths) - lengths, lengths))

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The running sum from the coast to the centre of each cell, (steps, cells)."""
        before = np.cumsum(values, axis=1) - values
        return before - before[:, self.start] + values / 2


def _land(cube: Cube, lattice: Lattice) -> np.ndarray:
    """A land mask of the lattice: the surface flow is missing or 0, in the first step with any."""
    _, cube, layer, _ = next(Slab(cube).layers())
    surface = Field(cube, lattice.cell.ravel(), layer.levels)
    # The first step nearly always has one, and is far less to read than a block of steps.
    steps = chain([surface.first_step()], surface.each_step())
    moving = (step for step in steps if (np.abs(step) > 0).any())
    values = next(moving, np.full(lattice.cell.size, np.nan)).reshape(lattice.cell.shape)
    missing = np.isnan(values) | np.isnan(lattice.grid.lon[lattice.cell])
    # A lone 0 may be the axis of a gyre.
    return ndimage.binary_opening(missing | (values == 0), np.ones((1, 3))) | missing


def _coasts(lattice: Lattice, land: np.ndarray) -> np.ndarray:
    """The continents: large land, and land at the eastern edge of a regional grid."""
    # Three times round, so that a continent on the seam is counted whole.
    turns = 3 if lattice.wraps else 1
    labels = ndimage.label(np.tile(land, turns), np.ones((3, 3)))[0]
    area = np.tile(np.nan_to_num(lattice.grid.area_km2[lattice.cell]), turns)
    is_continent = np.bincount(labels.ravel(), area.ravel()) > _CONTINENT_KM2
    if not lattice.wraps:
        is_continent[labels[:, -1]] = True
    return land & is_continent[np.split(labels, turns, axis=1)[turns // 2]]
