"""Brings series with different periods, frequencies and calendars onto the same steps.

A step is an interval. The steps of the coarsest series are kept, and a finer step counts in each
of them by the share of it that lies inside.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from .errors import InputError, listing
from .intervals import (
    SECOND,
    Resolution,
    calendar_intervals,
    centred,
    has_assumed_intervals,
    intervals_of,
    is_composite,
    period_days,
    resolution_of,
)
from .parallel import slices
from .progress import SILENT, Progress
from .timeaxis import TimeAxis, month_starts
from .translation import tr

Statistic = Literal["mean", "max", "min"]

# The least share of a step that a finer series must cover. Half a year would give a seasonal mean.
_LEAST_COVER = 0.85


@dataclass(frozen=True, eq=False)
class Alignment:
    """`members[name][i, j]` is the share of that series' step j that counts in common step i."""

    time: TimeAxis
    members: dict[str, csr_array]

    def is_averaged(self, name: str) -> bool:
        return bool((np.diff(self.members[name].indptr) > 1).any())

    def apply(self, name: str, values: np.ndarray) -> np.ndarray:
        """The mean of the (step, series) matrix within each common step, over what it has."""
        return _means(self.members[name], values)


def align(
    axes: Mapping[str, TimeAxis], progress: Progress = SILENT, keep_all: bool = False
) -> Alignment:
    """Match the steps of named series. Beside dates, undated numbers count as years.

    A step that one series lacks is lost to all, or with `keep_all` is a gap in that series.
    """
    calendar = next((axis.calendar for axis in axes.values() if axis.is_dated), None)
    dated = {name: _years_as_dates(axis, calendar) for name, axis in axes.items()}
    steps = common_steps(dated, progress)
    members = {name: _complete(axis, steps) for name, axis in dated.items()}
    counts = np.sum([np.diff(shares.indptr) > 0 for shares in members.values()], axis=0)
    is_mixed = len({axis.is_dated for axis in axes.values()}) > 1
    if counts.max() < len(axes) and (is_mixed or not keep_all):
        spans = (f"{name}: {' – '.join(axis.span())}" for name, axis in axes.items())
        raise InputError(
            tr(
                "The series have no time in common ({spans}). Check their periods and dates.",
                spans="; ".join(spans),
            )
        )
    kept = np.flatnonzero(counts >= (1 if keep_all else len(axes)))
    time = steps[kept]
    if is_mixed:
        time = TimeAxis(time.years.astype(float))
    shared = Alignment(time, {name: shares[kept] for name, shares in members.items()})
    if averaged := list(filter(shared.is_averaged, axes)):
        progress.inform(tr("Averaged onto the coarsest steps: {names}.", names=listing(averaged)))
    return shared


def common_steps(axes: Mapping[str, TimeAxis], progress: Progress = SILENT) -> TimeAxis:
    """The steps of the coarsest series, extended to the periods that only other series cover.

    Composites, such as 8-day means, cannot be extended. Finer steps beyond them are left out.
    """
    longest = max(axes.values(), key=period_days)
    coarse = [name for name, axis in axes.items() if not is_finer(axis, longest)]
    coarsest = axes[coarse[0]]
    resolution, in_composites = resolution_of(coarsest), is_composite(coarsest)
    if len(coarse) < len(axes) and has_assumed_intervals(coarsest):
        first_and_last = TimeAxis(intervals_of(coarsest)[0] - [0, 1], coarsest.calendar).span()
        progress.warn(
            tr(
                "{name} does not declare which days its steps cover. The first is taken to run "
                "from {first} to {last}, and {others} is averaged over such steps.",
                name=coarse[0],
                first=first_and_last[0],
                last=first_and_last[1],
                others=listing(name for name in axes if name not in coarse),
            )
        )
    steps = _with_intervals(coarsest)
    for name, axis in axes.items():
        if name in coarse:
            steps = _extended(steps, _with_intervals(axis))
        elif not in_composites and resolution in ("day", "month", "year"):
            steps = _extended(steps, calendar_steps(axis, resolution))
    return steps


def calendar_steps(time: TimeAxis, resolution: Resolution) -> TimeAxis:
    """The days, months or years that hold the steps."""
    periods = np.unique(calendar_intervals(centred(time), resolution), axis=0)
    return TimeAxis(periods.mean(axis=1), time.calendar, periods)


def resampled(values: np.ndarray, shares: csr_array, statistic: Statistic = "mean") -> np.ndarray:
    """From (own steps, series) to (common steps, series), by the `shares` of `overlaps`.

    A step with under half the usual number of values is a gap.
    """
    if statistic == "mean":
        result = _means(shares, values.astype(float))
    else:
        steps, own = (shares >= 0.5).nonzero()
        extremes = pd.DataFrame(values[own]).groupby(steps).agg(statistic)
        result = extremes.reindex(range(shares.shape[0])).to_numpy(float)
    is_enough = shares @ ~np.isnan(values) >= least_steps(shares.sum(axis=1))
    return np.where(is_enough, result, np.nan)


def least_steps(counts: np.ndarray) -> float:
    """How many values a period needs to be no gap, from the `counts` of steps in all periods."""
    return float(np.median(counts[counts > 0]) if counts.any() else 1) / 2


