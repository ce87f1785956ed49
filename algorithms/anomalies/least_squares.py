"""Anomalies as residuals of a least-squares fit to each column, over the steps that it has."""

import numpy as np
from scipy.linalg import orth
from scipy.linalg.lapack import dposv

from ..parallel import single_threaded_blas

# Residuals this small beside the values are the fit's rounding, not a signal.
_ROUNDING = 1e-12
# Keeps the equations solvable where gaps hide a term, as the polar night hides the winter.
_RIDGE = 1e-13


class LeastSquares:
    """Fits one (step, term) design matrix, which must span the constant, to many columns."""

    def __init__(self, design: np.ndarray) -> None:
        # With orthonormal terms, a column without gaps needs no equations to be solved.
        with single_threaded_blas():
            self._basis = np.ascontiguousarray(orth(design, rcond=1e-9))
        self.terms = self._basis.shape[1]
        self._identity = np.eye(self.terms)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        # Measured from one of its values, so that a constant column is exactly 0.
        residuals = np.subtract(values, lowest, dtype=float)
        np.putmask(residuals, gaps, 0)
        weights = residuals.T @ self._basis
        identity = (1 + _RIDGE) * self._identity
        for column in np.flatnonzero(gaps.any(axis=0)):
            absent = self._basis[gaps[:, column]]
            weights[column] = dposv(identity - absent.T @ absent, weights[column])[1]
        residuals -= self._basis @ weights.T
        np.putmask(residuals, gaps, 0)
        largest = np.maximum(residuals.max(axis=0), -residuals.min(axis=0))
        residuals[:, largest <= 100 * _ROUNDING * np.maximum(highest, -lowest)] = 0
        np.putmask(residuals, gaps, np.nan)
        return residuals

    def reweighted(self, residuals: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """One column's residuals after a new fit, in which each step counts by 1 / spread²."""
        present = ~np.isnan(residuals)
        weights = present * (spread.min() / spread)
        weighted = self._basis * weights[:, None]
        normal = weighted.T @ weighted + _RIDGE * self._identity
        change = dposv(normal, np.where(present, residuals * weights, 0) @ weighted)[1]
        return residuals - self._basis @ change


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
