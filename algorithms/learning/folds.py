"""Ways to hold samples out. The repeats of a station always stay together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import ConvexHull, Delaunay, KDTree, QhullError

from ..errors import InputError
from ..translation import tr

FOLDS = 5
MAP_POINTS = 2000
"""How many points stand for the map, when its distances to the samples are measured."""

_LEAST_BLOCKS = 5 * FOLDS
_MOST_CLUSTERED = 2000
_MOST_FOR_TEN_FOLDS = 1000
_CLUSTER_COUNTS_TRIED = 20
_LARGEST_FOLD_SHARE = 2 / 3
_QUANTILES = np.linspace(0.005, 0.995, 100)


@dataclass(frozen=True, eq=False)
class Blocks:
    """Squares on the ground: the number of each sample's square, and of its fold."""

    numbers: np.ndarray
    folds: np.ndarray


def fold_count(stations: np.ndarray) -> int:
    """Twice as many for a small survey, whose model would be much worse without a fifth of it."""
    return 2 * FOLDS if stations.max() < _MOST_FOR_TEN_FOLDS else FOLDS


def random_folds(stations: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each sample, with equally many stations in each."""
    return (np.random.default_rng([seed, count]).permutation(stations.max() + 1) % count)[stations]


def station_centres(plane_km: np.ndarray, stations: np.ndarray) -> np.ndarray:
    """(stations, 2)"""
    repeats = np.bincount(stations)
    return np.column_stack([np.bincount(stations, axis) / repeats for axis in plane_km.T])


def matched_folds(
    plane_km: np.ndarray,
    stations: np.ndarray,
    map_km: np.ndarray,
    seed: int,
) -> np.ndarray:
    """A fold for each sample, by nearest-neighbour distance matching (Linnenbrink et al. 2024).

    Folds are made from single stations, and then from ever fewer clusters of them. The winner is
    the one whose distances from held-out to training stations are distributed most like those
    from the map's points, `map_km`, to the stations.

    The mismatch is the Wasserstein distance, with two changes that keep tight clusters whole.
    Distances are logarithms, since errors level off with distance. And falling short counts double,
    since it flatters the score.
    """
    centres = station_centres(plane_km, stations)
    wanted_km = KDTree(centres).query(map_km)[0]
    offset_km = wanted_km.mean() / 10 or 1
    wanted = np.quantile(np.log(wanted_km + offset_km), _QUANTILES)
    generator = np.random.default_rng(seed)
    count = fold_count(stations)
    leading = generator.permutation(len(centres))[:_MOST_CLUSTERED]
    best, least_mismatch = random_folds(np.arange(len(centres)), count, seed), np.inf
    for folds in (best, *_clustered_folds(centres, leading, count)):
        if np.bincount(folds).max() > _LARGEST_FOLD_SHARE * len(folds):
            continue
        distances = np.log(held_out_distances(centres, folds, leading) + offset_km)
        excess = np.quantile(distances, _QUANTILES) - wanted
        if (mismatch := np.maximum(excess, -2 * excess).mean()) < least_mismatch:
            best, least_mismatch = folds, mismatch
        # Larger clusters would only lie further apart still.
        if excess.mean() > 2 * least_mismatch:
            break
    return best[stations]


def held_out_distances(
    plane_km: np.ndarray, folds: np.ndarray, chosen: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """From each `chosen` point to the nearest point of another fold."""
    points, own_folds = plane_km[chosen], folds[chosen]
    distances = np.empty(len(points))
    for fold in np.unique(own_folds):
        others = KDTree(plane_km[folds != fold], 32, balanced_tree=False, compact_nodes=False)
        distances[own_folds == fold] = others.query(points[own_folds == fold])[0]
    return distances


def points_in_hull(plane_km: np.ndarray, seed: int) -> np.ndarray:
    """Points spread evenly over the convex hull of the samples, or along their one line."""
    generator = np.random.default_rng(seed)
    try:
        corners = plane_km[ConvexHull(plane_km).vertices]
        triangles = corners[Delaunay(corners).simplices]
    except QhullError:
        first, last = plane_km[np.lexsort(plane_km.T)[[0, -1]]]
        return np.linspace(first, last, MAP_POINTS)
    areas = np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1]))
    chosen = generator.choice(triangles, MAP_POINTS, p=areas / areas.sum())
    return np.einsum("pc,pcx->px", generator.dirichlet(np.ones(3), MAP_POINTS), chosen)


def spatial_blocks(
    plane_km: np.ndarray, stations: np.ndarray, side_km: float | None, seed: int
) -> Blocks:
    """By default the largest squares of which 25 hold samples, and none over a fifth of them."""
    centres = station_centres(plane_km, stations)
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
    # The noise lets the seed vary the outcome.
    noisy_sizes = sizes * np.random.default_rng(seed).uniform(0.5, 1, len(sizes))
    return Blocks(numbers, _even_folds(sizes, np.argsort(-noisy_sizes), FOLDS)[numbers])


def _even_folds(sizes: np.ndarray, order: np.ndarray, count: int) -> np.ndarray:
    """A fold for each group of samples: in `order`, each joins the fold that is smallest so far."""
    fold_of, totals = np.empty(len(sizes), int), np.zeros(count)
    for group in order:
        fold_of[group] = totals.argmin()
        totals[fold_of[group]] += sizes[group]
    return fold_of


def _clustered_folds(centres: np.ndarray, leading: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """From many clusters down to two. Each other station joins the nearest `leading` one."""
    tree, nearest = linkage(centres[leading], "ward"), KDTree(centres[leading]).query(centres)[1]
    counts = np.geomspace(2, len(leading), _CLUSTER_COUNTS_TRIED).round()
    for clusters in np.unique([*counts, *range(2, count + 1)])[::-1]:
        labels = np.unique(fcluster(tree, clusters, "maxclust")[nearest], return_inverse=True)[1]
        # Taken from west to east, neighbouring clusters go to different folds.
        order = np.argsort(station_centres(centres, labels)[:, np.ptp(centres, axis=0).argmax()])
        yield _even_folds(np.bincount(labels), order, count)[labels]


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


def joined_folds(parts: Sequence[np.ndarray], folds: np.ndarray) -> np.ndarray:
    """From an array for each fold, each ending in its samples. Samples in fold -1 get NaN."""
    whole = np.full((*parts[0].shape[:-1], len(folds)), np.nan, np.float32)
    for fold, part in enumerate(parts):
        whole[..., folds == fold] = part
    return whole
