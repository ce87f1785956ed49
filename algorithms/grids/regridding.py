"""How the cells of two grids overlap, and which of several grids is the coarsest."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array, kron
from scipy.spatial import KDTree

from ..parallel import slices
from ..progress import SILENT, Progress
from .grid import Grid
from .layouts import sides_km
from .sphere import EARTH_RADIUS_KM, east_and_north
from .views import cell_edges

# Where cells are not boxes, each of the larger ones is measured by about this many points a side.
_POINTS_A_SIDE = 12
_MOST_POINTS = 20_000_000
_POINTS_AT_ONCE = 200_000
# The staggered grids of one model differ by less than this share.
_AS_COARSE = 0.95


def coarsest(grids: Sequence[Grid]) -> int:
    """The index of the coarsest grid within the smallest domain. The first wins a near tie."""
    smallest = min(grids, key=lambda grid: np.nansum(grid.area_km2))
    placed = _placed(smallest)
    places = smallest.positions[placed[:: 1 + len(placed) // 1000]]
    spacings = np.array([grid.spacing_km(_Finder(grid).nearest(places)) for grid in grids])
    return int(np.argmax(spacings >= _AS_COARSE * spacings.max()))


def overlaps_km2(first: Grid, second: Grid, progress: Progress = SILENT) -> csr_array:
    """The area that each cell of `first` shares with each of `second`.

    It is exact for two grids of meridians and parallels. Otherwise, points are spread over each
    cell of the finer grid, and each counts for the cell of the other in which it lies.
    """
    if (boxes := _box_edges(first)) and (others := _box_edges(second)):
        turns = (_shared(boxes[0], others[0] + turn) for turn in (-720, -360, 0, 360, 720))
        across = np.radians(1) * sum(turns, csr_array((first.shape[1], second.shape[1])))
        down = _shared(*(-np.sin(np.radians(np.clip(e[1], -90, 90))) for e in (boxes, others)))
        return csr_array(EARTH_RADIUS_KM**2 * kron(down, across))
    if coarsest([first, second]) == 0:
        return _sampled(first, second, progress)
    return csr_array(_sampled(second, first, progress).T)


def _box_edges(grid: Grid) -> tuple[np.ndarray, np.ndarray] | None:
    """Of a grid of meridians and parallels, from west to east and from north to south."""
    if (axes := grid.axes()) is None:
        return None
    east, north = axes
    is_in_order = (np.diff(east) > 0).all() and (np.diff(north) < 0).all()
    return (cell_edges(east), cell_edges(north)) if is_in_order else None


def _shared(edges: np.ndarray, others: np.ndarray) -> csr_array:
    """The length that each interval between increasing `edges` shares with each of `others`."""
    cuts = np.union1d(edges, others)
    cuts = cuts[(cuts >= max(edges[0], others[0])) & (cuts <= min(edges[-1], others[-1]))]
    lengths = np.diff(cuts)
    # Edges that differ only by rounding leave slivers.
    kept = lengths > 1e-4 * min(np.median(np.diff(edges)), np.median(np.diff(others)))
    middles = (cuts[:-1] + lengths / 2)[kept]
    places = np.searchsorted(edges, middles) - 1, np.searchsorted(others, middles) - 1
    return csr_array((lengths[kept], places), (len(edges) - 1, len(others) - 1))


def _sampled(coarse: Grid, fine: Grid, progress: Progress) -> csr_array:
    finder, cells = _Finder(coarse), _placed(fine)
    around = np.concatenate(
        [
            finder.nearest(fine.positions[cells[part]])
            for part, _ in progress.split(1, 9)[0].each(slices(len(cells), _POINTS_AT_ONCE))
        ]
    )
    sizes = np.sqrt([fine.area_km2[cells], coarse.area_km2[around]])
    apart = np.linalg.norm(fine.positions[cells] - coarse.positions[around], axis=1)
    is_near = apart < 3 * sizes.sum(axis=0)
    cells, ratio = cells[is_near], (sizes[0] / sizes[1])[is_near]
    resolution = min(_POINTS_A_SIDE, np.sqrt(_MOST_POINTS / max(1, np.sum(ratio**2))))
    counts, sides = np.clip(np.ceil(resolution * ratio), 1, 64).astype(int), _sides(fine)
    batches = [
        (count, own[part])
        for count in np.unique(counts)
        for own in [cells[counts == count]]
        for part in slices(len(own), max(1, _POINTS_AT_ONCE // count**2))
    ]
    shape, found = (len(coarse), len(fine)), [np.empty((3, 0))]
    for (count, own), _ in progress.split(1, 9)[1].each(batches):
        shares = (np.indices((count, count)).reshape(2, -1).T + 0.5) / count - 0.5
        points = fine.positions[own, None] + shares @ sides[own]
        holder, source = finder.holding(points.reshape(-1, 3)), own.repeat(count**2)
        places = holder[holder >= 0], source[holder >= 0]
        part = coo_array((np.full(len(places[0]), count**-2.0), places), shape)
        part.sum_duplicates()
        found.append(np.array([part.data, part.row, part.col]))
    share, *indices = np.hstack(found)
    shares_of_fine = csr_array((share, np.array(indices, int)), shape)
    return csr_array(shares_of_fine.multiply(np.nan_to_num(fine.area_km2)))


def _placed(grid: Grid) -> np.ndarray:
    return np.flatnonzero(np.isfinite(grid.lon) & (grid.area_km2 > 0))


def _sides(grid: Grid) -> np.ndarray:
    """The two vectors across each cell, (cells, 2, 3). A mesh's cells are taken as squares."""
    if len(grid.shape) == 1:
        return np.sqrt(grid.area_km2)[:, None, None] * east_and_north(grid.lon, grid.lat)
    positions = grid.positions.reshape(*grid.shape, 3)
    return np.stack([sides_km(positions, axis).reshape(-1, 3) for axis in (0, 1)], axis=1)


class _Finder:
    """Finds the cells of a grid at given positions."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._cells = grid, _placed(grid)
        self._tree = KDTree(grid.positions[self._cells], balanced_tree=False)

    def nearest(self, positions: np.ndarray) -> np.ndarray:
        return self._cells[self._tree.query(positions)[1]]

    def holding(self, positions: np.ndarray) -> np.ndarray:
        """The nearest cell, or -1 beyond the edge of the domain."""
        cells = self.nearest(positions)
        offset, sides = positions - self._grid.positions[cells], self._cell_sides[cells]
        shares = np.einsum("pk,psk->ps", offset, sides) / (sides**2).sum(axis=2)
        # Within the domain, the nearest cell may be skewed, or larger than its square.
        reach = np.where(self._grid.rim[cells] & (len(self._grid.shape) == 2), 0.51, 1)
        return np.where((np.abs(shares) > reach[:, None]).any(axis=1), -1, cells)

    @cached_property
    def _cell_sides(self) -> np.ndarray:
        return _sides(self._grid)
