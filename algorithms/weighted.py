"""Statistics of cells that count by their area."""

import numpy as np
from numpy.typing import ArrayLike


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    """Over the finite values; NaN if there are none.

    >>> weighted_mean(np.array([1.0, np.inf, 4.0]), np.array([2.0, 5.0, 1.0]))
    2.0
    """
    known = np.isfinite(values)
    return float(np.average(values[known], weights=weights[known])) if known.any() else np.nan


def weighted_quantiles(values: np.ndarray, weights: np.ndarray, shares: ArrayLike) -> np.ndarray:
    """Each is one of the values, which may be infinite, or half-way between two that tie for it.

    >>> weighted_quantiles(np.array([1.0, 3.0, np.inf]), np.array([2.0, 1.0, 1.0]), [0.25, 0.5, 1])
    array([ 1.,  2., inf])
    """
    order = np.argsort(values)
    passed = np.cumsum(weights[order], dtype=float)
    below, above = (
        np.searchsorted(passed / passed[-1], np.add(shares, nudge)).clip(max=len(order) - 1)
        for nudge in (-1e-9, 1e-9)
    )
    return (values[order[below]] + values[order[above]]) / 2


def weighted_correlations(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pearson's between each two rows, over the columns in which neither is NaN."""
    is_known, values = ~np.isnan(rows), np.nan_to_num(rows).astype(float)
    present = is_known * np.nan_to_num(weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        total = is_known @ present.T
        mean = values @ present.T / total
        variance = values**2 @ present.T / total - mean**2
        covariance = values @ (values * present).T / total - mean * mean.T
        return (covariance / np.sqrt(variance * variance.T)).clip(-1, 1)


def drawn_by_weight(weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """`count` distinct indices at random, in order; all of them, if there are fewer."""
    waits = np.random.default_rng(seed).exponential(size=len(weights)) / weights
    return np.sort(np.argsort(waits)[:count])
