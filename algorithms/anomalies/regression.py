"""The methods of anomalies that fit a trend and seasons to each series."""

from typing import Literal

import numpy as np

from ..errors import InputError
from ..timeaxis import TimeAxis
from ..translation import tr
from .least_squares import LeastSquares, remove_means_and_trend
from .spread import SeasonalSpread
from .terms import harmonic_terms, smooth_terms

Method = Literal["none", "running", "climatology", "harmonics", "trend", "smooth"]

_UNEVEN_SPREAD = 3


class Regression:
    """Any method but `running`, prepared once for these steps. `none` fits nothing."""

    def __init__(self, time: TimeAxis, method: Method) -> None:
        self.time, self.method = time, method
        has_seasons = method == "smooth" and time.resolves_seasons
        if has_seasons or method in ("climatology", "harmonics"):
            _require_seasons(time)
        self._spread = SeasonalSpread(time) if has_seasons else None
        self._fit = None
        if method == "smooth":
            self._fit = LeastSquares(time, *smooth_terms(time))
        elif method == "harmonics":
            self._fit = LeastSquares(time, harmonic_terms(time))
        self._seasons = time.months if method == "climatology" else np.zeros(len(time), int)

    @property
    def terms(self) -> int:
        """The degrees of freedom that the fit can take from each series, besides its mean."""
        if self._fit:
            return self._fit.terms - 1
        return 0 if self.method == "none" else len(np.unique(self._seasons))

    def __call__(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals of (step, series) values, and the spread that they are to be divided by."""
        if self.method == "none":
            residuals = values.astype(float)
        elif self._fit is None:
            residuals = remove_means_and_trend(values, self.time.slots, self._seasons)
        else:
            residuals = self._fit.residuals(values)
        if self._spread is None or self._fit is None:
            return residuals, np.broadcast_to(1.0, values.shape)

        spread = self._spread.of(residuals)
        # The noise of a bloom bends the fitted trend, and that error would dominate the winter.
        uneven = np.flatnonzero(spread.max(axis=0) > _UNEVEN_SPREAD * spread.min(axis=0))
        for _ in range(2 if uneven.size else 0):
            for column in uneven:
                residuals[:, column] = self._fit.reweighted(residuals[:, column], spread[:, column])
            spread[:, uneven] = self._spread.of(residuals[:, uneven])
        return residuals, spread


def _require_seasons(time: TimeAxis) -> None:
    if not time.is_dated:
        raise InputError(
            tr("The steps have no dates, so seasons cannot be removed. Set ANOMALY to trend.")
        )
    if time.resolves_seasons and np.ptp(time.days) + 1.5 * time.step_days < 2 * time.year_days:
        raise InputError(
            tr(
                "The record runs from {first} to {last}, and it takes two years to tell the "
                "seasons from the anomalies. Give a longer record, or set ANOMALY to trend.",
                first=time.span()[0],
                last=time.span()[1],
            )
        )
