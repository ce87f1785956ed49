"""Finds the cells that a global grid stores twice, so that they count once."""

import numpy as np

from ...grids.sphere import distance_km, positions_km

_WIDEST_OVERLAP = 4
_ROWS_AT_FOLD = 4
_SAME_PLACE_KM = 0.01  # Positions in single precision differ by a few metres.


def inner_columns(lon: np.ndarray, lat: np.ndarray) -> slice:
    """The columns of (rows, columns) without those that repeat the other side of the grid.

    NEMO's halo is the first and the last column, and may hold no values. A single repeat, as
    at 0° and 360°, is the last.
    """
    columns = lon.shape[1]
    for overlap in range(1, min(_WIDEST_OVERLAP, columns // 3) + 1):
        west = positions_km(lon[:, : overlap + 1], lat[:, : overlap + 1])
        east = positions_km(lon[:, -overlap:], lat[:, -overlap:])
        offset, width = distance_km(west[:, :-1], east), distance_km(west[:, :-1], west[:, 1:])
        is_known = np.isfinite(offset + width)
        if is_known.any() and np.mean(offset[is_known] < 0.05 * width[is_known]) > 0.9:
            return slice(overlap // 2, columns - (overlap + 1) // 2)
    return slice(0, columns)


def beyond_fold(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Marks the cells of the last rows that repeat others across a tripolar grid's north fold."""
    from scipy.spatial import KDTree

    is_repeat = np.zeros(lon.shape, bool)
    positions = positions_km(lon[-_ROWS_AT_FOLD:], lat[-_ROWS_AT_FOLD:]).reshape(-1, 3)
    known = np.flatnonzero(np.isfinite(positions).all(axis=1))
    # The fold joins two poles, thousands of kilometres apart.
    if len(known) and np.ptp(positions[known], axis=0).max() > 1000:
        pairs = KDTree(positions[known]).query_pairs(_SAME_PLACE_KM, output_type="ndarray")
        # A row that lies on a pole is no fold: each of its cells has many twins.
        twins = np.bincount(pairs.ravel(), minlength=len(known))
        later = pairs[(twins[pairs] <= 2).all(axis=1), 1]
        if len(later) >= lon.shape[1] / 8:
            is_repeat[-_ROWS_AT_FOLD:].flat[known[later]] = True
    return is_repeat
