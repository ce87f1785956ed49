"""The predictors at the places where rock was seen."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..errors import InputError
from ..grids.frame import Frame
from ..progress import SILENT, Progress
from ..sediment.places import Places
from ..translation import tr
from .predictors import PredictorBand, read_at

_LEAST_ROCK_CELLS = 5


def predictors_at_rock(
    points: np.ndarray,
    bands: Sequence[PredictorBand],
    grid: Frame,
    table_name: str,
    progress: Progress = SILENT,
) -> np.ndarray:
    """(bands, cells), once for each cell with a point. `points` are in the CRS of `grid`."""
    x, y = shapely.get_coordinates(points).T
    cells = Places(x, y, grid.crs).snapped(grid)
    values = read_at(bands, cells, progress)
    is_known = ~np.isnan(values).any(axis=0)
    _, first = np.unique((cells.x + 1j * cells.y)[is_known], return_index=True)
    if len(first) < _LEAST_ROCK_CELLS:
        raise InputError(
            tr(
                "The points of {table} lie in {count} cells that have every predictor, and at "
                "least {least} are needed. Check its CRS, or give rock as a mask when mapping.",
                table=table_name,
                count=len(first),
                least=_LEAST_ROCK_CELLS,
            )
        )
    if count := (~is_known).sum():
        progress.warn(tr("{count} rock points are left out: they miss a predictor.", count=count))
    return values[:, is_known][:, first]
