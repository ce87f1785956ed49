"""Anomalies against plain pandas and plain least squares."""

import cftime
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.anomalies import anomalies, automatic_method
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.networks import plain

seeds = st.integers(0, 10_000)


def daily(days):
    return TimeAxis(np.asarray(days, float), "standard")


def monthly(count, calendar="standard"):
    return TimeAxis.from_dates(
        [cftime.datetime(1990 + m // 12, m % 12 + 1, 15, calendar=calendar) for m in range(count)]
    )


@given(seeds, st.sampled_from([2, 4, 10]), st.sampled_from([0, 0.3]))
def test_running_scores_follow_dates_and_skip_gaps(seed, window, gaps):
    random = np.random.default_rng(seed)
    days = np.flatnonzero(random.random(90) > gaps / 2)
    days = days[(days < 40) | (days > 55)]
    values = random.normal(size=(len(days), 4)).round(1)
    values[5:25, 0] = 3.3
    values[random.random(values.shape) < gaps] = np.nan
    found, time = anomalies(values, daily(days), "running", window)
    expected = plain.running_scores(values, days - days[0], window)
    assert found == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert time.days.min() >= days[0] + window / 2


def test_the_window_of_subdaily_data_is_in_days():
    values = np.random.default_rng(0).normal(size=(80, 1))
    found, _ = anomalies(values, daily(np.arange(80) / 4), "running", 10)
    assert found == pytest.approx(plain.running_scores(values, np.arange(80), 40))


@pytest.mark.parametrize("method", ["running", "climatology", "trend"])
def test_kelvin_in_float32_equals_celsius(method):
    celsius = 12 + np.random.default_rng(0).normal(size=(60, 50)).astype(np.float32)
    found = [anomalies(v, monthly(60), method)[0] for v in (celsius, celsius + np.float32(273.15))]
    # float32 holds 285 K to within 1.5e-5.
    assert found[1] == pytest.approx(found[0], abs=1e-4)


@given(seeds, st.sampled_from(["climatology", "trend", "harmonics"]), st.sampled_from([0, 0.2]))
def test_regressions_equal_least_squares_on_the_steps_present(seed, method, gaps):
    random, time = np.random.default_rng(seed), monthly(72, "360_day")
    values = random.normal(size=(72, 3)) + np.arange(72)[:, None] / 5
    values[random.random(values.shape) < gaps] = np.nan
    angles = np.outer(time.days / 360 * 2 * np.pi, [1, 2, 3])
    seasons = {
        "climatology": np.eye(12)[time.months - 1],
        "harmonics": np.column_stack([np.sin(angles), np.cos(angles)]),
        "trend": np.empty((72, 0)),
    }[method]
    design = np.column_stack([np.ones(72), np.arange(72), seasons])
    for column, found in zip(values.T, anomalies(values, time, method)[0].T, strict=True):
        known = np.isfinite(column)
        fit = design @ np.linalg.lstsq(design[known], column[known])[0]
        assert found == pytest.approx(column - fit, abs=1e-8, nan_ok=True)


def test_harmonics_take_the_tide_and_the_day_out_of_hourly_steps():
    hours = np.arange(0, 24 * 740, 3)
    weather = np.random.default_rng(0).normal(size=len(hours))
    cycles = 9 * np.sin(2 * np.pi * hours / 12.4206012 + 1) + 4 * np.cos(2 * np.pi * hours / 24)
    found, _ = anomalies((weather + cycles)[:, None], daily(hours / 24), "harmonics")
    assert np.std(found[:, 0] - weather) < 0.1


def test_automatic_method_follows_the_spacing():
    axes = [daily(np.arange(9) / 24), daily([0, 1, 2, 40]), daily(range(0, 80, 8)), monthly(30)]
    axes += [monthly(60)[::12], TimeAxis.undated(9)]
    expected = ["running", "running", "climatology", "climatology", "trend", "trend"]
    assert [automatic_method(axis) for axis in axes] == expected


@pytest.mark.parametrize(
    ("time", "method", "window", "message"),
    [
        (monthly(13), "climatology", 10, "it takes two years"),
        (TimeAxis.undated(30), "climatology", 10, "no dates"),
        (daily(range(10)), "running", 10, "too few for a running window of 11"),
        (daily(range(30)), "running", 7, "must be even"),
    ],
)
def test_what_cannot_give_anomalies_is_refused(time, method, window, message):
    with pytest.raises(InputError, match=message):
        anomalies(np.ones((len(time), 1)), time, method, window)
