"""The additive log-ratio transform between three fractions and two free numbers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from .samples import PARTS


@dataclass(frozen=True)
class LogRatios:
    """Parts under `floor_percent` are raised to it first, since zero has no logarithm.

    >>> ratios = LogRatios()
    >>> ratios.names, ratios.to_percent(ratios.of(np.array([20.0, 70.0, 10.0]))).round(6)
    (('alr_mud', 'alr_sand'), array([20., 70., 10.]))
    """

    denominator: str = "gravel"
    floor_percent: float = 0.1

    @property
    def numerators(self) -> tuple[str, ...]:
        return tuple(part for part in PARTS if part != self.denominator)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"alr_{part}" for part in self.numerators)

    def of(self, percent: np.ndarray) -> np.ndarray:
        """From (3, ...) to (2, ...)."""
        logs, below = np.log(np.maximum(percent, self.floor_percent)), PARTS.index(self.denominator)
        return np.delete(logs, below, axis=0) - logs[below]

    def to_percent(self, ratios: np.ndarray) -> np.ndarray:
        return 100 * softmax(np.insert(ratios, PARTS.index(self.denominator), 0, axis=0), axis=0)
