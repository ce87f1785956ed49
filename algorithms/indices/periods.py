"""The rows of a series table: the data's own steps, months, or a window in every year.

A month's number is 12 × its year + its place in that year from 0, in any calendar.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..alignment import Statistic, calendar_steps, common_steps, least_steps, overlaps, resampled
from ..errors import InputError
from ..intervals import (
    FINE_TO_COARSE,
    Resolution,
    centred,
    is_composite,
    period_days,
    resolution_of,
)
from ..progress import Progress
from ..timeaxis import TimeAxis
from ..translation import tr

if TYPE_CHECKING:
    from ..io.cubes import Cube

ISO_LENGTH: dict[Resolution, int] = {"month": 7, "day": 10, "second": 19}
UNNAMED = ("",)
"""The names of the regions where there is only one, and the table needs no column for it."""


def step_labels(time: TimeAxis, resolution: Resolution) -> np.ndarray:
    """Whole years or ISO text, the same wherever in its day, month or year a step is stamped."""
    if resolution == "step":
        return time.days.astype(int) if (time.days % 1 == 0).all() else time.days
    if resolution == "year":
        return time.years
    return np.array([date.isoformat()[: ISO_LENGTH[resolution]] for date in time.dates])


def month_numbers(time: TimeAxis) -> np.ndarray:
    """The month that holds most of each step."""
    return centred(time).month_numbers


def require_months(time: TimeAxis, name: str) -> None:
    if resolution_of(time) in ("year", "step"):
        raise InputError(
            tr(
                "{name} has yearly or undated steps, so it has no seasons. Give monthly or finer "
                "output with dates.",
                name=name,
            )
        )


def by_month(
    months: np.ndarray, values: np.ndarray, wanted: np.ndarray, statistic: Statistic = "mean"
) -> np.ndarray:
    """From values, (steps, regions), to those of the `wanted` months, (regions or 1, ...)."""
    steps = pd.DataFrame(values).groupby(months)
    monthly = steps.agg(statistic).where(steps.count() >= least_steps(steps.size().to_numpy()))
    padded = np.vstack([monthly.to_numpy(float), np.full(values.shape[1], np.nan)])
    rows = monthly.index.get_indexer(wanted.ravel()).reshape(wanted.shape)
    return padded[rows, np.arange(values.shape[1]).reshape(-1, *[1] * (wanted.ndim - 1))]


def series_table(
    labels: np.ndarray, regions: Sequence[str], /, **columns: np.ndarray
) -> pd.DataFrame:
    """From columns of (regions, rows)."""
    table = pd.DataFrame({"time": np.tile(labels, len(regions))})
    if tuple(regions) != UNNAMED:
        table["region"] = np.repeat(regions, len(labels))
    return table.assign(**{name: values.ravel() for name, values in columns.items()})


@dataclass(frozen=True, eq=False)
class Steps:
    """A row for each step, or for each day or month if the steps are finer than `resolution`.

    With `composites`, such as the 8-day steps of another variable, there is a row for each of them.
    """

    time: TimeAxis
    regions: Sequence[str]
    resolution: Resolution
    composites: TimeAxis | None = None

    @property
    def steps(self) -> np.ndarray:
        return np.arange(len(self.time))

    @property
    def use(self) -> np.ndarray:
        return np.ones((len(self.time), 1), bool)

    def table(self, name: str, values: np.ndarray, statistic: Statistic = "mean") -> pd.DataFrame:
        """From values, (steps, regions), to `time`, `region` if it applies, and `name`."""
        rows = self.composites or self.time
        if self.composites is None and resolution_of(self.time) != self.resolution:
            rows = calendar_steps(self.time, self.resolution)
        if rows is not self.time:
            values = resampled(values, overlaps(self.time, rows), statistic)
        # Uneven steps may share a label.
        table = pd.DataFrame(values).groupby(step_labels(rows, self.resolution)).agg(statistic)
        return series_table(table.index.to_numpy(), self.regions, **{name: table.to_numpy(float).T})


@dataclass(frozen=True, eq=False)
class Windows:
    """A row for each year, over the months from `first` to `last`.

    Both are (regions or 1, years), NaN for no window. They count January of the year as 1, so the
    December before is 0. A window that lacks more than `most_missing` months is a gap.
    """

    time: TimeAxis
    regions: Sequence[str]
    years: np.ndarray
    first: np.ndarray
    last: np.ndarray
    most_missing: int = 0
    cut_short: Sequence[int] = ()
    """The years that have no row, because the record holds only part of their window."""
    without_seasons: bool = False
    """Whether the mean seasonal cycle is taken out, so that a window that moves has no effect."""

    @classmethod
    def of_season(
        cls, time: TimeAxis, regions: Sequence[str], first: int, last: int, most_missing: int = 0
    ) -> "Windows":
        """A season that crosses the new year belongs to the year in which it ends."""
        return cls.repeating(time, regions, first - 12 * (first > last), last, most_missing)

    @classmethod
    def repeating(
        cls, time: TimeAxis, regions: Sequence[str], first: int, last: int, most_missing: int
    ) -> "Windows":
        """The same window in every year that the ends of the record do not cut too short."""
        start, end = month_numbers(time)[[0, -1]]
        years = np.arange(time.years[0] - 1, time.years[-1] + 2)
        months = 12 * years[:, None] + np.arange(first - 1, last)
        outside = (months < start) | (months > end)
        begun, enough = ~outside.all(axis=1), outside.sum(axis=1) <= most_missing
        cut_short, years = years[begun & ~enough].tolist(), years[begun & enough]
        ones = np.ones((1, len(years)))
        return cls(time, regions, years, first * ones, last * ones, most_missing, cut_short)

    @cached_property
    def months(self) -> np.ndarray:
        """Month numbers, (regions or 1, years, 12), from each window's first; NaN past its last."""
        places = self.first[..., None] + np.arange(12)
        return np.where(
            places <= self.last[..., None], 12 * self.years[:, None] + places - 1, np.nan
        )

    @cached_property
    def steps(self) -> np.ndarray:
        """The steps that have to be read."""
        own, wanted = month_numbers(self.time), self.months
        if self.without_seasons:  # The mean cycle needs those months of every year.
            own, wanted = own % 12, wanted % 12
        return np.flatnonzero(np.isin(own, wanted))

    @property
    def use(self) -> np.ndarray:
        """Whether each of `steps` is in a window of each region, (steps, regions or 1)."""
        months = month_numbers(self.time)[self.steps]
        return np.column_stack([np.isin(months, windows) for windows in self.months])

    def monthly(self, values: np.ndarray, statistic: Statistic = "mean") -> np.ndarray:
        """From values at `steps`, (steps, regions or 1), to (regions, years, 12)."""
        return by_month(month_numbers(self.time)[self.steps], values, self.months, statistic)

    def table(self, name: str, values: np.ndarray, statistic: Statistic = "mean") -> pd.DataFrame:
        """From values at `steps` to `time`, `region` if it applies, and `name`."""
        monthly = self.monthly(values, statistic)
        if self.without_seasons:
            monthly = monthly - self._seasonal_offsets(values, statistic)
        missing = (np.isnan(monthly) & np.isfinite(self.months)).sum(axis=-1)
        yearly = pd.DataFrame(monthly.reshape(-1, 12)).agg(statistic, axis=1).to_numpy()
        yearly = np.where(missing.ravel() <= self.most_missing, yearly, np.nan)
        return series_table(self.years, self.regions, **{name: yearly})

    def _seasonal_offsets(self, values: np.ndarray, statistic: Statistic) -> np.ndarray:
        """The mean seasonal cycle in each month of each window, less its mean over all of them.

        It comes from every year. The years whose bloom holds a month may be unusual in it.
        """
        months = month_numbers(self.time)[self.steps]
        distinct = np.unique(months)
        every = by_month(months, values, distinct[None], statistic)
        cycle = pd.DataFrame(every.T).groupby(distinct % 12).mean()
        usual = by_month(cycle.index.to_numpy(), cycle.to_numpy(), self.months % 12)
        level = pd.DataFrame(usual.reshape(len(usual), -1)).mean(axis=1).to_numpy()
        return usual - level[:, None, None]


