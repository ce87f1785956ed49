"""Random series for the trials."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from ..algorithms.timeaxis import TimeAxis

_SPIN_UP_STEPS = 100


def red_noise(
    random: np.random.Generator, steps: int, *shape: int, persistence: float = 0.6
) -> np.ndarray:
    """Independent first-order autoregressive series with a variance of 1, along the first axis."""
    noise = random.standard_normal((_SPIN_UP_STEPS + steps, *shape))
    return persistent(noise * (1 - persistence**2) ** 0.5, persistence)[_SPIN_UP_STEPS:]


def persistent(forcing: np.ndarray, persistence: float) -> np.ndarray:
    """Each step is its forcing plus `persistence` times the step before, as in a slab ocean."""
    return lfilter([1], [1, -persistence], forcing, axis=0)


def months(years: int) -> pd.DatetimeIndex:
    return pd.date_range("1950-01-01", periods=12 * years, freq="MS")


def composites(years: int, days: int) -> pd.DatetimeIndex:
    """As satellite products have them: they start anew on each 1 January."""
    every_day = pd.date_range("2003-01-01", f"{2002 + years}-12-31")
    return every_day[(every_day.dayofyear % days == 1) & (every_day.dayofyear < 366)]


def axis_of(dates: pd.DatetimeIndex) -> TimeAxis:
    return TimeAxis.from_dates(list(dates.to_pydatetime()))
