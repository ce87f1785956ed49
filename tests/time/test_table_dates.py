"""Dates in the fields of tables, held against the dates that they were written from."""

import cftime
import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.causal.numbered_seasons import with_seasons
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.series import read_series
from shelfsea.algorithms.io.series_time import parse_times
from shelfsea.algorithms.io.time_fields import usual_time_fields
from shelfsea.algorithms.timeaxis import TimeAxis


def time_of(**fields):
    table = pd.DataFrame(fields).assign(x=lambda rows: np.arange(len(rows)))
    (series,) = read_series(table, "t", ["x"], usual_time_fields(list(table)))
    assert series.values.ravel().tolist() == table.x.tolist()
    return series.time


HOURS = pd.date_range("1996-10-26", periods=60, freq="h")
LOCAL = HOURS.tz_localize("UTC").tz_convert("Europe/Berlin")


@pytest.mark.parametrize(
    "fields",
    [
        {"time": HOURS},
        {"time": LOCAL},
        {"time": HOURS.to_period()},
        {"time": [cftime.datetime(*hour.timetuple()[:4]) for hour in HOURS]},
        {"time (UTC)": HOURS.strftime("%Y-%m-%dT%H:%M:%SZ")},
        {"Date/Time": LOCAL.strftime("%Y-%m-%dT%H:%M%z")},
        {"Timestamp": LOCAL.tz_convert("America/St_Johns").astype(str)},
        {"Date Time (GMT+02:00)": (HOURS + pd.Timedelta("2h")).strftime("%m/%d/%Y %I:%M %p")},
        {"Date": HOURS.strftime("%d.%m.%Y"), "Time": HOURS.strftime("%H:%M")},
        {"date": HOURS.strftime("%Y%m%d%H").astype(int)},
        {"time_utc": HOURS.strftime("%Y%m%d%H%M")},
        {"#YY": HOURS.year - 1900, "MM": HOURS.month, "DD": HOURS.day, "hh": HOURS.hour, "mm": 0},
    ],
)
def test_every_spelling_of_hours_across_a_change_of_clocks(fields):
    assert time_of(**fields).labels() == [hour.isoformat() for hour in HOURS]


DAYS = pd.date_range("2004-02-20", periods=60)


@pytest.mark.parametrize(
    "fields",
    [
        {"time": DAYS.tz_localize("Europe/Berlin")},
        {"date": DAYS.strftime("%Y%j").astype(int)},
        {"time (days since 2004-02-20)": np.arange(60)},
        {"time (s)": 5, "year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
        {"Year": DAYS.year, "DOY": DAYS.dayofyear},
    ],
)
def test_days_keep_their_local_dates(fields):
    assert time_of(**fields).labels() == list(DAYS.strftime("%Y-%m-%d"))


def test_cftime_dates_keep_their_calendar():
    time = time_of(time=[cftime.datetime(1, month, 16, calendar="360_day") for month in (1, 2, 3)])
    assert (time.calendar, time.step_days) == ("360_day", 30)


def test_millimetres_are_no_month():
    assert usual_time_fields(["year", "mm"]) == ["year"]


@pytest.mark.parametrize(
    "numbers", [[20010101, 20011301], [1e9, 1e9 + 3600], [36526, 36527], [990101, 990131]]
)
def test_numbers_that_look_like_dates_are_not_plain_steps(numbers):
    with pytest.raises(InputError, match="look like dates"):
        time_of(time=numbers)


def test_yymmdd_is_not_taken_for_a_spreadsheets_day_numbers():
    stamps = pd.date_range("2005-01-15", periods=90).strftime("%y%m%d").astype(int)
    with pytest.raises(InputError, match="look like dates"):
        parse_times(pd.DataFrame({"date": stamps}), "table")


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%y", "%Y%m%d"])
def test_dates_under_another_name_are_not_passed_over(form):
    table = pd.DataFrame({"sampled": DAYS.strftime(form), "x": range(60)})
    with pytest.raises(InputError, match="sampled seems to hold dates"):
        read_series(table, "t", ["x"])
    assert not read_series(table[["x"]], "t", ["x"])[0].time.is_dated


@pytest.mark.parametrize("name", ["YY", "year"])
def test_two_digit_years_run_on_past_2000(name):
    fields = pd.DataFrame({name: [98, 99, 0, 1], "month": 1})
    assert parse_times(fields, "table")[:, 0].tolist() == [1998, 1999, 2000, 2001]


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


@pytest.mark.parametrize(("steps", "period"), [(240, 12), (520, 365.25 / 7), (3600, 360)])
def test_the_season_of_numbered_steps_is_removed(steps, period):
    step = np.arange(1, steps + 1)
    values = np.random.default_rng(0).normal(size=(2, steps)) + np.sin(2 * np.pi * step / period)
    table = pd.DataFrame({"time": step, "a": values[0], "b": values[1]})
    found = api.causal_discovery(table, fields=["a", "b"], alpha=0.001)
    assert any(f"share a cycle of {period:.0f} steps" in text for text in found.log.warnings)
    assert not found.links.significant.any()
    kept = api.causal_discovery(table, fields=["a", "b"], alpha=0.001, anomaly="trend").links
    assert kept.significant[kept.source != kept.target].any()


def test_a_season_is_sought_in_every_member_and_never_in_years():
    season = np.sin(np.arange(240) * np.pi / 6)[:, None]
    members = np.random.default_rng(0).normal(size=(2, 240, 2)) + season
    members[0, 24:] = np.nan
    assert with_seasons(TimeAxis.undated(240), members).is_dated
    assert not with_seasons(TimeAxis(np.arange(1850.0, 2090)), members).is_dated


MONTHS = pd.date_range("2001-01-01", periods=36, freq="MS")
ELAPSED_DAYS = (MONTHS - MONTHS[0]).days


def series_file(folder, head, times):
    rows = "".join(f"{time},{number % 7}.5\n" for number, time in enumerate(times))
    (path := folder / "series.csv").write_text(f"{head}\n{rows}")
    return path


@pytest.mark.parametrize(
    ("head", "times"),
    [
        ("time,v\ndays since 2001-01-01,m", ELAPSED_DAYS),
        ("time,v\nseconds since 2001-01-01T00:00:00Z,fathoms", 86400 * ELAPSED_DAYS),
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
    with pytest.raises(InputError, match="seems to hold dates"):
        api.causal_discovery(series_file(tmp_path, head, times), fields=["v", "field_1"])
