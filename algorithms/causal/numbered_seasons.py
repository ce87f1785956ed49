"""Finds the seasons of steps that have numbers in place of dates."""

import numpy as np

from ..anomalies import Regression
from ..timeaxis import TimeAxis

# Months, weeks and days: the days of a step, and a calendar in which such steps are even.
_STEPS = (30, "360_day"), (7, "julian"), (1, "julian"), (1, "noleap"), (1, "360_day")
_LEAST_YEARS = 5
# A year's power is set against that of up to four cycles more or fewer a record. Red noise
# passes this ratio in 0.4% of series.
_MORE_CYCLES, _LEAST_RATIO = np.arange(-4, 5), 8


def with_seasons(time: TimeAxis, values: np.ndarray) -> TimeAxis:
    """Stand-in dates for numbered steps, if two of the (step, variable) `values` share a year.

    A shared season that stayed in would link them. Otherwise, `time` itself.

    >>> season = np.cos(np.arange(120) * np.pi / 6)[:, None] * [1, 2]
    >>> with_seasons(TimeAxis.undated(120), season).months[:3]
    array([1, 2, 3])
    """
    axes = [TimeAxis(days * (time.slots + 0.5), calendar) for days, calendar in _STEPS]
    axes = [axis for axis in axes if axis.days[-1] > _LEAST_YEARS * axis.year_days]
    if time.is_dated or not axes or values.shape[1] < 2:
        return time
    detrended = np.nan_to_num(Regression(time, "smooth")(values)[0])
    second_highest = [np.sort(_prominence(axis, detrended))[-2] for axis in axes]
    return axes[np.argmax(second_highest)] if max(second_highest) > _LEAST_RATIO else time


def _prominence(time: TimeAxis, values: np.ndarray) -> np.ndarray:
    """Each variable's power at one cycle a year, over its mean power at frequencies nearby."""
    per_day = 1 / time.year_days + _MORE_CYCLES / np.ptp(time.days)
    power = np.abs(np.exp(2j * np.pi * np.outer(per_day, time.days)) @ values) ** 2
    nearby = power[_MORE_CYCLES != 0].mean(axis=0)
    return power[_MORE_CYCLES == 0][0] / np.where(nearby > 0, nearby, np.inf)
