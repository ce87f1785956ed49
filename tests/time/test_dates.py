"""Dates in names, text and numbers, held against the dates that they were written from."""

import cftime
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.dates import AmbiguousOrder
from shelfsea.algorithms.io.name_dates import UnreadDates, dates_in, without_dates
from shelfsea.algorithms.io.series import read_series
from shelfsea.algorithms.io.time_fields import usual_time_fields

DAY_NAMES = (
    *("sst_%Y%m%d", "sst_%Y-%m-%d_4km", "%Y_%m_%d_no3", "X%Y.%m.%d", "sst_%d.%m.%Y", "t_%d%m%Y"),
    *("t_%m-%d-%Y_10m", "A%Y%j.L3m", "MOD.A%Y%j.h17v03.061", "sst_%Y_doy%j", "sst_%d%b%Y"),
    *("run20190304_sst_%Y%m%d", "sst_%Y%m%d_20990101", "%Y%m%d090000-L4-v02.0", "o_y%Ym%md%d"),
    *("sst_v3.1_%Y%m%d", "o2_10_%Y_%m_%d", "s_%d_%m_%Y_%d_%m_%Y"),
    *("sst_%Y%m%dT000000Z", "%B %d, %Y", "A%Y%j%Y%j.L3m", "s_%Y-%m-%d_%Y-%m-%d", "%Y/%m/%d/sst"),
)


@given(
    st.dates(pd.Timestamp("1950").date(), pd.Timestamp("2090").date()), st.sampled_from(DAY_NAMES)
)
def test_names_of_days_give_their_days_and_one_variable(first, form):
    days = pd.date_range(first, periods=16)
    names = list(days.strftime(form))
    assert dates_in(names).time.labels() == list(days.strftime("%Y-%m-%d"))
    assert len(set(map(without_dates, names))) == 1


@pytest.mark.parametrize(
    "form",
    [
        "s_%Y%m",
        "s_%Y_%m_4km",
        "s_%m-%Y",
        "s_%b%Y",
        "s_%Y_%B",
        "s_y%Ym%m",
        "s_01-%m-%Y",
        "s_10_%Y_%m",
    ],
)
def test_names_of_months(form):
    months = pd.date_range("2011-11", periods=15, freq="MS")
    names = list(months.strftime(form))
    time = dates_in(names).time
    assert (list(time.years), list(time.months)) == (list(months.year), list(months.month))
    assert len(set(map(without_dates, names))) == 1


@pytest.mark.parametrize("form", ["s_%Y%m%d%H", "s_%Y%m%d_%H", "s_%Y-%m-%dT%H%M", "%d.%m.%Y_%Hh"])
def test_names_of_hours(form):
    hours = pd.date_range("2011-11-29", periods=15, freq="6h")
    assert dates_in(list(hours.strftime(form))).time.labels() == [h.isoformat() for h in hours]


@pytest.mark.parametrize(
    ("names", "error"),
    [
        (["s_01.02.2021", "s_02.02.2021", "s_03.02.2021"], AmbiguousOrder),
        (["s_13.02.2021", "s_02.13.2021"], UnreadDates),
        (["s_17.12.20", "s_18.12.20"], UnreadDates),
        (["s_201211", "s_201212", "s_201213"], UnreadDates),
        (["s_2001_w01", "s_2001_w02"], UnreadDates),
        (["s_2001_12", "s_2001_13"], UnreadDates),
        (["s_20010101", "s_20011301"], UnreadDates),
        (["rain.2001.01.1", "rain.2001.01.2", "rain.2001.02.1"], UnreadDates),
        (["s_20010101_01", "s_20010101_02", "s_20010102_01"], UnreadDates),
        (list(pd.date_range("2001", periods=24, freq="MS").strftime("s_%y%m")), UnreadDates),
        (["s_20010101", "s"], UnreadDates),
    ],
)
def test_names_that_leave_doubt_are_not_read(names, error):
    with pytest.raises(error):
        dates_in(names)


@pytest.mark.parametrize("form", ["step_{}", "step_{:06}", "sst_2000m_{}", "Band {}"])
def test_numbered_names_have_no_dates(form):
    assert dates_in([form.format(number) for number in range(1, 2100, 7)]) is None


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


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%y", "%Y%m%d"])
def test_dates_under_another_name_are_not_passed_over(form):
    table = pd.DataFrame({"sampled": DAYS.strftime(form), "x": range(60)})
    with pytest.raises(InputError, match="sampled seems to hold dates"):
        read_series(table, "t", ["x"])
    assert not read_series(table[["x"]], "t", ["x"])[0].time.is_dated
