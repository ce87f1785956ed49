"""`bloomtiming`, and the indices that take its table."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.indices import bloom
from shelfsea.tests.indices.synthetic import (
    EAST,
    LON,
    WEST,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)
from shelfsea.tests.support import bands_of, qgis_process

YEARS = np.array(
    [
        [1, 1, 1.04, 2, 5, 3, 1, 1, 1, 1, 1, 1],
        [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2],
        [1, 1, 1.06, 3, 4, 7, 1, 1, 1, 2, 1, 1],
    ]
)
COLUMNS = ["bloom_start", "bloom_peak_month", "bloom_peak_value"]


def two_seas(tmp_path):
    """The east blooms a month after the west. `clock` is the number of the step, from 1."""
    values = np.where(LON < -25, per_step(YEARS), per_step(np.roll(YEARS, 1, axis=1)))
    clock = field("clock", per_step(np.arange(1, 37)), months(3, day=1))
    regions = polygons(tmp_path / "r.json", west=WEST, east=EAST)
    files = save(tmp_path / "m", field("intpp", values, months(3)), clock)
    return {"INPUT": files, "REGIONS": regions}


def test_start_peak_and_maps(tmp_path):
    outputs = {"OUTPUT_MAP": tmp_path / "m.tif", "OUTPUT_REPORT": tmp_path / "r.html"}
    out = qgis_process("bloomtiming", **two_seas(tmp_path), OUTPUT=tmp_path / "b.csv", **outputs)
    table = series(out).set_index("region")
    np.testing.assert_allclose(table.loc["west", COLUMNS], [[4, 5, 5], [np.nan] * 3, [3, 6, 7]])
    np.testing.assert_allclose(table.loc["east", COLUMNS], [[5, 6, 5], [np.nan] * 3, [4, 7, 7]])
    maps = np.array(list(bands_of(out["OUTPUT_MAP"]).values()))
    np.testing.assert_allclose(maps[:, 0, [0, -1]].T, [[3.5, 5.5, 6, 2 / 3], [4.5, 6.5, 6, 2 / 3]])
    assert "2 of 6 rows are gaps" in outputs["OUTPUT_REPORT"].read_text()


def test_the_median_of_the_run(run, tmp_path, monkeypatch):
    monkeypatch.setattr(bloom, "_VALUES_PER_MEDIAN", 1000)
    out = run("bloomtiming", **two_seas(tmp_path), MEDIAN=1, OUTPUT_MAP=tmp_path / "m.tif")
    # The run's median is 2, which the second year only equals.
    np.testing.assert_allclose(series(out).bloom_start, [6, np.nan, 5, 5, np.nan, 4])
    np.testing.assert_allclose(bands_of(out["OUTPUT_MAP"])["bloom_start"][0, [0, -1]], [4.5, 5.5])


@pytest.mark.parametrize(("year_start", "year", "start"), [(7, 2001, 12), (9, 2002, 0)])
def test_a_bloom_across_the_new_year(run, tmp_path, year_start, year, start):
    values = np.ones(24)
    values[11:14] = 2, 3, 4
    files = save(tmp_path / "m", field("chl", per_step(values), months(2)))
    out = run("bloomtiming", INPUT=files, YEAR_START=year_start)
    assert series(out).to_numpy().tolist() == [pytest.approx([year, start, start + 2, 4])]
    mean = series(run("seasonalindex", INPUT=files, BLOOM=out["OUTPUT"]))
    assert mean.to_numpy().tolist() == [pytest.approx([year, 3])]


def test_daily_data_are_averaged_by_month(run, tmp_path):
    days = xr.date_range("2001-01-01", periods=365, calendar="noleap", use_cftime=True)
    values = YEARS[0][days.month - 1]
    values[3:5] += 0.9, -0.9
    files = save(tmp_path / "m", field("chl", per_step(values), days))
    out = run("bloomtiming", INPUT=files, OUTPUT_MAP=tmp_path / "m.tif")
    np.testing.assert_allclose(series(out)[COLUMNS], [[4, 5, 5]])
    assert bands_of(out["OUTPUT_MAP"])["bloom_start"][0, 0] == 4


@pytest.mark.parametrize("suffix", ["csv", "gpkg"])
def test_each_region_and_year_has_its_own_window(run, tmp_path, suffix):
    seas = two_seas(tmp_path)
    table = run("bloomtiming", **seas, GROUP="A", OUTPUT=tmp_path / f"b.{suffix}")["OUTPUT"]
    expected = [5.5, np.nan, 29.5, 4.5, np.nan, 28.5]
    added = series(run("seasonalindex", **seas, VARIABLE="clock", BLOOM=table, TABLE=table))
    assert list(added) == ["time", "group", "region", *COLUMNS, "clock"]
    np.testing.assert_allclose(added.clock, expected)
    basin = series(run("seasonalindex", INPUT=seas["INPUT"], VARIABLE="clock", BLOOM=table))
    np.testing.assert_allclose(basin.clock, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"group": ["A", "B"]}, "blooms of A, B. Set GROUP"),
        ({"region": ["north", "north"]}, "no bloom for west, east"),
        ({"time": [2001, 2001]}, "different values of bloom_start"),
        ({"time": [1901, 1902]}, "none of the years"),
        ({"time": ["2001-01", "2001-02"]}, "not a bloom table"),
        ({"bloom_start": [95, 110]}, "whole months"),
    ],
)
def test_a_wrong_bloom_table_is_refused(run, tmp_path, change, message):
    rows = {"time": [2001, 2002], "bloom_start": [3, 4], "bloom_peak_month": [5, 5]}
    pd.DataFrame(rows | change).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(QgsProcessingException, match=message):
        run("seasonalindex", **two_seas(tmp_path), VARIABLE="clock", BLOOM=tmp_path / "b.csv")


def test_a_bloom_that_moves_links_no_indices_once_the_seasons_are_removed():
    random, time = np.random.default_rng(0), months(100)
    peaks = random.integers(4, 8, 100)
    blooms = pd.DataFrame(
        {"time": 2001 + np.arange(100), "bloom_start": 3, "bloom_peak_month": peaks}
    )
    cubes = [
        field("v", per_step(np.tile(np.arange(12), 100) + random.normal(size=1200)), time)
        for _ in "ab"
    ]

    def correlation(**keywords):
        tables = [
            api.seasonal_index(cube, bloom=blooms, name="v", **keywords).table for cube in cubes
        ]
        return tables[0].v.corr(tables[1].v)

    assert correlation() > 0.4
    assert abs(correlation(remove_seasons=True)) < 0.2


def test_removing_the_seasons_keeps_a_signal_that_moves_the_bloom():
    anomaly = np.random.default_rng(0).normal(size=100)
    start = 4 - np.sign(anomaly.round()).astype(int)
    blooms = {"time": 2001 + np.arange(100), "bloom_start": start, "bloom_peak_month": start}
    cube = field("v", per_step(anomaly.repeat(12)), months(100))
    found = api.seasonal_index(cube, bloom=pd.DataFrame(blooms), name="v", remove_seasons=True)
    np.testing.assert_allclose(found.table.v, anomaly, atol=1e-5)
