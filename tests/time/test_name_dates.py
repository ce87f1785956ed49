"""Dates in the names of files, held against the dates that they were written from."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.dates import AmbiguousOrder
from shelfsea.algorithms.io.name_dates import UnreadDates, dates_in, without_dates
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.synthetic import smooth_field

DAY_NAMES = (
    *("sst_%Y%m%d", "sst_%Y-%m-%d_4km", "%Y_%m_%d_no3", "X%Y.%m.%d", "sst_%d.%m.%Y", "t_%d%m%Y"),
    *("t_%m-%d-%Y_10m", "A%Y%j.L3m", "MOD.A%Y%j.h17v03.061", "sst_%Y_doy%j", "sst_%d%b%Y"),
    *("run20190304_sst_%Y%m%d", "sst_%Y%m%d_20990101", "%Y%m%d090000-L4-v02.0", "o_y%Ym%md%d"),
    *("sst_v3.1_%Y%m%d", "o2_10_%Y_%m_%d", "s_%d_%m_%Y_%d_%m_%Y"),
    *("sst_%Y%m%dT000000Z", "%B %d, %Y", "A%Y%j%Y%j.L3m", "s_%Y-%m-%d_%Y-%m-%d", "%Y/%m/%d/sst"),
)


def check_names_of_days(first, form):
    days = pd.date_range(first, periods=16)
    names = list(days.strftime(form))
    assert dates_in(names).time.labels() == list(days.strftime("%Y-%m-%d"))
    assert len(set(map(without_dates, names))) == 1


@pytest.mark.parametrize("form", DAY_NAMES)
def test_names_of_days_give_their_days_and_one_variable(form):
    check_names_of_days("2011-12-24", form)


@given(st.dates(date(1950, 1, 1), date(2090, 1, 1)), st.sampled_from(DAY_NAMES))
def test_names_of_days_may_start_on_any_date(first, form):
    check_names_of_days(first, form)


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


MONTHS = pd.date_range("2001-01-01", periods=24, freq="MS")
DAYS = pd.date_range("2020-12-17", periods=24)
FIELD = smooth_field(24, (3, 3))


def cubes_named(folder, names):
    for number, name in enumerate(names):
        path = folder / f"{name}.tif"
        path.parent.mkdir(exist_ok=True)
        save_raster(path, FIELD[number], lon_lat((3, 3)))
    return open_cubes([folder / "**" / "*.tif"])


@pytest.mark.parametrize(
    ("names", "periods"),
    [
        (MONTHS.strftime("sst_v2.1_%Y%m"), MONTHS.strftime("%Y-%m")),
        ([f"sst_rcp8.5_{year}" for year in range(2020, 2044)], range(2020, 2044)),
        (MONTHS.strftime("%Y/sst_%m"), MONTHS.strftime("%Y-%m")),
        ([f"out_{1200 * step:06}" for step in range(24)], range(24)),
    ],
)
def test_versions_scenarios_and_step_numbers_are_no_dates(tmp_path, names, periods):
    (cube,) = cubes_named(tmp_path, names)
    for label, period in zip(cube.time.labels(), periods, strict=True):
        assert f"{label}-".startswith(f"{period}-")


@pytest.mark.parametrize(
    "names",
    [
        MONTHS.strftime("sst_%m_%y"),
        MONTHS.strftime("sst_%y-%m"),
        DAYS.strftime("sst_%m_%d"),
        [f"sst_{day.timestamp():.0f}" for day in DAYS],
    ],
)
def test_dates_that_cannot_be_read_do_not_become_plain_steps(tmp_path, names):
    with pytest.raises(api.InputError, match="Dates seem to be in the names"):
        cubes_named(tmp_path, names)


def test_two_depths_with_numbered_steps_are_two_variables(tmp_path):
    names = [f"temp_{depth}_{step:02}" for depth in (10, 50) for step in range(1, 13)]
    assert [cube.name for cube in cubes_named(tmp_path, names)] == ["temp_10", "temp_50"]
