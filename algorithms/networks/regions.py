"""Regions that hold across variables (Higgs et al., Figs. 6 and 7)."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..grids.grid import Grid
from ..parallel import fill_pieces, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .clusters import NO_LABEL, Clusters, Sweep, matched
from .correlation import Ranks
from .spectral import by_size

_SAMPLE_NODES = 2000


@dataclass(frozen=True, eq=False)
class Regionalisation:
    """Arrays cover the grid. `labels` has a row per variable; `table` has one per region."""

    grid: Grid
    variables: Sequence[Clusters]
    sweep: Sweep
    count: int
    labels: np.ndarray
    frequency: np.ndarray
    regions: np.ndarray
    table: pd.DataFrame


def regionalise(
    grid: Grid,
    variables: Sequence[Clusters],
    inner: "InnerCorrelation",
    count: int = 0,
    limit: float = 0.5,
    least_share: float = 0.01,
    progress: Progress = SILENT,
) -> Regionalisation:
    """From each variable's clusters to robust regions. A `count` of 0 is chosen automatically."""
    sweep = Sweep.of(variables)
    if count == 0:
        count = sweep.best()[0]
        progress.inform(sweep.verdict())
    labels = matched([variable.labels[count] for variable in variables], count)
    regions = robust_regions(grid, labels, limit, least_share)
    rows = [
        (letter(region), grid.area_km2[is_inside].sum(), inner.mean(is_inside), is_inside.sum())
        for region in range(regions.max() + 1)
        for is_inside in [regions == region]
    ]
    if not rows:
        progress.warn(tr("No area is robust. Lower CLUSTERS or MIN_AREA, or raise BOUNDARY_LIMIT."))
    columns = {"region": str, "area_km2": float, "mean_correlation": float, "nodes": int}
    table = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    frequency = boundary_frequency(grid, labels)
    return Regionalisation(grid, variables, sweep, count, labels, frequency, regions, table)


def boundary_frequency(grid: Grid, labels: np.ndarray) -> np.ndarray:
    """For each cell, the share of its variables in which it touches another cluster.

    `labels` is (variables, cells). A cell that no variable labels gets NaN.
    """
    boundaries = np.zeros(len(grid))
    for row in labels:
        ends = row[grid.edges]
        is_cut = (ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)
        boundaries[np.unique(grid.edges[is_cut])] += 1
    with np.errstate(invalid="ignore"):
        return boundaries / (labels >= 0).sum(axis=0)


def robust_regions(
    grid: Grid, labels: np.ndarray, limit: float = 0.5, least_share: float = 0.01
) -> np.ndarray:
    """Connected areas whose boundary frequency is under `limit`, numbered from 0 by size.

    Areas under `least_share` of the sea get `NO_LABEL`. One variable's regions are its clusters.
    """
    if len(labels) == 1:
        return labels[0]
    frequency = boundary_frequency(grid, labels)
    is_quiet = frequency < limit
    edges = grid.edges[is_quiet[grid.edges].all(axis=1)]
    region = _grow(labels, edges, limit)
    area = np.bincount(region, np.where(is_quiet, grid.area_km2, 0))
    kept = is_quiet & (area[region] >= least_share * grid.area_km2[np.isfinite(frequency)].sum())
    regions = np.full(len(grid), NO_LABEL)
    regions[kept] = by_size(region[kept])
    return regions


def letter(region: int) -> str:
    """
    >>> letter(0), letter(25), letter(26)
    ('A', 'Z', 'AA')
    """
    return (letter(region // 26 - 1) if region >= 26 else "") + ascii_uppercase[region % 26]


def correlations_among(
    ranks: Ranks, cells: np.ndarray, executor: Executor | None = None
) -> np.ndarray:
    """NaN for a node with itself, and for a cell that this variable lacks."""
    rows = np.searchsorted(ranks.cells, cells).clip(max=len(ranks) - 1)
    # In pieces, since with BLAS's own threads the last digits would depend on their number.
    correlations, pieces = np.empty((len(rows), len(rows)), np.float32), slices(len(rows), 500)
    fill_pieces(correlations, lambda p: ranks.between(rows[p], rows), pieces, SILENT, executor)
    is_absent = ranks.cells[rows] != cells
    correlations[is_absent] = correlations[:, is_absent] = np.nan
    np.fill_diagonal(correlations, np.nan)
    return correlations


class InnerCorrelation:
    """Keeps the correlations of a sample of nodes, since regions are known only at the end."""

    def __init__(self) -> None:
        self.cells = np.empty(0, int)

    def sample(self, ranks: Ranks) -> np.ndarray:
        """The cells of the sample, which is drawn from the first variable."""
        if self.cells.size == 0:
            self.cells = np.sort(np.random.default_rng(0).permutation(ranks.cells)[:_SAMPLE_NODES])
            self._total, self._count = np.zeros((2, len(self.cells), len(self.cells)), np.float32)
        return self.cells

    def add(self, ranks: Ranks) -> None:
        self.add_correlations(correlations_among(ranks, self.sample(ranks)))

    def add_correlations(self, correlations: np.ndarray) -> None:
        """One variable's `correlations_among` the sample, which a cluster may have computed."""
        is_known = correlations == correlations
        self._total += np.where(is_known, correlations, 0)
        self._count += is_known

    def mean(self, is_inside: np.ndarray) -> float:
        """The mean over variables and over the pairs of nodes in an area."""
        inside = np.ix_(*[is_inside[self.cells]] * 2)
        count = self._count[inside].sum(dtype=float)
        return float(self._total[inside].sum(dtype=float) / count) if count else np.nan


def _grow(labels: np.ndarray, edges: np.ndarray, limit: float) -> np.ndarray:
    """Join cells along `edges`, but never two areas that most variables keep apart.

    Where each variable draws a front a little to one side of the others, no one cell is often a
    boundary, and plain connection would leak one region into the next.
    """
    cells = labels.shape[1]
    disagreement = _disagreement(labels[:, edges[:, 0]], labels[:, edges[:, 1]])
    same = edges[(labels[:, edges[:, 0]] == labels[:, edges[:, 1]]).all(axis=0)]
    graph = csr_array((np.ones(len(same)), tuple(same.T)), (cells, cells))
    patch = connected_components(graph, directed=False)[1]
    _, typical_cell, size = np.unique(patch, return_index=True, return_counts=True)

    # An area speaks with the labels of its largest patch.
    areas, core = DisjointSet(range(len(size))), np.arange(len(size))
    borders = patch[edges[np.argsort(disagreement, kind="stable")]]
    for pair in dict.fromkeys(map(tuple, borders[borders[:, 0] != borders[:, 1]].tolist())):
        first, second = core[areas[pair[0]]], core[areas[pair[1]]]
        if first != second and _disagreement(*labels[:, typical_cell[[first, second]]].T) < limit:
            areas.merge(*pair)
            core[areas[pair[0]]] = first if size[first] >= size[second] else second
    return np.array([areas[number] for number in range(len(size))])[patch]


def _disagreement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    both = (first >= 0) & (second >= 0)
    return (both & (first != second)).sum(axis=0) / np.maximum(both.sum(axis=0), 1)
