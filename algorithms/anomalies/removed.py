"""One series beside what its anomalies leave out, for reports."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..seamatrix import SeaMatrix
from ..timeaxis import TimeAxis
from ..translation import tr
from . import Method, Regression, anomalies, is_standardised
from .ensemble import Pooling, pooled_residuals
from .terms import cycle_terms, line_terms, trend_terms


@dataclass(frozen=True, eq=False)
class Removed:
    """All arrays are on the steps of `time`. `baseline` is the trend plus the seasons and tides.

    Both are NaN for a method that fits neither.
    """

    name: str
    units: str
    method: Method
    time: TimeAxis
    raw: np.ndarray
    trend: np.ndarray
    baseline: np.ndarray
    anomalies: np.ndarray
    is_standardised: bool
    has_forced_signal: bool = False
    """Whether the baseline also holds the mean of an ensemble."""

    @classmethod
    def from_series(
        cls,
        name: str,
        raw: np.ndarray,
        time: TimeAxis,
        method: Method,
        window: int = 10,
        units: str = "",
        keep_unit: bool = False,
    ) -> "Removed":
        column = raw.astype(float)[:, None]
        trend, baseline, left = np.full((3, *column.shape), np.nan)
        if method in ("none", "running"):
            values, kept = anomalies(column, time, method, window, keep_unit=keep_unit)
            left[np.isin(time.days, kept.days)] = values
        else:
            residuals, spread = Regression(time, method)(column)
            baseline, left = column - residuals, residuals if keep_unit else residuals / spread
            trend = _trend_of(baseline, time, method)
        is_scaled = is_standardised(method, time) and not keep_unit
        curves = column[:, 0], trend[:, 0], baseline[:, 0], left[:, 0]
        return cls(name, units, method, time, *curves, is_scaled)

    @classmethod
    def from_members(
        cls, name: str, raw: np.ndarray, regression: Regression, pooling: Pooling, units: str = ""
    ) -> "Removed":
        """Of (step, member) values: their mean if that is analysed, and else the first member."""
        if pooling == "mean":
            raw = pd.DataFrame(raw).mean(axis=1).to_numpy()[:, None]
        own = cls.from_series(name, raw[:, 0], regression.time, regression.method, units=units)
        if pooling != "departures":
            return own
        residuals, spread = pooled_residuals(raw[:, :, None], regression, pooling)
        baseline, left = own.raw - residuals[:, 0, 0], (residuals / spread)[:, 0, 0]
        return replace(own, baseline=baseline, anomalies=left, has_forced_signal=True)

    @classmethod
    def from_sea(
        cls, raw: SeaMatrix, method: Method, window: int, units: str, keep_unit: bool = False
    ) -> "Removed":
        """At the sea cell nearest to the middle of the sea."""
        raw = raw.at_middle()
        (cell,) = raw.sea_cells
        name = tr(
            "{name} at longitude {lon:.2f}, latitude {lat:.2f}",
            name=raw.name,
            lon=raw.grid.lon[cell],
            lat=raw.grid.lat[cell],
        )
        return cls.from_series(name, raw.values[:, 0], raw.time, method, window, units, keep_unit)

    def shares(self) -> np.ndarray:
        """The shares of the variance that lie in the trend, the seasons and the anomalies."""
        parts = np.array([self.trend, self.baseline - self.trend, self.raw - self.baseline])
        present = parts[:, ~np.isnan(parts[2])]
        if not present.size or not present.var(axis=1).any():
            return np.full(3, np.nan)
        return present.var(axis=1) / present.var(axis=1).sum()


def _trend_of(baseline: np.ndarray, time: TimeAxis, method: Method) -> np.ndarray:
    """Fitted together with the seasons, which would otherwise bend it at the record's ends."""
    present = ~np.isnan(baseline[:, 0])
    if method == "trend" or not time.resolves_seasons or not present.any():
        return baseline
    slow = trend_terms(time) if method == "smooth" else line_terms(time)
    design = np.column_stack([slow, cycle_terms(time)])
    weights = np.linalg.lstsq(design[present], baseline[present], rcond=1e-6)[0]
    trend = np.where(present[:, None], slow @ weights[: slow.shape[1]], np.nan)
    return trend + np.nanmean(baseline - trend)
