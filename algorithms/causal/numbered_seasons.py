"""Finds the seasons of steps that have numbers in place of dates."""

import numpy as np

from ..anomalies import Regression
from ..timeaxis import TimeAxis

# Months, weeks and days: the days of a step, and a calendar in which such steps are even.
_STEPS = (30, "360_day"), (7, "julian"), (1, "julian"), (1, "noleap"), (1, "360_day")
_LEAST_YEARS = 5
# The power at one cycle a year is set against that at up to four cycles a record more or fewer.
# Red noise passes this ratio in 0.4% of series.
_MORE_CYCLES, _LEAST_RATIO = np.arange(-4, 5), 8
# In a short record, those frequencies reach down to the slow swings. A share of the variance tells.
_LEAST_SHARE = 0.3


def with_seasons(time: TimeAxis, members: np.ndarray) -> TimeAxis:
    """Stand-in dates for numbered steps, if two variables have a season; otherwise `time` itself.

    `members` is (member, step, variable). A shared season that stayed in would link the variables.

    >>> season = np.cos(np.arange(120) * np.pi / 6)[None, :, None] * [1, 2]
    >>> with_seasons(TimeAxis.undated(120), season).months[:3]
    array([1, 2, 3])
    """
    are_years = time.days[0] >= 1000 and time.days[-1] <= 3000
    if time.is_dated or are_years:
        return time
    axes = [TimeAxis(days * (time.slots + 0.5), calendar) for days, calendar in _STEPS]
    axes = [axis for axis in axes if axis.days[-1] > _LEAST_YEARS * axis.year_days]
    if not axes:
        return time
    # A straight line, since the curved trend of numbered steps would take up a year of days.
    without_trend = Regression(time, "trend")
    detrended = np.array([without_trend(values)[0] for values in members])
    spectra = [_shares_near_a_year(axis, detrended) for axis in axes]
    best = int(np.argmax([shares[_MORE_CYCLES == 0].sum() for shares in spectra]))
    (yearly,), nearby = spectra[best][_MORE_CYCLES == 0], spectra[best][_MORE_CYCLES != 0]
    is_seasonal = (yearly > _LEAST_RATIO * nearby.mean(axis=0)) | (yearly > _LEAST_SHARE)
    return axes[best] if is_seasonal.sum() > 1 else time


def _shares_near_a_year(time: TimeAxis, members: np.ndarray) -> np.ndarray:
    """The share of the variance that a wave explains, (`_MORE_CYCLES`, variable)."""
    values, counts = np.nan_to_num(members), np.isfinite(members).sum(axis=1)
    per_day = 1 / time.year_days + _MORE_CYCLES / np.ptp(time.days)
    waves = np.exp(2j * np.pi * np.outer(per_day, time.days))
    power = (np.abs(waves @ values) ** 2).sum(axis=0)
    of_pure_wave = (counts * (values**2).sum(axis=1)).sum(axis=0) / 2
    return power / np.where(of_pure_wave > 0, of_pure_wave, np.inf)
