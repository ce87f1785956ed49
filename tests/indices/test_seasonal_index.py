"""`seasonalindex`. Its windows from a bloom table are in test_bloom.py."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from shelfsea.algorithms.indices.periods import Windows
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
