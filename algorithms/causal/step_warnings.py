"""Tells of steps that make links less sure: too short, undated, missing or uneven."""

import numpy as np
import pandas as pd

from ..errors import listing
from ..progress import Progress
from ..timeaxis import TimeAxis
from ..translation import tr

_SEASON_STEPS = 12, 365.25 / 7, 365.25
_SEASONAL_SHARE = 0.3


def warn_of_daily_cycles(time: TimeAxis, progress: Progress) -> None:
    if time.resolves_days:
        progress.warn(
            tr(
                "The steps are shorter than a day. Seasonal anomalies are free of the daily cycle "
                "and the main tides, but smaller tides stay in. Daily means are safer."
            )
        )


def warn_of_undated_seasons(
    group: str, time: TimeAxis, table: pd.DataFrame, progress: Progress
) -> None:
    """Numbered months, weeks or days keep their seasons, since the length of a year is unknown."""
    if time.is_dated:
        return
    centred = np.nan_to_num((table - table.mean()).to_numpy())
    for period in _SEASON_STEPS:
        waves = np.exp(2j * np.pi * time.slots / period) @ centred
        is_seasonal = 2 * abs(waves) ** 2 > _SEASONAL_SHARE * len(table) * (centred**2).sum(axis=0)
        if len(table) > 5 * period and is_seasonal.sum() > 1:
            progress.warn(
                tr(
                    "{group}: {names} share a cycle of {period:.0f} steps, which makes false "
                    "links. Give the steps dates, so that the seasons are removed.",
                    group=group,
                    names=listing(table.columns[is_seasonal]),
                    period=period,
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
