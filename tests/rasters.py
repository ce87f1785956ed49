"""Small rasters for tests."""

import numpy as np
import rasterio
from affine import Affine

from shelfsea.algorithms.grids.frame import Frame

UTM = "EPSG:32631"


def utm(shape, width=10, height=10):
    return Frame(Affine(width, 0, 500_000, 0, -height, 6_000_000), UTM, *shape)


def lon_lat(shape, step=0.1, west=0, north=60):
    return Frame(Affine(step, 0, west, 0, -step, north), "EPSG:4326", *shape)


def rough(shape, gaps=0.0, seed=0):
    random = np.random.default_rng(seed)
    z = random.standard_normal(shape).cumsum(0).cumsum(1) / 5 - 500
    return np.where(random.random(shape) < gaps, np.nan, z).astype(np.float32)


def tidal_bed():
    """From a channel 21 m deep up to flats that dry by 2 m. The land beyond them is cut out."""
    rows, columns = np.indices((24, 30))
    bed = np.minimum(1.1 * columns - 20 + np.sin(rows / 2), 2).astype(np.float32)
    bed[:, 27:] = np.nan
    return bed


def save_raster(path, values, frame=None, names=(), unit="", **profile):
    bands = values.reshape(-1, *values.shape[-2:])
    frame = frame or utm(bands.shape[1:])
    size = frame.columns, frame.rows, len(bands)
    with rasterio.open(
        path, "w", "GTiff", *size, frame.crs or None, frame.transform, bands.dtype, **profile
    ) as dataset:
        dataset.write(bands)
        if names:
            dataset.descriptions = names
        if unit:
            dataset.units = [unit] * len(bands)
    return path
