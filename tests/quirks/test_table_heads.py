"""Rows of units that change what a table means, and time fields in unusual forms."""

import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.io.sample_tables import coordinate_fields
from shelfsea.algorithms.io.tables import as_table
from shelfsea.algorithms.positions import parse_positions

MONTHS = pd.date_range("2001-01-01", periods=36, freq="MS")
DAYS = (MONTHS - MONTHS[0]).days


def series_file(folder, head, times, name="series.csv"):
    rows = "".join(f"{time},{number % 7}.5\n" for number, time in enumerate(times))
    (folder / name).write_text(f"{head}\n{rows}")
    return folder / name


@pytest.mark.parametrize(
    ("head", "times"),
    [
        ("time,v\ndays since 2001-01-01,m", DAYS),
        ("time,v\nseconds since 2001-01-01T00:00:00Z,fathoms", 86400 * DAYS),
        ("date,v\n20d,14n", MONTHS.date),
        ("time,v\nUTC,% dry weight", MONTHS.date),
        ("date,v", MONTHS.strftime("%Y.%m")),
        ("Buoy,M5,Latitude,51.7\nyear,month,day,v", MONTHS.strftime("%Y,%m,%d")),
    ],
)
def test_the_months_are_found(tmp_path, head, times):
    found = api.join_series([series_file(tmp_path, head, times)]).table
    assert found.time.tolist() == MONTHS.strftime("%Y-%m").tolist()
    assert found.v[:2].tolist() == [0.5, 1.5]


def test_the_zone_in_a_row_of_units_is_read(tmp_path):
    hours = pd.date_range("2001-01-01 10:00", periods=30, freq="h")
    found = api.join_series([series_file(tmp_path, "time,v\nUTC+10,m", hours)]).table
    assert pd.Timestamp(found.time[0]) == pd.Timestamp("2001-01-01 00:00")


@pytest.mark.parametrize(
    ("head", "times"),
    [
        ("Month,v", MONTHS.strftime("%b-%y")),
        ("period,v", MONTHS.strftime("%YM%m")),
        ("Jahr,Monat,v", MONTHS.strftime("%Y,%m")),
        ("decimal_year,v", 2001 + np.arange(36) / 12),
    ],
)
def test_months_in_another_field_do_not_become_plain_steps(tmp_path, head, times):
    with pytest.raises(api.InputError, match="seems to hold dates"):
        api.causal_discovery(series_file(tmp_path, head, times), fields=["v", "field_1"])


@pytest.mark.parametrize("units", ["degrees_west,degrees_south", "°W,°S", "degW,deg S"])
def test_a_row_of_units_may_count_positions_west_and_south(tmp_path, units):
    path = tmp_path / "grabs.csv"
    path.write_text(f"lon,lat,mud\n{units},%\n3.5,54,1\n3.6,54.1,2\n", "utf-8")
    table = as_table(path)
    x, y = (table.rows[field] for field in coordinate_fields(table.fields))
    assert parse_positions(x, y).tolist() == [[-3.5, -3.6], [-54, -54.1]]
    assert table.field("lon") == x.name


@pytest.mark.parametrize(
    "head",
    [
        "Longitude (degrees),Latitude (degrees)",
        "lon [decimal degrees],lat [DEGREES]",
        "lon (degs),lat (degs)",
        "lon (°E/°W),lat (°N/°S)",
        "lon (negative = W),lat (negative South)",
        "lon,lat\ndegrees,degrees",
    ],
)
def test_plain_degrees_count_east_and_north(tmp_path, head):
    (tmp_path / "grabs.csv").write_text(f"{head}\n3.5,54\n3.6,54.1\n", "utf-8")
    x, y = (column for _, column in as_table(tmp_path / "grabs.csv").rows.items())
    assert parse_positions(x, y).tolist() == [[3.5, 3.6], [54, 54.1]]


def test_a_buoy_without_a_sensor_has_gaps_there(tmp_path):
    head = "#YY MM DD hh mm WDIR WVHT PRES DEWP\n#yr mo dy hr mn degT m hPa degC\n"
    rows = "".join(f"2019 01 01 0{hour} 50 99 99.00 999.0 999.0\n" for hour in range(5))
    (tmp_path / "buoy.txt").write_text(head + rows)
    counts = as_table(tmp_path / "buoy.txt").rows.count()
    assert counts[["WDIR", "WVHT", "PRES", "DEWP"]].tolist() == [5, 0, 5, 0]
