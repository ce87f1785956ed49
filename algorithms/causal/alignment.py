"""Brings series with different periods and steps onto the steps that they share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from ..errors import InputError
from ..parallel import slices
from ..timeaxis import TimeAxis
from ..translation import tr
from .series import MONTH_DAYS

_YEAR, _MONTH, _DAY, _MINUTE = range(4)
_LEAST_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Alignment:
    """`members[name][shared step, own step]` is 1 where the one lies within the other."""

    time: TimeAxis
    members: dict[str, csr_array]

    def is_averaged(self, name: str) -> bool:
        return self.members[name].nnz > len(self.time)

    def apply(self, name: str, values: np.ndarray) -> np.ndarray:
        """The mean of the (step, series) matrix within each shared step, over what it has."""
        members = self.members[name]
        means = np.empty((len(self.time), values.shape[1]), values.dtype)
        for columns in slices(values.shape[1], 2000):
            is_present = ~np.isnan(values[:, columns])
            sums = members @ np.where(is_present, values[:, columns], 0)
            with np.errstate(invalid="ignore"):
                means[:, columns] = sums / (members @ is_present)
        return means


def align(axes: Mapping[str, TimeAxis]) -> Alignment:
    """Match steps by year, month, day or minute: the coarsest that one of the axes has.

    Undated numbers count as years. A step that one axis lacks is lost to all.
    """
    unit = min(_unit(axis) for axis in axes.values())
    keys = {name: _keys(axis, unit) for name, axis in axes.items()}
    shared = reduce(np.intersect1d, map(_complete, keys.values()))
    if shared.size == 0:
        spans = (f"{name}: {' – '.join(axis.span())}" for name, axis in axes.items())
        raise InputError(
            tr(
                "The series have no time in common ({spans}). Check their periods, and TIME_FIELD.",
                spans="; ".join(spans),
            )
        )
    members = {}
    for name, own in keys.items():
        steps = np.flatnonzero(np.isin(own, shared))
        entries = np.ones(len(steps)), (np.searchsorted(shared, own[steps]), steps)
        members[name] = csr_array(entries, (len(shared), len(own)))
    coarsest = next(name for name, axis in axes.items() if _unit(axis) == unit)
    return Alignment(axes[coarsest][np.searchsorted(keys[coarsest], shared)], members)


def _unit(axis: TimeAxis) -> int:
    if not axis.resolves_seasons:
        return _YEAR
    return _MONTH if axis.step_days > MONTH_DAYS else _DAY if axis.step_days > 0.99 else _MINUTE


def _keys(axis: TimeAxis, unit: int) -> np.ndarray:
    if not axis.is_dated:
        return axis.days
    parts = np.array([(d.year, d.month, d.day, 60 * d.hour + d.minute) for d in axis.dates])
    return parts[:, : unit + 1] @ 10_000 ** np.arange(unit, -1, -1)


def _complete(keys: np.ndarray) -> np.ndarray:
    """The keys with their usual number of steps. The mean of half a year would be of a season."""
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[counts >= _LEAST_SHARE * np.median(counts)]
