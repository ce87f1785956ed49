"""Anomalies of several runs of one model. Arrays are (step, member, series)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..translation import tr
from .regression import Method, Regression

Pooling = Literal["stacked", "departures", "mean"]

_LEAST_MEMBERS = 3


def pooling_for(variables: Sequence[np.ndarray], method: Method) -> Pooling:
    """How members become independent records of the same process."""
    if all(values.shape[1] == 1 for values in variables):
        return "stacked"
    # A driver that is the same in all members, such as a prescribed wind, is only one sample.
    # Subtracting the ensemble mean would remove it.
    if any(map(_is_shared, variables)):
        return "mean"
    members = np.minimum.reduce([(~np.isnan(v)).any(axis=2).sum(axis=1) for v in variables])
    has_enough = members[members >= _LEAST_MEMBERS].sum() > members.sum() / 2
    return "departures" if method == "smooth" and has_enough else "stacked"


def describe_pooling(pooling: Pooling, members: int) -> str:
    return {
        "stacked": tr("{count} members are pooled. Their mean is not removed."),
        "departures": tr("{count} members are pooled, without their mean: the forced signal."),
        "mean": tr("A variable is the same in all {count} members, so their mean is analysed."),
    }[pooling].format(count=members)


def pooled_residuals(
    values: np.ndarray, regression: Regression, pooling: Pooling
) -> tuple[np.ndarray, np.ndarray]:
    """The members' residuals, and the standard deviation that all members share."""
    flat = regression(values.reshape(len(values), -1))
    residuals, spread = (part.reshape(values.shape) for part in flat)
    if values.shape[1] == 1:
        return residuals, spread
    is_present = ~np.isnan(residuals)
    has_values = is_present.any(axis=0, keepdims=True)
    spread = np.nan_to_num(_mean_of_members(spread, has_values), nan=1)
    if pooling == "stacked":
        return residuals, spread
    mean = _mean_of_members(residuals, is_present)
    return mean if pooling == "mean" else _contrasts(residuals - mean, is_present), spread


def _is_shared(values: np.ndarray) -> bool:
    if values.shape[1] == 1:
        return True
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    is_compared = (~np.isnan(values)).sum(axis=1) > 1
    varies = np.fmax.reduce(highest, axis=0) > np.fmin.reduce(highest, axis=0)
    return bool((is_compared & varies).any() and (highest == lowest)[is_compared].all())


def _mean_of_members(values: np.ndarray, is_counted: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        total = np.where(is_counted, values, 0).sum(axis=1, keepdims=True)
        return total / is_counted.sum(axis=1, keepdims=True)


def _contrasts(departures: np.ndarray, is_present: np.ndarray) -> np.ndarray:
    """The departures of M members sum to 0, so a test would count one record too many.

    A Householder reflection turns them into M - 1 independent records of the same process. Each
    is one member's departure, less a small share of the last member's.
    """
    so_far = is_present.cumsum(axis=1)
    count = so_far[:, -1:]
    is_last = is_present & (so_far == count)
    last = np.where(is_last, departures, 0).sum(axis=1, keepdims=True)
    return np.where(is_last, np.nan, departures - last / (np.sqrt(count) + 1))[:, :-1]
