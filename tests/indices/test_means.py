"""`regionseries` and `seasonalindex`."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from shelfsea.algorithms.indices.means import Slab, regional_means
from shelfsea.algorithms.indices.periods import UNNAMED, Steps, Windows
from shelfsea.algorithms.indices.regions import Regions
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EDGES_M,
    LAT,
    LON,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)
from shelfsea.tests.support import CancelAt, qgis_process, table_of

WEST, EAST = (-30, 50, -25, 58), (-25, 50, -20, 58)


def test_means_are_weighted_by_area(tmp_path):
    lat = np.arange(0.25, 90, 0.5)
    files = save(tmp_path / "é m", field("x", np.sin(np.radians(lat))[:, None], months(1), lat=lat))
    table = series(qgis_process("regionseries", INPUT=files, OUTPUT=tmp_path / "out.csv"))
    assert list(table) == ["time", "x"]
    assert table.time.tolist()[::11] == ["2001-01", "2001-12"]
    # Over a hemisphere, the sine of latitude averages 1/2; unweighted, it would be 2/π.
    np.testing.assert_allclose(table.x, 0.5, rtol=1e-4)


def test_regions_as_rows_and_as_columns(run, tmp_path):
    files = save(tmp_path / "m", field("x", per_step(np.arange(12)) + LON, months(1)))
    boxes = {"west": WEST, "$east": EAST, "both": (-30, 50, -20, 58), "ashore": (0, 0, 1, 1)}
    regions = polygons(tmp_path / "r.geojson", **boxes)
    rows = series(run("regionseries", INPUT=files, REGIONS=regions, GROUP="A"))
    assert list(rows) == ["time", "group", "region", "x"]
    means = rows.groupby("region").x.mean().to_dict()
    assert means == pytest.approx({"west": -22, "$east": -17, "both": -19.5})
    columns = series(run("regionseries", INPUT=files, REGIONS=regions, LAYOUT=1))
    assert set(columns) == {"time", *means}
    np.testing.assert_allclose(columns.west, np.arange(12) - 27.5)


def test_many_regions_across_the_date_line(run, tmp_path):
    lon = np.arange(0.5, 360)
    files = save(tmp_path / "m", field("x", lon, months(1), lon=lon))
    boxes = {f"r{west}": (west, 50, west + 10, 58) for west in (-175, -20, 20, 100, 175)}
    table = series(run("regionseries", INPUT=files, REGIONS=polygons(tmp_path / "r.json", **boxes)))
    assert table.groupby("region").x.mean().to_dict() == pytest.approx(
        {"r-175": 190, "r-20": 345, "r20": 25, "r100": 105, "r175": 180}
    )


def test_variables_of_different_frequency_meet_in_months(run, tmp_path):
    days = xr.date_range("2001-01-01", periods=360, calendar="360_day", use_cftime=True)
    files = save(
        tmp_path / "m",
        field("daily", per_step(np.arange(360)), days),
        field("monthly", per_step(np.arange(12)), months(1, day=30), lon=LON[::2]),
    )
    table = series(run("regionseries", INPUT=files))
    np.testing.assert_allclose(table.daily, 30 * table.monthly + 14.5)
    yearly = series(run("regionseries", INPUT=files, STEP=2))
    assert yearly.to_dict("records") == [
        pytest.approx({"time": 2001, "daily": 179.5, "monthly": 5.5})
    ]


@pytest.mark.parametrize("land", [np.nan, 0])
@pytest.mark.parametrize("upwards", [False, True])
def test_depth_range_is_weighted_by_thickness(run, tmp_path, land, upwards):
    values = np.tile(DEPTH_M[:, None, None], (1, len(LAT), len(LON)))
    values[2:, :, 4:8], values[:, :, 8:] = land, land
    cube = field("no3", values, months(1), edges=EDGES_M)
    files = save(tmp_path / "m", cube.isel(lev=slice(None, None, -1 if upwards else 1)))
    deep = (10 * 5 + 20 * 20 + 40 * 50 + 30 * 100) / 100
    table = series(run("seasonalindex", INPUT=files, DEPTH_MAX=100))
    assert table.no3.tolist() == pytest.approx([(deep + 15) / 2])


def test_zeros_are_values_where_the_file_marks_its_land(run, tmp_path):
    ice = np.array([np.nan, np.nan, 0, 0, 0, 0, 0, 0, 80, 80])
    files = save(tmp_path / "m", field("siconc", ice, months(1)))
    assert series(run("seasonalindex", INPUT=files)).siconc[0] == pytest.approx(20)
    assert series(run("seasonalindex", INPUT=files, ZEROS=1)).siconc[0] == pytest.approx(80)


@pytest.mark.parametrize(
    ("calendar", "year"), [("360_day", 0), ("noleap", 6197), ("standard", 1999), ("julian", 1)]
)
def test_a_winter_belongs_to_the_year_in_which_it_ends(run, tmp_path, calendar, year):
    cube = field("mld", per_step(np.arange(1, 49)), months(4, year, calendar=calendar))
    # Files whose names are not in the order of time, one of which runs backwards.
    files = save(
        tmp_path / "m", cube.isel(time=slice(30, None)), cube.isel(time=slice(29, None, -1))
    )
    for statistic, first_winter in enumerate([13.5, 16, 11]):
        table = series(
            run("seasonalindex", INPUT=files, SEASON_START=11, SEASON_END=4, STATISTIC=statistic)
        )
        assert table.time.tolist() == [year + 1, year + 2, year + 3]
        np.testing.assert_allclose(table.mld, first_winter + np.array([0, 12, 24]))


def test_a_year_that_lacks_a_month_is_a_gap(run, tmp_path):
    files = save(tmp_path / "m", field("x", per_step(np.arange(36)), months(3)).drop_isel(time=23))
    np.testing.assert_allclose(series(run("seasonalindex", INPUT=files)).x, [5.5, np.nan, 29.5])
    assert series(run("seasonalindex", INPUT=files, MAX_MISSING=1)).x[1] == pytest.approx(17)


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 11), st.integers(0, 2**16))
def test_seasons_equal_a_plain_loop(first, last, skipped, seed):
    time = TimeAxis.from_dates(months(4)[skipped:])
    values = np.random.default_rng(seed).normal(size=len(time))
    length = (last - first) % 12 + 1
    expected = {
        time.years[end]: values[end - length + 1 : end + 1].max()
        for end in range(length - 1, len(time))
        if time.months[end] == last
    }
    windows = Windows.of_season(time, [""], first, last)
    table = windows.table("x", values[windows.steps, None], "max")
    assert dict(zip(table.time, table.x, strict=True)) == expected


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"DEPTH_MAX": 100, "DEPTH": 20}, "not both"),
        ({"DEPTH_MIN": 100}, "DEPTH_MAX must be given"),
        ({"DEPTH_MIN": 900, "DEPTH_MAX": 1000}, "no level from 900 to 1000 m"),
        ({"SEASON_START": 11, "SEASON_END": 4}, "none of the years"),
        ({"NAME": "Time"}, "cannot be called Time"),
        ({"REGIONS": (0, 0, 1, 1)}, "No polygon of .* covers"),
        ({"REGIONS": (-30, 50, -29, 58)}, "no value at all"),
    ],
)
def test_refusals(run, tmp_path, parameters, message):
    values = np.where(LON > -29, 1, np.nan)
    files = save(tmp_path / "m", field("x", values, months(1), edges=EDGES_M))
    if "REGIONS" in parameters:
        parameters = {"REGIONS": polygons(tmp_path / "r.geojson", a=parameters["REGIONS"])}
    with pytest.raises(QgsProcessingException, match=message):
        run("seasonalindex", INPUT=files, OUTPUT=tmp_path / "out.csv", **parameters)
    assert not (tmp_path / "out.csv").exists()


def test_cancelling_writes_nothing(run, tmp_path):
    files = save(tmp_path / "m", field("x", 1, months(1)))
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("regionseries", CancelAt(4), INPUT=files, OUTPUT=tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_memory_does_not_grow_with_the_record(tmp_path, monkeypatch):
    monkeypatch.setattr("shelfsea.algorithms.io.cubes.reading._VALUES_PER_READ", 250_000)
    lon, lat = np.linspace(-40, 0, 60), np.linspace(40, 60, 40)
    files = save(tmp_path / "m", field("x", 1, months(40), lon=lon, lat=lat, edges=EDGES_M))
    peaks = []
    for end in ("2010", "2040"):
        cube = open_cubes(files)[0].between("", end)
        tracemalloc.start()
        regional_means(Slab(cube, range_m=(0, 250)), Regions.of(cube.grid))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The longer record holds 17 MB more. The thread that reads ahead may add a few blocks of 1 MB.
    assert peaks[1] - peaks[0] < 5e6


def test_real_land_that_is_packed_as_0_is_left_out(run, data):
    path = data / "formats" / "Nordic_subset_day1.nc"
    with xr.open_dataset(path) as roms:
        salt = roms.salt[0, -1].values[roms.mask_rho.values > 0.5].mean()
    table = series(run("regionseries", INPUT=[path], VARIABLES="salt,aice"))
    assert [table.salt[0], table.aice[0]] == pytest.approx([salt, 0], rel=1e-3, abs=1e-6)


def test_a_table_takes_new_names_and_groups_only(run, tmp_path):
    files = save(tmp_path / "m", field("x", per_step(np.arange(12)), months(1)))
    given = {"INPUT": files, "TABLE": run("seasonalindex", INPUT=files, GROUP="A")["OUTPUT"]}
    wider = series(run("seasonalindex", **given, STATISTIC=1, NAME="peak"))
    assert wider.to_numpy().tolist() == [pytest.approx([2001, "A", 5.5, 11])]
    assert series(run("seasonalindex", **given, GROUP="B")).group.tolist() == ["A", "B"]
    with pytest.raises(QgsProcessingException, match="already has x"):
        run("seasonalindex", **given, STATISTIC=1)
    with pytest.raises(QgsProcessingException, match="same PERIOD or STEP"):
        run("regionseries", **given)


def test_real_series_equal_xarray(run, data, tmp_path):
    path = next((data / "seine").glob("*-chl_*.nc"))
    with xr.open_dataset(path) as dataset:
        chl = dataset.CHL
        expected = chl.weighted(np.cos(np.radians(chl[chl.dims[1]]))).mean(chl.dims[1:]).values
    out = run("regionseries", INPUT=[path], VARIABLES="CHL", OUTPUT=tmp_path / "out.gpkg")
    np.testing.assert_allclose(table_of(out["OUTPUT"]).CHL, expected, rtol=1e-4)


def test_a_month_that_the_record_barely_touches_is_a_gap():
    january_31_to_march = TimeAxis(np.arange(30.5, 91), "standard")
    table = Steps(january_31_to_march, UNNAMED, "month").table("sst", np.ones((61, 1)))
    assert table.sst.tolist() == pytest.approx([np.nan, 1, 1], nan_ok=True)
