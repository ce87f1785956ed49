"""Writes predictors on one grid, as the bands of one file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..grids.blocks import Overview, blocks
from ..grids.frame import Frame
from ..progress import SILENT, Progress
from .predictors import PredictorBand, read_block
from .rasters import raster_writer
from .rasters.categories import CATEGORICAL_TAG

# Small, since a block holds every band.
_BLOCK_SIZE = 512


def write_stack(
    path: Path, bands: Sequence[PredictorBand], grid: Frame, progress: Progress = SILENT
) -> np.ndarray:
    """Align `bands` to `grid` in one file. Gives an overview of the first, for its style."""
    first = Overview(grid)
    tags = [{CATEGORICAL_TAG: "yes"} if band.is_categorical else {} for band in bands]
    with raster_writer(path, grid, [band.name for band in bands], tags=tags) as write:
        for (rows, columns), part in progress.each(blocks(grid, _BLOCK_SIZE)):
            values = read_block(bands, grid, rows, columns, part)
            write(values, rows.start, columns.start)
            first.add((rows, columns), values[0])
    return first.image
