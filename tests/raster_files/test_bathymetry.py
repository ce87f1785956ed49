"""Bathymetry as surveyors save it: its unit, its sign, its codes and its CRS."""

from dataclasses import replace

import numpy as np
import pytest
import rasterio
import xarray as xr
from affine import Affine
from hypothesis import assume, given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea import api
from shelfsea.algorithms.grids.blocks import Band, BandAttributes
from shelfsea.algorithms.io.blocks import band_at_points, open_band
from shelfsea.algorithms.io.predictors import bands_of as predictors_of
from shelfsea.algorithms.io.predictors import read_block
from shelfsea.algorithms.raster import Raster
from shelfsea.algorithms.terrain.relief import sea_elevations, survey_relief
from shelfsea.algorithms.terrain.vertical import Positive
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import bands_of

FOOT = 1200 / 3937
ROWS, COLUMNS = np.indices((24, 30))
# From a channel 21 m deep up to flats that dry by 2 m. The land beyond them is cut out.
BED = np.minimum(1.1 * COLUMNS - 20 + np.sin(ROWS / 2), 2).astype("f4")
BED[:, 27:] = np.nan
STATE_PLANE = replace(utm(BED.shape), transform=Affine(10 / FOOT, 0, 1e6, 0, -10 / FOOT, 2e5))


def save(path, values, frame=None, names=(), unit="", **tags):
    save_raster(path, values.astype("f4"), frame, names, nodata=np.nan)
    with rasterio.open(path, "r+") as dataset:
        dataset.update_tags(1, **tags)
        if unit:
            dataset.units = [unit]
    return path


def results(run, path, **settings):
    terrain = run("terrain", INPUT=path, MEASURES=[0, 1, 8], BPI_RADII="3", **settings)
    coast = run("coastdistance", INPUT=path, SEA_LEVEL=1, **settings)
    return [*bands_of(terrain["OUTPUT"]).values(), *bands_of(coast["OUTPUT"]).values()]


@pytest.fixture(scope="module")
def expected(run, tmp_path_factory):
    return results(run, save(tmp_path_factory.mktemp("clean") / "a.tif", BED), POSITIVE=0)


@pytest.mark.parametrize(
    ("name", "values", "saved", "settings"),
    [
        ("a", BED / 0.3048, {"unit": "ft"}, {}),
        ("a", BED * 100, {"units": "centimetres"}, {}),
        ("a", BED / FOOT, {"frame": replace(STATE_PLANE, crs="EPSG:2263+6360")}, {}),
        ("a", BED, {"frame": replace(STATE_PLANE, crs="EPSG:2263"), "unit": "m"}, {}),
        ("a", BED, {"frame": replace(STATE_PLANE, crs="EPSG:2263")}, {"Z_FACTOR": 1}),
        ("a", BED, {"unit": "ft"}, {"Z_FACTOR": 1}),
        ("a", BED * 2, {"unit": "cubits"}, {"Z_FACTOR": 0.5}),
        ("a", -BED / 1.8288, {"unit": "fathoms", "positive": "Down"}, {}),
        ("a", -BED, {"frame": replace(utm(BED.shape), crs="EPSG:32631+5715")}, {}),
        ("a", -BED, {"standard_name": "sea_floor_depth_below_geoid"}, {}),
        ("elevation", -BED, {"names": ["Depth"]}, {}),
        ("depth", BED, {"names": ["Elevation"]}, {}),
        ("depth_2019", -BED, {}, {}),
        ("depth_2019", BED, {}, {}),
        ("Wassertiefe", -BED, {}, {}),
        ("bathy", -BED, {}, {}),
        ("depth", np.nan_to_num(-BED, nan=999.9), {}, {}),
        ("a", np.nan_to_num(BED, nan=-8888), {}, {}),
    ],
)
def test_the_same_seabed_saved_another_way(run, expected, tmp_path, name, values, saved, settings):
    found = results(run, save(tmp_path / f"{name}.tif", values, **saved), **settings)
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize("algorithm", ["terrain", "coastdistance"])
@pytest.mark.parametrize(
    ("name", "values", "saved", "message"),
    [
        ("a", BED, {"unit": "dB"}, 'a is in "dB"'),
        ("a", BED, {"frame": replace(STATE_PLANE, crs="EPSG:2263")}, "in feet.*Z_FACTOR"),
        ("depth", 10 * BED + 80, {}, "depths or elevations.*POSITIVE"),
        ("a", -np.nan_to_num(BED, nan=2), {}, "depths or elevations"),
        ("a", BED - 5, {"positive": "down"}, "depths or elevations"),
    ],
)
def test_what_stays_open_is_refused(run, tmp_path, algorithm, name, values, saved, message):
    with pytest.raises(QgsProcessingException, match=message):
        run(algorithm, INPUT=save(tmp_path / f"{name}.tif", values, **saved))


def test_bare_values_above_zero_may_be_land_unless_the_job_needs_sea(run, expected, tmp_path):
    path, feedback = save(tmp_path / "survey.tif", 5 - BED), QgsProcessingFeedback()
    run("terrain", feedback, INPUT=path)
    assert "All of survey is above zero. If it holds depths" in feedback.textLog()
    slope = bands_of(run("terrain", INPUT=path, MEASURES=[0])["OUTPUT"])["slope"]
    np.testing.assert_allclose(slope, expected[0], atol=1e-4)
    masked = run("terrain", feedback, INPUT=path, MASK_LAND=True)
    np.testing.assert_allclose(bands_of(masked["OUTPUT"])["bpi_3"], expected[2], atol=1e-4)
    assert "survey is read as depth" in feedback.textLog()


@given(st.floats(0.02, 0.98), st.floats(0.1, 4), st.floats(9, 200), st.sampled_from([1, -1]))
def test_no_share_of_drying_flats_flips_a_band_named_depth(dry, height, depth, sign):
    assume(sign == -1 or dry < 0.85)  # Beyond that the name contradicts the values, and it asks.
    flats = np.linspace(0, height, round(200 * dry))
    elevation = np.append(flats, np.linspace(-depth, 0, 200 - len(flats)))[None]
    band = Band.of(sign * elevation, utm(elevation.shape))
    relief = survey_relief(replace(band, attributes=BandAttributes(("depth",))), Positive.DECLARED)
    assert (relief.lowest_m, relief.highest_m) == pytest.approx((-depth, height))


def test_points_at_sea_follow_the_unit_and_sign_and_a_predictor_does_not(tmp_path):
    frame = lon_lat(BED.shape)
    path = str(save(tmp_path / "a.tif", -BED / 0.3048, frame, unit="ft"))
    lon, lat = (axis.ravel() for axis in frame.centres())
    found = sea_elevations(band_at_points(Raster("a", path), lon, lat))
    np.testing.assert_allclose(found.reshape(BED.shape), BED, rtol=1e-6)
    stored = read_block(predictors_of(path), frame, slice(0, 24), slice(0, 30))[0]
    np.testing.assert_array_equal(stored, -BED / 0.3048)


def test_a_code_is_judged_on_the_whole_band_and_not_on_the_block(tmp_path):
    def corner(rest):
        values = np.tile(np.linspace(*rest, 1500, dtype="f4").round(), (40, 1))
        values[:4, :4] = -1000
        with open_band(str(save_raster(tmp_path / "a.tif", values)), "a") as band:
            return band.read((slice(0, 4), slice(0, 4)))

    assert np.isnan(corner((-60, -5))).all()
    assert (corner((-1200, -5)) == -1000).all()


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
    clean = save(tmp_path / "a.tif", BED, frame)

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
