"""The shipped sediment model gives one map, however its bathymetry and samples are saved."""

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr

from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.support import GRAIN_FIELDS
from shelfsea.tests.synthetic import save, smooth_field

FRAME = lon_lat((30, 30), step=0.01, west=-4, north=54)
LON, LAT = -3.995 + 0.01 * np.arange(30), 53.995 - 0.01 * np.arange(30)
# Flats in the west dry by up to 2 m, and a corner is land.
DEPTH = (np.linspace(-2, 40, 30) + 0.2 * smooth_field(1, (30, 30))[0]).astype(np.float32)
DEPTH[:5, :3] = np.nan


def elevations(folder):
    return save_raster(folder / "bed.tif", -DEPTH, FRAME)


def depths_in_feet(folder):
    return save_raster(folder / "bed.tif", DEPTH / np.float32(0.3048), FRAME, ["Depth"], "ft")


def netcdf_in_plain_degrees(folder):
    axes = {"x": ("x", LON, {"units": "degrees"}), "y": ("y", LAT, {"units": "degrees"})}
    return save(xr.Dataset({"depth": (("y", "x"), DEPTH)}, axes), folder / "bed.nc")


@pytest.fixture(scope="module")
def mud_map(run, tmp_path_factory):
    rows, columns = np.random.default_rng(0).integers(5, 30, (2, 120))
    mud = 5 + 2 * DEPTH[rows, columns]
    samples = pd.DataFrame(
        {"lon (degrees)": LON[columns], "lat (degrees)": LAT[rows], "mud": mud, "sand": 98 - mud}
    )

    def mud_map(write):
        folder = tmp_path_factory.mktemp("survey")
        samples.assign(gravel=2).to_csv(folder / "grabs.csv", index=False)
        inputs = {"INPUT": folder / "grabs.csv", "BATHYMETRY": write(folder), **GRAIN_FIELDS}
        with rasterio.open(run("sedimentmap", TREES=30, **inputs)["OUTPUT"]) as mapped:
            centres = [(lon, lat) for lat in LAT for lon in LON]
            return np.reshape(list(mapped.sample(centres, 1)), DEPTH.shape)

    return mud_map


@pytest.mark.parametrize("write", [elevations, depths_in_feet, netcdf_in_plain_degrees])
def test_all_the_sea_is_mapped_with_its_true_mud(mud_map, write):
    found = mud_map(write)
    np.testing.assert_array_equal(np.isnan(found), np.isnan(DEPTH))
    assert np.abs(found - (5 + 2 * DEPTH))[:, 5:].mean() < 5
