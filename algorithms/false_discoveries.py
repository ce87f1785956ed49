"""Which of many tests to believe."""

import numpy as np


def is_discovery(p_values: np.ndarray, rate: float) -> np.ndarray:
    """By Benjamini and Hochberg's rule, so that `rate` of them are false. NaN is no test.

    >>> is_discovery(np.array([0.02, np.nan, 0.06]), 0.05).tolist()
    [True, False, False]
    """
    from scipy.stats import false_discovery_control  # Slow to import, and seldom needed.

    found = ~np.isnan(p_values)
    if found.any():
        found[found] = false_discovery_control(p_values[found]) <= rate
    return found
