"""Each cell's mean correlation with its surroundings, by distance and direction.

The nearest cells are all used. Each doubling of the distance then keeps one cell in four, so the
cost for a cell grows only with the logarithm of the length.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ..errors import InputError
from ..grids.sphere import EARTH_RADIUS_KM, chord_km, east_and_north
from ..grids.tiles import tree_order
from ..kernels import kernel
from ..networks.correlation import Standardised
from ..translation import tr

SECTORS = 8
COUNT, AREA, CORRELATION, SQUARE, PLUS, CROSS = range(6)
"""The sums of a bin. All but the count are weighted by area.

For an offset of x east and y north, the last three are of x² + y², x² - y² and 2xy.
"""
LAST_SHARE = 0.15
"""A correlogram ends where it has fallen to this share of its first ring."""
FEWEST_RINGS = 3

# Beyond a quarter of the way round the Earth, a direction means little.
_FARTHEST_KM = 10_000.0
_NEAREST_CELLS, _CELLS_PER_SHELL, _THINNING = 640, 400, 4
# Keeps the usual distances between cells off the borders of the rings.
_FIRST_SQUARE = 0.3


class Correlograms:
    """Each ring reaches √2 times as far as the one before. Opposite directions share a sector."""

    def __init__(self, series: Standardised, max_radius_km: float | None) -> None:
        grid, cells = series.grid, series.cells
        if max_radius_km and max_radius_km < 2 * grid.spacing_km(cells):
            raise InputError(
                tr(
                    "MAX_RADIUS is {radius:g} km, and a fit needs twice the cells' spacing of "
                    "{step:.3g} km. Raise it, or leave it empty.",
                    radius=max_radius_km,
                    step=grid.spacing_km(cells),
                )
            )
        self._series = series
        self.positions, self.areas = grid.positions[cells], grid.area_km2[cells]
        self._farthest = float(chord_km(min(max_radius_km or _FARTHEST_KM, _FARTHEST_KM)))
        members = tree_order(self.positions)
        self._levels = [(members, KDTree(self.positions[members]))]
        while len(members) > _CELLS_PER_SHELL:
            members = members[::_THINNING]
            self._levels.append((members, KDTree(self.positions[members])))

    def of_tile(self, tile: np.ndarray) -> np.ndarray:
        """The sums, (cells, rings, sectors, 6), of cells that lie close together."""
        grid, cells = self._series.grid, self._series.cells[tile]
        axes = east_and_north(grid.lon[cells], grid.lat[cells])
        middle = self.positions[tile].mean(axis=0)
        places = self.positions[tile] - middle
        offsets = np.linalg.norm(places, axis=1)
        first_squares = _FIRST_SQUARE * self.areas[tile]
        rings = max(1, int(np.log2(self._farthest**2 / first_squares.min())) + 2)
        sums = np.zeros((len(tile), rings, SECTORS, 6), np.float32)
        open_cells = np.arange(len(tile))
        for shell, thinning, reach in self._shells(middle):
            _add_to_bins(
                sums,
                open_cells,
                self._series.between(tile[open_cells], shell),
                places,
                axes,
                first_squares,
                np.ascontiguousarray((self.positions[shell] - middle).T, np.float32),
                (thinning * self.areas[shell]).astype(np.float32),
                self._farthest,
            )
            covered = np.maximum(reach - offsets[open_cells], 0)
            has_ended = _have_ended(sums, open_cells, covered**2 / first_squares[open_cells])
            open_cells = open_cells[~has_ended & (covered < self._farthest)]
            if open_cells.size == 0:
                break
        return sums

    def _shells(self, middle: np.ndarray) -> Iterator[tuple[np.ndarray, int, float]]:
        """Ever farther cells, how many each stands for, and the distance that is then covered."""
        covered = 0.0
        for level, (members, tree) in enumerate(self._levels):
            count = _CELLS_PER_SHELL if level else _NEAREST_CELLS
            # Past the last cell, the distance is infinite.
            distances, nearest = tree.query(middle, count + 1)
            is_new = (distances >= covered) & (distances < distances[-1])
            covered = max(covered, distances[-1])
            if is_new.any():
                yield np.sort(members[nearest[is_new]]), _THINNING**level, covered


@kernel(error_model="numpy", fastmath={"reassoc", "contract", "arcp"})
def _add_to_bins(
    sums: np.ndarray,
    cells: np.ndarray,
    correlations: np.ndarray,
    places: np.ndarray,
    axes: np.ndarray,
    first_squares: np.ndarray,
    others: np.ndarray,
    areas: np.ndarray,
    farthest: float,
) -> None:
    single, count, last = np.float32, len(areas), sums.shape[1] - 1
    square, plus, cross = np.empty(count, single), np.empty(count, single), np.empty(count, single)
    relative = np.empty(count, single)
    # The exponent of a float is its logarithm to base 2, rounded down: here, the ring.
    bits = relative.view(np.int32)
    bend, limit = single(1 / (12 * EARTH_RADIUS_KM**2)), single(farthest**2)
    for row, cell in enumerate(cells):
        here, per_first = places[cell].astype(single), single(1 / first_squares[cell])
        to_east, to_north = axes[cell, 0].astype(single), axes[cell, 1].astype(single)
        for j in range(count):
            x, y, z = others[0, j] - here[0], others[1, j] - here[1], others[2, j] - here[2]
            east = x * to_east[0] + y * to_east[1] + z * to_east[2]
            north = x * to_north[0] + y * to_north[1] + z * to_north[2]
            chord = x * x + y * y + z * z
            # From the square of the chord to that of the arc, by its series.
            square[j] = chord * (single(1) + bend * chord * (single(1) + single(2) * bend * chord))
            stretch = square[j] / (east * east + north * north)
            plus[j] = (east * east - north * north) * stretch
            cross[j] = single(2) * east * north * stretch
            relative[j] = chord * per_first if chord <= limit else single(0)
        own = sums[cell]
        for j in range(count):
            correlation, area = correlations[row, j], areas[j]
            if relative[j] == 0 or np.isnan(correlation):
                continue
            ring = min(max((bits[j] >> 23) - 127, 0), last)
            sector = 4 * (plus[j] > 0) + 2 * (cross[j] > 0) + (abs(plus[j]) > abs(cross[j]))
            own[ring, sector, COUNT] += single(1)
            own[ring, sector, AREA] += area
            own[ring, sector, CORRELATION] += area * correlation
            own[ring, sector, SQUARE] += area * square[j]
            own[ring, sector, PLUS] += area * plus[j]
            own[ring, sector, CROSS] += area * cross[j]


@kernel
def ring_total(bins: np.ndarray, ring: int, which: int) -> float:
    total = 0.0
    for sector in range(SECTORS):
        total += bins[ring, sector, which]
    return total


@kernel
def _have_ended(sums: np.ndarray, cells: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """Whether correlation has fallen far enough, in the rings that lie within `covered`."""
    has_ended = np.zeros(len(cells), np.bool_)
    for row, cell in enumerate(cells):
        bins, limit, rings = sums[cell], 0.0, 0
        for ring in range(len(bins)):
            if 2.0 ** (ring + 1) > covered[row]:
                break
            area = ring_total(bins, ring, AREA)
            if area == 0:
                continue
            mean = ring_total(bins, ring, CORRELATION) / area
            if rings == 0:
                limit = LAST_SHARE * abs(mean)
            rings += 1
            if rings >= FEWEST_RINGS and mean <= limit:
                has_ended[row] = True
                break
    return has_ended
