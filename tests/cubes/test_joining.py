"""Which files are joined into one series, and in what order."""

import numpy as np
import pandas as pd
import pytest

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(24, (5, 7), (1, 1))
FIELD[:, 0, :2] = np.nan


def test_overlapping_steps_count_once_and_missing_ones_are_gaps(tmp_path):
    clean = dataset_of({"v": FIELD})
    for name, steps in {"a": slice(0, 10), "b": slice(7, 15), "c": slice(20, 24)}.items():
        save(clean.isel(time=steps), tmp_path / f"{name}.nc")
    (cube,) = open_cubes([tmp_path / "*.nc"])
    kept = [*range(15), *range(20, 24)]
    assert cube.time.slots.tolist() == kept
    np.testing.assert_array_equal(cube.read_level(), FIELD[kept].reshape(len(kept), -1))


def test_undated_files_follow_their_names(tmp_path):
    for part, number in enumerate([2, 9, 10]):
        steps = dataset_of({"v": FIELD[8 * part : 8 * part + 8]}).drop_vars("time")
        save(steps, tmp_path / f"run_{number}.nc")
    (cube,) = open_cubes([tmp_path])
    np.testing.assert_array_equal(cube.read_level(), FIELD.reshape(24, -1))
    assert not cube.time.is_dated


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d * 2, "different values for 2001-01-24"),
        (lambda d: d.assign_coords(lon=d.lon + 1), "their grids differ"),
        (lambda d: d.assign(v=d.v.assign_attrs(units="K")), r"units differ \(degC and K\)"),
        (lambda d: d.convert_calendar("noleap"), "their calendars differ"),
    ],
)
def test_files_of_different_series_are_not_joined(tmp_path, change, message):
    clean = dataset_of({"v": FIELD})
    clean.v.attrs["units"] = "degC"
    save(clean, tmp_path / "a.nc")
    save(change(clean), tmp_path / "b.nc")
    with pytest.raises(InputError, match=message):
        open_cubes([tmp_path])[0].read_level()


def test_a_file_that_is_no_series_is_not_dropped_from_one(tmp_path):
    cube = dataset_of({"sst": smooth_field(40)})
    save(cube.isel(time=slice(20)), tmp_path / "a.nc")
    save(cube.isel(time=slice(20, None)).expand_dims(wavelength=[1, 2]), tmp_path / "b.nc")
    with pytest.raises(InputError, match=r"sst in b\.nc is not a gridded series"):
        open_cubes([tmp_path])


@pytest.mark.parametrize("years", [1, 8])
def test_monthly_and_daily_files_without_bounds_are_not_joined(tmp_path, years):
    monthly = dataset_of({"sst": smooth_field(12 * years, (3, 3))}, "MS")
    for year, cube in monthly.groupby("time.year"):
        save(cube, tmp_path / f"{year}.nc")
    daily = dataset_of({"sst": smooth_field(60, (3, 3))})
    save(daily.assign_coords(time=pd.date_range("2010", periods=60)), tmp_path / "2010.nc")
    with pytest.raises(InputError, match="their steps last 1 and 31 days"):
        open_cubes([tmp_path])


def test_files_of_different_depths_are_not_taken_for_repeats(tmp_path):
    cube = dataset_of({"t": smooth_field(10)})
    for depths in ([1.0, 5], [20.0, 40]):
        deep = cube.expand_dims(depth=depths, axis=1)
        deep.depth.attrs["units"] = "m"
        save(deep, tmp_path / f"{depths[0]:.0f}m.nc")
    with pytest.raises(InputError, match="different levels"):
        open_cubes([tmp_path])


def test_files_of_one_calendar_month_each_are_joined_beside_a_static_twin(tmp_path):
    monthly = dataset_of({"sst": smooth_field(66, (3, 3))}, "MS")
    for name, (_, cube) in zip("abcdefghijkl", monthly.groupby("time.month"), strict=True):
        save(cube, tmp_path / f"{name}.nc")
    save(monthly.mean("time"), tmp_path / "mean.nc")
    assert len(open_cubes([tmp_path])[0].time) == 66
