"""Ways to hold samples out. The repeats of a station are never parted."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..translation import tr

FOLDS = 5
_LEAST_BLOCKS = 5 * FOLDS


@dataclass(frozen=True, eq=False)
class Blocks:
    """Squares on the ground: the number of each sample's square, and of its fold."""

    side_km: float
    numbers: np.ndarray
    folds: np.ndarray


def random_folds(stations: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each sample, with equally many stations in each."""
    return (np.random.default_rng([seed, count]).permutation(stations.max() + 1) % count)[stations]


def spatial_blocks(
    plane_km: np.ndarray, stations: np.ndarray, side_km: float | None, seed: int
) -> Blocks:
    """By default the largest squares of which 25 hold samples, and none over a fifth of them."""
    repeats = np.bincount(stations)
    centres = np.column_stack([np.bincount(stations, axis) / repeats for axis in plane_km.T])
    centres -= centres.min(axis=0)
    side_km = side_km or _automatic_side_km(centres)
    numbers = _squares(centres, side_km)[stations]
    sizes = np.bincount(numbers)
    if len(sizes) < 2:
        raise InputError(
            tr(
                "All samples lie in one block of {side:g} km. Choose a smaller BLOCK_SIZE.",
                side=side_km,
            )
        )
    # Large blocks first, each to the emptiest fold; the noise lets the seed vary the outcome.
    noisy_sizes = sizes * np.random.default_rng(seed).uniform(0.5, 1, len(sizes))
    fold_of, totals = np.empty(len(sizes), int), np.zeros(FOLDS)
    for block in np.argsort(-noisy_sizes):
        fold_of[block] = totals.argmin()
        totals[fold_of[block]] += sizes[block]
    return Blocks(side_km, numbers, fold_of[numbers])


def _squares(centres: np.ndarray, side_km: float) -> np.ndarray:
    east, north = np.floor(centres / side_km).T
    return np.unique(east + 1j * north, return_inverse=True)[1]


def _automatic_side_km(centres: np.ndarray) -> float:
    for shrinking in 0.9 ** np.arange(100):
        side_km = float(f"{(centres.max() or 1) * shrinking:.2g}")
        sizes = np.bincount(_squares(centres, side_km))
        if len(sizes) >= min(_LEAST_BLOCKS, len(centres)) and FOLDS * sizes.max() <= len(centres):
            break
    return side_km
