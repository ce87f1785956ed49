"""CF time axes: calendars, epochs, and the month to which a stamp belongs."""

import cftime
import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def with_time(stamps, **attributes):
    dataset = dataset_of({"v": smooth_field(len(stamps), (3, 3))})
    return dataset.assign_coords(time=("time", np.asarray(stamps), attributes))


@pytest.mark.parametrize(
    "calendar",
    [
        "standard",
        "Gregorian",
        "proleptic_gregorian",
        "julian",
        "noleap",
        "365_day",
        "all_leap",
        "360_day",
    ],
)
@pytest.mark.parametrize("year", [1, 2000, 6199])
def test_every_calendar_and_model_year(tmp_path, calendar, year):
    dates = [
        cftime.datetime(year + m // 12, m % 12 + 1, 28, calendar=calendar.lower())
        for m in range(24)
    ]
    units = "hours since 0001-01-01"
    dataset = with_time(cftime.date2num(dates, units), units=units, calendar=calendar)
    (cube,) = open_cubes([save(dataset, tmp_path / "v.nc")])
    assert cube.time.span() == (f"{year:04}-01-28", f"{year + 1:04}-12-28")
    assert cube.time.slots.tolist() == list(range(24))
    assert len(cube.between(f"{year}-03", str(year)).time) == 10


@pytest.mark.parametrize(
    ("stamps", "attributes", "first_year"),
    [
        (np.arange(24) + 0.5, {"units": "months since 1990-01-01"}, 1990),
        (np.arange(24) / 12, {"units": "years since 1990-01-01"}, 1990),
        (30 * np.arange(24) + 15, {"units": "days since 0000-01-01", "calendar": "360_day"}, 0),
        (30.4 * np.arange(24) + 15, {"units": "days since 0000-01-01"}, 0),
        (
            30 * np.arange(1, 25),
            {"units": "days since 1990-01-01", "calendar": "360_day", "bounds": "b"},
            1990,
        ),
        (
            [19900115 + 10000 * (m // 12) + 100 * (m % 12) for m in range(24)],
            {"units": "day as %Y%m%d.%f"},
            1990,
        ),
    ],
)
def test_monthly_steps_fall_in_their_own_months(tmp_path, stamps, attributes, first_year):
    dataset = with_time(stamps, **attributes)
    dataset["b"] = ("time", "ends"), 30 * (np.arange(24)[:, None] + [0, 1])
    time = open_cubes([save(dataset, tmp_path / "v.nc")])[0].time
    assert (12 * (time.years - first_year) + time.months - 1).tolist() == list(range(24))


@pytest.mark.parametrize(
    ("first", "count", "expected"),
    [("2001-02", 24, "2001-01"), ("2001-02", 23, "2001-02"), ("2001-03", 23, "2001-03")],
)
def test_only_months_from_february_to_january_are_stamped_at_their_ends(
    tmp_path, first, count, expected
):
    days = (pd.date_range(first, periods=count, freq="MS") - pd.Timestamp("2001-01-01")).days
    path = save(with_time(days.astype(float), units="days since 2001-01-01"), tmp_path / "v.nc")
    assert api.region_series(path).table.time[0] == expected


@pytest.mark.parametrize("offset", ["-6:00", "-06:00", "-6"])
def test_the_offset_of_an_epoch_is_read(tmp_path, offset):
    dataset = with_time(np.arange(24.0), units=f"hours since 2001-01-01 00:00:00 {offset}")
    (cube,) = open_cubes([save(dataset, tmp_path / "v.nc")])
    assert cube.time.labels()[0] == "2001-01-01T06:00:00"
