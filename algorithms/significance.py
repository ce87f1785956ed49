"""The test of a correlation, and which of many tests to believe."""

from typing import Any

import numpy as np
from scipy.special import cython_special, stdtr


def p_value_of(strength: Any, freedom: Any) -> Any:
    """Student's two-sided test of correlations, partial or not: numbers, or arrays."""
    student = abs(strength) * (freedom / (1 - strength * strength)) ** 0.5
    # For one number, the ufunc costs several times the calculation.
    distribution = cython_special.stdtr if type(student) is float else stdtr
    return 2 * distribution(1.0 * freedom, -student)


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
