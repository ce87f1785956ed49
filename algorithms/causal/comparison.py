"""The dissimilarity of causal graphs (Bénard et al. 2025), and their F1 score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d, maximum_filter1d
from scipy.special import binom

from ..errors import InputError, listing
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..translation import tr
from .graph import CausalGraph, all_variables

Direction = Literal["outgoing", "incoming", "both"]

CLEAR_OF_NOISE = 2.0
"""Two records of one process seldom differ by more than this many times their noise."""


@dataclass(frozen=True)
class Measure:
    """`direction` chooses a variable's links; `lag_tolerance` serves the F1 score only."""

    kernel_width: int = 3
    self_links: bool = True
    direction: Direction = "outgoing"
    lag_tolerance: int = 2

    def __post_init__(self) -> None:
        if self.kernel_width % 2 == 0:
            raise InputError(
                tr("KERNEL_WIDTH is {width}, and must be odd: 1, 3, 5…", width=self.kernel_width)
            )

    @property
    def kernel(self) -> np.ndarray:
        """
        >>> Measure(kernel_width=3).kernel
        array([0.25, 0.5 , 0.25])
        """
        order = self.kernel_width - 1
        return binom(order, np.arange(order + 1)) / 2.0**order


@dataclass(frozen=True, eq=False)
class Comparison:
    """The groups of one run, with all their graphs on the same variables and lags.

    Matrices are indexed [group, group], and are NaN where two groups share nothing. `recall[a, b]`
    is the share of a's links that b has. `noise` is the dissimilarity to be expected from sampling
    alone, and needs a bootstrap. `compared` counts the pairs of variables that two groups share.
    """

    run: str
    graphs: list[CausalGraph]
    has_variable: np.ndarray
    dissimilarity: np.ndarray
    by_variable: np.ndarray
    recall: np.ndarray
    noise: np.ndarray
    compared: np.ndarray

    @property
    def groups(self) -> list[str]:
        return [graph.group for graph in self.graphs]

    @property
    def variables(self) -> tuple[str, ...]:
        return self.graphs[0].variables

    @property
    def f1(self) -> np.ndarray:
        both = self.recall + self.recall.T
        has_none = np.fmin(self.recall, self.recall.T) == 0
        return np.where(has_none, 0, 2 * self.recall * self.recall.T / np.where(both, both, 1))

    def pair_table(self) -> pd.DataFrame:
        first, second = pairs = np.triu_indices(len(self.graphs), 1)
        names = np.array(self.variables, object)
        unshared = self.has_variable[first] ^ self.has_variable[second]
        return self._pair_names().assign(
            dissimilarity=self.dissimilarity[pairs],
            f1=self.f1[pairs],
            noise=self.noise[pairs],
            left_out=[", ".join(names[row]) for row in unshared],
        )

    def variable_table(self) -> pd.DataFrame:
        pairs, names = np.triu_indices(len(self.graphs), 1), self._pair_names()
        tables = [
            names.assign(variable=variable, dissimilarity=values)
            for variable, values in zip(self.variables, self.by_variable[pairs].T, strict=True)
        ]
        return pd.concat(tables, ignore_index=True).dropna(subset="dissimilarity")

    def nearest_table(self) -> pd.DataFrame:
        """For each group and variable, the most and least similar group. A tie is counted."""
        groups, rows = np.array(self.groups, object), []
        for own, group in enumerate(self.groups):
            others = np.delete(groups, own)
            to_others = np.delete(self.by_variable[own], own, axis=0)
            for variable, values in zip(self.variables, to_others.T, strict=True):
                row = [self.run, group, variable]
                for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
                    row += [listing(others[values == extreme], most=1), extreme]
                rows.append(row)
        extremes = ["nearest", "nearest_dissimilarity", "farthest", "farthest_dissimilarity"]
        return pd.DataFrame(rows, columns=["run", "group", "variable", *extremes]).dropna()

    def ranking_table(self, reference: str = "") -> pd.DataFrame:
        """The groups by their dissimilarity to `reference`, or else by their mean to all others.

        Fewer variables give a smaller distance, so it is scaled up to the most that are compared.
        """
        is_self = np.eye(len(self.graphs), dtype=bool)
        compared = np.where(is_self, 0, self.compared)
        most = (compared[self.groups.index(reference)] if reference else compared).max()
        scale = np.sqrt(most / compared.clip(1))
        scores = {
            "dissimilarity": self.dissimilarity * scale,
            "f1": self.f1,
            "precision": self.recall.T,
            "recall": self.recall,
            "noise": self.noise * scale,
        }
        table = pd.DataFrame({"run": self.run, "group": self.groups, "reference": reference})
        for name, matrix in scores.items():
            against = pd.DataFrame(np.where(is_self, np.nan, matrix), self.groups)
            table[name] = against.loc[reference] if reference else against.mean()
        table = table[table.group != reference].sort_values("dissimilarity", kind="stable")
        table.insert(1, "rank", np.arange(1, len(table) + 1))
        return table

    def _pair_names(self) -> pd.DataFrame:
        groups = np.array(self.groups, object)
        first, second = (groups[index] for index in np.triu_indices(len(groups), 1))
        return pd.DataFrame({"run": self.run, "group_a": first, "group_b": second})


