"""Sets of files and tables that would be joined or read wrongly without a word."""

import sqlite3
from contextlib import closing

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.series_time import parse_times
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def test_a_file_that_is_no_series_is_not_dropped_from_one(tmp_path):
    cube = dataset_of({"sst": smooth_field(40)})
    save(cube.isel(time=slice(20)), tmp_path / "a.nc")
    save(cube.isel(time=slice(20, None)).expand_dims(wavelength=[1, 2]), tmp_path / "b.nc")
    with pytest.raises(api.InputError, match=r"sst in b\.nc is not a gridded series"):
        open_cubes([tmp_path])


@pytest.mark.parametrize("years", [1, 8])
def test_monthly_and_daily_files_without_bounds_are_not_joined(tmp_path, years):
    monthly = dataset_of({"sst": smooth_field(12 * years, (3, 3))}, "MS")
    for year, cube in monthly.groupby("time.year"):
        save(cube, tmp_path / f"{year}.nc")
    daily = dataset_of({"sst": smooth_field(60, (3, 3))})
    save(daily.assign_coords(time=pd.date_range("2010", periods=60)), tmp_path / "2010.nc")
    with pytest.raises(api.InputError, match="their steps last 1 and 31 days"):
        open_cubes([tmp_path])


def test_files_of_different_depths_are_not_taken_for_repeats(tmp_path):
    cube = dataset_of({"t": smooth_field(10)})
    for depths in ([1.0, 5], [20.0, 40]):
        deep = cube.expand_dims(depth=depths, axis=1)
        deep.depth.attrs["units"] = "m"
        save(deep, tmp_path / f"{depths[0]:.0f}m.nc")
    with pytest.raises(api.InputError, match="different levels"):
        open_cubes([tmp_path])


def test_land_of_0_stays_land_when_each_file_is_packed_anew(tmp_path):
    field = 10 + smooth_field(60)
    field[:, :4] = 0
    cube = dataset_of({"sst": field})
    for part in range(3):
        packing = {
            "dtype": "i2",
            "scale_factor": 7e-4,
            "add_offset": 6.1 + part,
            "_FillValue": -32768,
        }
        steps = cube.isel(time=slice(20 * part, 20 * part + 20))
        save(steps, tmp_path / f"{part}.nc", encoding={"sst": packing})
    means = api.region_series(tmp_path).table.sst
    np.testing.assert_allclose(means, field[:, 4:].mean(axis=(1, 2)), atol=1e-3)
    assert api.length_scales(tmp_path).lengths[..., :4, :].isnull().all()


@pytest.mark.parametrize("name", ["YY", "year"])
def test_two_digit_years_run_on_past_2000(name):
    fields = pd.DataFrame({name: [98, 99, 0, 1], "month": 1})
    assert parse_times(fields, "table")[:, 0].tolist() == [1998, 1999, 2000, 2001]


def test_yymmdd_is_not_taken_for_a_spreadsheets_day_numbers():
    stamps = pd.date_range("2005-01-15", periods=90).strftime("%y%m%d").astype(int)
    with pytest.raises(api.InputError, match="look like dates"):
        parse_times(pd.DataFrame({"date": stamps}), "table")


def test_degrees_are_not_read_without_their_minutes():
    stations = pd.DataFrame({"Lat_deg": [0], "Lat_min": [20.5], "Lon_deg": [11], "Lon_min": [3.0]})
    with pytest.raises(api.InputError, match="degrees and minutes"):
        api.stations(dataset_of({"sst": smooth_field()}), existing=stations)


def test_cloudy_cells_are_not_left_out_silently():
    field = smooth_field()
    field[40:, :7] = np.nan
    warnings = api.length_scales(dataset_of({"chl": field})).log.warnings
    assert any("chl: 50% of the cells have values in under half" in text for text in warnings)


def test_numbered_months_that_share_a_season_are_pointed_out():
    step = np.arange(1, 241)
    values = np.random.default_rng(0).normal(size=(2, 240)) + 2 * np.sin(step * np.pi / 6)
    table = pd.DataFrame({"time": step, "a": values[0], "b": values[1]})
    found = api.causal_discovery(table, fields=["a", "b"])
    assert any("share a cycle of 12 steps" in text for text in found.log.warnings)


def test_saved_edits_of_an_open_geopackage_survive_a_script(tmp_path):
    path, table = tmp_path / "study.gpkg", pd.DataFrame([[1, 2, 3]], columns=["63", "125", "250"])
    gpd.GeoDataFrame({"n": [1]}, geometry=gpd.points_from_xy([0], [0]), crs=4326).to_file(
        path, layer="old"
    )
    with closing(sqlite3.connect(path)) as editor:
        editor.executescript("PRAGMA journal_mode=WAL; CREATE TABLE edits AS SELECT 7 AS n")
        api.grain_size(table, unit="um", output=path)
        with closing(sqlite3.connect(path)) as reader:
            assert reader.execute("SELECT n FROM edits").fetchall() == [(7,)]


@pytest.mark.parametrize(
    ("name", "years", "first"),
    [
        ("year", [*range(40), *range(41, 100)], 0),
        ("YY", [*range(1, 151)], 1),
        ("YY", [*range(48, 100), *range(24)], 1948),
        ("year", [96, 97, 98, 99, 1, 2], 1996),
    ],
)
def test_a_models_years_are_told_from_years_of_two_digits(name, years, first):
    found = parse_times(pd.DataFrame({name: years}), "table")[:, 0]
    assert found[0] == first
    assert (np.diff(found) > 0).all()


def test_files_of_one_calendar_month_each_are_joined_beside_a_static_twin(tmp_path):
    monthly = dataset_of({"sst": smooth_field(66, (3, 3))}, "MS")
    for name, (_, cube) in zip("abcdefghijkl", monthly.groupby("time.month"), strict=True):
        save(cube, tmp_path / f"{name}.nc")
    save(monthly.mean("time"), tmp_path / "mean.nc")
    assert len(open_cubes([tmp_path])[0].time) == 66
