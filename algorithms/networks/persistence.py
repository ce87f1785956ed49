"""How much persistence widens the variance of a chance correlation (Bartlett)."""

import numpy as np
from scipy import fft

_SAMPLED_ROWS = 200


class Persistence:
    """The sum over lags of the product of two autocorrelations, up to a third of the record.

    One is the mean of the unit rows `reference`. Each sample autocorrelation is too small by the
    share of the record that its lag takes, and `is_debiased` makes up for that.
    """

    def __init__(self, reference: np.ndarray, is_debiased: bool) -> None:
        steps = reference.shape[1]
        longest = max(steps // 3, 1)
        self._length = fft.next_fast_len(steps + longest, real=True)
        self._mean_power = self._power(reference).mean(axis=0)
        autocorrelation = fft.irfft(self._mean_power, self._length)
        if is_debiased:
            autocorrelation[:longest] /= (1 - np.arange(longest) / steps) ** 2
        autocorrelation[longest:] = 0
        autocorrelation[1:] *= 2
        self._weights = fft.rfft(autocorrelation).real / self._length
        # The frequencies between the lowest and the highest stand for their mirror images too.
        self._weights[1 : (self._length + 1) // 2] *= 2

    def inflation(self, rows: np.ndarray) -> np.ndarray:
        """For the correlation of each of these unit rows with the reference."""
        return self._power(rows) @ self._weights

    def own_inflation(self) -> float:
        """The mean `inflation` of the reference's rows."""
        return float(self._mean_power @ self._weights)

    def _power(self, rows: np.ndarray) -> np.ndarray:
        spectrum = fft.rfft(np.where(np.isnan(rows), 0, rows), self._length)
        return spectrum.real**2 + spectrum.imag**2


def sample_of(count: int) -> slice:
    """Enough of `count` rows for `independent_steps`."""
    return slice(None, None, max(1, count // _SAMPLED_ROWS))


def independent_steps(rows: np.ndarray) -> float:
    """How many independent steps a correlation between unit rows like these rests on."""
    present = np.isfinite(rows).sum(axis=1).mean()
    # Here one estimate is squared. Its noise already raises the sum, so it is not debiased.
    inflation = Persistence(rows, is_debiased=False).own_inflation()
    return float(present**2 / rows.shape[1] / inflation)
