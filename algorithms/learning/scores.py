"""Scores of predicted numbers."""

import numpy as np
from scipy import stats


def errors_of(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Of one quantity."""
    measured = measured.astype(float)
    mse, varies = np.mean((measured - predicted) ** 2), np.ptp(measured) > 0
    spearman = np.nan
    if varies and np.ptp(predicted) > 0:
        spearman = np.corrcoef(stats.rankdata([measured, predicted], axis=1))[0, 1]
    return {
        "mse": mse,
        "rmse": np.sqrt(mse),
        "variance_explained": 1 - mse / measured.var() if varies else np.nan,
        "spearman": spearman,
    }


def variance_of_sum(values: np.ndarray, groups: np.ndarray) -> float:
    """For values that are independent only between `groups`, which are numbered from 0."""
    count = np.count_nonzero(np.bincount(groups))
    by_group = np.bincount(groups, values - values.mean())
    return (by_group**2).sum() * count / max(count - 1, 1)


def skill_of(measured: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """Pooled over the quantities of (quantities, samples), against always guessing their means.

    The p-value is that of a one-sided t-test of the gain in squared error. Its standard error is
    taken between the folds, since the errors of neighbouring samples are alike.
    """
    measured = measured.astype(float)
    errors = ((measured - predicted) ** 2).mean(axis=0)
    spreads = ((measured - measured.mean(axis=1, keepdims=True)) ** 2).mean(axis=0)
    gains, p_value = spreads - errors, np.nan
    if freedom := len(np.unique(folds)) - 1:
        error = np.sqrt(variance_of_sum(gains, folds))
        p_value = stats.t.sf(gains.sum() / max(error, 1e-100), freedom)
    return {
        "rmse": np.sqrt(errors.mean()),
        "variance_explained": gains.sum() / spreads.sum() if spreads.any() else np.nan,
        "p_value": p_value,
    }
