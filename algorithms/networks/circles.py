"""Length-scales by growing circles (Higgs et al., Sect. 3.2.1), at every cell."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from ..errors import InputError
from ..grids.masks import is_near, shore_of
from ..grids.sphere import EARTH_RADIUS_KM, arc_km, chord_km
from ..grids.tiles import compact_tiles
from ..kernels import kernel
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from ..translation import tr
from ..weighted import weighted_mean, weighted_quantiles
from .correlation import Ranks

Measure = Literal["disc", "ring"]

DEFAULT_RINGS = 40
_SHELL_CELLS = 256
_MARGIN_STEPS = 3
# Neighbouring cells are far from independent, so a small interior is no fair sample of a domain.
_ENOUGH_CELLS = 1000


@dataclass(frozen=True)
class Circles:
    """How the circles grow, and the correlations at which they stop."""

    thresholds: Sequence[float] = (0.5, 0.6, 0.7)
    measure: Measure = "disc"
    max_radius_km: float | None = None

    def __post_init__(self) -> None:
        if not self.thresholds or not all(0 < value < 1 for value in self.thresholds):
            raise InputError(tr("THRESHOLDS must be correlations between 0 and 1, such as 0.5."))

    def radii_km(self, ranks: Ranks) -> np.ndarray:
        """0, h, 2h and so on, where h is the spacing of the cells."""
        step_km = ranks.grid.spacing_km(ranks.cells)
        largest = min(self.max_radius_km or DEFAULT_RINGS * step_km, np.pi * EARTH_RADIUS_KM)
        rings = int(largest / step_km + 1e-6)
        if rings < 1:
            raise InputError(
                tr(
                    "MAX_RADIUS is {radius:g} km, less than the cells' spacing of {step:.3g} km. "
                    "Raise it, or leave it empty.",
                    radius=largest,
                    step=step_km,
                )
            )
        return step_km * np.arange(rings + 1)


@dataclass(frozen=True)
class Summary:
    """Cells count by their area.

    The median counts cells that never reach the threshold as the longest. The mean omits them.
    """

    variable: str
    threshold: float
    mean_km: float
    median_km: float
    unreached_share: float
    cells: int


@dataclass(frozen=True, eq=False)
class LengthScales:
    """`length_km[threshold, i]` is for `cells[i]`, and infinite where it is never reached."""

    name: str
    thresholds: Sequence[float]
    length_km: np.ndarray
    cells: np.ndarray
    is_counted: np.ndarray
    area_km2: np.ndarray
    radii_km: np.ndarray

    def quantiles(self, shares: Sequence[float]) -> np.ndarray:
        """(thresholds, shares), by the area of the counted cells. Infinite among the unreached."""
        areas = self.area_km2[self.is_counted]
        counted = self.length_km[:, self.is_counted].astype(float)
        return np.array([weighted_quantiles(lengths, areas, shares) for lengths in counted])

    def summaries(self) -> list[Summary]:
        areas, medians = self.area_km2[self.is_counted], self.quantiles([0.5])[:, 0]
        return [
            Summary(
                self.name,
                threshold,
                mean_km=weighted_mean(lengths, areas),
                median_km=median if np.isfinite(median) else np.nan,
                unreached_share=weighted_mean(np.isinf(lengths), areas),
                cells=len(areas),
            )
            for threshold, median, lengths in zip(
                self.thresholds, medians, self.length_km[:, self.is_counted], strict=True
            )
        ]


def length_scales(
    ranks: Ranks,
    circles: Circles,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> LengthScales:
    """The radius at which each cell's mean correlation with its surroundings falls to a threshold.

    Nearby cells are taken as a tile, which is correlated with shell after shell of the cells
    around it until each of its cells has fallen below the lowest threshold.
    """
    radii_km = circles.radii_km(ranks)
    positions = ranks.grid.positions[ranks.cells]
    tree, areas = KDTree(positions), ranks.grid.area_km2[ranks.cells]
    tiles = compact_tiles(positions)

    def measure(tile: np.ndarray) -> np.ndarray:
        return _tile_lengths(ranks, tree, areas, tile, circles, radii_km)

    lengths = np.empty((len(ranks), len(circles.thresholds)), np.float32)
    lengths[np.concatenate(tiles)] = np.vstack(list(map_pieces(measure, tiles, progress, executor)))
    is_counted = _interior(ranks, radii_km[1])
    return LengthScales(
        ranks.name, circles.thresholds, lengths.T, ranks.cells, is_counted, areas, radii_km
    )


def decay_curve(
    ranks: Ranks, node: int, correlation: np.ndarray, circles: Circles
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Around one row of `ranks`: distances, the mean correlation at each, and the lengths."""
    radii_km = circles.radii_km(ranks)
    sums, centre = np.zeros((1, len(radii_km), 3)), np.array([node])
    positions, areas = ranks.grid.positions[ranks.cells], ranks.grid.area_km2[ranks.cells]
    everyone, chords = np.arange(len(ranks)), _ring_chords(radii_km)
    _add_to_rings(sums, correlation[None], centre, everyone, positions, areas, chords)
    distances, means = _curves(sums, circles.measure, radii_km)
    thresholds = np.array(circles.thresholds, float)
    lengths = _crossings(means, np.array([len(radii_km)]), distances, thresholds)
    return distances[0], means[0], lengths[0]


