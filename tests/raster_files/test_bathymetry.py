"""Bathymetry as surveyors save it: its unit, its sign, its codes and its CRS."""

from dataclasses import replace

import numpy as np
import pytest
import rasterio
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
from shelfsea.tests.rasters import lon_lat, save_raster, tidal_bed, utm
from shelfsea.tests.support import bands_of

FOOT = 1200 / 3937
BED = tidal_bed()
STATE_PLANE = replace(utm(BED.shape), transform=Affine(10 / FOOT, 0, 1e6, 0, -10 / FOOT, 2e5))


def save(path, values, frame=None, names=(), unit="", **tags):
    save_raster(path, values.astype("f4"), frame, names, unit, nodata=np.nan)
    with rasterio.open(path, "r+") as dataset:
        dataset.update_tags(1, **tags)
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
def test_a_unit_or_sign_in_doubt_is_refused(run, tmp_path, algorithm, name, values, saved, message):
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


@pytest.mark.parametrize("name", ["a", "bathymetry_dem"])
def test_points_at_sea_follow_the_unit_and_sign_and_a_predictor_does_not(tmp_path, name):
    frame = lon_lat(BED.shape)
    path = str(save(tmp_path / "a.tif", -BED / 0.3048, frame, unit="ft"))
    lon, lat = (axis.ravel() for axis in frame.centres())
    found = sea_elevations(band_at_points(Raster(name, path), lon, lat))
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


ROWS, COLUMNS = np.indices((30, 30))
BANK = (8 * np.exp(-((ROWS - 15) ** 2 + (COLUMNS - 15) ** 2) / 20)).astype(np.float32)


def height_of_bank(path):
    return float(api.terrain(path).measures.sel(band="bpi_10")[15, 15])


@pytest.mark.parametrize(
    ("unit", "per_metre"), [("m LAT", 1), ("cm NAP", 100), ("Mètres", 1), ("m a.s.l.", 1)]
)
def test_a_datum_may_follow_the_unit(tmp_path, unit, per_metre):
    path = save_raster(tmp_path / "survey.tif", per_metre * (BANK - 30), unit=unit)
    clean = save_raster(tmp_path / "clean.tif", BANK - 30)
    assert height_of_bank(path) == pytest.approx(height_of_bank(clean), rel=1e-4)


def test_the_elev_in_a_french_file_name_does_not_mean_elevation(tmp_path):
    assert height_of_bank(save_raster(tmp_path / "relevé_bathy.tif", 30 - BANK)) > 5


def test_a_seabed_dem_that_is_all_above_zero_is_refused(tmp_path):
    with pytest.raises(api.InputError, match="POSITIVE"):
        height_of_bank(save_raster(tmp_path / "bathymetry_dem.tif", 30 - BANK))
