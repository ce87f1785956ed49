"""The standard deviation of anomalies through the year.

Series that are all most variable in spring would otherwise seem linked by their few large values.
"""

import numpy as np
from scipy.sparse import csr_array

from ..timeaxis import TimeAxis
from .least_squares import lag_products

_MOST_SEASONS = 24
# A season with almost no variance, as under ice, holds little but the error of the fitted trend.
_LEAST_SHARE_OF_VARIANCE = 0.02


class SeasonalSpread:
    """Estimates a variance for each month or half month, and interpolates between them."""

    def __init__(self, time: TimeAxis) -> None:
        self._time = time
        steps_a_year = time.year_days / time.step_days
        if steps_a_year < 13.5:
            seasons, place = 12, time.months - 1.0
        else:
            seasons = min(_MOST_SEASONS, round(steps_a_year))
            place = (time.days / time.year_days % 1) * seasons
        before, share = np.divmod(place, 1)
        rows = np.tile(np.arange(len(time)), 2)
        columns = np.concatenate([before, before + 1]).astype(int) % seasons
        weights = np.concatenate([1 - share, share])
        self._to_steps = csr_array((weights, (rows, columns)), (len(time), seasons))
        self._to_seasons = self._to_steps.T.tocsr()
        self._steps_a_season = max(1.0, steps_a_year / seasons)

    def of(self, residuals: np.ndarray) -> np.ndarray:
        """The standard deviation of each (step, series) value. It is 1 for a constant series."""
        gaps = np.isnan(residuals)
        has_gaps = gaps.any()
        filled = np.where(gaps, 0, residuals) if has_gaps else residuals
        counts = self._to_seasons @ (~gaps if has_gaps else np.ones((len(gaps), 1)))
        squares = self._to_seasons @ (filled * filled)
        total, count = squares.sum(axis=0), np.maximum(counts.sum(axis=0), 1)
        overall = np.where(total > 0, total / count, 1)
        relative = squares / (np.maximum(counts, 1e-9) * overall)
        logs = np.log(np.maximum(relative, _LEAST_SHARE_OF_VARIANCE))

        persistence = lag_products(filled, self._time) / (overall * count)
        independent_share = (1 - persistence**2) / (1 + persistence**2)
        samples = counts * np.maximum(independent_share, 1 / self._steps_a_season)
        variance = np.exp(_shrunk(logs, samples))
        # Scaled so that the standardised series has a variance of 1.
        variance *= np.where(total > 0, (squares / variance).sum(axis=0) / count, 1)
        return self._to_steps @ np.sqrt(variance)


def _shrunk(logs: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Log variances by season, drawn towards their mean as far as chance explains their scatter.

    This is an empirical Bayes estimate. Dividing by a noisy spread would weaken real links.
    """
    shares = samples / np.maximum(samples.sum(axis=0), 1e-9)
    departures = logs - (shares * logs).sum(axis=0)
    noise = 2 / np.maximum(samples - 2, 0.2)
    signal = np.maximum((shares * (departures**2 - noise)).sum(axis=0), 0)
    return departures * signal / (signal + noise)
