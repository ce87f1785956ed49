"""Names of files with numbers that are no dates, and dates that are easily misread."""

import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

MONTHS = pd.date_range("2001-01-01", periods=24, freq="MS")
DAYS = pd.date_range("2020-12-17", periods=24)
FIELD = smooth_field(24, (3, 3))


def cubes_named(folder, names):
    for number, name in enumerate(names):
        path = folder / f"{name}.tif"
        path.parent.mkdir(exist_ok=True)
        save_raster(path, FIELD[number], lon_lat((3, 3)))
    return open_cubes([folder / "**" / "*.tif"])


def with_time(stamps, units):
    dataset = dataset_of({"v": FIELD[: len(stamps)]})
    return dataset.assign_coords(time=("time", np.asarray(stamps, float), {"units": units}))


@pytest.mark.parametrize(
    ("names", "first", "last"),
    [
        (MONTHS.strftime("sst_v2.1_%Y%m"), "2001-01", "2002-12"),
        ([f"sst_rcp8.5_{year}" for year in range(2020, 2044)], "2020", "2043"),
        (MONTHS.strftime("%Y/sst_%m"), "2001-01", "2002-12"),
        ([f"out_{1200 * step:06}" for step in range(24)], "0", "23"),
    ],
)
def test_versions_scenarios_and_step_numbers_are_no_dates(tmp_path, names, first, last):
    (cube,) = cubes_named(tmp_path, names)
    labels = cube.time.labels()
    assert (len(labels), labels[0][: len(first)], labels[-1][: len(last)]) == (24, first, last)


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


@pytest.mark.parametrize(
    ("first", "count", "expected"),
    [("2001-02", 24, "2001-01"), ("2001-02", 23, "2001-02"), ("2001-03", 23, "2001-03")],
)
def test_only_months_from_february_to_january_are_stamped_at_their_ends(
    tmp_path, first, count, expected
):
    days = (pd.date_range(first, periods=count, freq="MS") - MONTHS[0]).days
    path = save(with_time(days, "days since 2001-01-01"), tmp_path / "v.nc")
    assert api.region_series(path).table.time[0] == expected


@pytest.mark.parametrize("offset", ["-6:00", "-06:00", "-6"])
def test_the_offset_of_an_epoch_is_read(tmp_path, offset):
    dataset = with_time(range(24), f"hours since 2001-01-01 00:00:00 {offset}")
    (cube,) = open_cubes([save(dataset, tmp_path / "v.nc")])
    assert cube.time.labels()[0] == "2001-01-01T06:00:00"
