"""Clusters of one variable's network (Higgs et al., Sect. 3.3), and the choice of their number."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..grids.grid import Grid
from ..parallel import map_pieces, single_threaded_blas
from ..progress import SILENT, Progress
from ..translation import tr
from .contrast import NodeSample
from .correlation import Ranks
from .network import Links, with_nearest
from .spectral import Spectrum, agreement, by_size

SWEEP = range(2, 21)
NO_LABEL = -1
_TINY_SHARE = 0.01
# A plain strip of sea has a gap of 0.75 at k = 2, and smaller ones after it.
_CLEAR_GAP = 0.8
_MOST_PAIRS = 200
_NODES_PER_MEAN = 15_000
_COHERENT_CORRELATION = 0.5
_MOST_REMAINDER, _MOST_BEYOND_A_FRONT = 0.45, 0.75


@dataclass(frozen=True, eq=False)
class Clusters:
    """`labels[k]` has an entry for each cell of the grid: a cluster from 0, or `NO_LABEL`."""

    name: str
    eigenvalues: np.ndarray
    labels: dict[int, np.ndarray]

    def eigengap(self, count: int) -> float:
        """The step up to the next eigenvalue, divided by that eigenvalue.

        The divisor is at least the mean step. Otherwise any separate basin would give a gap of 1.
        """
        values = self.eigenvalues
        if count >= len(values) or values[count] == 0:
            return 0.0
        return float(
            (values[count] - values[count - 1]) / max(values[count], np.diff(values).mean())
        )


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


def cluster_network(
    ranks: Ranks,
    links: Links,
    counts: Sequence[int],
    seed: int = 0,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Clusters:
    """Labels for each of `counts`, from one eigen-solve.

    A count that the network is too small for is skipped, or is an error if it is the first.
    """
    linking, solving, clustering = progress.split(1, 2, 2)
    areas = ranks.grid.area_km2[ranks.cells]
    adjacency = with_nearest(links, ranks, 5, linking, executor).adjacency(len(ranks))
    component = connected_components(adjacency, directed=False)[1]
    sizes, is_single = np.bincount(component, areas), np.bincount(component) == 1
    is_tiny = (sizes < min(_TINY_SHARE * areas.sum(), sizes.max() / 10)) | is_single
    nodes = np.flatnonzero(~is_tiny[component])
    if counts[0] > len(nodes) // 2:
        raise InputError(
            tr(
                "{name} has {nodes} linked nodes, too few for {count} clusters. Lower CLUSTERS or "
                "COARSEN.",
                name=ranks.name,
                nodes=len(nodes),
                count=counts[0],
            )
        )
    if is_tiny.any():
        adjacency = adjacency[nodes][:, nodes]
        progress.warn(
            tr(
                "{name}: {count} tiny separate waters, of {nodes} nodes in all, are in no cluster.",
                name=ranks.name,
                count=is_tiny.sum(),
                nodes=len(ranks) - len(nodes),
            )
        )
    component = by_size(component[nodes])
    components = int(component.max()) + 1
    with single_threaded_blas():
        spectrum = Spectrum.of(adjacency, min(max(*counts, *SWEEP) + 1, len(nodes) // 2), solving)
    counts = [count for count in dict.fromkeys(counts) if count <= len(spectrum.values)]
    merges = _merge_tree(ranks, nodes, component) if components > min(counts) else None

    def label(count: int) -> np.ndarray:
        if count < components:
            found = by_size(cut_tree(merges, count)[component, 0])
        else:
            found = spectrum.clusters(count, seed, areas[nodes])
        return ranks.grid.scatter(ranks.cells[nodes], found.astype(np.int16), NO_LABEL)

    labels = dict(zip(counts, map_pieces(label, counts, clustering, executor), strict=True))
    return Clusters(ranks.name, spectrum.values, labels)


def matched(labels: Sequence[np.ndarray], count: int) -> np.ndarray:
    """Renumber each partition to be most like the first, so that like clusters share a colour."""
    renumbered = []
    for other in labels:
        both = (labels[0] >= 0) & (other >= 0)
        overlap = np.zeros((count, count))
        np.add.at(overlap, (other[both], labels[0][both]), 1)
        numbers = linear_sum_assignment(overlap, maximize=True)[1]
        renumbered.append(np.append(numbers, NO_LABEL)[other])
    return np.array(renumbered)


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
    graph = csr_array((np.ones(len(edges)), tuple(edges.T)), (len(grid), len(grid)))
    basin = connected_components(graph, directed=False)[1]
    areas = np.bincount(basin[is_sea], grid.area_km2[is_sea])
    return int((areas >= _TINY_SHARE * areas.sum()).sum())


def _merge_tree(ranks: Ranks, nodes: np.ndarray, component: np.ndarray) -> np.ndarray:
    """A linkage of the components, by the correlation of their mean series.

    With more components than clusters, the eigenvectors cannot say which to join.
    """
    means = [
        np.nan_to_num(ranks.rows[members[:: len(members) // _NODES_PER_MEAN + 1]]).mean(axis=0)
        for members in (nodes[component == part] for part in range(component.max() + 1))
    ]
    return linkage(means, "average", "correlation")
