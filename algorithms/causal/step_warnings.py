"""Tells of steps that make links less sure: too short, missing or uneven."""

import numpy as np

from ..progress import Progress
from ..timeaxis import TimeAxis
from ..translation import tr


def warn_of_daily_cycles(time: TimeAxis, progress: Progress) -> None:
    if time.resolves_days:
        progress.warn(
            tr(
                "The steps are shorter than a day. Seasonal anomalies are free of the daily cycle "
                "and the main tides, but smaller tides stay in. Daily means are safer."
            )
        )


def tell_of_steps(group: str, time: TimeAxis, members: np.ndarray, progress: Progress) -> None:
    """`members` is (member, step, variable)."""
    complete = (~np.isnan(members)).all(axis=(0, 2)).sum()
    if missing := time.slots[-1] + 1 - complete:
        progress.inform(
            tr("{group}: {count} steps are missing or have gaps.", group=group, count=missing)
        )
    strides = np.diff(time.days) / (np.diff(time.slots) * time.step_days)
    if (np.abs(strides - 1) > 0.2).sum() > 0.1 * len(strides):
        progress.warn(
            tr(
                "{group}: the times are uneven, and are rounded to steps of {step:.3g} (days, for "
                "dates). Lags are rough: average the series to even steps first.",
                group=group,
                step=time.step_days,
            )
        )
