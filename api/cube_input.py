"""From the keywords of the gridded series to cubes, and to the cells and the level to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..algorithms.errors import InputError
from ..algorithms.grids.frame import LON_LAT
from ..algorithms.grids.grid import Grid
from ..algorithms.grids.masks import cells_inside
from ..algorithms.io.cubes import Cube, CubeSource, require_one_grid
from ..algorithms.memory import require_memory
from ..algorithms.progress import Progress
from ..algorithms.raster import Raster
from ..algorithms.seamatrix import SeaMatrix
from ..algorithms.translation import tr
from .cube_keywords import CubeKeywords
from .job import Job, as_list

_MAP_BYTES_PER_CELL = 32


def read_cubes(
    given: CubeKeywords,
    job: Job,
    variables: Sequence[str],
    progress: Progress,
    with_members: bool = False,
) -> list[Cube]:
    """Those named, or all, cut to the period."""
    cubes = read_whole_cubes(given, job, variables, progress, with_members)
    return [cube.between(given.start, given.end) for cube in cubes]


def read_whole_cubes(
    given: CubeKeywords,
    job: Job,
    variables: Sequence[str],
    progress: Progress,
    with_members: bool = False,
) -> list[Cube]:
    inputs = [
        CubeSource.of_layer(entry.source, entry.crs) if isinstance(entry, Raster) else entry
        for entry in (*as_list(given.input), *as_list(given.layers))
    ]
    if not inputs:
        raise InputError(
            tr("There is nothing to analyse. Give files in INPUT, or layers in LAYERS.")
        )
    return job.cubes_from(inputs, variables, progress, with_members)


def read_cube(given: CubeKeywords, job: Job, variable: str, progress: Progress) -> Cube:
    """The one cube that is named, or the only one there is."""
    cubes = read_cubes(given, job, [variable] if variable else [], progress)
    if len(cubes) > 1:
        names = ", ".join(cube.name for cube in cubes)
        raise InputError(
            tr("Set {parameter} to one of: {names}.", parameter="VARIABLE", names=names)
        )
    return cubes[0]


def masked_cells(given: CubeKeywords, job: Job, grid: Grid) -> np.ndarray | None:
    """The cells inside the mask; None if there is no mask."""
    if given.mask is None:
        return None
    mask = job.table_from(given.mask)
    cells = cells_inside(grid, mask.area(LON_LAT))
    if cells.size == 0:
        raise InputError(
            tr(
                "The mask {name} covers no cell of the grid. Check its position and its CRS.",
                name=mask.name,
            )
        )
    return cells


@dataclass(frozen=True, eq=False)
class CubeInput:
    """Cubes on one grid, with the cells and the depth at which to read them."""

    cubes: list[Cube]
    grid: Grid
    cells: np.ndarray | None
    depth_m: float | None

    @classmethod
    def of(
        cls,
        given: CubeKeywords,
        job: Job,
        cubes: list[Cube],
        depth_m: float | None,
        kept_share: float = 0.0,
    ) -> "CubeInput":
        """`kept_share` is how much of each variable's values the run holds until its end."""
        grid = require_one_grid(cubes)
        for cube in cubes:
            cube.tell_level(depth_m, job.progress)
        found = cls(cubes, grid, masked_cells(given, job, grid), depth_m)
        found._require_room(kept_share)
        return found

    def _require_room(self, kept_share: float) -> None:
        if len(self.cubes) == 1:  # It is checked as it is read.
            return
        cells = len(self.grid if self.cells is None else self.cells)
        sizes = [4 * len(cube.time) * cells for cube in self.cubes]
        maps = _MAP_BYTES_PER_CELL * len(self.grid) * len(sizes)
        remedy = tr("Name fewer in VARIABLES, or narrow the run with START, END and MASK.")
        require_memory(
            2 * max(sizes) + kept_share * sum(sizes) + maps,
            tr("Working on {count} variables of {cells} cells", count=len(sizes), cells=cells),
            f"{remedy} {tr('A higher COARSEN helps too.')}" if kept_share else remedy,
        )

    def sea_matrix(self, cube: Cube, progress: Progress) -> SeaMatrix:
        return cube.sea_matrix(self.cells, self.depth_m, progress)