Period = Steps | Windows


def common_resolution(
    cubes: "Sequence[Cube]", least: Resolution, progress: Progress
) -> Resolution | TimeAxis:
    """The coarsest of the cubes' resolutions and `least`. For composites, their time axis."""
    own = {cube.name: resolution_of(cube.time) for cube in cubes}
    coarsest = max(least, *own.values(), key=FINE_TO_COARSE.index)
    if coarsest == "step" and (least != "second" or len(set(own.values())) > 1):
        raise InputError(
            tr(
                "The steps of {name} have no dates. Take it on its own, with STEP as in the files.",
                name=next(name for name in own if own[name] == "step"),
            )
        )
    if len({round(period_days(cube.time), 2) for cube in cubes}) > 1:
        progress.inform(tr("The variables differ in frequency, and are averaged to the coarsest."))
    longest = max((cube.time for cube in cubes), key=period_days)
    if len(cubes) > 1 and is_composite(longest) and resolution_of(longest) == coarsest:
        return common_steps({cube.name: cube.time for cube in cubes}, progress)
    return coarsest


def means_by(time: TimeAxis, regions: Sequence[str], resolution: Resolution | TimeAxis) -> Period:
    """Part of a year would carry its season into the mean, so years must be whole."""
    if isinstance(resolution, TimeAxis):
        return Steps(time, regions, resolution_of(resolution), resolution)
    if resolution == "year" and time.resolves_seasons:
        return Windows.of_season(time, regions, 1, 12)
    return Steps(time, regions, resolution)
