"""Tests of conditional independence for tigramite's PCMCI, on a matrix of lagged copies.

They keep the rows that tigramite's own tests keep, and give the same values. The speed comes from
correlating all the lagged copies once, where tigramite regresses anew for every test.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.independence_tests.robust_parcorr import RobustParCorr

from ..significance import p_value_of
from .pearson import correlations

Nodes = Sequence[tuple[int, int]]
"""Each is a variable and a lag, which tigramite counts as negative."""

# Below this a Cholesky factor has lost too many digits, and least squares takes over.
LEAST_PIVOT = 1e-3


def block_length(steps: int) -> int:
    """How many neighbouring steps stay together when a record is shuffled or resampled."""
    return max(1, round(steps ** (1 / 3)))


class IndependenceTest:
    """Picks each test's values from lagged copies. Subclasses write `measure`."""

    def __init__(self, copies: np.ndarray, check_cancelled: Callable[[], None]) -> None:
        self.lacked_steps = False
        """Whether gaps left some test with too few steps to be made, which drops its link."""
        self.variables = copies.shape[1]
        self.series = copies.reshape(-1, copies.shape[2])
        """A row for each lagged copy, numbered `lag * variables + variable`."""
        self.check_cancelled = check_cancelled

    def measure(self, sample: np.ndarray, alpha: float) -> tuple[float, float]:
        """The strength and p-value for the first two rows of `sample`, given the others."""
        raise NotImplementedError

    def run_test(
        self, X: Nodes, Y: Nodes, Z: Nodes, tau_max: int, alpha_or_thres: float
    ) -> tuple[float, float, bool]:
        """What PCMCI calls, by these names."""
        count = self.variables
        rows = [variable - lag * count for variable, lag in (*X, *Y, *Z)]
        strength, p_value = self.test_rows(rows, alpha_or_thres)
        return strength, p_value, p_value <= alpha_or_thres

    def test_rows(self, rows: list[int], alpha: float) -> tuple[float, float]:
        """As `measure`, for these rows of `series`, on the steps that they all have."""
        self.check_cancelled()
        sample = self.series[list(dict.fromkeys(rows))]
        sample = sample.compress(~np.isnan(sample).any(axis=0), axis=1)
        is_varying = (sample != sample[:, :1]).any(axis=1)
        if sample.shape[1] <= max(2, is_varying.sum()):
            self.lacked_steps = True
            return 0.0, math.nan
        if not (is_varying[0] and is_varying[1]):
            return 0.0, 1.0
        return self.measure(sample[is_varying], alpha)


class PartialCorrelation(IndependenceTest):
    """Equals tigramite's `ParCorr`."""

    uses_ranks = False

    def __init__(self, copies: np.ndarray, check_cancelled: Callable[[], None]) -> None:
        super().__init__(copies, check_cancelled)
        with np.errstate(invalid="ignore", divide="ignore"):
            self.correlation = correlations(self.scores(self.series))
        """Of all rows. It is NaN for a row that has gaps or is constant."""

    def scores(self, sample: np.ndarray) -> np.ndarray:
        """What is correlated, row by row."""
        return sample

    def test_rows(self, rows: list[int], alpha: float) -> tuple[float, float]:
        index = np.array(rows[::-1])
        strength = _last_pair_given_rest(self.correlation.take(index, 0).take(index, 1))
        freedom = self.series.shape[1] - len(rows)
        # NaN comes of a gap, a constant or a near copy among these rows.
        if not -1 < strength < 1 or freedom < 1:
            return super().test_rows(rows, alpha)
        return strength, float(p_value_of(strength, freedom))

    def measure(self, sample: np.ndarray, alpha: float) -> tuple[float, float]:
        sample = self.scores(sample)
        strength = _last_pair_given_rest(correlations(sample[::-1]))
        if math.isnan(strength):
            strength = float(ParCorr().get_dependence_measure(sample, None))
        if abs(strength) >= 1:
            return strength, 0.0
        return strength, float(p_value_of(strength, sample.shape[1] - len(sample)))


class RankPartialCorrelation(PartialCorrelation):
    """Equals tigramite's `RobustParCorr`: each series is first made normal by its ranks."""

    uses_ranks = True
    _stock: Any = RobustParCorr()

    def scores(self, sample: np.ndarray) -> np.ndarray:
        is_whole = ~np.isnan(sample).any(axis=1) & (sample != sample[:, :1]).any(axis=1)
        scores = np.full(sample.shape, np.nan)
        if is_whole.any():
            scores[is_whole] = self._stock.trafo2normal(sample[is_whole])
        return scores


def _last_pair_given_rest(correlation: np.ndarray) -> float:
    """The partial correlation, or NaN where the factorisation cannot be trusted."""
    factor, failed = dpotrf(correlation.T, 1, 0, 1)
    if failed or min(factor.diagonal().tolist()) < LEAST_PIVOT:
        return math.nan
    shared = factor.item(-1, -2)
    return shared / math.hypot(shared, factor.item(-1, -1))
