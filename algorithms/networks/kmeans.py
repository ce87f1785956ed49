"""k-means from greedy k-means++ starts (Arthur and Vassilvitskii 2007).

A sweep over k makes hundreds of small fits for each variable. scikit-learn spends most of such a
fit in Python, where threads cannot share it.
"""

import numpy as np

from ..kernels import kernel

# With fewer, k-means often misses a small, distinct basin.
_STARTS = 16
_SAMPLE_ROWS = 4000
_MOST_ITERATIONS = 300


def k_means(rows: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """A label under `count` for each row.

    The starts are compared on a sample, and only the best is finished on all rows.

    >>> labels = k_means(np.array([[0.0], [9], [1], [8]]), 2)
    >>> (labels == labels[0]).tolist()
    [True, False, True, False]
    """
    generator = np.random.default_rng(seed)
    points = np.ascontiguousarray(rows.T, np.float32)
    sample = points.take(generator.permutation(len(rows))[:_SAMPLE_ROWS], axis=1)
    tolerance = 1e-4 * float(points.var(axis=1).mean())
    starts = [_start(sample, count, generator) for _ in range(_STARTS)]
    errors = [_settle(sample, centres, tolerance)[1].sum(dtype=float) for centres in starts]
    return _settle(points, starts[np.argmin(errors)], tolerance)[0]


def _start(points: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    centres = np.empty((count, len(points)), np.float32)
    centres[0] = points[:, generator.integers(points.shape[1])]
    _spread(points, centres, np.sort(generator.random((count, 2 + int(np.log(count))))))
    return centres


def _settle(points: np.ndarray, centres: np.ndarray, tolerance: float) -> tuple[np.ndarray, ...]:
    """Move `centres` to a local optimum. Gives each point's label and squared distance."""
    labels, distances = np.empty(points.shape[1], np.int32), np.empty(points.shape[1], np.float32)
    _iterate(points, centres, tolerance, labels, distances)
    return labels, distances


@kernel(fastmath=True)
def _measure(points: np.ndarray, centre: np.ndarray, distances: np.ndarray) -> None:
    for point in range(len(distances)):
        distances[point] = 0
    for axis in range(len(points)):
        along, middle = points[axis], centre[axis]
        for point in range(len(distances)):
            offset = along[point] - middle
            distances[point] += offset * offset


@kernel(fastmath=True)
def _spread(points: np.ndarray, centres: np.ndarray, chances: np.ndarray) -> None:
    """Each further centre is the best of a few points, drawn by their squared distance."""
    axes, size = points.shape
    nearest, distances = np.empty(size, np.float32), np.empty(size, np.float32)
    candidate = np.empty(axes, np.float32)
    for centre in range(1, len(centres)):
        _measure(points, centres[centre - 1], distances)
        total = 0.0
        for point in range(size):
            nearest[point] = (
                min(nearest[point], distances[point]) if centre > 1 else distances[point]
            )
            total += nearest[point]
        drawn, passed, least = 0, np.float64(nearest[0]), 2 * total + 1
        for chance in chances[centre]:
            while passed < chance * total and drawn < size - 1:
                drawn += 1
                passed += nearest[drawn]
            for axis in range(axes):
                candidate[axis] = points[axis, drawn]
            _measure(points, candidate, distances)
            left = 0.0
            for point in range(size):
                left += min(nearest[point], distances[point])
            if left < least:
                least = left
                for axis in range(axes):
                    centres[centre, axis] = candidate[axis]


@kernel(fastmath=True)
def _iterate(
    points: np.ndarray,
    centres: np.ndarray,
    tolerance: float,
    labels: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Lloyd's algorithm. A cluster's sums change only by the points that come and go."""
    axes, size = points.shape
    distances, previous = np.empty(size, np.float32), np.empty(size, np.int32)
    sums, shift = np.zeros((len(centres), axes + 1)), 2 * tolerance + 1
    for iteration in range(_MOST_ITERATIONS):
        _measure(points, centres[0], nearest)
        for point in range(size):
            previous[point], labels[point] = labels[point] if iteration else -1, 0
        for centre in range(1, len(centres)):
            _measure(points, centres[centre], distances)
            for point in range(size):
                is_nearer = distances[point] < nearest[point]
                labels[point] = np.int32(centre) if is_nearer else labels[point]
                nearest[point] = min(distances[point], nearest[point])
        if shift <= tolerance:
            break
        for point in range(size):
            if labels[point] != previous[point]:
                for axis in range(axes + 1):
                    value = points[axis, point] if axis < axes else 1.0
                    sums[labels[point], axis] += value
                    if iteration:
                        sums[previous[point], axis] -= value
        shift = 0.0
        for centre in range(len(centres)):
            # A centre without points moves to the one that is worst served.
            farthest = nearest.argmax() if sums[centre, axes] == 0 else -1
            for axis in range(axes):
                if farthest < 0:
                    mean = sums[centre, axis] / sums[centre, axes]
                else:
                    mean, nearest[farthest] = points[axis, farthest], 0
                shift += (mean - centres[centre, axis]) ** 2
                centres[centre, axis] = mean
