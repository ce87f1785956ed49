"""Anomalies as residuals of a least-squares fit to each column, over the steps that it has."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtrs

from ..parallel import single_threaded_blas
from ..timeaxis import TimeAxis
from .terms import OptionalTerms

# Residuals this small beside the values are the fit's rounding, not a signal.
_ROUNDING = 1e-12
# Keeps the equations solvable where gaps hide a term, as the polar night hides the winter.
_RIDGE = 1e-13
_STANDARD_ERRORS = 2


class LeastSquares:
    """Fits one (step, term) design matrix, which must span the constant, to many columns.

    Each set of `optional` terms is removed only as far as a column has more in it than red noise
    would. A term that is fitted to noise lowers every autocorrelation by 1 / steps, and many such
    terms make false links from a variable's own past.
    """

    def __init__(
        self, time: TimeAxis, design: np.ndarray, optional: Sequence[OptionalTerms] = ()
    ) -> None:
        self._time = time
        self._optional: list[tuple[slice, float]] = []
        with single_threaded_blas():
            # With orthonormal terms, a column without gaps needs no equations to be solved.
            self._basis = _orthonormal(design, design[:, :0])
            for terms, cycles_a_step in optional:
                start = self._basis.shape[1]
                self._basis = np.hstack([self._basis, _orthonormal(terms, self._basis)])
                if self._basis.shape[1] > start:
                    self._optional.append((slice(start, self._basis.shape[1]), cycles_a_step))
        self.terms = self._basis.shape[1]
        self._identity = np.eye(self.terms)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        # Measured from one of its values, so that a constant column is exactly 0.
        residuals = np.subtract(values, lowest, dtype=float)
        np.putmask(residuals, gaps, 0)
        # With gaps, a Cholesky factor makes the terms orthonormal again, in the same order.
        scores, factors = residuals.T @ self._basis, {}
        identity = (1 + _RIDGE) * self._identity
        for column in np.flatnonzero(gaps.any(axis=0)):
            absent = self._basis[gaps[:, column]]
            factors[column] = dpotrf(identity - absent.T @ absent)[0]
            scores[column] = dtrtrs(factors[column], scores[column], trans=1)[0]

        def subtract(scores: np.ndarray) -> None:
            weights = scores.copy()
            for column, factor in factors.items():
                weights[column] = dtrtrs(factor, scores[column])[0]
            np.subtract(residuals, self._basis @ weights.T, out=residuals)
            np.putmask(residuals, gaps, 0)

        subtract(scores)
        if self._optional:
            subtract(-self._noise_in(scores, residuals, len(gaps) - gaps.sum(axis=0)))
        largest = np.maximum(residuals.max(axis=0), -residuals.min(axis=0))
        residuals[:, largest <= 100 * _ROUNDING * np.maximum(highest, -lowest)] = 0
        np.putmask(residuals, gaps, np.nan)
        return residuals

    def _noise_in(self, scores: np.ndarray, residuals: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The part of the (column, term) scores that red noise explains (James-Stein shrinkage)."""
        squares = np.einsum("ij,ij->j", residuals, residuals)
        lagged = lag_products(residuals, self._time)
        persistence = lagged / np.maximum(squares, 1e-300)
        innovation = squares / np.maximum(steps - self.terms, 1) * (1 - persistence**2)
        noise = np.zeros(scores.shape)
        for terms, cycles_a_step in self._optional:
            # The spectrum of red noise at these terms' frequency, and what sampling may add to it.
            phase = np.cos(2 * np.pi * cycles_a_step)
            chance = innovation / (1 + persistence**2 - 2 * persistence * phase)
            chance *= 1 + _STANDARD_ERRORS * np.sqrt(2 / (terms.stop - terms.start))
            found = np.maximum((scores[:, terms] ** 2).mean(axis=1), 1e-300)
            noise[:, terms] = scores[:, terms] * (np.minimum(chance, found) / found)[:, None] ** 2
        return noise

    def reweighted(self, residuals: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """One column's residuals after a new fit, in which each step counts by 1 / spread²."""
        present = ~np.isnan(residuals)
        weights = present * (spread.min() / spread)
        weighted = self._basis * weights[:, None]
        normal = weighted.T @ weighted + _RIDGE * self._identity
        change = dposv(normal, np.where(present, residuals * weights, 0) @ weighted)[1]
        return residuals - self._basis @ change


def lag_products(values: np.ndarray, time: TimeAxis) -> np.ndarray:
    """The sum of x[t] * x[t - 1] for each column. Gaps must be 0. No pair spans a missing step."""
    before = np.flatnonzero(np.diff(time.slots) > 1)
    across_gaps = (values[before] * values[before + 1]).sum(axis=0)
    return np.einsum("ij,ij->j", values[1:], values[:-1]) - across_gaps


def _orthonormal(terms: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """A basis of what the terms add to an earlier one."""
    least = 1e-7 * np.linalg.norm(terms)
    for _ in range(2):  # The second pass removes the rounding of the first.
        terms = terms - earlier @ (earlier.T @ terms)
    directions, sizes, _ = np.linalg.svd(terms, full_matrices=False)
    return directions[:, sizes > least]


def remove_means_and_trend(
    values: np.ndarray, steps: np.ndarray, seasons: np.ndarray
) -> np.ndarray:
    """Fit a mean per season and one slope together: in turn, each would distort the other."""
    gaps = np.isnan(values)
    # Without gaps, all columns share one column of weights.
    present = (~gaps).astype(float) if gaps.any() else np.ones((len(values), 1))
    residuals = np.where(gaps, 0, values).astype(float)
    size = np.abs(residuals).max(axis=0)
    time = present * steps[:, None]
    for season in np.unique(seasons):
        rows = seasons == season
        count = np.maximum(present[rows].sum(axis=0), 1)
        for series in (residuals, time):
            series[rows] -= present[rows] * (series[rows].sum(axis=0) / count)
    spread = (time * time).sum(axis=0)
    residuals -= time * ((time * residuals).sum(axis=0) / np.where(spread > 0, spread, 1))
    residuals[np.abs(residuals) <= _ROUNDING * size] = 0
    residuals[gaps] = np.nan
    return residuals
