"""Rasters as xarray objects, in and out."""

import gc
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import xarray as xr
from affine import Affine
from pyproj import CRS

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.predictors import bands_of
from shelfsea.algorithms.io.rasters import as_raster, open_map, raster_writer, write_raster
from shelfsea.algorithms.sediment.schemes import EUNIS
from shelfsea.tests.rasters import lon_lat, rough, save_raster, utm


def described(raster):
    return [(band.name, band.frame, band.is_categorical) for band in bands_of(raster)]


@pytest.mark.parametrize("names", [(), ("depth",), ("slope", "bpi_10"), ("", "")])
@pytest.mark.parametrize(
    "frame",
    [
        utm((7, 9)),
        lon_lat((7, 9), 1 / 3),
        replace(utm((7, 9)), transform=Affine(8, 6, 5e5, 6, -8, 6e6)),
    ],
)
def test_a_map_comes_back_as_the_same_predictors(tmp_path, names, frame):
    values = np.stack([rough((7, 9), 0.1, seed) for seed in range(len(names) or 1)])
    path = save_raster(tmp_path / "terrain.tif", values, frame, names)
    again = as_raster(open_map(path), lambda: tmp_path)
    assert described(again) == described(str(path))
    np.testing.assert_array_equal(open_map(again.source), values.squeeze())


def test_a_slice_keeps_its_name_unit_and_place(tmp_path):
    values = np.stack([rough((600, 9)), rough((600, 9), seed=1)])
    path = tmp_path / "terrain.tif"
    with raster_writer(path, utm((600, 9)), ["slope", "bpi"], unit=["degrees", "m"]) as write:
        write(values, 0, 0)
    whole = open_map(path)
    np.testing.assert_array_equal(whole[::-1, 590:3:-7, [5, 1]], values[::-1, 590:3:-7, [5, 1]])
    assert whole[1, 300, 2] == values[1, 300, 2]
    raster = as_raster(whole.sel(band="bpi")[2:, 3:], lambda: tmp_path)
    (band,) = bands_of(raster)
    assert band.name == "terrain:bpi"
    assert band.frame.transform[:6] == (10, 0, 500_030, 0, -10, 5_999_980)
    assert open_map(raster.source).units == "m"


def test_axes_in_degrees_in_any_order_and_direction(tmp_path):
    values = rough((4, 5))
    coordinates = {"lon": np.arange(5, dtype="f4") / 10, "lat": 50 + np.arange(4, dtype="f4") / 10}
    attributes = {"units": "ft", "positive": "down"}
    array = xr.DataArray(values.T, coordinates, ("lon", "lat"), "z", attributes)
    back = open_map(as_raster(array.expand_dims(time=1), lambda: tmp_path).source)
    np.testing.assert_array_equal(back, values[::-1])
    np.testing.assert_allclose(back.y, [50.3, 50.2, 50.1, 50], atol=1e-5)
    assert CRS(back.spatial_ref.crs_wkt).to_epsg() == 4326
    assert (back.units, back.positive) == ("ft", "down")
    both = as_raster(xr.Dataset({"depth": array, "stress": array}), lambda: tmp_path)
    assert [band.name for band in bands_of(both)] == ["depth", "stress"]
    with pytest.raises(InputError, match="not evenly spaced"):
        as_raster(array.assign_coords(lat=[50, 51, 53, 57]), lambda: tmp_path)


def test_class_names_survive(tmp_path):
    path = tmp_path / "eunis.tif"
    write_raster(path, utm((2, 2)), {"eunis": np.uint8([[1, 2], [0, 4]])}, classes=EUNIS.legend())
    for given in (path, open_map(path)):
        raster = as_raster(given, lambda: tmp_path)
        assert list(raster.legend) == EUNIS.legend()
        assert bands_of(raster)[0].is_categorical


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up")
def test_a_temporary_file_lives_as_long_as_any_copy_of_its_array():
    folder = TemporaryDirectory()
    path = save_raster(Path(folder.name, "a.tif"), rough((3, 3)))
    copy = open_map(path, folder).copy()
    del folder
    gc.collect()
    np.testing.assert_array_equal(copy, rough((3, 3)))
    del copy
    gc.collect()
    assert not path.exists()
