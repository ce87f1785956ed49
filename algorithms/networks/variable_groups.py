"""How strongly variables move together, and the groups that they form (Higgs et al., Sect. 3.4)."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from ..alignment import align
from ..errors import InputError
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from ..seamatrix import SeaMatrix
from ..translation import tr
from .correlation import correlate_with_gaps, unit_ranks
from .spectral import Spectrum

_LINKED_SHARE = 0.25
_MOST_AUTOMATIC_GROUPS = 20


@dataclass(frozen=True, eq=False)
class VariableCorrelations:
    """Square matrices over `names`, from the points at which both variables are sea.

    `mean` is of the largest absolute Spearman correlation over lags. `lag[i, j]` is the commonest
    lag of that largest value, in steps, and is positive where j follows i.
    """

    names: list[str]
    mean: np.ndarray
    variation_percent: np.ndarray
    lag: np.ndarray
    points: np.ndarray

    @property
    def merges(self) -> np.ndarray:
        """The dendrogram, as a SciPy linkage matrix."""
        distances = squareform(1 - np.nan_to_num(self.mean), checks=False).clip(0)
        return linkage(distances, "average", optimal_ordering=True)

    @property
    def order(self) -> np.ndarray:
        return leaves_list(self.merges)

    @property
    def is_linked(self) -> np.ndarray:
        """The strongest quarter of all pairs."""
        strengths = squareform(np.nan_to_num(self.mean), checks=False)
        count = int(np.ceil(_LINKED_SHARE * len(strengths)))
        return squareform(strengths >= np.sort(strengths)[-count])

    def groups(self, count: int = 0, seed: int = 0) -> np.ndarray:
        """Spectral groups from 0. A `count` of 0 takes the number at the widest eigengap."""
        if count > len(self.names):
            raise InputError(
                tr(
                    "GROUPS is {count}, and there are only {variables} variables.",
                    count=count,
                    variables=len(self.names),
                )
            )
        spectrum = Spectrum.of(csr_array(np.nan_to_num(self.mean)), len(self.names))
        if count == 0:
            # Chance alone couples all variables a little, so the gap after one group says nothing.
            gaps = np.diff(spectrum.values[1 : _MOST_AUTOMATIC_GROUPS + 1])
            count = int(gaps.argmax()) + 2 if gaps.size else 2 - int(self.mean[0, 1] >= 0.5)
        return spectrum.clusters(count, seed)

    def pairs(self) -> pd.DataFrame:
        """A row per pair, the strongest first."""
        pair = np.triu_indices(len(self.names), 1)
        table = {
            "variable_a": np.take(self.names, pair[0]),
            "variable_b": np.take(self.names, pair[1]),
            "mean_correlation": self.mean[pair],
            "cv_percent": self.variation_percent[pair],
            "lag": pd.Series(self.lag[pair], dtype="Int64").mask(self.points[pair] == 0),
            "points": self.points[pair],
            "linked": self.is_linked[pair],
        }
        return pd.DataFrame(table).sort_values("mean_correlation", ascending=False, kind="stable")

    def members(self, groups: np.ndarray) -> pd.DataFrame:
        table = {"variable": self.names, "group": groups + 1, "links": self.is_linked.sum(axis=0)}
        return pd.DataFrame(table).sort_values("group", kind="stable")

    def graph(self, groups: np.ndarray) -> nx.Graph:
        """Every variable with its group, and the linked pairs with their weight."""
        graph = nx.Graph()
        for name, group in zip(self.names, groups.tolist(), strict=True):
            graph.add_node(name, group=group + 1)
        for first, second in np.argwhere(np.triu(self.is_linked)):
            graph.add_edge(
                self.names[first], self.names[second], weight=float(self.mean[first, second])
            )
        return graph


def common_points(matrices: Sequence[SeaMatrix], count: int, seed: int = 0) -> np.ndarray:
    """`count` cells at random, those that are sea in the most variables first."""
    cells, uses = np.unique(np.concatenate([m.sea_cells for m in matrices]), return_counts=True)
    luck = np.random.default_rng(seed).random(len(cells))
    return np.sort(cells[np.lexsort((luck, -uses))[:count]])


def correlate_variables(
    anomalies: Sequence[SeaMatrix],
    cells: np.ndarray,
    max_lag: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> VariableCorrelations:
    """Compare the variables at the points `cells`, over the coarsest steps that each pair has."""
    shared = align({matrix.name: matrix.time for matrix in anomalies}, progress, keep_all=True)
    slots = shared.time.slots
    steps = int(slots[-1]) + 1
    if 2 * max_lag > steps:
        raise InputError(
            tr(
                "MAX_LAG is {lag} steps, over half of the record's {steps}. Lower it.",
                lag=max_lag,
                steps=steps,
            )
        )
    # Nearer lags come first, and so win a tie.
    lags = np.array(sorted(range(-max_lag, max_lag + 1), key=abs))

    sampled = [np.isin(matrix.sea_cells, cells) for matrix in anomalies]
    aligned = [
        (matrix.sea_cells[is_used], shared.apply(matrix.name, matrix.values[:, is_used]))
        for matrix, is_used in zip(anomalies, sampled, strict=True)
    ]

    def at_point(cell: int) -> tuple[np.ndarray, np.ndarray]:
        series = np.full((steps, len(anomalies)), np.nan, np.float32)
        for column, (sea_cells, values) in enumerate(aligned):
            for place in np.flatnonzero(sea_cells == cell):
                series[slots, column] = values[:, place]
        strengths = np.nan_to_num(np.abs(_lagged(unit_ranks(series), max_lag)), nan=-1)
        strengths = strengths[lags + max_lag]
        return strengths.max(axis=0), strengths.argmax(axis=0)

    results = map_pieces(at_point, cells.tolist(), progress, executor)
    strengths, best = map(np.array, zip(*results, strict=True))
    is_known = strengths >= 0
    points = is_known.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = (strengths * is_known).sum(axis=0, dtype=float) / points
        deviation = np.sqrt(((strengths - mean) ** 2 * is_known).sum(axis=0) / (points - 1))
        variation = 100 * deviation / mean
    votes = [((best == index) & is_known).sum(axis=0) for index in range(len(lags))]
    np.fill_diagonal(mean, 1)
    names = [matrix.name for matrix in anomalies]
    return VariableCorrelations(names, mean, variation, lags[np.argmax(votes, axis=0)], points)


def _lagged(rows: np.ndarray, max_lag: int) -> np.ndarray:
    """`[max_lag + lag, i, j]` correlates row i with row j, `lag` steps later."""
    count, steps = rows.shape
    padded = np.pad(rows, ((0, 0), (0, max_lag)), constant_values=np.nan)
    later = np.vstack([padded[:, lag : lag + steps] for lag in range(max_lag + 1)])
    forward = correlate_with_gaps(rows, later).reshape(count, -1, count).transpose(1, 0, 2)
    return np.concatenate([forward[:0:-1].transpose(0, 2, 1), forward])
