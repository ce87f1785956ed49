"""Regions that hold across variables (Higgs et al., Figs. 6 and 7)."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from ..grids.grid import Grid
from ..partitions import connected_parts
from ..progress import SILENT, Progress
from ..translation import tr
from .cluster_count import Sweep
from .clusters import NO_LABEL, Clusters, matched
from .contrast import NodeSample
from .spectral import by_size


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
    chance_contrast: float


def regionalise(
    grid: Grid,
    variables: Sequence[Clusters],
    sample: NodeSample,
    count: int = 0,
    limit: float = 0.5,
    least_share: float = 0.01,
    progress: Progress = SILENT,
) -> Regionalisation:
    """From each variable's clusters to regions. A `count` of 0 is chosen automatically."""
    sweep = Sweep.of(variables, sample)
    if count == 0:
        count = sweep.best()[0]
        progress.inform(sweep.verdict())
    labels = matched([variable.labels[count] for variable in variables], count)
    regions = common_regions(grid, labels, limit, least_share)
    rows = [
        (
            letter(region),
            grid.area_km2[is_inside].sum(),
            sample.inner_correlation(is_inside),
            is_inside.sum(),
            sample.contrast(is_inside),
        )
        for region in range(regions.max() + 1)
        for is_inside in [regions == region]
    ]
    if not rows:
        progress.warn(
            tr("There is no region. Lower CLUSTERS or MIN_AREA, or raise BOUNDARY_LIMIT.")
        )
    columns = {
        "region": str,
        "area_km2": float,
        "mean_correlation": float,
        "nodes": int,
        "contrast": float,
    }
    table = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    # A sharp border is not enough: what is left over from other clusters has one too.
    table["robust"] = np.minimum(table.contrast, table.mean_correlation) > sample.chance_contrast
    frequency = boundary_frequency(grid, labels)
    return Regionalisation(
        grid, variables, sweep, count, labels, frequency, regions, table, sample.chance_contrast
    )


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


def common_regions(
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
    regions[kept] = by_size(region[kept], grid.area_km2[kept])
    return regions


def letter(region: int) -> str:
    """
    >>> letter(0), letter(25), letter(26)
    ('A', 'Z', 'AA')
    """
    return (letter(region // 26 - 1) if region >= 26 else "") + ascii_uppercase[region % 26]


def _grow(labels: np.ndarray, edges: np.ndarray, limit: float) -> np.ndarray:
    """Join cells along `edges`, but never two areas that most variables keep apart.

    Where each variable draws a front a little to one side of the others, no one cell is often a
    boundary, and plain connection would leak one region into the next.
    """
    cells = labels.shape[1]
    disagreement = _disagreement(labels[:, edges[:, 0]], labels[:, edges[:, 1]])
    same = edges[(labels[:, edges[:, 0]] == labels[:, edges[:, 1]]).all(axis=0)]
    patch = connected_parts(cells, *same.T)
    _, typical_cell, size = np.unique(patch, return_index=True, return_counts=True)

    # Areas are compared by the labels of their largest patches.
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
