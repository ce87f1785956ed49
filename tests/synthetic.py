"""Small cubes with known properties, in memory and as NetCDF files."""

import numpy as np
import pandas as pd
import xarray as xr

from shelfsea.algorithms.example.fields import smooth_noise
from shelfsea.algorithms.grids.layouts import rectilinear_grid
from shelfsea.algorithms.seamatrix import SeaMatrix
from shelfsea.algorithms.timeaxis import TimeAxis

CELL_DEGREES = 0.1
CELL_KM = 11.12


def smooth_field(steps=120, shape=(14, 18), sigma=(2, 2), seed=0):
    return smooth_noise(np.random.default_rng(seed), steps, shape, sigma)


def axes_for(shape, west=10.0, middle=0.0):
    """Cells of `CELL_DEGREES`: square ones, at the default latitude."""
    lat = middle + CELL_DEGREES * ((shape[0] - 1) / 2 - np.arange(shape[0]))
    return west + CELL_DEGREES * np.arange(shape[1]), lat


def matrix_of(field, **place):
    grid = rectilinear_grid(*axes_for(field.shape[1:], **place))
    return SeaMatrix.of("v", field.reshape(len(field), -1), TimeAxis.undated(len(field)), grid)


def dataset_of(fields, frequency="D", **place):
    steps, *shape = next(iter(fields.values())).shape
    lon, lat = axes_for(shape, **place)
    time = pd.date_range("2001-01-01", periods=steps, freq=frequency)
    variables = {name: (("time", "lat", "lon"), field) for name, field in fields.items()}
    return xr.Dataset(variables, {"time": time, "lat": lat, "lon": lon})


def save(dataset, path, engine="h5netcdf", **options):
    dataset.to_netcdf(path, engine=engine, **options)
    return path
