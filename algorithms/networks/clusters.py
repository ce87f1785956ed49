"""Clusters of one variable's network (Higgs et al., Sect. 3.3)."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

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
from .spectral import Spectrum, by_size

SWEEP = range(2, 21)
NO_LABEL = -1
TINY_SHARE = 0.01
_NODES_PER_MEAN = 15_000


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
    is_tiny = (sizes < min(TINY_SHARE * areas.sum(), sizes.max() / 10)) | is_single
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


def _merge_tree(ranks: Ranks, nodes: np.ndarray, component: np.ndarray) -> np.ndarray:
    """A linkage of the components, by the correlation of their mean series.

    With more components than clusters, the eigenvectors cannot say which to join.
    """
    means = [
        np.nan_to_num(ranks.rows[members[:: len(members) // _NODES_PER_MEAN + 1]]).mean(axis=0)
        for members in (nodes[component == part] for part in range(component.max() + 1))
    ]
    return linkage(means, "average", "correlation")
