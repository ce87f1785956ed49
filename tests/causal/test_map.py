"""`causalmap`."""

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.alignment import align
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.support import CancelAt, bands_of, qgis_process

MONTHS = pd.date_range("1980-01-01", periods=300, freq="MS")
WEST, EAST = np.s_[1:, :4], np.s_[1:, 4:]


@pytest.fixture
def sea(tmp_path, saved):
    """Chlorophyll follows the NAO after 2 months in the west, and shuns warmth in the east.

    The north row is land. Temperature starts a year late, and the NAO is daily and in reverse.
    """
    random = np.random.default_rng(0)
    days = pd.date_range(MONTHS[0], "2004-12-31")
    daily = pd.Series(random.standard_normal(len(days)), days)
    nao = daily.resample("MS").mean().to_numpy() * 30**0.5
    sst, chl = random.standard_normal((2, 300, 5, 8))
    chl[:, :, :4] += np.roll(nao, 2)[:, None, None]
    chl[:, :, 4:] -= np.roll(sst, 1, axis=0)[:, :, 4:]
    chl[random.random(chl.shape) < 0.02] = np.nan
    season = 4 * np.sin(MONTHS.month.to_numpy() * np.pi / 6)[:, None, None]
    axes = {"time": MONTHS, "lat": 55.0 - np.arange(5), "lon": np.arange(8.0)}
    for name, values, start in (("sst", sst, 12), ("chl", chl, 0)):
        values[:, 0] = np.nan
        cube = xr.DataArray(values + season, axes, name=name)[start:]
        cube.to_netcdf(tmp_path / f"{name}.nc", engine="h5netcdf")
    drivers = saved(pd.DataFrame({"date": days, "nao": daily})[::-1])
    return {
        "INPUT": [tmp_path / "chl.nc", tmp_path / "sst.nc"],
        "DRIVERS": drivers,
        "TARGET": "chl",
    }


def test_planted_drivers_are_mapped(sea, tmp_path):
    names = ("OUTPUT", "OUTPUT_LAG", "OUTPUT_DOMINANT")
    outputs = {name: tmp_path / f"{name}.tif" for name in names}
    results = qgis_process(
        "causalmap", **sea, **outputs, TAU_MAX=2, OUTPUT_REPORT=tmp_path / "r.html"
    )
    strength, lag, dominant = (bands_of(results[name]) for name in names)
    assert list(strength) == list(lag) == ["nao", "sst", "chl"]
    # Signal and noise have the same variance.
    assert strength["nao"][WEST].mean() == pytest.approx(0.5**0.5, abs=0.05)
    assert strength["sst"][EAST].mean() == pytest.approx(-(0.5**0.5), abs=0.05)
    assert (strength["nao"][EAST] == 0).mean() > 0.9
    assert np.isnan(strength["nao"][0]).all()
    assert (set(lag["nao"][WEST].flat), set(lag["sst"][EAST].flat)) == ({2}, {1})
    assert dominant["dominant_driver"].tolist() == [[0] * 8] + [[2] * 4 + [4] * 4] * 4
    assert "share 288 steps from 1981-01-01" in (tmp_path / "r.html").read_text()


def test_coarse_maps_arrive_named_and_styled(load, sea):
    layers = load("causalmap", **sea, COARSEN=2, TAU_MAX=2, OUTPUT_DOMINANT="TEMPORARY_OUTPUT")
    dominant = layers["Dominant driver of chl"]
    assert dominant.width() == 4
    assert [entry.label for entry in dominant.renderer().classes()] == ["nao", "sst"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"TARGET": "o2"}, "Set TARGET to one of: chl, sst"),
        ({"VARIABLES": "chl", "DRIVERS": None}, "only variable"),
        ({"END": "1982"}, "too short: it has 24 steps"),
        ({"MONTHS": "1", "END": "1990"}, "No cell could be analysed.*too short"),
        ({"feedback": CancelAt(20)}, "Cancelled"),
    ],
)
def test_maps_that_cannot_be_made(run, sea, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("causalmap", **sea | parameters)


def test_yearly_drivers_meet_the_means_of_whole_years():
    months = TimeAxis.from_dates(list(MONTHS[6:48].to_pydatetime()))
    shared = align({"sst": months, "amo": TimeAxis(np.array([1979.0, 1980, 1981, 1983]))})
    assert shared.time.labels() == ["1981", "1983"]
    assert shared.apply("sst", np.arange(6.0, 48)[:, None]).ravel().tolist() == [17.5, 41.5]


def test_drivers_of_another_period_are_refused(run, sea, saved):
    drivers = saved(pd.DataFrame({"year": range(1900, 1950), "amo": range(50)}), "early")
    with pytest.raises(QgsProcessingException, match=r"no time in common.*amo: 1900 – 1949"):
        run("causalmap", **sea | {"DRIVERS": drivers})


def test_the_nao_drives_the_atlantic_tripole(run, data, saved):
    """A high NAO cools the subpolar gyre and the tropics, and warms the sea between them."""
    index = pd.read_csv(data / "nao" / "nao_station_monthly.txt", sep=r"\s+", skiprows=1)
    results = run(
        "causalmap",
        INPUT=[data / "cobe" / "north_atlantic_1950_2009.nc"],
        DRIVERS=saved(index.melt("year", var_name="month", value_name="nao")),
        TARGET="sst",
        TAU_MAX=2,
        COARSEN=3,
    )
    with rasterio.open(results["OUTPUT"]) as raster:
        subpolar, between, tropics = (
            v[0] for v in raster.sample([(-40, 55), (-65, 33), (-30, 22)])
        )
    assert max(subpolar, tropics) < -0.1 < 0.1 < between


def test_a_driver_that_acts_through_another_within_a_step_is_not_mapped():
    random = np.random.default_rng(0)
    nao, (sst, chl) = random.standard_normal(300), random.standard_normal((2, 300, 4, 5))
    sst += np.roll(nao, 1)[:, None, None]
    axes = {"time": MONTHS, "lat": 55.0 - np.arange(4), "lon": np.arange(5.0)}
    cubes = xr.Dataset({"sst": xr.DataArray(sst, axes), "chl": xr.DataArray(chl + sst, axes)})
    drivers = pd.DataFrame({"time": MONTHS, "nao": nao})
    strength = api.causal_map(cubes, target="chl", drivers=drivers, tau_max=2).strength
    assert (strength.sel(driver="sst") > 0.5).all()
    assert (strength.sel(driver="nao") == 0).all()

    cubes["total"] = cubes.sst + cubes.chl
    with pytest.raises(api.InputError, match=r"In 20 cells.* duplicate each other"):
        api.causal_map(cubes, target="chl")
