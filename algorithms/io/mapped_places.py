"""Draws places from the part of a grid that a model can map."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..grids.frame import Frame
from ..learning.folds import MAP_POINTS
from ..progress import SILENT, Progress
from ..sediment.places import Places, cell_centres
from .predictors import PredictorBand, read_at


def mapped_places(
    bands: Sequence[PredictorBand],
    grid: Frame,
    progress: Progress = SILENT,
    area: shapely.Geometry | None = None,
    enough: int = MAP_POINTS // 10,
) -> Places | None:
    """Random cells among those that have every predictor; None if hardly any has.

    They lie inside any `area`, which is in the grid's CRS.
    """
    generator = np.random.default_rng(0)
    for tried in (10 * MAP_POINTS, 500 * MAP_POINTS):
        cells = generator.choice(
            grid.rows * grid.columns, min(tried, grid.rows * grid.columns), False
        )
        places = cell_centres(grid, *np.divmod(cells, grid.columns))
        if area is not None:
            places = places.chosen(shapely.contains_xy(area, places.x, places.y))
        mapped = np.flatnonzero(~np.isnan(read_at(bands, places, progress)).any(axis=0))
        if len(mapped) >= enough:
            break
    return places.chosen(mapped[:MAP_POINTS]) if len(mapped) >= 10 else None
