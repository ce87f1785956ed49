"""Groups cells that lie close together."""

import numpy as np
from scipy.spatial import KDTree

_TILE_CELLS = 160


def compact_tiles(positions: np.ndarray) -> list[np.ndarray]:
    """Groups of the rows of `positions`, by halving along the longest side."""
    return _halved(positions, np.arange(len(positions)))


def _halved(positions: np.ndarray, members: np.ndarray) -> list[np.ndarray]:
    if len(members) <= _TILE_CELLS:
        return [members]
    along = positions[members, np.ptp(positions[members], axis=0).argmax()]
    halves = np.array_split(members[np.argpartition(along, len(members) // 2)], 2)
    return [tile for half in halves for tile in _halved(positions, half)]


def tree_order(positions: np.ndarray) -> np.ndarray:
    """The rows in an order in which neighbours follow each other: every nth is an even sample."""
    return KDTree(positions, leafsize=2, compact_nodes=False).indices
