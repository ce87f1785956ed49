"""Many tests of partial correlation at once, on one or more samples of the same shape."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..parallel import slices
from ..significance import p_value_of
from .independence import LEAST_PIVOT, PartialCorrelation

NO_ROW = -1
"""Pads the conditions of a test that has fewer than others."""

_VALUES_AT_ONCE = 200_000


class BatchedTests:
    """Gives what `run_test` of each of `tests` gives, and calls that for the awkward cases.

    A row is one lagged copy of a variable, numbered `lag * variables + variable`.
    """

    def __init__(self, tests: Sequence[PartialCorrelation], alpha: float) -> None:
        self.tests, self.alpha = tests, alpha
        rows, self._steps = tests[0].series.shape
        # The last row and column, which `NO_ROW` picks, correlate with nothing.
        self._correlation = np.zeros((len(tests), rows + 1, rows + 1))
        for own, test in zip(self._correlation, tests, strict=True):
            own[:-1, :-1] = test.correlation

    def run(
        self, samples: np.ndarray, sources: np.ndarray, targets: np.ndarray, conditions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The strength and the p-value of each test. `conditions` is (test, condition)."""
        rows = np.column_stack([conditions, sources, targets])
        strength, steps = np.empty(len(rows)), np.full(len(rows), self._steps)
        if conditions.size:
            for part in self._parts(len(rows), rows.shape[1] ** 2):
                own = rows[part]
                chosen = self._correlation[samples[part, None, None], own[:, :, None], own[:, None]]
                strength[part] = _last_pairs_given_rest(chosen)
        else:
            strength = self._correlation[samples, sources, targets]

        # Ranks depend on which steps a test keeps, so they cannot be shared among tests with gaps.
        if not self.tests[0].uses_ranks:
            with_gaps = np.flatnonzero(np.isnan(strength))
            for part in self._parts(len(with_gaps), rows.shape[1] * self._steps):
                own = with_gaps[part]
                chosen, steps[own] = self._on_common_steps(samples[own], rows[own])
                strength[own] = _last_pairs_given_rest(chosen)

        freedom = steps - (rows != NO_ROW).sum(axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            p_value = p_value_of(strength, freedom)
        for index in np.flatnonzero(~(np.abs(strength) < 1) | (freedom < 1)):
            kept = [row for row in conditions[index].tolist() if row != NO_ROW]
            strength[index], p_value[index] = self.tests[samples[index]].test_rows(
                [sources[index], targets[index], *kept], self.alpha
            )
        return strength, p_value

    def _parts(self, tests: int, values_each: int) -> list[slice]:
        self.tests[0].check_cancelled()
        return slices(tests, max(1, _VALUES_AT_ONCE // values_each))

    @cached_property
    def _centred(self) -> tuple[np.ndarray, np.ndarray]:
        """(sample, row, step) values with 0 for gaps, and where the gaps are."""
        values = np.zeros((len(self.tests), self._correlation.shape[1], self._steps))
        values[:, :-1] = [test.series for test in self.tests]
        gaps = np.isnan(values)
        values[gaps] = 0
        values -= (values.sum(axis=2) / np.maximum((~gaps).sum(axis=2), 1))[:, :, None]
        return values, gaps

    def _on_common_steps(
        self, samples: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each test's correlation matrix over the steps that all its rows have, and their count."""
        values, gaps = self._centred
        is_common = ~gaps[samples[:, None], rows].any(axis=1)
        chosen = values[samples[:, None], rows]
        chosen *= is_common[:, None]
        steps, sums = is_common.sum(axis=1), chosen.sum(axis=2)
        products = chosen @ chosen.swapaxes(1, 2)
        squares = np.einsum("tii->ti", products).copy()
        products -= sums[:, :, None] * sums[:, None] / np.maximum(steps, 1)[:, None, None]
        spread = np.einsum("tii->ti", products)
        # A row that is constant on these steps has only rounding left.
        scale = np.where(spread > 1e-6 * squares, spread, np.nan) ** -0.5
        scale[rows == NO_ROW] = 0
        return products * scale[:, :, None] * scale[:, None], steps


def _last_pairs_given_rest(correlations: np.ndarray) -> np.ndarray:
    """For each matrix, the partial correlation, or NaN where its factor cannot be trusted."""
    size = correlations.shape[1]
    is_unusable = np.isnan(correlations[:, -1]).any(axis=1)
    correlations[is_unusable] = 0
    correlations[:, range(size), range(size)] = 1
    try:
        factors = np.linalg.cholesky(correlations)
    except np.linalg.LinAlgError:
        return np.full(len(correlations), np.nan)
    is_unusable |= np.einsum("tii->ti", factors).min(axis=1) < LEAST_PIVOT
    shared, own = factors[:, -1, -2], factors[:, -1, -1]
    return np.where(is_unusable, np.nan, shared / np.hypot(shared, own))
