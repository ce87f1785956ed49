"""The maps behind an index, which cover only its regions."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from ...algorithms.indices.cropped_map import CroppedMap
from ...algorithms.io.cubes import Cube, labelled
from ...algorithms.io.rasters import write_raster
from ..job import Job


def write_map(
    job: Job, output: str, cropped: CroppedMap, bands: Mapping[str, np.ndarray], unit: str = ""
) -> None:
    """Write values at the map's cells, if the output is bound for a file."""
    if path := job.staged(output):
        images = {name: cropped.image(values) for name, values in bands.items()}
        write_raster(path, cropped.frame, images, unit)


def on_input_grid(
    cube: Cube, cells: np.ndarray, values: np.ndarray, name: str, unit: str
) -> xr.DataArray:
    """Values at some cells, on the coordinates of the input. Other cells are NaN."""
    everywhere = cube.grid.scatter(cells, values, np.nan)
    return labelled(cube, everywhere, name=name, attributes={"units": unit})
