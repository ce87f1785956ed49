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


def skill_of(measured: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> dict[str, float]:
    """Pooled over the quantities of (quantities, samples), against always guessing their means.

    The p-value is that of a one-sided t-test of the gain in squared error. Its standard error is
    taken between the folds, since the errors of neighbouring samples are alike.
    """
    measured = measured.astype(float)
    errors = ((measured - predicted) ** 2).mean(axis=0)
    spreads = ((measured - measured.mean(axis=1, keepdims=True)) ** 2).mean(axis=0)
    gains, groups = spreads - errors, np.unique(folds, return_inverse=True)[1]
    by_fold, p_value = np.bincount(groups, gains - gains.mean()), np.nan
    if freedom := len(by_fold) - 1:
        error = np.sqrt((by_fold**2).sum() * len(by_fold) / freedom)
        p_value = stats.t.sf(gains.sum() / max(error, 1e-100), freedom)
    return {
        "rmse": np.sqrt(errors.mean()),
        "variance_explained": gains.sum() / spreads.sum() if spreads.any() else np.nan,
        "p_value": p_value,
    }
