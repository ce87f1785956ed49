"""How large the strongest of several lagged correlations comes out for unrelated variables.

Each pair's cross-spectrum is given random phases. That keeps how persistent the two variables are,
and removes any relation between them. All points get the same phases, which keeps how alike
neighbouring points are.
"""

import math

import numpy as np
from scipy import fft

_WINDOWS = 100
# The largest of several lags is skewed, so this is beyond 99% of its values. The 5% allow for the
# surrogates' plain products, which stand for Pearson's correlation over the shared steps.
_STANDARD_DEVIATIONS, _ALLOWANCE = 3.5, 1.05


class Surrogates:
    """Phase-randomised cross-correlations, cut into windows of 2 × max_lag + 1 lags."""

    def __init__(self, steps: int, max_lag: int, seed: int) -> None:
        self._width = 2 * max_lag + 1
        self._length = fft.next_fast_len(max(steps, self._width), real=True)
        self._per_draw = self._length // self._width
        draws = max(2, math.ceil(_WINDOWS / self._per_draw))
        turns = np.random.default_rng(seed).random((draws, self._length // 2 + 1))
        self._phases = np.exp(2j * np.pi * turns).astype(np.complex64)

    def strongest(self, rows: np.ndarray, shared_steps: np.ndarray) -> np.ndarray:
        """The largest absolute correlation in each window, (pairs, windows), at one point.

        `rows` are the variables' unit ranks, and `shared_steps`, (pairs, lags), is how many steps
        each pair of the upper triangle has in common at each lag.
        """
        first, second = np.triu_indices(len(rows), 1)
        spectra = fft.rfft(np.nan_to_num(rows), self._length)
        crossed = (spectra[first] * spectra[second].conj())[:, None] * self._phases
        products = np.abs(fft.irfft(crossed, self._length)[..., : self._per_draw * self._width])
        # A correlation over fewer steps scatters more.
        scale = np.sqrt(self._length / np.maximum(shared_steps, 1), dtype=np.float32)
        windows = products.reshape(len(first), -1, self._width) * scale[:, None]
        return windows.max(axis=2).clip(max=1)


def chance_level(means: np.ndarray) -> np.ndarray:
    """From the surrogates' means over the points, (pairs, windows)."""
    level = _ALLOWANCE * means.mean(axis=1) + _STANDARD_DEVIATIONS * means.std(axis=1, ddof=1)
    return level.clip(max=1)
