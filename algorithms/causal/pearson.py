"""The correlation matrix of a few short series, which a search needs many times."""

import numpy as np


def correlations(series: np.ndarray) -> np.ndarray:
    """Of the rows, as `np.corrcoef` but with less overhead."""
    # Measured from its first value, so that a constant row is exactly 0.
    centred = series - series[:, :1]
    centred -= centred.sum(axis=1, keepdims=True) / series.shape[1]
    products = centred @ centred.T
    scale = products.diagonal() ** -0.5
    products *= scale
    products *= scale[:, None]
    return products
