"""Picks points that lie far apart."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist


def farthest_first(points: np.ndarray, taken: np.ndarray, count: int) -> list[int]:
    """Rows of `points`, each the farthest from those before it and from the `taken`."""
    nearest = KDTree(taken).query(points)[0] if len(taken) else np.full(len(points), np.inf)
    chosen = []
    for _ in range(count):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, cdist(points[chosen[-1:]], points)[0])
    return chosen
