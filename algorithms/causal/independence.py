"""Tests of conditional independence for tigramite's PCMCI, on a matrix of lagged copies.

They keep the rows that tigramite's own tests keep, and give the same values. The speed comes from
correlating all the lagged copies once, where tigramite regresses anew for every test.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.special import stdtr
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.independence_tests.robust_parcorr import RobustParCorr

Nodes = Sequence[tuple[int, int]]
"""Each is a variable and a lag, which tigramite counts as negative."""

# Below this a Cholesky factor has lost too many digits, and least squares takes over.
_LEAST_PIVOT = 1e-3


def lagged_copies(values: np.ndarray, steps: np.ndarray, max_lag: int) -> np.ndarray:
    """The (step, variable) matrix at each of `steps` and before, as (lag, variable, step)."""
    return np.ascontiguousarray(values.T)[:, steps - np.arange(max_lag + 1)[:, None]].swapaxes(0, 1)


def block_length(steps: int) -> int:
    """How many neighbouring steps stay together when a record is shuffled or resampled."""
    return max(1, round(steps ** (1 / 3)))


class IndependenceTest:
    """Picks each test's values from `lagged_copies`. Subclasses write `measure`."""

    def __init__(self, copies: np.ndarray, check_cancelled: Callable[[], None]) -> None:
        self.starved = 0
        """How many tests had too few rows to be made, which drops their link."""
        self._variables = copies.shape[1]
        self._series = copies.reshape(-1, copies.shape[2])
        self._gaps = np.isnan(self._series)
        self._check_cancelled = check_cancelled

    def measure(self, sample: np.ndarray, alpha: float) -> tuple[float, float]:
        """The strength and p-value for the first two rows of `sample`, given the others."""
        raise NotImplementedError

    def run_test(
        self, X: Nodes, Y: Nodes, Z: Nodes, tau_max: int, alpha_or_thres: float
    ) -> tuple[float, float, bool]:
        """What PCMCI calls, by these names."""
        self._check_cancelled()
        count = self._variables
        rows = list(dict.fromkeys(variable - lag * count for variable, lag in (*X, *Y, *Z)))
        sample = self._series[rows].compress(~self._gaps[rows].any(axis=0), axis=1)
        is_varying = (sample != sample[:, :1]).any(axis=1)
        if sample.shape[1] <= max(2, is_varying.sum()):
            self.starved += 1
            return 0.0, math.nan, False
        if not (is_varying[0] and is_varying[1]):
            return 0.0, 1.0, False
        strength, p_value = self.measure(sample[is_varying], alpha_or_thres)
        return strength, p_value, p_value <= alpha_or_thres


class PartialCorrelation(IndependenceTest):
    """Equals tigramite's `ParCorr`."""

    def __init__(self, copies: np.ndarray, check_cancelled: Callable[[], None]) -> None:
        super().__init__(copies, check_cancelled)
        self._steps = self._series.shape[1]
        is_whole = ~self._gaps.any(axis=1) & (self._series != self._series[:, :1]).any(axis=1)
        self._correlation = np.full((len(is_whole),) * 2, np.nan)
        if is_whole.all():
            self._correlation = _correlations(self.scores(self._series))
        elif is_whole.any():
            whole = _correlations(self.scores(self._series[is_whole]))
            self._correlation[np.ix_(is_whole, is_whole)] = whole

    def scores(self, sample: np.ndarray) -> np.ndarray:
        """What is correlated, row by row."""
        return sample

    def run_test(
        self, X: Nodes, Y: Nodes, Z: Nodes, tau_max: int, alpha_or_thres: float
    ) -> tuple[float, float, bool]:
        count = self._variables
        (source, lag), target = X[0], Y[0][0]
        if Z:
            self._check_cancelled()
            rows = [variable - lag * count for variable, lag in Z]
            rows += source - lag * count, target
            index = np.array(rows)
            strength = _last_pair_given_rest(self._correlation.take(index, 0).take(index, 1))
        else:
            strength = self._correlation.item(source - lag * count, target)
        freedom = self._steps - 2 - len(Z)
        # NaN comes of a gap, a constant or a near copy among these series.
        if not -1 < strength < 1 or freedom < 1:
            return super().run_test(X, Y, Z, tau_max, alpha_or_thres)
        p_value = _p_value(strength, freedom)
        return strength, p_value, p_value <= alpha_or_thres

    def measure(self, sample: np.ndarray, alpha: float) -> tuple[float, float]:
        sample = self.scores(sample)
        strength = _last_pair_given_rest(_correlations(sample[::-1]))
        if math.isnan(strength):
            strength = float(ParCorr().get_dependence_measure(sample, None))
        return strength, _p_value(strength, sample.shape[1] - len(sample))


class RankPartialCorrelation(PartialCorrelation):
    """Equals tigramite's `RobustParCorr`: each series is first made normal by its ranks."""

    _stock: Any = RobustParCorr()

    def scores(self, sample: np.ndarray) -> np.ndarray:
        return self._stock.trafo2normal(sample)


def _correlations(series: np.ndarray) -> np.ndarray:
    centred = series - series.sum(axis=1, keepdims=True) / series.shape[1]
    products = centred @ centred.T
    scale = products.diagonal() ** -0.5
    products *= scale
    products *= scale[:, None]
    return products


def _last_pair_given_rest(correlation: np.ndarray) -> float:
    """The partial correlation, or NaN where the factorisation cannot be trusted."""
    factor, failed = dpotrf(correlation.T, 1, 0, 1)
    if failed or min(factor.diagonal().tolist()) < _LEAST_PIVOT:
        return math.nan
    shared = factor.item(-1, -2)
    return shared / math.hypot(shared, factor.item(-1, -1))


def _p_value(strength: float, freedom: int) -> float:
    if abs(strength) >= 1:
        return 0.0
    student = abs(strength) * math.sqrt(freedom / (1 - strength * strength))
    return 2 * float(stdtr(float(freedom), -student))