def _tile_lengths(
    ranks: Ranks,
    tree: KDTree,
    areas: np.ndarray,
    tile: np.ndarray,
    circles: Circles,
    radii_km: np.ndarray,
) -> np.ndarray:
    positions, chords = tree.data, _ring_chords(radii_km)
    thresholds = np.array(circles.thresholds, float)
    middle = positions[tile].mean(axis=0)
    offsets = np.linalg.norm(positions[tile] - middle, axis=1)
    sums = np.zeros((len(tile), len(radii_km), 3))
    lengths = np.full((len(tile), len(thresholds)), np.inf)
    open_cells = np.arange(len(tile))
    around, reach, done = np.empty(0, int), np.empty(0), 0
    while open_cells.size:
        stop = min(done + max(_SHELL_CELLS, done // 4, 3 * _SHELL_CELLS - done), len(ranks))
        if stop >= len(around):
            # One more than there are cells gives an infinite reach past the last.
            reach, around = tree.query(middle, min(2 * stop, len(ranks) + 1))
        shell, rings = np.sort(around[done:stop]), sums[open_cells]
        cells = tile[open_cells]
        _add_to_rings(rings, ranks.between(cells, shell), cells, shell, positions, areas, chords)
        sums[open_cells], done = rings, stop
        # A circle is complete if it lies within the part that has been covered.
        known = np.searchsorted(chords, reach[done] - offsets[open_cells])
        distances, means = _curves(rings, circles.measure, radii_km)
        found = _crossings(means, known, distances, thresholds)
        lengths[open_cells] = found
        open_cells = open_cells[np.isinf(found).any(axis=1) & (known < len(radii_km))]
    return lengths


def _ring_chords(radii_km: np.ndarray) -> np.ndarray:
    # The allowance keeps a cell that lies exactly on a circle inside it.
    return chord_km(radii_km) * (1 + 1e-9)


def _curves(
    sums: np.ndarray, measure: Measure, radii_km: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Distances and mean correlations, (cells, rings): 1 at the centre, NaN where there is no cell.

    A disc stands at its radius, and a ring at the mean distance of its cells.
    """
    area, correlation, chord = np.moveaxis(sums, -1, 0)
    with np.errstate(invalid="ignore"):
        if measure == "disc":
            means = correlation.cumsum(axis=1) / area.cumsum(axis=1)
            distances = np.tile(radii_km, (len(sums), 1))
        else:
            means = correlation / area
            distances = np.where(area > 0, arc_km(chord / area), radii_km)
    means[:, 0] = 1
    return distances, means


def _interior(ranks: Ranks, step_km: float) -> np.ndarray:
    """Cells over three steps from the coast and the domain's edge; all, if too few are."""
    grid, cells = ranks.grid, ranks.cells
    # The coast is half a cell short of the land's centres, and the edge half a cell past the rim's.
    by_coast = is_near(grid, cells, shore_of(grid, cells), (_MARGIN_STEPS + 0.5) * step_km)
    by_edge = is_near(grid, cells, np.flatnonzero(grid.rim), (_MARGIN_STEPS - 0.5) * step_km)
    interior = ~(by_coast | by_edge)
    is_enough = interior.sum() >= max(_ENOUGH_CELLS, len(cells) / 4)
    return interior if is_enough else np.ones_like(interior)


@kernel
def _add_to_rings(
    sums: np.ndarray,
    correlations: np.ndarray,
    cells: np.ndarray,
    others: np.ndarray,
    positions: np.ndarray,
    areas: np.ndarray,
    chords: np.ndarray,
) -> None:
    """`sums[i, ring]` gathers that ring's area, and its products with correlation and chord."""
    x, y, z = positions[others, 0], positions[others, 1], positions[others, 2]
    distances, weights = np.empty(len(others)), areas[others]
    per_step, last = 1 / chords[1], len(chords) - 1
    for i, cell in enumerate(cells):
        here_x, here_y, here_z = positions[cell, 0], positions[cell, 1], positions[cell, 2]
        for j in range(len(others)):
            distances[j] = np.sqrt(
                (x[j] - here_x) ** 2 + (y[j] - here_y) ** 2 + (z[j] - here_z) ** 2
            )
        for j in range(len(others)):
            correlation = correlations[i, j]
            if distances[j] > chords[last] or others[j] == cell or np.isnan(correlation):
                continue
            # Chords grow more slowly than arcs, so this first guess is never too far out.
            ring = min(int(distances[j] * per_step) + 1, last)
            while distances[j] > chords[ring]:
                ring += 1
            sums[i, ring, 0] += weights[j]
            sums[i, ring, 1] += weights[j] * correlation
            sums[i, ring, 2] += weights[j] * distances[j]


@kernel
def _crossings(
    means: np.ndarray, known: np.ndarray, distances: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Where each row first falls below each threshold, among its first `known` radii."""
    lengths = np.full((len(means), len(thresholds)), np.inf)
    for cell in range(len(means)):
        for index, threshold in enumerate(thresholds):
            above = 0
            for ring in range(1, known[cell]):
                if means[cell, ring] >= threshold:
                    above = ring
                elif means[cell, ring] < threshold:
                    share = (means[cell, above] - threshold) / (
                        means[cell, above] - means[cell, ring]
                    )
                    inner, outer = distances[cell, above], distances[cell, ring]
                    lengths[cell, index] = inner + share * (outer - inner)
                    break
    return lengths
