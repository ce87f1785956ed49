"""Spectral clustering (Ng et al. 2001), for regions and for groups of variables."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from ..partitions import adjusted_rand_index
from ..progress import SILENT, Progress
from .kmeans import k_means

_DENSE_UP_TO = 400


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The smallest eigenvalues of the symmetric normalised Laplacian, and their vectors.

    `component` numbers each node's part of the graph. A vector is 0 outside one of them.
    """

    values: np.ndarray
    vectors: np.ndarray
    component: np.ndarray

    @classmethod
    def of(cls, adjacency: csr_array, count: int, progress: Progress = SILENT) -> "Spectrum":
        """Every node needs a link.

        Each component is solved on its own: together they repeat the eigenvalue 0, and the
        sparse solver silently misses copies of it.
        """
        nodes = adjacency.shape[0]
        parts, component = connected_components(adjacency, directed=False)
        found = []
        for part, stretch in progress.each(range(parts)):
            members = np.flatnonzero(component == part)
            own = adjacency if parts == 1 else adjacency[members][:, members]
            values, vectors = _smallest(own, min(count, len(members)), stretch)
            found += [
                (value, members, vector) for value, vector in zip(values, vectors.T, strict=True)
            ]
        found = sorted(found, key=lambda entry: entry[0])[:count]
        whole = np.zeros((nodes, len(found)))
        for column, (_, members, vector) in enumerate(found):
            whole[members, column] = vector
        return cls(np.array([entry[0] for entry in found]), whole, component)

    def clusters(self, count: int, seed: int = 0, areas: np.ndarray | None = None) -> np.ndarray:
        """Labels from 0, the largest cluster first: by `areas`, if they are given.

        Each component gets as many clusters as it has vectors among the first `count`. Clustered
        together, two small seas with no link between them could share a cluster.
        """
        rows = self.vectors[:, :count]
        rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
        labels, taken = np.zeros(len(rows), int), 0
        for part in range(self.component.max() + 1):
            is_member = self.component == part
            own = rows[is_member]
            own = own[:, own.any(axis=0)]
            if own.size:  # With more components than clusters, the last ones join the first.
                labels[is_member] = taken + k_means(own, own.shape[1], seed)
                taken += own.shape[1]
        return by_size(labels, areas)


def by_size(labels: np.ndarray, areas: np.ndarray | None = None) -> np.ndarray:
    """Number the clusters from 0, the largest first.

    >>> by_size(np.array([5, 2, 2])).tolist()
    [1, 0, 0]
    """
    return np.argsort(np.argsort(-np.bincount(labels, areas), kind="stable"))[labels]


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The adjusted Rand index of two partitions, over the nodes that have a label in both.

    scikit-learn's takes too long over its checks for the thousands of pairs of a sweep.
    """
    both = (first >= 0) & (second >= 0)
    first, second = first[both].astype(np.intp), second[both].astype(np.intp)
    if len(first) < 2:
        return np.nan
    width = second.max() + 1
    counts = np.bincount(first * width + second, minlength=(first.max() + 1) * width)
    return adjusted_rand_index(counts.reshape(-1, width))


def _smallest(
    adjacency: csr_array, count: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    nodes = adjacency.shape[0]
    adjacency = adjacency.astype(float)
    scale = 1 / np.sqrt(adjacency.sum(axis=1))
    if nodes <= max(_DENSE_UP_TO, 3 * count):
        normalised = adjacency.toarray() * np.outer(scale, scale)
        values, vectors = eigh(normalised, subset_by_index=(nodes - count, nodes - 1))
    else:

        def multiply(vector: np.ndarray) -> np.ndarray:
            progress.check()
            return scale * (adjacency @ (scale * vector))

        values, vectors = eigsh(
            LinearOperator(adjacency.shape, multiply, dtype=float),
            count,
            which="LA",
            v0=np.random.default_rng(0).random(nodes),
            ncv=min(nodes, max(3 * count, 40)),
            tol=1e-9,
        )
    order = np.argsort(-values)
    values = np.maximum(1 - values[order], 0)
    values[0] = 0
    return values, vectors[:, order]
