"""`regionseries`."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr

from shelfsea.algorithms.indices.means import Slab, regional_means
from shelfsea.algorithms.indices.periods import UNNAMED, Steps
from shelfsea.algorithms.indices.regions import Regions
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.indices.synthetic import (
    EAST,
    EDGES_M,
    LON,
    WEST,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)
from shelfsea.tests.support import qgis_process, table_of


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
