"""tigramite's PCMCI+, run on our tests and spared the work that `screening` has done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from tigramite.pcmci import PCMCI

from .assumptions import for_tigramite
from .batch import NO_ROW, BatchedTests
from .graph import DIRECTED, UNORIENTED
from .independence import IndependenceTest, PartialCorrelation
from .screening import Screening, screen

Node = tuple[int, int]
"""A variable and a lag, which tigramite counts as negative."""


class SearchResult(NamedTuple):
    """Arrays are [source, target, lag]."""

    marks: np.ndarray
    strength: np.ndarray
    p_value: np.ndarray


def search(test: IndependenceTest, allowed: np.ndarray, alpha: float) -> SearchResult:
    """With every test made in turn, as a test that shuffles needs."""
    return _Search(test).run(for_tigramite(allowed), allowed.shape[2] - 1, alpha)


def search_screened(
    tests: Sequence[PartialCorrelation], allowed: np.ndarray, alpha: float
) -> Iterator[SearchResult]:
    """What `search` gives for each test, several times faster."""
    screening = screen(BatchedTests(tests, alpha), allowed)
    is_left = screening.is_tested & (screening.p_value <= alpha)
    marks = np.where(is_left, DIRECTED, "")
    # All further tests, and all rules of direction, concern variables with a link at lag 0.
    is_open = is_left & is_left[..., :1].any(axis=1, keepdims=True)
    for sample, test in enumerate(tests):
        found = SearchResult(marks[sample], screening.strength[sample], screening.p_value[sample])
        if (own := is_open[sample]).any():
            rest = _ScreenedSearch(test, screening, sample)
            finished = rest.run(for_tigramite(allowed & own), allowed.shape[2] - 1, alpha)
            for early, final in zip(found, finished, strict=True):
                early[own] = final[own]
        yield found


class _Search(PCMCI):
    """The helpers below replace those of tigramite that go through every possible link."""

    def __init__(self, test: IndependenceTest) -> None:
        # PCMCI's own constructor would copy the test. The search needs only these of its fields.
        self.cond_ind_test, self.N, self.verbosity = test, test.variables, 0

    def run(self, links: dict[int, dict[Node, str]], max_lag: int, alpha: float) -> SearchResult:
        found = self.run_pcmciplus(
            link_assumptions=links,
            tau_max=max_lag,
            pc_alpha=alpha,
            contemp_collider_rule="majority",
            conflict_resolution=True,
        )
        return SearchResult(found["graph"], found["val_matrix"], found["p_matrix"])

    def _get_sepsets(self, least_lag: int, most_lag: int) -> dict[Any, list[Node]]:
        return defaultdict(list)

    def _get_adj_time_series(
        self, graph: np.ndarray, include_conflicts: bool = True, sort_by: Any = None
    ) -> dict[int, list[Node]]:
        """Each target's sources. `sort_by` holds their strengths, for the strongest to lead."""
        adjacent: dict[int, list[Node]] = {target: [] for target in range(self.N)}
        for source, target, lag in _links(graph):
            if include_conflicts or graph[source, target, lag][0] != "x":
                adjacent[target].append((source, -lag))
        for target, strengths in (sort_by or {}).items():
            adjacent[target].sort(key=strengths.get, reverse=True)
        return adjacent

    def _get_adj_time_series_contemp(
        self, graph: np.ndarray, **options: Any
    ) -> dict[int, list[Node]]:
        return self._get_adj_time_series(graph[:, :, :1], **options)

    def _any_tests_remaining(
        self, graph: np.ndarray, adjacent: dict[int, list[Node]], least: int, most: int, size: int
    ) -> bool:
        """At worst this allows one round too many, in which no pair remains."""
        return any(len(sources) >= size for sources in adjacent.values())

    def _pcalg_colliders(self, graph: np.ndarray, **others: Any) -> dict[str, Any]:
        if UNORIENTED in graph[:, :, 0].ravel().tolist():
            return super()._pcalg_colliders(graph=graph, **others)
        return {"graph": graph, "sepsets": others["sepsets"], "ambiguous_triples": []}

    def _pcalg_rules_timeseries(self, graph: np.ndarray, **others: Any) -> np.ndarray:
        is_open = UNORIENTED in graph[:, :, 0].ravel().tolist()
        return super()._pcalg_rules_timeseries(graph=graph, **others) if is_open else graph

    def _remaining_pairs(
        self, graph: np.ndarray, adjacent: dict[int, list[Node]], least: int, most: int, size: int
    ) -> list[tuple[int, int, int]]:
        return [
            (source, target, lag)
            for source, target, lag in _links(graph)
            if len(adjacent[target]) - ((source, -lag) in adjacent[target]) >= size
        ]


class _ScreenedSearch(_Search):
    """Takes the lagged parents, and each link's first test, from one sample of a screening."""

    def __init__(self, test: IndependenceTest, screening: Screening, sample: int) -> None:
        super().__init__(test)
        self._is_tested = screening.is_tested[sample]
        self._strength, self._p_value = screening.strength[sample], screening.p_value[sample]
        self._parent_rows = [
            [row for row in rows if row != NO_ROW] for rows in screening.parents[sample].tolist()
        ]
        self._parents = {
            target: [(row % self.N, -(row // self.N)) for row in rows]
            for target, rows in enumerate(self._parent_rows)
        }
        self._answers: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    def _set_link_assumptions(self, links: dict[int, dict[Node, str]], *_: int) -> Any:
        """Skips tigramite's checks. A parent that is not in `links` is only conditioned on."""
        return {j: dict.fromkeys(self._parents[j], "") | own for j, own in links.items()}

    def run_pc_stable(self, **_: Any) -> dict[int, list[Node]]:
        self.val_matrix, self.p_matrix = self._strength.copy(), self._p_value.copy()
        return self._parents

    def _run_pcalg_test(
        self, i: int, abstau: int, j: int, S: Sequence[Node], **others: Any
    ) -> tuple[Any, ...]:
        """The link from `i` to `j` given the parents and `S`. tigramite repeats many such tests."""
        link, alpha = (i, j, abstau), others["alpha_or_thres"]
        if not S and self._is_tested[link]:
            p_value = self._p_value.item(link)
            return self._strength.item(link), p_value, S, p_value <= alpha
        key = link if abstau or i < j else (j, i, 0), frozenset(S)
        if key not in self._answers:
            shift = abstau * self.N
            rows = [shift + i, j, *[other for other, _ in S], *self._parent_rows[j]]
            rows += [shift + row for row in self._parent_rows[i]]
            self.cond_ind_test.check_cancelled()
            strength, p_value = self.cond_ind_test.test_rows([*dict.fromkeys(rows)], alpha)
            self._answers[key] = strength, p_value, S, p_value <= alpha
        return self._answers[key]


def _links(graph: np.ndarray) -> Iterator[tuple[int, int, int]]:
    sources, targets, lags = graph.nonzero()
    return zip(sources.tolist(), targets.tolist(), lags.tolist(), strict=True)
