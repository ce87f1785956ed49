"""The folds of the validation that stands for the map."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..learning import folds as folding
from .survey import Survey


@dataclass(frozen=True, eq=False)
class Split:
    """`kind` is matched, blocks, or for samples without positions random.

    The distances are to the nearest sample that a model learns from: from each held-out sample,
    and from points spread over the map.
    """

    kind: str
    folds: np.ndarray
    block_km: float | None = None
    held_out_km: np.ndarray | None = None
    map_km: np.ndarray | None = None


def split_survey(survey: Survey, block_km: float | None, seed: int) -> Split:
    stations, plane_km, map_points = survey.stations, survey.plane_km, survey.map_points_km
    if plane_km is None:
        return Split("random", folding.random_folds(stations, folding.FOLDS, seed))
    if map_points is None:
        map_points = folding.points_in_hull(plane_km, seed)
    if block_km:
        folds = folding.spatial_blocks(plane_km, stations, block_km, seed).folds
    else:
        folds = folding.matched_folds(plane_km, stations, map_points, seed)
    distances = folding.held_out_distances(plane_km, folds), KDTree(plane_km).query(map_points)[0]
    return Split("blocks" if block_km else "matched", folds, block_km, *distances)
