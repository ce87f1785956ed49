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


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """Over the finite values; NaN if there are none."""
    known = np.isfinite(values)
    return float(weighted_quantiles(values[known], weights[known], 0.5)) if known.any() else np.nan


def weighted_quantiles(values: np.ndarray, weights: np.ndarray, shares: ArrayLike) -> np.ndarray:
    """Each value stands at the middle of its weight, and quantiles are interpolated between them.

    A quantile beside an infinite value is infinite.

    >>> weighted_quantiles(np.array([1.0, 4.0, np.inf]), np.array([4.0, 2.0, 2.0]), [0.5, 0.7])
    array([ 3., inf])
    """
    order = np.argsort(values)
    middles = (np.cumsum(weights[order], dtype=float) - weights[order] / 2) / weights.sum()
    place = np.interp(np.asarray(shares), middles, np.arange(len(order))).round(9)
    below, above = (
        values[order[np.floor(place).astype(int)]],
        values[order[np.ceil(place).astype(int)]],
    )
    with np.errstate(invalid="ignore"):
        return np.where(np.isinf(above), np.inf, below + place % 1 * (above - below))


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