def overlaps(time: TimeAxis, steps: TimeAxis) -> csr_array:
    """A matrix whose entry [i, j] is the share of `time[j]` that counts in `steps[i]`.

    Unless `time` is finer, a step counts wholly in the nearest one: a mean of two would blur lags.
    """
    shape = len(steps), len(time)
    if not is_finer(time, steps):
        own, nearest = _nearest(time, steps)
        return csr_array((np.ones(len(own)), (nearest, own)), shape)
    starts, ends = _in_calendar(intervals_of(time), time.calendar, steps.calendar).T
    targets = intervals_of(steps)
    first = np.searchsorted(targets[:, 1], starts + SECOND / 2)
    counts = np.maximum(np.searchsorted(targets[:, 0], ends - SECOND / 2) - first, 0)
    counts[ends - starts < SECOND / 2] = 0
    own = np.repeat(np.arange(len(time)), counts)
    target = first[own] + np.arange(len(own)) - np.repeat(counts.cumsum() - counts, counts)
    inside = np.minimum(ends[own], targets[target, 1]) - np.maximum(starts[own], targets[target, 0])
    return csr_array((inside / (ends - starts)[own], (target, own)), shape)


def is_finer(time: TimeAxis, other: TimeAxis) -> bool:
    return period_days(time) <= 0.8 * period_days(other)


def _complete(time: TimeAxis, steps: TimeAxis) -> csr_array:
    """As `overlaps`, without the steps of which `time` covers much less than usual."""
    shares = overlaps(time, steps)
    if is_finer(time, steps) and shares.nnz:
        cover = shares @ np.diff(intervals_of(time))[:, 0] / np.diff(intervals_of(steps))[:, 0]
        is_complete = cover >= _LEAST_COVER * np.median(cover[cover > 0])
        shares = csr_array(shares * is_complete[:, None])
        shares.eliminate_zeros()
    return shares


def _means(shares: csr_array, values: np.ndarray) -> np.ndarray:
    means = np.empty((shares.shape[0], values.shape[1]), values.dtype)
    for columns in slices(values.shape[1], 2000):
        is_present = ~np.isnan(values[:, columns])
        sums = shares @ np.where(is_present, values[:, columns], 0)
        with np.errstate(invalid="ignore"):
            means[:, columns] = sums / (shares @ is_present)
    return means


def _with_intervals(time: TimeAxis) -> TimeAxis:
    return TimeAxis(time.days, time.calendar, intervals_of(time)) if time.is_dated else time


def _nominal_intervals(time: TimeAxis) -> np.ndarray:
    """The intervals by which steps are matched. A yearly step gets its year, even for a season."""
    resolution = resolution_of(time)
    if is_composite(time) or resolution == "second":
        return intervals_of(time)
    return calendar_intervals(time, resolution)


def _nearest(time: TimeAxis, steps: TimeAxis) -> tuple[np.ndarray, np.ndarray]:
    """The steps of `time` whose middles lie in one of `steps`, and the numbers of those."""
    own = _in_calendar(_nominal_intervals(time), time.calendar, steps.calendar)
    targets = _nominal_intervals(steps)
    middles = own.mean(axis=1) - SECOND / 4
    target = np.searchsorted(targets[:, 0], middles) - 1
    is_inside = (target >= 0) & (middles < targets[target, 1]) & (own[:, 1] > own[:, 0])
    return np.flatnonzero(is_inside), target[is_inside]


def _extended(steps: TimeAxis, others: TimeAxis) -> TimeAxis:
    """`steps`, and the steps of `others` that match none of them."""
    is_new = np.ones(len(others), bool)
    is_new[_nearest(others, steps)[0]] = False
    if not is_new.any():
        return steps
    new = others[is_new]
    if new.bounds is not None and new.calendar != steps.calendar:
        bounds = _in_calendar(new.bounds, new.calendar, steps.calendar)
        new = TimeAxis(bounds.mean(axis=1), steps.calendar, bounds)[bounds[:, 1] > bounds[:, 0]]
    whole = TimeAxis.concatenated([steps, new])
    return whole[np.argsort(whole.days)]


def _years_as_dates(time: TimeAxis, calendar: str | None) -> TimeAxis:
    if time.is_dated or calendar is None:
        return time
    years = month_starts(12 * np.floor(time.days)[:, None] + [0, 12], "noleap")
    return TimeAxis(years.mean(axis=1), "noleap", years)


def _in_calendar(intervals: np.ndarray, own: str | None, other: str | None) -> np.ndarray:
    """The same dates in another calendar. A day that it lacks has no length."""
    if own == other:
        return intervals
    # An end belongs to the day before it.
    months = TimeAxis((intervals - [0, SECOND]).ravel(), own).month_numbers.reshape(-1, 2)
    days = month_starts(months, other) + intervals - month_starts(months, own)
    next_month = month_starts(months + 1, other)
    ends_month = (intervals == month_starts(months + 1, own)) & (np.diff(intervals) > 27)
    return np.where(ends_month, next_month, np.minimum(days, next_month))
