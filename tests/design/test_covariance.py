"""The covariance model, against plain sums, SciPy's least squares and known fields."""

import numpy as np
import pytest
import rasterio
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Geod
from qgis.core import QgsPointXY, QgsRasterLayer
from scipy.optimize import least_squares

from shelfsea import api
from shelfsea.algorithms.covariance import correlogram, points
from shelfsea.algorithms.covariance.functions import number_of, value_and_slope
from shelfsea.algorithms.covariance.model import fit_at
from shelfsea.algorithms.networks.correlation import Standardised
from shelfsea.algorithms.progress import SILENT
from shelfsea.tests.support import TEMPORARY, bands_of
from shelfsea.tests.synthetic import CELL_KM, dataset_of, matrix_of, save, smooth_field
from shelfsea.ui.explore.cube import CubeExplorer
from shelfsea.ui.recipe import Recipe
from shelfsea.validity.seas import with_noise
from shelfsea.validity.trials.covariance import SHAPES

# White noise that is smoothed by a Gaussian of 2 cells.
LENGTH_KM = 2 * 2**0.5 * CELL_KM


@given(st.sampled_from(list(SHAPES)), st.floats(0.05, 4))
def test_each_function_and_its_slope(name, z):
    value, slope = value_and_slope(number_of(name), z**2)
    below, at, above = SHAPES[name](np.sqrt(z**2 + np.array([-1e-6, 0, 1e-6])))
    assert value == pytest.approx(at, abs=1e-9)
    assert slope == pytest.approx((above - below) / 2e-6, abs=1e-5)


def test_a_correlogram_holds_the_plain_sums():
    field = smooth_field(80, (9, 11))
    field[::7, 2, 3] = np.nan
    series = Standardised.of(matrix_of(field, middle=60))
    grid, sums = series.grid, correlogram.Correlograms(series, None).of_tile(np.arange(99))
    azimuth, _, metres = Geod(a=6371008.8, f=0).inv(
        np.full(99, grid.lon[40]), np.full(99, grid.lat[40]), grid.lon, grid.lat
    )
    east, north = metres / 1000 * [np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))]
    correlation = xr.DataArray(field.reshape(80, -1)).to_pandas().corr()[40]
    areas = grid.area_km2 * (np.arange(99) != 40)
    plain = [1, correlation, east**2 + north**2, east**2 - north**2, 2 * east * north]
    assert_allclose(sums[40].sum(axis=(0, 1)), [98, *(np.sum(areas * p) for p in plain)], 1e-3)


@pytest.mark.parametrize("name", SHAPES)
def test_a_fit_is_scipys_least_squares(name):
    field = with_noise(np.random.default_rng(0), smooth_field(300, sigma=(1.5, 2.5)), 0.4)
    cell = fit_at(Standardised.of(matrix_of(field)), 10.8, 0.05, None)
    square, plus, cross = cell.points[:, :3].T
    xx, yy, xy = (square + plus) / 2, (square - plus) / 2, cross / 2

    def residuals(guess):
        noise, major, minor, bearing = guess
        sine, cosine = np.sin(np.radians(bearing)), np.cos(np.radians(bearing))
        along = xx * sine**2 + 2 * xy * sine * cosine + yy * cosine**2
        fitted = (1 - noise) * SHAPES[name](np.sqrt(along / major**2 + (square - along) / minor**2))
        return np.sqrt(cell.points[:, points.WEIGHT]) * (fitted - cell.correlation)

    noise, *shape = least_squares(residuals, [0.3, 40, 20, 80], bounds=(0, np.inf)).x
    fit = cell.fits[name]
    assert fit.noise == pytest.approx(noise, abs=0.01)
    assert_allclose([fit.major_km, fit.minor_km, fit.bearing], shape, 0.03)


def test_far_cells_are_thinned_without_moving_the_length(monkeypatch):
    sea = dataset_of({"v": smooth_field(150, (50, 50), (7, 7))})
    thinned = api.covariance(sea).lengths
    monkeypatch.setattr(correlogram, "_NEAREST_CELLS", 2500)
    change = abs(thinned / api.covariance(sea).lengths - 1)
    # No change at all would mean that nothing was thinned.
    assert 0 < change.quantile(0.95, skipna=False) < 0.03


def test_neither_a_long_tail_nor_a_front_is_called_noise():
    regional = np.random.default_rng(0).standard_normal((400, 1, 2)).repeat(12, axis=2)
    found = api.covariance(dataset_of({"v": smooth_field(400, (24, 24)) + 0.8 * regional}))
    assert found.dataset.v_noise.median() < 0.03
    assert found.dataset.v_noise.max() < 0.15
    assert "No function fits it closely" in found.report()


def test_white_noise_has_no_length():
    found = api.covariance(dataset_of({"v": np.random.default_rng(0).random((100, 8, 8))}))
    assert found.lengths.isnull().all()
    assert (found.dataset.v_noise == 1).all()
    assert "v is uncorrelated noise" in found.report()


@pytest.mark.parametrize("frequency", ["D", "MS"])
def test_the_file_is_on_the_models_cells_and_in_its_unit(run, tmp_path, frequency):
    field = 280 + 0.5 * smooth_field(500)
    field[:, :3, :4] = np.nan
    sea = dataset_of({"sst": field, "sal": field[::-1] / 10}, frequency, west=179.2)
    sea.sst.attrs["units"] = "K"
    sea = sea.isel(lat=slice(None, None, -1))
    files = {"OUTPUT_NETCDF": tmp_path / "b.nc", "OUTPUT_DEVIATION": TEMPORARY}
    results = run("covariance", INPUT=[save(sea, tmp_path / "sea.nc")], **files)

    with xr.open_dataset(results["OUTPUT_NETCDF"], engine="h5netcdf") as model:
        assert_array_equal(model.lat, sea.lat)
        assert_array_equal(model.sst_status.isnull(), sea.sst[0].isnull())
        assert_array_equal(model.sal_length[::-1], bands_of(results["OUTPUT"])["sal"])
        assert model.formula == "f(z) = exp(-z^2 / 2)"
        assert model.sst_length.median() == pytest.approx(LENGTH_KM, 0.06)
        assert model.sst_deviation.median() == pytest.approx(0.5, 0.1)
        assert model.sst_deviation.units == "K"
        assert model.sst_status.encoding["dtype"] == "i1"
        assert model.sst_length.encoding["dtype"] == "f4"
        assert model.sst_length.grid_mapping in model
    with rasterio.open(results["OUTPUT_DEVIATION"]) as deviation:
        assert deviation.units[0] == "K"
        assert deviation.bounds.right == pytest.approx(180.95)


def test_a_click_shows_the_fit_that_the_map_holds(run, tmp_path):
    sea = save(dataset_of({"v": smooth_field(100, (30, 40), (4, 4))}), tmp_path / "sea.nc")
    path = run("covariance", INPUT=[sea], FUNCTION=1, OUTPUT=tmp_path / "l.tif")["OUTPUT"]
    layer = QgsRasterLayer(path)
    answer = CubeExplorer().question(layer, Recipe.of(layer), QgsPointXY(11, 0.95))(SILENT)
    assert f"SOAR L is {bands_of(path)['v'][5, 10]:.1f} km" in answer.caption
    assert len(answer.lines) == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_radius": 12}, "MAX_RADIUS is 12 km, and a fit needs twice"),
        ({"point": (0, 0)}, "nearest sea cell"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(api.InputError, match=message):
        api.covariance(dataset_of({"v": smooth_field()}), **keywords)
