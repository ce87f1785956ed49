"""Clusters of one variable's network (Higgs et al., Sect. 3.3), and the choice of their number."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..parallel import map_pieces, single_threaded_blas
from ..progress import SILENT, Progress
from ..translation import tr
from .correlation import Ranks
from .network import Links, with_nearest
from .spectral import Spectrum, agreement, by_size

SWEEP = range(2, 21)
NO_LABEL = -1
_TINY_SHARE = 0.01
# A plain strip of sea has a gap of 0.75 at k = 2, and smaller ones after it.
_CLEAR_GAP = 0.8
_MOST_PAIRS = 200


@dataclass(frozen=True, eq=False)
class Clusters:
    """`labels[k]` has an entry for each cell of the grid: a cluster from 0, or `NO_LABEL`."""

    name: str
    eigenvalues: np.ndarray
    labels: dict[int, np.ndarray]

    def eigengap(self, count: int) -> float:
        """The step up to the next eigenvalue, as a share of that one.

        Or of the mean step, if that is larger: else any separate basin would give a gap of 1.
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

    Agreement is NaN for a single variable, and where the clusters were not made.
    """

    counts: np.ndarray
    eigengap: np.ndarray
    agreement: np.ndarray

    @classmethod
    def of(cls, variables: Sequence[Clusters]) -> "Sweep":
        counts = [k for k in SWEEP if all(k <= len(v.eigenvalues) for v in variables)]
        pairs = list(combinations(variables, 2))
        pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
        gaps = [np.mean([variable.eigengap(k) for variable in variables]) for k in counts]
        agreements = [
            [agreement(a.labels[k], b.labels[k]) for a, b in pairs if k in a.labels] for k in counts
        ]
        means = [np.nanmean(found) if np.isfinite(found).any() else np.nan for found in agreements]
        return cls(np.array(counts), np.array(gaps), np.array(means))

    def best(self) -> tuple[int, bool]:
        """The automatic number of clusters, and whether it stands out.

        That is the largest k with a clear gap on which the variables agree. Failing one, it is
        the k with the most agreement times the gap's excess over 1/k, which a featureless sea has.
        """
        agreed = np.nan_to_num(self.agreement, nan=1).clip(0.01)
        clear = self.counts[(self.eigengap >= _CLEAR_GAP) & (agreed >= 0.5)]
        if clear.size:
            return int(clear.max()), True
        excess = self.eigengap - 1 / self.counts
        best = np.argmax(np.where(excess > 0, excess * agreed, excess))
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
    adjacency = with_nearest(links, ranks, 5, linking, executor).adjacency(len(ranks))
    component = connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(component)
    is_tiny = (sizes < min(_TINY_SHARE * len(ranks), sizes.max() / 10)) | (sizes == 1)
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
            found = spectrum.clusters(count, seed)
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


def _merge_tree(ranks: Ranks, nodes: np.ndarray, component: np.ndarray) -> np.ndarray:
    """With more components than clusters the spectrum is silent: join those most alike in time."""
    means = [
        np.nan_to_num(ranks.rows[nodes[component == part]]).mean(axis=0)
        for part in range(component.max() + 1)
    ]
    return linkage(means, "average", "correlation")