def compare_runs(
    graphs: Sequence[CausalGraph], measure: Measure, progress: Progress = SILENT
) -> list[Comparison]:
    """A comparison for each run that has two groups or more."""
    runs: dict[str, list[CausalGraph]] = {}
    for graph in graphs:
        runs.setdefault(graph.run, []).append(graph)
    lone = [members[0] for members in runs.values() if len(members) == 1]
    if len(lone) == len(runs):
        raise InputError(
            tr(
                "There is nothing to compare: no run has more than one group ({groups}). Give "
                "more links tables with the same RUN, or set GROUP_FIELD in causal discovery.",
                groups=listing(graph.group for graph in lone),
            )
        )
    for graph in lone:
        progress.warn(
            tr("The run {run} has only the group {group}.", run=graph.run, group=graph.group)
        )
    comparable = [members for members in runs.values() if len(members) > 1]
    return [compare(members, measure, part) for members, part in progress.each(comparable)]


def compare(
    graphs: Sequence[CausalGraph], measure: Measure, progress: Progress = SILENT
) -> Comparison:
    """Each pair of graphs on the variables that both have, and the lags that all have."""
    variables, max_lag = all_variables(graphs), min(graph.max_lag for graph in graphs)
    count = len(graphs)
    require_memory(
        300.0 * count**2 * len(variables),
        tr("Comparing {count} groups", count=count),
        tr("Compare fewer groups at a time."),
    )
    has_variable = np.array([[name in graph.variables for name in variables] for graph in graphs])
    _report_differences(graphs, variables, max_lag, has_variable, progress)
    aligned = [graph.on(variables, max_lag) for graph in graphs]
    is_counted = ~np.eye(len(variables), dtype=bool) | measure.self_links

    weights = np.array([graph.weights for graph in aligned])
    margin = measure.kernel_width // 2
    padded = np.pad(weights, [(0, 0), (0, 0), (0, 0), (margin, margin)])
    blurred = convolve1d(padded, measure.kernel, mode="constant")
    presence = np.array([graph.presence for graph in aligned])
    signed = np.stack([presence * (weights > 0), presence * (weights < 0)], axis=3)
    nearby = maximum_filter1d(signed > 0, 2 * measure.lag_tolerance + 1, mode="constant")
    variance = np.array([_variance(graph) for graph in aligned]) * (measure.kernel**2).sum()

    dissimilarity, recall, noise, compared = np.empty((4, count, count))
    by_variable = np.empty((count, count, len(variables)))
    for own in range(count):
        progress.update(own / count)
        shared = has_variable[own] & has_variable
        counted = shared[:, :, None] & shared[:, None, :] & is_counted
        compared[own] = counted.sum((1, 2))
        squares = ((blurred - blurred[own]) ** 2).sum(axis=3) * counted
        dissimilarity[own] = np.where(counted.any((1, 2)), squares.sum((1, 2)) ** 0.5, np.nan)
        by_variable[own] = np.where(shared, _per_variable(squares, measure) ** 0.5, np.nan)
        noise[own] = ((variance + variance[own]) * counted).sum((1, 2)) ** 0.5
        matched = np.einsum("gijsl,ijsl,gij->g", nearby, signed[own], counted)
        links = (presence[own].sum(axis=2) * counted).sum((1, 2))
        recall[own] = matched / np.where(links, links, np.nan)
    if np.isnan(dissimilarity[np.triu_indices(count, 1)]).all():
        raise InputError(
            tr(
                "The groups {groups} have no variables in common. Variables are matched by name, "
                "so name the fields alike in all series tables.",
                groups=listing(graph.group for graph in graphs),
            )
        )
    run = graphs[0].run
    return Comparison(
        run, aligned, has_variable, dissimilarity, by_variable, recall, noise, compared
    )


def _per_variable(squares: np.ndarray, measure: Measure) -> np.ndarray:
    outgoing, incoming = squares.sum(axis=2), squares.sum(axis=1)
    both = outgoing + incoming - squares.diagonal(axis1=1, axis2=2)
    return {"outgoing": outgoing, "incoming": incoming, "both": both}[measure.direction]


def _variance(graph: CausalGraph) -> np.ndarray:
    """The sampling variance of the weights of each [source, target], summed over lags."""
    if not graph.bootstrap:
        return np.full(graph.marks.shape[:2], np.nan)
    variance = np.nan_to_num(graph.bootstrap["noise"]) ** 2
    variance[:, :, 0] /= 2  # Both orders of a lag-0 pair hold the noise of the whole pair.
    return variance.sum(axis=2)


def _report_differences(
    graphs: Sequence[CausalGraph],
    variables: Sequence[str],
    max_lag: int,
    has_variable: np.ndarray,
    progress: Progress,
) -> None:
    for graph, has in zip(graphs, has_variable, strict=True):
        if not has.all():
            progress.warn(
                tr(
                    "{group} lacks {names}, and is compared on the variables that it shares.",
                    group=graph.group,
                    names=listing(np.array(variables)[~has]),
                )
            )
    if any(graph.max_lag > max_lag for graph in graphs):
        progress.warn(
            tr("Lags beyond {lag} are left out: not every group was tested at them.", lag=max_lag)
        )
