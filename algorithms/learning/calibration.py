"""Calibrates prediction intervals and class probabilities on held-out samples."""

import numpy as np
from scipy.optimize import brentq

from ..forest.tile_kernels import TAIL
from .measured import Measured
from .scores import variance_of_sum

_OUTWARDS = np.array([[-1], [1]], np.float32)
# In standard deviations. It lets an interval of no width be widened too.
_LEAST_STEP = 0.1
_WIDENING_LIMITS = 0.25, 20

_EXPONENT_LIMITS = 0.2, 3.0
_LEAST_SHARE = 0.005


def widened(
    bounds: np.ndarray, means: np.ndarray, measured: Measured, widening: np.ndarray
) -> np.ndarray:
    """Each end moves to about `widening` times its distance from the mean, within the limits."""
    bounds, centres, steps = _around(bounds, means, measured)
    moved = _including(bounds + _OUTWARDS * steps * (widening[:, None] - 1), centres)
    return moved.clip(measured.limits[:, :1, None], measured.limits[:, 1:, None])


def needed_widening(bounds: np.ndarray, means: np.ndarray, measured: Measured) -> np.ndarray:
    """(intervals, samples): the least widening at which each interval holds its sample."""
    bounds, _, steps = _around(bounds, means, measured)
    beyond = _OUTWARDS * (measured.values[: len(bounds), None] - bounds)
    return 1 + np.where(steps > 0, beyond / np.where(steps > 0, steps, 1), -1).max(axis=1)


def fit_widening(needed: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The conformal quantile of each row: 95% of further samples are expected to need less.

    Where misses gather in some `groups`, the samples count as fewer, and the quantile is higher.
    """
    found = []
    for row in needed:
        count = len(row) / _design_effect(row > np.quantile(row, 1 - 4 * TAIL), groups)
        level = min(1, (1 - 2 * TAIL) * (count + 1) / count)
        found.append(np.quantile(row, level, method="interpolated_inverted_cdf"))
    return np.clip(found, *_WIDENING_LIMITS)


def _design_effect(values: np.ndarray, groups: np.ndarray) -> float:
    """How many times larger the variance of the mean is than for independent values."""
    return max(1.0, variance_of_sum(values, groups) / (len(values) * values.var() or 1))


def _around(
    bounds: np.ndarray, means: np.ndarray, measured: Measured
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bounds that include the means; those means; and how far a widening of 1 more moves each end.

    An end that is at its limit stays there, since many samples have exactly that value.
    """
    centres = means[: len(bounds), None]
    bounds = _including(bounds, centres)
    steps = np.abs(bounds - centres) + _LEAST_STEP * measured.spreads[: len(bounds), None, None]
    return bounds, centres, np.where(bounds == measured.limits[..., None], 0, steps)


def _including(bounds: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return _OUTWARDS * np.maximum(_OUTWARDS * bounds, _OUTWARDS * centres)


def sharpened(
    probabilities: np.ndarray, frequencies: np.ndarray, exponent: np.ndarray | float
) -> np.ndarray:
    """Temperature scaling: an `exponent` over 1 makes them bolder, and one under 1 more even.

    No class that the samples hold is left quite impossible.

    >>> sharpened(np.array([0.9, 0.1]), np.array([0.5, 0.5]), 0.5).round(2).tolist()
    [0.75, 0.25]
    """
    weights = (probabilities + _LEAST_SHARE * frequencies) ** exponent
    return weights / weights.sum(axis=0)


def fit_exponent(
    probabilities: np.ndarray,
    frequencies: np.ndarray,
    is_member: np.ndarray,
    weights: np.ndarray,
    base: np.ndarray | float = 1.0,
) -> float:
    """The factor on `base` at which the mean confidence is the share of classes that are right.

    The first three arguments are (classes, samples).
    """
    likeliest = sharpened(probabilities, frequencies, 1.0).argmax(axis=0)
    # Half a hit and half a miss are added, since a few samples cannot prove certainty.
    accuracy = (is_member[likeliest, np.arange(len(weights))] @ weights + 0.5) / (weights.sum() + 1)

    def excess(factor: float) -> float:
        confidence = sharpened(probabilities, frequencies, factor * base).max(axis=0)
        return np.average(confidence, weights=weights) - accuracy

    least, most = _EXPONENT_LIMITS
    if excess(least) >= 0:
        return least
    return most if excess(most) <= 0 else brentq(excess, least, most, xtol=0.005)
