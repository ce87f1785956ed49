"""Chooses the number of clusters, by their eigengaps and by the agreement between variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..grids.grid import Grid
from ..partitions import connected_parts
from ..translation import tr
from .clusters import SWEEP, TINY_SHARE, Clusters
from .contrast import NodeSample
from .spectral import agreement

# A plain strip of sea has a gap of 0.75 at k = 2, and smaller ones after it.
_CLEAR_GAP = 0.8
_MOST_PAIRS = 200
_COHERENT_CORRELATION = 0.5
_MOST_REMAINDER, _MOST_BEYOND_A_FRONT = 0.45, 0.75


@dataclass(frozen=True, eq=False)
class Sweep:
    """For each number of clusters: the mean eigengap, and the agreement between variables.

    Agreement is NaN for a single variable, and where the clusters were not made. `remainder` is
    the share of the sea in the largest cluster, or 0 if that cluster's waters vary together.
    """

    counts: np.ndarray
    eigengap: np.ndarray
    agreement: np.ndarray
    remainder: np.ndarray
    basins: int

    @classmethod
    def of(cls, variables: Sequence[Clusters], sample: NodeSample) -> "Sweep":
        counts = [k for k in SWEEP if all(k <= len(v.eigenvalues) for v in variables)]
        pairs = list(combinations(variables, 2))
        pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
        gaps = [np.mean([variable.eigengap(k) for variable in variables]) for k in counts]
        agreements = [
            [agreement(a.labels[k], b.labels[k]) for a, b in pairs if k in a.labels] for k in counts
        ]
        means = [np.nanmean(found) if np.isfinite(found).any() else np.nan for found in agreements]
        first = variables[0].labels
        remainders = [_remainder(first[k], sample) if k in first else 0.0 for k in counts]
        basins = _basins(sample.grid, next(iter(first.values())) >= 0)
        return cls(np.array(counts), np.array(gaps), np.array(means), np.array(remainders), basins)

    @property
    def featureless_gap(self) -> np.ndarray:
        """A featureless sea has a gap of about 1/k. Each separate basin adds one to k."""
        return 1 / np.maximum(self.counts - self.basins + 1, 2)

    def best(self) -> tuple[int, bool]:
        """The automatic number of clusters, and whether it stands out.

        That is the largest k with a clear gap on which the variables agree. Failing one, it is
        the k with the most agreement times the gap's excess over that of a featureless sea.
        A k that only parts some basins from an incoherent remainder is passed over.
        """
        agreed = np.nan_to_num(self.agreement, nan=1).clip(0.01)
        divides = self.remainder < np.where(self.counts > self.basins, _MOST_BEYOND_A_FRONT, 0.5)
        clear = self.counts[(self.eigengap >= _CLEAR_GAP) & (agreed >= 0.5) & divides]
        if clear.size:
            return int(clear.max()), True
        excess = self.eigengap - self.featureless_gap
        score = np.where(excess > 0, excess * agreed, excess)
        # Scores lie within 1 of 0, so this puts such numbers last.
        best = np.argmax(score - 3 * (self.remainder >= _MOST_REMAINDER))
        return int(self.counts[best]), bool(excess[best] >= 0.2 and self.agreement[best] >= 0.9)

    def verdict(self) -> str:
        count, stands_out = self.best()
        if stands_out:
            return tr("Among the numbers of clusters, {count} stands out.", count=count)
        return tr(
            "No number of clusters stands out; {count} scores best. The sea changes gradually, "
            "so other numbers divide it about as well.",
            count=count,
        )


def _remainder(labels: np.ndarray, sample: NodeSample) -> float:
    areas = np.bincount(labels[labels >= 0], sample.grid.area_km2[labels >= 0])
    share = float(areas.max() / areas.sum())
    if share < _MOST_REMAINDER:  # Which spares most of the correlations.
        return share
    is_coherent = sample.inner_correlation(labels == areas.argmax()) >= _COHERENT_CORRELATION
    return 0.0 if is_coherent else share


def _basins(grid: Grid, is_sea: np.ndarray) -> int:
    """The number of waters that land separates, without the tiny ones."""
    edges = grid.edges[is_sea[grid.edges].all(axis=1)]
    basin = connected_parts(len(grid), *edges.T)
    areas = np.bincount(basin[is_sea], grid.area_km2[is_sea])
    return int((areas >= TINY_SHARE * areas.sum()).sum())
