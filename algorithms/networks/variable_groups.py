"""How strongly variables move together, and the groups that they form (Higgs et al., Sect. 3.4)."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial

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
from .lag_chance import Surrogates, chance_level
from .spectral import Spectrum, by_size

_LINKED_SHARE = 0.25
_MOST_AUTOMATIC_GROUPS = 20
# How much better variables must correlate within their groups than between them.
_LEAST_GROUP_CONTRAST = 0.1


@dataclass(frozen=True, eq=False)
class VariableCorrelations:
    """Square matrices over `names`, from the points at which both variables are sea.

    `mean` is of the largest absolute Spearman correlation over lags. `lag[i, j]` is the commonest
    lag of that largest value, in steps, and is positive where j follows i. Unrelated
    variables stay under `chance`.
    """

    names: list[str]
    mean: np.ndarray
    variation_percent: np.ndarray
    lag: np.ndarray
    points: np.ndarray
    chance: np.ndarray

    @cached_property
    def merges(self) -> np.ndarray:
        """The dendrogram, as a SciPy linkage matrix."""
        distances = squareform(1 - np.nan_to_num(self.mean), checks=False).clip(0)
        return linkage(distances, "average", optimal_ordering=True)

    @property
    def order(self) -> np.ndarray:
        return leaves_list(self.merges)

    @property
    def is_beyond_chance(self) -> np.ndarray:
        return (self.mean > self.chance) & ~np.eye(len(self.names), dtype=bool)

    @property
    def is_linked(self) -> np.ndarray:
        """The strongest quarter of all pairs, as far as they are beyond chance."""
        strengths = squareform(np.where(self.is_beyond_chance, self.mean, 0), checks=False)
        count = int(np.ceil(_LINKED_SHARE * len(strengths)))
        return squareform(strengths >= np.sort(strengths)[-count]) & self.is_beyond_chance

    def groups(self, count: int = 0, seed: int = 0) -> np.ndarray:
        """Spectral groups from 0.

        With a `count` of 0, a variable that is related to no other is a group of its own, and the
        widest eigengap gives the number of groups among the rest, if those stand out.
        """
        if count > len(self.names):
            raise InputError(
                tr(
                    "GROUPS is {count}, and there are only {variables} variables.",
                    count=count,
                    variables=len(self.names),
                )
            )
        grouped = np.flatnonzero(self.is_beyond_chance.any(axis=0) | (count > 0))
        labels = len(self.names) + np.arange(len(self.names))
        if grouped.size:
            mean = np.nan_to_num(self.mean[np.ix_(grouped, grouped)])
            related = self.is_beyond_chance[np.ix_(grouped, grouped)]
            spectrum = Spectrum.of(csr_array(mean), len(grouped))
            labels[grouped] = (
                spectrum.clusters(count, seed)
                if count
                else _clear_groups(mean, related, spectrum, seed)
            )
        return by_size(labels)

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
            "chance_level": self.chance[pair],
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


def _clear_groups(
    mean: np.ndarray, related: np.ndarray, spectrum: Spectrum, seed: int
) -> np.ndarray:
    """By the widest eigengap, or one group if the variables are all about as closely related."""
    # Chance couples all variables a little, so the gap after one group says nothing.
    # Each variable here has a partner. With more groups than pairs, two near copies would have the
    # widest gap, and every other variable would stand alone.
    most = min(_MOST_AUTOMATIC_GROUPS, max(2, len(mean) // 2))
    if (gaps := np.diff(spectrum.values[1 : most + 1])).size:
        labels = spectrum.clusters(int(gaps.argmax()) + 2, seed)
        across = labels != labels[:, None]
        within = ~across & ~np.eye(len(mean), dtype=bool)
        contrast = mean[within].mean() - mean[across].mean()
        if contrast > _LEAST_GROUP_CONTRAST or related[across].mean() < 0.5:
            return labels
    return np.zeros(len(mean), int)


def on_coarsest_steps(matrices: Sequence[SeaMatrix], progress: Progress) -> list[SeaMatrix]:
    """For raw values: the anomalies of daily data keep nothing of the monthly signal."""
    shared = align({matrix.name: matrix.time for matrix in matrices}, progress, keep_all=True)
    aligned = []
    for matrix in matrices:
        if shared.is_averaged(matrix.name):
            means = shared.apply(matrix.name, matrix.values[:, :])
            matrix = SeaMatrix.of(matrix.name, means, shared.time, matrix.grid, matrix.sea_cells)
        aligned.append(matrix)
    return aligned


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
    seed: int = 0,
) -> VariableCorrelations:
    """Compare the variables at the points `cells`, over the coarsest steps among them."""
    shared = align({matrix.name: matrix.time for matrix in anomalies}, keep_all=True)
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

    surrogates, upper = Surrogates(steps, max_lag, seed), np.triu_indices(len(anomalies), 1)

    correlate = partial(correlate_with_gaps, empty_steps=steps - len(slots))

    def at_point(cell: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        series = np.full((steps, len(anomalies)), np.nan, np.float32)
        for column, (sea_cells, values) in enumerate(aligned):
            for place in np.flatnonzero(sea_cells == cell):
                series[slots, column] = values[:, place]
        rows = unit_ranks(series)
        correlations = _lagged(correlate, rows, max_lag, np.nan)
        shared_steps = _lagged(np.inner, np.isfinite(rows).astype(np.float32), max_lag, 0)
        # A lag with too few steps has no correlation, and so no surrogate either.
        shared_steps[np.isnan(correlations)] = np.inf
        by_chance = surrogates.strongest(rows, shared_steps[:, *upper].T)
        strengths = np.nan_to_num(np.abs(correlations), nan=-1)[lags + max_lag]
        return strengths.max(axis=0), strengths.argmax(axis=0), by_chance

    found, chance_totals = [], np.zeros(())
    for *at_lags, by_chance in map_pieces(at_point, cells.tolist(), progress, executor):
        found.append(at_lags)
        chance_totals = chance_totals + by_chance
    strengths, best = map(np.array, zip(*found, strict=True))
    is_known = strengths >= 0
    points = is_known.sum(axis=0)
    if not points[upper].any():
        raise InputError(
            tr("No two variables share enough steps and cells. Check their periods and areas.")
        )
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = (strengths * is_known).sum(axis=0, dtype=float) / points
        deviation = np.sqrt(((strengths - mean) ** 2 * is_known).sum(axis=0) / (points - 1))
        variation = 100 * deviation / mean
        chance = squareform(chance_level(chance_totals / points[upper][:, None]))
    votes = [((best == index) & is_known).sum(axis=0) for index in range(len(lags))]
    np.fill_diagonal(mean, 1)
    names = [matrix.name for matrix in anomalies]
    return VariableCorrelations(
        names, mean, variation, lags[np.argmax(votes, axis=0)], points, chance
    )


def _lagged(
    compare: Callable[[np.ndarray, np.ndarray], np.ndarray],
    rows: np.ndarray,
    max_lag: int,
    gap: float,
) -> np.ndarray:
    """`[max_lag + lag, i, j]` compares row i with row j, `lag` steps later."""
    count, steps = rows.shape
    padded = np.pad(rows, ((0, 0), (0, max_lag)), constant_values=gap)
    later = np.vstack([padded[:, lag : lag + steps] for lag in range(max_lag + 1)])
    forward = compare(rows, later).reshape(count, -1, count).transpose(1, 0, 2)
    return np.concatenate([forward[:0:-1].transpose(0, 2, 1), forward])
