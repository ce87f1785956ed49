"""The steps of a series, in any CF calendar or in none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cftime
import numpy as np

EPOCH = "days since 2000-01-01"
_YEAR_DAYS = {"360_day": 360.0, "noleap": 365.0, "all_leap": 366.0}


@dataclass(frozen=True, eq=False)
class TimeAxis:
    """Increasing times: days from `EPOCH` in `calendar`, or plain step numbers if that is None.

    `bounds`, (steps, 2), holds the days on which each step starts and ends, where a file declares
    them. They are NaN where a file names bounds that it does not hold.

    >>> TimeAxis.from_dates([cftime.datetime(2001, month, 15) for month in (1, 2, 5)]).slots
    array([0, 1, 4])
    """

    days: np.ndarray
    calendar: str | None = None
    bounds: np.ndarray | None = None

    @classmethod
    def undated(cls, steps: int) -> "TimeAxis":
        return cls(np.arange(steps, dtype=float))

    @classmethod
    def from_dates(cls, dates: Sequence[Any]) -> "TimeAxis":
        """From `cftime.datetime` or `datetime.datetime` objects."""
        calendar = getattr(dates[0], "calendar", "proleptic_gregorian")
        days = cftime.date2num(dates, EPOCH, calendar, has_year_zero=_has_year_zero(calendar))
        return cls(np.asarray(days, dtype=float), calendar)

    @classmethod
    def concatenated(cls, axes: Sequence["TimeAxis"]) -> "TimeAxis":
        """The steps of axes of one calendar, not sorted. Bounds are kept if all have them."""
        bounds = [axis.bounds for axis in axes if axis.bounds is not None]
        days = np.concatenate([axis.days for axis in axes])
        return cls(days, axes[0].calendar, np.vstack(bounds) if len(bounds) == len(axes) else None)

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, steps: np.ndarray | slice) -> "TimeAxis":
        bounds = None if self.bounds is None else self.bounds[steps]
        return TimeAxis(self.days[steps], self.calendar, bounds)

    @property
    def is_dated(self) -> bool:
        return self.calendar is not None

    @property
    def has_bounds(self) -> bool:
        return self.bounds is not None and bool(np.isfinite(self.bounds).all())

    @property
    def year_days(self) -> float:
        return _YEAR_DAYS.get(self.calendar or "", 365.2425)

    @cached_property
    def dates(self) -> np.ndarray:
        """`cftime.datetime` objects, to the second."""
        seconds = np.rint(self.days * 86400).astype(np.int64)
        units = EPOCH.replace("days", "seconds")
        return cftime.num2date(
            seconds, units, self.calendar, has_year_zero=_has_year_zero(self.calendar)
        )

    @cached_property
    def years(self) -> np.ndarray:
        return np.array([date.year for date in self.dates])

    @cached_property
    def months(self) -> np.ndarray:
        """1 to 12."""
        return np.array([date.month for date in self.dates])

    @property
    def month_numbers(self) -> np.ndarray:
        """As `month_starts` takes them."""
        return 12 * self.years + self.months - 1

    @cached_property
    def step_days(self) -> float:
        """The usual spacing, however many steps are missing."""
        gaps = np.diff(np.unique(self.days))
        if gaps.size == 0:
            return 1.0
        short_gap = np.quantile(gaps, 0.1, method="lower")
        return float(np.median(gaps[gaps < 1.5 * short_gap]))

    @cached_property
    def slots(self) -> np.ndarray:
        """Each step's place in an even series from 0; a missing step leaves its place empty."""
        # A long gap in a monthly series is counted in mean months, whatever months are present.
        months = round(12 * self.step_days / self.year_days)
        in_months = self.is_dated and months and abs(self.step_days / months - 30) <= 2
        step = months * self.year_days / 12 if in_months else self.step_days
        strides = np.maximum(1, np.rint(np.diff(self.days) / step)).astype(np.int64)
        return np.concatenate([[0], np.cumsum(strides)])

    @property
    def is_daily_or_finer(self) -> bool:
        return self.is_dated and self.step_days < 1.5

    @property
    def resolves_seasons(self) -> bool:
        return self.is_dated and self.step_days < 0.75 * self.year_days

    @property
    def resolves_days(self) -> bool:
        return self.is_dated and self.step_days < 0.75

    def labels(self) -> list[str]:
        """ISO dates, with the time of day only where steps are shorter than a day."""
        if not self.is_dated:
            return [f"{step:g}" for step in self.days]
        length = 19 if self.step_days < 0.99 else 10
        return [date.isoformat()[:length] for date in self.dates]

    def span(self) -> tuple[str, str]:
        """The labels of the first and the last step."""
        labels = self[np.array([0, -1])].labels()
        return labels[0], labels[1]


def month_starts(months: np.ndarray, calendar: str | None) -> np.ndarray:
    """The day on which each month starts. A month's number is 12 × its year + its place from 0."""
    first = 0 if _has_year_zero(calendar) else 12
    distinct, places = np.unique(np.maximum(months, first).astype(int), return_inverse=True)
    dates = [
        cftime.datetime(month // 12, month % 12 + 1, 1, calendar=calendar)
        for month in distinct.tolist()
    ]
    return TimeAxis.from_dates(dates).days[places].reshape(np.shape(months))


def _has_year_zero(calendar: str | None) -> bool:
    return calendar not in ("standard", "julian")
