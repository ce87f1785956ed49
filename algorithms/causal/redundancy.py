"""Finds variables that add nothing: constants, and copies or sums of others."""

import numpy as np
import pandas as pd

from .pearson import correlations

# A variable of which less than this share of the variance is its own counts as a copy.
_LEAST_OWN_VARIANCE = 1e-4
_LEAST_ROWS_TO_JUDGE = 10


def varies(values: np.ndarray) -> np.ndarray:
    """For each variable, which is the last axis."""
    rows = np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T)
    return np.fmax.reduce(rows, axis=1) > np.fmin.reduce(rows, axis=1)


def copied_variables(values: np.ndarray) -> list[int]:
    """Variables of which one is a linear function of the others; empty if there are none."""
    rows = np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T)
    complete = rows.compress(~np.isnan(rows).any(axis=0), axis=1)
    if complete.shape[1] >= len(rows) + _LEAST_ROWS_TO_JUDGE and varies(complete.T).all():
        variances, directions = np.linalg.eigh(correlations(complete))
        weights = np.abs(directions[:, variances < _LEAST_OWN_VARIANCE])
        return np.flatnonzero((weights > 0.02).any(axis=1)).tolist()
    pairs = pd.DataFrame(rows.T).corr(min_periods=_LEAST_ROWS_TO_JUDGE).to_numpy()
    twins = np.argwhere(np.triu(np.abs(pairs) > 1 - _LEAST_OWN_VARIANCE, 1))
    return twins[0].tolist() if len(twins) else []
