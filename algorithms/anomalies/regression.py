"""Anomalies as residuals of a least-squares fit to each column, over the steps that it has."""

import numpy as np

_HARMONICS = 3
# The daily cycle (S1, S2) and the main tides (M2, N2, K1, O1, M4, MS4).
_TIDAL_HOURS = (
    24,
    12,
    12.4206012,
    12.6583475,
    23.9344696,
    25.8193417,
    6.2103006,
    6.1033393,
)
# Residuals this small beside the values are the fit's rounding, not a signal.
_ROUNDING = 1e-12


def remove_means_and_trend(
    values: np.ndarray, steps: np.ndarray, seasons: np.ndarray
) -> np.ndarray:
    """Fit a mean per season and one slope together: in turn, each would distort the other."""
    gaps = np.isnan(values)
    # Without gaps, all columns share one column of weights.
    present = (~gaps).astype(float) if gaps.any() else np.ones((len(values), 1))
    residuals = np.where(gaps, 0, values).astype(float)
    size = np.abs(residuals).max(axis=0)
    time = present * steps[:, None]
    for season in np.unique(seasons):
        rows = seasons == season
        count = np.maximum(present[rows].sum(axis=0), 1)
        for series in (residuals, time):
            series[rows] -= present[rows] * (series[rows].sum(axis=0) / count)
    spread = (time * time).sum(axis=0)
    residuals -= time * ((time * residuals).sum(axis=0) / np.where(spread > 0, spread, 1))
    return _tidy(residuals, gaps, size)


def remove_harmonics(
    values: np.ndarray, days: np.ndarray, year_days: float, with_tides: bool
) -> np.ndarray:
    """Fit a mean, a slope and the first annual harmonics: a seasonal cycle without steps in it."""
    years = (days - days.mean()) / year_days
    angles = 2 * np.pi * np.outer(years, np.arange(1, _HARMONICS + 1))
    if with_tides:
        cycles = np.outer(years * year_days * 24, 1 / np.array(_TIDAL_HOURS))
        angles = np.column_stack([angles, 2 * np.pi * cycles])
    design = np.column_stack([np.ones_like(years), years, np.sin(angles), np.cos(angles)])
    gaps = np.isnan(values)
    filled = np.where(gaps, 0, values).astype(float)
    terms = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(days), -1)
    normal = ((~gaps).T @ products).reshape(-1, terms, terms)
    weights = np.linalg.pinv(normal, hermitian=True) @ (filled.T @ design)[:, :, None]
    return _tidy(filled - design @ weights[:, :, 0].T, gaps, np.abs(filled).max(axis=0))


def _tidy(residuals: np.ndarray, gaps: np.ndarray, size: np.ndarray) -> np.ndarray:
    residuals[np.abs(residuals) <= _ROUNDING * size] = 0
    residuals[gaps] = np.nan
    return residuals
