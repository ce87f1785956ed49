"""From the keywords of the gridded series to cubes, and to the cells and the level to read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..algorithms.disk import LARGEST_IN_MEMORY, goes_to_disk
from ..algorithms.errors import InputError
from ..algorithms.grids.averaging import Averaging, in_blocks, in_overlaps
from ..algorithms.grids.frame import LON_LAT
from ..algorithms.grids.grid import Grid
from ..algorithms.grids.masks import cells_inside
from ..algorithms.io.cubes import CommonGrid, Cube, CubeSource
from ..algorithms.io.cubes.depths import Depth
from ..algorithms.io.cubes.matrices import Gathered, Plan, gather
from ..algorithms.io.cubes.reading import ReadRequest
from ..algorithms.memory import free_bytes, require_memory
from ..algorithms.progress import Progress
from ..algorithms.raster import Raster
from ..algorithms.seamatrix import SeaMatrix
from ..algorithms.translation import tr
from .cube_keywords import CubeKeywords, DepthLike, depth_of
from .job import Job, as_list

_MAP_BYTES_PER_CELL = 32
_VALUE_BYTES = 4
_NOTABLE_SHARE = 0.01
_MANY_FILES = 8
_READ_AHEAD_SHARE = 0.2
"""Of the free memory."""


def read_cubes(
    given: CubeKeywords,
    job: Job,
    variables: Sequence[str],
    progress: Progress,
    with_members: bool = False,
) -> list[Cube]:
    """The cubes of `variables`, or of all variables, cut to the period."""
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


def masked_cells(
    given: CubeKeywords, job: Job, grid: Grid, among: np.ndarray | None = None
) -> np.ndarray | None:
    """Those cells of the grid, or of `among`, that lie inside the mask; None stands for all."""
    if given.mask is None:
        return among
    mask = job.table_from(given.mask)
    cells = cells_inside(grid, mask.area(LON_LAT))
    cells = cells if among is None else np.intersect1d(cells, among)
    if cells.size == 0:
        raise InputError(
            tr(
                "The mask {name} covers no cell of the grid. Check its position and its CRS.",
                name=mask.name,
            )
        )
    return cells


BlockSize = int | Callable[[Grid, np.ndarray], int]
"""The cells along a side of a block, or how that follows from a grid and its sea cells."""


class Coarsened(NamedTuple):
    """`fine_cells` counts the sea cells before they were averaged in blocks of `size`."""

    matrix: SeaMatrix
    size: int
    fine_cells: int


@dataclass(frozen=True, eq=False)
class CubeInput:
    """Cubes, with the grid, the cells and the depth at which to read them."""

    cubes: list[Cube]
    common: CommonGrid
    cells: np.ndarray | None
    depth: Depth
    _unread: list[Cube] = field(init=False, default_factory=list)
    _read_ahead: dict[tuple[Cube, BlockSize], Coarsened] = field(init=False, default_factory=dict)

    @classmethod
    def of(
        cls,
        given: CubeKeywords,
        job: Job,
        cubes: list[Cube],
        depth: DepthLike,
        kept_share: float = 0.0,
    ) -> "CubeInput":
        """`kept_share` is how much of each variable's values the run holds until its end."""
        depth, common = depth_of(depth), CommonGrid.of(cubes, job.progress)
        if depth != "bottom":
            for cube in cubes:  # A depth that one of them lacks is refused before any work.
                cube.at_steps(slice(1)).at_depth(depth, np.zeros(1, int))
        cells = masked_cells(given, job, common.cube.grid, common.cells)
        found = cls(cubes, common, cells, depth)
        found._require_room(kept_share)
        return found

    @property
    def grid(self) -> Grid:
        return self.common.cube.grid

    def coarsened(self, cube: Cube, size: BlockSize, progress: Progress) -> Coarsened:
        """Variables that share many files are read with it, so that each is opened less often."""
        if (cube, size) not in self._read_ahead:
            group = [cube, *self._companions(cube)]
            self._unread[:] = [other for other in self._unread or self.cubes if other not in group]
            plans = [self._plan(own, size, progress) for own in group]
            for own, found in zip(group, gather(plans, progress), strict=True):
                _warn_of_sparse_cells(own.name, found, progress)
                self._read_ahead[own, size] = self._finished(own, found, size)
        return self._read_ahead.pop((cube, size))

    def _companions(self, cube: Cube) -> list[Cube]:
        """The unread cubes to read together with this one, since they share its many files.

        The first cube is read alone, since it often decides what is read of the others.
        """
        paths = {piece.path for piece in cube.pieces}
        if len(paths) < _MANY_FILES or self._read_ahead:
            return []
        alike = [c for c in self._unread if c is not cube and c.pieces[0].path in paths]
        cells = len(cube.grid) * self._cell_count / len(self.grid)
        size = _VALUE_BYTES * len(cube.time) * cells
        return alike[
            : int(_READ_AHEAD_SHARE * free_bytes() / size) if size < LARGEST_IN_MEMORY else 0
        ]

    def _plan(self, cube: Cube, size: BlockSize, progress: Progress) -> tuple[ReadRequest, Plan]:
        cells, overlaps = self.cells, self.common.overlaps.get(cube.grid)
        if overlaps is not None and cells is not None:
            is_wanted = self.grid.scatter(cells, np.ones(len(cells)), 0)
            overlaps = overlaps.multiply(is_wanted[:, None]).tocsr()
            cells = np.unique(overlaps.nonzero()[1])

        def plan(sea_cells: np.ndarray) -> Averaging | None:
            if overlaps is not None:
                return in_overlaps(self.grid, overlaps, sea_cells)
            side = size(cube.grid, sea_cells) if callable(size) else size
            return in_blocks(cube.grid, sea_cells, side) if side > 1 else None

        return ReadRequest(cube.at_depth(self.depth, cells, progress=progress), cells), plan

    def _finished(self, cube: Cube, found: Gathered, size: BlockSize) -> Coarsened:
        matrix, is_regridded = found.matrix, cube.grid in self.common.overlaps
        cells = matrix.sea_cells if is_regridded else found.fine_cells
        side = size(self.grid, cells) if callable(size) else size
        return Coarsened(matrix.coarsened(side) if is_regridded else matrix, side, len(cells))

    @property
    def _cell_count(self) -> int:
        return len(self.grid if self.cells is None else self.cells)

    def _require_room(self, kept_share: float) -> None:
        """Series go to disk if they must, but maps cannot."""
        work = tr(
            "Working on {count} variables of {cells} cells",
            count=len(self.cubes),
            cells=self._cell_count,
        )
        remedy = tr("Name fewer in VARIABLES, or narrow the run with START, END and MASK.")
        require_memory(_MAP_BYTES_PER_CELL * len(self.grid) * len(self.cubes), work, remedy)
        if steps := int(kept_share * sum(len(cube.time) for cube in self.cubes)):
            remedy = f"{remedy} {tr('A higher COARSEN helps too.')}"
            goes_to_disk(steps, self._cell_count, work, remedy)


def _warn_of_sparse_cells(name: str, found: Gathered, progress: Progress) -> None:
    if found.too_sparse > _NOTABLE_SHARE * len(found.fine_cells) > 0:
        progress.warn(
            tr(
                "{name}: {share:.0%} of the cells have values in under half of the steps, as under "
                "clouds or ice, and are left out. Means over longer steps would keep more.",
                name=name,
                share=found.too_sparse / (found.too_sparse + len(found.fine_cells)),
            )
        )
