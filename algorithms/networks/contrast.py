"""Whether a region stands out, from the correlations among a sample of the nodes.

Clustering cuts any sea into regions. In a featureless sea, two nodes correlate as well across such
a border as two nodes inside it that are as far apart, in the same direction. A real region shows a
contrast between the two.
"""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..grids.grid import Grid
from ..grids.sphere import east_and_north
from ..parallel import fill_pieces, slices
from ..progress import SILENT
from ..weighted import drawn_by_weight
from .correlation import Ranks
from .persistence import independent_steps, sample_of

_SAMPLE_NODES = 2000
_BANDS_PER_OCTAVE, _DIRECTIONS = 8, 12
_FEWEST_PAIRS = 30
# Clustering puts borders where chance has weakened the correlation. These two lie above nearly all
# contrasts of simulated featureless seas: see validity/trials/connectivity.py.
_CHANCE_STANDARD_ERRORS, _LEAST_CONTRAST = 2.0, 0.15


@dataclass(frozen=True, eq=False)
class SampleCorrelations:
    """Of one variable: NaN for a node with itself, and for a cell that the variable lacks."""

    correlations: np.ndarray
    independent_steps: float

    @classmethod
    def of(
        cls, ranks: Ranks, cells: np.ndarray, executor: Executor | None = None
    ) -> "SampleCorrelations":
        rows = np.searchsorted(ranks.cells, cells).clip(max=len(ranks) - 1)
        # In pieces, since with BLAS's own threads the last digits would depend on their number.
        found, pieces = np.empty((len(rows), len(rows)), np.float32), slices(len(rows), 500)
        fill_pieces(found, lambda p: ranks.between(rows[p], rows), pieces, SILENT, executor)
        is_absent = ranks.cells[rows] != cells
        found[is_absent] = found[:, is_absent] = np.nan
        np.fill_diagonal(found, np.nan)
        return cls(found, independent_steps(ranks.rows[rows[sample_of(len(rows))]]))


class NodeSample:
    """Keeps the correlations of some nodes, since the regions are known only at the end."""

    def __init__(self, first: Ranks) -> None:
        self.grid = first.grid
        areas = self.grid.area_km2[first.cells]
        self.cells = first.cells[drawn_by_weight(areas, _SAMPLE_NODES, seed=0)]
        # A node stands for its own area, or for an equal share of the sea if that is larger.
        self._areas = np.maximum(self.grid.area_km2[self.cells], areas.sum() / _SAMPLE_NODES)
        if len(self.cells) == len(first):
            self._areas = areas
        self._total, self._count = np.zeros((2, len(self.cells), len(self.cells)), np.float32)
        self._steps: list[float] = []

    def add(self, variable: SampleCorrelations) -> None:
        is_known = ~np.isnan(variable.correlations)
        self._total += np.where(is_known, variable.correlations, 0)
        self._count += is_known
        self._steps.append(variable.independent_steps)

    @property
    def chance_contrast(self) -> float:
        """The contrast that a region must exceed to be robust."""
        return max(_CHANCE_STANDARD_ERRORS / float(np.mean(self._steps)) ** 0.5, _LEAST_CONTRAST)

    def inner_correlation(self, is_inside: np.ndarray) -> float:
        """The mean over variables and over the pairs of nodes in an area, by their areas."""
        weights = (self._areas * is_inside[self.cells] / self._areas.mean()).astype(np.float32)
        total, count = (
            np.einsum("ij,j->i", sums, weights) @ weights.astype(float)
            for sums in (self._total, self._count)
        )
        return float(total / count) if count else np.nan

    def contrast(self, is_inside: np.ndarray) -> float:
        """Fisher's z of pairs inside an area, less that of like pairs across its border.

        It is the largest over the octaves of distance, since a front shows at short distances and
        a common signal at long ones. NaN if too few pairs are alike.
        """
        inside = is_inside[self.cells]
        count = self._count[inside]
        is_known = count > 0
        mean = self._total[inside][is_known] / count[is_known]
        offset = _offset_classes(self.grid, self.cells[inside], self.cells)[is_known]
        side = np.broadcast_to(~inside, count.shape)[is_known]
        per_octave = _BANDS_PER_OCTAVE * _DIRECTIONS
        size = 2 * per_octave * (offset.max(initial=0) // per_octave + 1)
        pairs, sums = (
            np.bincount(2 * offset + side, weights, size).reshape(-1, per_octave, 2).T
            for weights in (None, np.arctanh(mean.clip(-0.999, 0.999)))
        )
        means = sums / np.maximum(pairs, 1)
        weight = pairs[0] * pairs[1] / np.maximum(pairs[0] + pairs[1], 1)
        is_enough = weight.sum(axis=0) >= _FEWEST_PAIRS
        contrasts = (weight * (means[0] - means[1])).sum(axis=0)[is_enough]
        return float(max(contrasts / weight.sum(axis=0)[is_enough], default=np.nan))


def _offset_classes(grid: Grid, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A number for each pair, (starts, ends), which pairs of like length and bearing share."""
    here, there = grid.positions[starts], grid.positions[ends]
    east, north = np.einsum(
        "sav,ev->ase", east_and_north(grid.lon[starts], grid.lat[starts]), there
    )
    squared = (here**2).sum(axis=1)[:, None] + (there**2).sum(axis=1) - 2 * here @ there.T
    shortest = 0.1 * np.nanmin(grid.area_km2[ends])
    band = (_BANDS_PER_OCTAVE / 2 * np.log2(np.maximum(squared / shortest, 1))).astype(int)
    direction = np.rint(np.arctan2(east, north) / np.pi * _DIRECTIONS).astype(int) % _DIRECTIONS
    return band * _DIRECTIONS + direction
