"""NetCDF grids as rasters: their axes, with or without CF's attributes."""

import numpy as np
import pytest
import rasterio
import xarray as xr

from shelfsea import api
from shelfsea.algorithms.io.predictors import bands_of as predictors_of
from shelfsea.algorithms.io.predictors import read_block
from shelfsea.algorithms.io.rasters import frame_of, open_raster
from shelfsea.tests.rasters import lon_lat, save_raster, tidal_bed
from shelfsea.tests.synthetic import save

BED = tidal_bed()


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


def write_netcdf(path, layout):
    frame = lon_lat(BED.shape, 0.001, west=-0.01)
    lon, lat = frame.centres()
    bed = xr.DataArray(
        -BED, {"lat": lat[:, 0], "lon": lon[0] % 360 if "360" in layout else lon[0]}, name="depth"
    )
    if layout != "bare":
        bed.lon.attrs["units"], bed.lat.attrs["units"] = "degrees_east", "degrees_north"
    if "ascending" in layout:
        bed = bed[::-1]
    if "transposed" in layout:
        bed = bed.T
    if "parent" in layout:
        xr.Dataset(coords=bed.coords).to_netcdf(path, engine="h5netcdf")
        bed.drop_vars(["lat", "lon"]).to_netcdf(path, "a", engine="h5netcdf", group="survey/east")
    elif "group" in layout:
        bed.to_netcdf(path, engine="h5netcdf", group="survey")
        xr.Dataset(coords={"lat": [1.0, 2.0]}).to_netcdf(path, "a", engine="h5netcdf")
    else:
        bed.to_netcdf(path, engine="scipy" if layout == "bare" else "h5netcdf")
    return frame


@pytest.mark.parametrize(
    "layout", ["bare", "ascending", "group", "parent", "parent ascending", "transposed", "0 to 360"]
)
def test_netcdf_with_axes_in_degrees(run, tmp_path, layout):
    frame = write_netcdf(tmp_path / "a.nc", layout)
    clean = save_raster(tmp_path / "a.tif", BED, frame, nodata=np.nan)

    def on_frame(path):
        return read_block(predictors_of(str(path)), frame, slice(0, 24), slice(0, 30))

    np.testing.assert_allclose(on_frame(tmp_path / "a.nc")[0], -BED, atol=1e-4)
    for algorithm in ("coastdistance", "terrain"):
        found, wanted = (
            run(algorithm, INPUT=path)["OUTPUT"] for path in (tmp_path / "a.nc", clean)
        )
        np.testing.assert_allclose(on_frame(found), on_frame(wanted), rtol=0.01, atol=1e-3)


def test_netcdf_that_is_no_raster_is_explained(tmp_path):
    lon, lat = np.arange(30.0), ("lat", np.arange(24) ** 1.3, {"units": "degrees_north"})
    uneven = xr.DataArray(BED, {"lat": lat, "lon": ("lon", lon, {"units": "degrees_east"})})
    uneven.to_netcdf(tmp_path / "a.nc", engine="h5netcdf")
    with pytest.raises(api.InputError, match="not evenly spaced"):
        api.terrain(tmp_path / "a.nc")
    xr.Dataset({"z": uneven, "error": uneven}).to_netcdf(tmp_path / "b.nc", engine="h5netcdf")
    with pytest.raises(api.InputError, match=r"several variables.*b\.nc:error"):
        api.terrain(tmp_path / "b.nc")
