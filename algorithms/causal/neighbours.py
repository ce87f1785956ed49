"""The test for links of any shape: conditional mutual information from nearest neighbours."""

import math
from collections.abc import Callable

import numpy as np
from tigramite.independence_tests.cmiknn import CMIknn

from .independence import IndependenceTest, block_length

_SHUFFLES_AT_ONCE = 10
# Shuffling stops once this many shuffles have matched the data (Besag and Clifford's rule).
_ENOUGH_MATCHES = 5


class NearestNeighbours(IndependenceTest):
    """tigramite's `CMIknn`. Its strength is in nats, and has no sign."""

    def __init__(self, copies: np.ndarray, check_cancelled: Callable[[], None], seed: int) -> None:
        super().__init__(copies, check_cancelled)
        self._stock = CMIknn(seed=seed, sig_samples=_SHUFFLES_AT_ONCE, workers=1)
        estimate = self._stock.get_dependence_measure

        def cancellable(*arguments: object, **options: object) -> float:
            check_cancelled()
            return estimate(*arguments, **options)

        self._stock.get_dependence_measure = cancellable

    def measure(self, sample: np.ndarray, alpha: float) -> tuple[float, float]:
        roles = np.minimum(np.arange(len(sample)), 2)
        strength = float(self._stock.get_dependence_measure(sample, roles))
        # Left to itself, tigramite would estimate this with a call that numpy has dropped.
        self._stock.sig_blocklength = block_length(sample.shape[1])
        matches = shuffles = 0
        while matches < _ENOUGH_MATCHES and shuffles < math.ceil(_ENOUGH_MATCHES / alpha):
            _, shuffled = self._stock.get_shuffle_significance(sample, roles, strength, True)
            matches += int((shuffled >= strength).sum())
            shuffles += len(shuffled)
        return strength, (matches + 1) / (shuffles + 1)
