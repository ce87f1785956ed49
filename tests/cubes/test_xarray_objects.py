"""xarray objects as inputs of the cube reader, and results on their coordinates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from affine import Affine
from pyproj import CRS

from shelfsea.algorithms.io.cubes import labelled, open_cubes
from shelfsea.tests.rasters import save_raster, utm

STEPS = 6


def array_on(coordinates, sizes, time=None):
    values = np.random.default_rng(0).normal(12, 1, (STEPS, *sizes.values()))
    time = pd.date_range("2001-01-01", periods=STEPS, freq="MS") if time is None else time
    return xr.DataArray(values, {"time": time, **coordinates}, ("time", *sizes), "sst")


def regular(**options):
    axes = {"lat": np.arange(50.0, 55), "lon": np.arange(0.0, 360, 45)}
    return array_on(axes, {"lat": 5, "lon": 8}, **options)


def curvilinear():
    j, i = np.indices((5, 8))
    positions = {"nav_lon": (("y", "x"), i + 0.3 * j), "nav_lat": (("y", "x"), 50 + j - 0.2 * i)}
    return array_on(positions, {"y": 5, "x": 8})


def projected():
    axes = {"y": 6e6 - 1e3 * np.arange(5), "x": 5e5 + 1e3 * np.arange(8)}
    return array_on({**axes, "spatial_ref": ((), 0, CRS(32630).to_cf())}, {"y": 5, "x": 8})


def mesh():
    lon, lat = np.random.default_rng(1).uniform(0, 3, (2, 40))
    return array_on({"lon": ("node", lon), "lat": ("node", lat)}, {"node": 40})


LAYOUTS = [regular, curvilinear, projected, mesh]


@pytest.mark.parametrize("make", LAYOUTS)
@pytest.mark.parametrize("reverse", [False, True])
def test_values_come_back_where_they_were(make, reverse):
    sst = make().T if reverse else make()
    (cube,) = open_cubes([sst])
    back = labelled(cube, cube.read_level(), {"time": sst.time.values}, "sst", {"units": "K"})
    xr.align(back, sst, join="exact")
    assert back.dims == ("time", *(d for d in sst.dims if d != "time"))
    assert set(back.coords) == {*sst.coords, "spatial_ref"}
    np.testing.assert_allclose(back, sst.transpose(*back.dims), rtol=1e-6)
    crs = CRS(back.spatial_ref.attrs["crs_wkt"])
    assert crs.to_epsg() == (32630 if make is projected else 4326)


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
@pytest.mark.parametrize(
    "opening", [{}, {"decode_times": False}, {"decode_cf": False}, {"chunks": {"time": 2}}]
)
def test_an_opened_file_gives_the_cube_of_the_file(tmp_path, calendar, opening):
    time = xr.date_range("2001-02-01", periods=STEPS, freq="MS", calendar=calendar)
    dataset = regular(time=time).where(lambda a: a.lon != 45).to_dataset()
    starts = xr.date_range("2001-01-01", periods=STEPS, freq="MS", calendar=calendar)
    dataset["bounds"] = ("time", "two"), np.column_stack([starts, time])
    dataset.time.attrs["bounds"] = "bounds"
    dataset.time.encoding["units"] = "days since 2000-01-01"
    dataset.sst.encoding = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -32768}
    dataset.to_netcdf(tmp_path / "in.nc", engine="h5netcdf")
    (expected,) = open_cubes([tmp_path / "in.nc"])
    with xr.open_dataset(tmp_path / "in.nc", engine="h5netcdf", **opening) as opened:
        (cube,) = open_cubes([opened])
        np.testing.assert_array_equal(cube.read_level(), expected.read_level())
    assert list(cube.time.labels()) == list(expected.time.labels())
    assert cube.time.dates[0].month == 1


def test_the_array_is_not_changed():
    sst = regular().astype("float32").rename(None).assign_attrs(valid_max=np.float32(13))
    sst[:, 0, 0] = -999
    before = sst.copy(deep=True)
    (cube,) = open_cubes([sst])
    assert np.isnan(cube.read_level()).sum() == ((sst == -999) | (sst > 13)).sum()
    assert cube.name == "values"
    xr.testing.assert_identical(sst, before)
    assert sst.encoding == sst.time.encoding == {}


def test_a_valid_range_that_arithmetic_outdated_is_not_applied():
    kelvin = (regular() + 273).assign_attrs(valid_range=[270.0, 310.0])
    with xr.set_options(keep_attrs=True):
        (cube,) = open_cubes([kelvin - 273])
    assert np.isfinite(cube.read_level()).all()


@pytest.mark.parametrize("make", LAYOUTS)
def test_blocks_lie_at_their_own_coordinates(make):
    sst = make()
    (cube,) = open_cubes([sst])
    coarse = cube.grid.coarsened(2)
    lat = labelled(cube, coarse.lat, block_size=2)
    assert lat.dims == sst.dims[1:]
    np.testing.assert_array_equal(np.sort(lat, None), np.sort(coarse.lat))
    if make is projected:
        np.testing.assert_array_equal(lat.x, 500_500 + 2000 * np.arange(4))
    elif make is regular:
        # Blocks start in the north. Their centres lie nearer the pole, since they are 90° wide.
        np.testing.assert_array_equal(lat.lat, [50, 51.5, 53.5])
        assert (lat.diff("lat") > 0).all()
    elif make is curvilinear:
        means = sst.nav_lat.coarsen(y=2, x=2, boundary="pad").mean()
        np.testing.assert_allclose([lat, lat.nav_lat], [means, means], atol=0.01)
    else:
        np.testing.assert_array_equal(lat.lat, lat)


def test_a_raster_cube_gets_y_and_x(tmp_path):
    frame = replace(utm((5, 8)), transform=Affine(1e3, 0, 499_500, 0, -1e3, 6_000_500))
    path = save_raster(tmp_path / "a.tif", projected().values.astype("float32"), frame)
    (cube,) = open_cubes([path])
    xr.testing.assert_allclose(
        labelled(cube, cube.read_level()[0]), projected()[0].drop_vars("time")
    )
