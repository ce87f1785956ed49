"""NetCDF axes without CF's attributes, and the names and units that surveyors write."""

import numpy as np
import pytest
import rasterio
import xarray as xr

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.rasters import frame_of, open_raster
from shelfsea.tests.rasters import save_raster
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

ROWS, COLUMNS = np.indices((30, 30))
BANK = (8 * np.exp(-((ROWS - 15) ** 2 + (COLUMNS - 15) ** 2) / 20)).astype(np.float32)


def height_of_bank(path):
    return float(api.terrain(path).measures.sel(band="bpi_10")[15, 15])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("names", "units", "step", "are_degrees"),
    [
        (("x", "y"), "degrees", 0.01, True),
        (("nav_lon", "nav_lat"), "", 0.01, True),
        (("lon", "lat"), "decimal degrees", 0.01, True),
        (("x", "y"), "", 250, False),
        (("easting", "northing"), "m", 250, False),
    ],
)
def test_each_value_lies_at_its_coordinates(tmp_path, names, units, step, are_degrees, order):
    x, y = step * (300 + np.arange(5)), step * (5400 + np.arange(4))[::order]
    attributes = {"units": units} if units else {}
    axes = {name: (name, values, attributes) for name, values in zip(names, (x, y), strict=True)}
    grid = xr.Dataset({"z": (names[::-1], 1000 * x + y[:, None])}, axes)
    with open_raster(save(grid, tmp_path / "grid.nc")) as dataset:
        frame, values = frame_of(dataset), dataset.read(1)
    found_x, found_y = rasterio.transform.xy(frame.transform, *np.indices((4, 5)).reshape(2, -1))
    np.testing.assert_allclose(1000 * np.array(found_x) + found_y, values.ravel(), rtol=1e-9)
    assert bool(frame.crs) == are_degrees


@pytest.mark.parametrize(
    ("names", "attributes"),
    [
        (("x", "y"), ({"long_name": "longitude"}, {"long_name": "latitude"})),
        (("lon", "lat"), ({"units": "degrees"}, {"units": "Degrees"})),
        (("lon", "lat"), ({"units": "degs"}, {"units": "degs"})),
        (("lon", "lat"), ({"units": "E"}, {"units": "N"})),
    ],
)
def test_a_cube_knows_the_same_axes(names, attributes):
    clean = dataset_of({"v": smooth_field(6, (3, 4))}, middle=60)
    renamed = clean.rename(lon=names[0], lat=names[1]).copy(deep=True)
    for name, own in zip(names, attributes, strict=True):
        renamed[name].attrs = own
    found, expected = (open_cubes([given])[0].grid.positions for given in (renamed, clean))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("units", "per_metre"), [("m LAT", 1), ("cm NAP", 100), ("Mètres", 1), ("m a.s.l.", 1)]
)
def test_a_datum_may_follow_the_unit(tmp_path, units, per_metre):
    path = save_raster(tmp_path / "survey.tif", per_metre * (BANK - 30))
    with rasterio.open(path, "r+") as dataset:
        dataset.units = [units]
    clean = save_raster(tmp_path / "clean.tif", BANK - 30)
    assert height_of_bank(path) == pytest.approx(height_of_bank(clean), rel=1e-4)


def test_a_french_survey_is_no_elevation(tmp_path):
    assert height_of_bank(save_raster(tmp_path / "relevé_bathy.tif", 30 - BANK)) > 5


def test_a_seabed_dem_that_is_all_above_zero_is_left_open(tmp_path):
    with pytest.raises(api.InputError, match="POSITIVE"):
        height_of_bank(save_raster(tmp_path / "bathymetry_dem.tif", 30 - BANK))
