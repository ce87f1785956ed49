"""Which samples each tree is grown on."""

from dataclasses import dataclass

import numpy as np

_MOST_DRAWS = np.iinfo(np.uint16).max


@dataclass(frozen=True, eq=False)
class Bags:
    """Bootstrap samples of whole stations, so that a repeat never predicts its twin.

    `stations` numbers each sample's station from 0. `weights` holds one for each station.
    With `subsample`, a bag holds that share of the stations, drawn without replacement.
    """

    stations: np.ndarray
    seed: int = 0
    weights: np.ndarray | None = None
    subsample: float | None = None

    @classmethod
    def of(cls, stations: np.ndarray, seed: int, weights: np.ndarray | None = None) -> "Bags":
        """From any station labels, and a weight for each sample."""
        _, numbers, repeats = np.unique(stations, return_inverse=True, return_counts=True)
        return cls(
            numbers, seed, None if weights is None else np.bincount(numbers, weights) / repeats
        )

    def draws(self, tree: int) -> np.ndarray:
        """How often each sample is in the bag of this tree."""
        generator = np.random.default_rng([self.seed, tree])
        count = self.stations.max() + 1
        if self.subsample:
            chances = generator.random(count, np.float32)
            drawn = (chances <= max(self.subsample, chances.min())).astype(np.uint16)
        else:
            drawn = np.bincount(generator.integers(count, size=count), minlength=count)
        if self.weights is not None:
            # Drawn from the plain bag, so that even the heaviest station is often out of it.
            chances = self.weights * (drawn > 0)
            effective_size = self.weights.sum() ** 2 / (self.weights**2).sum()
            drawn = generator.multinomial(round(effective_size), chances / chances.sum())
        return drawn.clip(max=_MOST_DRAWS).astype(np.uint16)[self.stations]

    def sample_weights(self) -> np.ndarray:
        """For methods that draw no bags. Repeats share their station's weight, which averages 1."""
        repeats = np.bincount(self.stations)
        weights = 1 if self.weights is None else self.weights / self.weights.mean()
        return (weights / repeats)[self.stations]

    def random_state(self, tree: int, purpose: int) -> np.ndarray:
        """For the kernels' generator. Each purpose has a stream of its own."""
        return np.random.SeedSequence([self.seed, tree, purpose]).generate_state(1, np.uint64)


def balancing_weights(strata: np.ndarray, least_share: float = 0.0) -> np.ndarray:
    """Weights that give each stratum the same total. One under `least_share` gets less.

    >>> balancing_weights(np.array([7, 7, 3]))
    array([0.5, 0.5, 1. ])
    """
    _, index, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    return 1 / np.maximum(sizes, least_share * len(strata))[index]
