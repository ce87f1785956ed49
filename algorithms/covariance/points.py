"""The part of a correlogram that is fitted, and whether it holds anything to fit."""

import math

import numpy as np

from ..kernels import kernel
from .correlogram import (
    AREA,
    CORRELATION,
    COUNT,
    FEWEST_RINGS,
    LAST_SHARE,
    SECTORS,
    SQUARE,
    ring_total,
)

FITTED, UNCORRELATED, NO_DECAY = range(3)
OBSERVED, SHARE, WEIGHT, RING, COLUMNS = range(3, 8)
"""The columns of a point, after its mean x² + y², x² - y² and 2xy. Rings count from 1."""
NEIGHBOURS = 4
ROUNDING = 1e-5

_STANDARD_ERRORS = 4.0


@kernel(error_model="numpy")
def choose_points(
    bins: np.ndarray, independent_steps: float, points: np.ndarray
) -> tuple[int, int, float]:
    """Fill `points` with the bins that a fit uses, from the nearest ring outwards.

    Gives their number, the cell's status, and the mean correlation with its neighbours.
    """
    count, rings, first, lowest = 0, 0, 0.0, 1.0
    near_cells = near_sum = far_cells = far_mean = 0.0
    has_fallen = False
    for ring in range(len(bins)):
        cells, area = ring_total(bins, ring, COUNT), ring_total(bins, ring, AREA)
        if area == 0:
            continue
        mean = ring_total(bins, ring, CORRELATION) / area
        # The last ring fades out, or the map would jump where one more ring comes in.
        fading = 1.0 if rings < FEWEST_RINGS else min(lowest / (LAST_SHARE * abs(first)) - 1, 1.0)
        if not fading > 0:
            break
        if rings == 0:
            first = mean
        lowest, rings = min(lowest, mean), rings + 1
        has_fallen = lowest < first / 2
        if near_cells < NEIGHBOURS:
            near_cells, near_sum = near_cells + cells, near_sum + cells * mean
        elif cells >= min(far_cells, 2 * NEIGHBOURS):
            far_cells, far_mean = cells, mean
        for sector in range(SECTORS):
            own = bins[ring, sector, AREA]
            if own > 0:
                for moment in range(3):
                    points[count, moment] = bins[ring, sector, SQUARE + moment] / own
                points[count, OBSERVED] = bins[ring, sector, CORRELATION] / own
                share = fading * own / area * cells / (cells + NEIGHBOURS)
                # The sampling error of a correlation r goes with 1 - r².
                points[count, SHARE], points[count, WEIGHT] = share, share / (1.1 - mean**2) ** 2
                points[count, RING], count = rings, count + 1

    near, chance = near_sum / near_cells, _STANDARD_ERRORS / math.sqrt(independent_steps)
    # Fisher's transformation, so that a short record can pass too.
    if not near > math.tanh(chance / math.sqrt(near_cells)):
        return count, UNCORRELATED, near
    least_fall = chance * (1 - near**2) * math.sqrt(1 / near_cells + 1 / far_cells) / 2
    if has_fallen or near - far_mean > least_fall + ROUNDING:
        return count, FITTED, near
    return count, NO_DECAY, near
