"""Anomalies against plain pandas and plain least squares."""

import cftime
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.anomalies import anomalies, anomaly_units, automatic_method
from shelfsea.algorithms.anomalies.least_squares import LeastSquares
from shelfsea.algorithms.anomalies.removed import Removed
from shelfsea.algorithms.anomalies.terms import smooth_terms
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


@pytest.mark.parametrize("method", ["running", "climatology", "trend", "smooth"])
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


@pytest.mark.parametrize("method", ["harmonics", "smooth"])
def test_the_tide_and_the_day_are_taken_out_of_hourly_steps(method):
    hours = np.arange(0, 24 * 740, 3)
    weather = np.random.default_rng(0).normal(size=len(hours))
    cycles = 9 * np.sin(2 * np.pi * hours / 12.4206012 + 1) + 4 * np.cos(2 * np.pi * hours / 24)
    found, _ = anomalies((weather + cycles)[:, None], daily(hours / 24), method)
    assert np.std(found[:, 0] - weather) < 0.12


@given(seeds, st.sampled_from([30, 200, 900]), st.sampled_from([0, 0.3]), st.booleans())
def test_smooth_residuals_equal_least_squares_on_the_steps_present(seed, steps, gaps, has_winter):
    random, time = np.random.default_rng(seed), monthly(steps, "noleap")
    values = 280 + random.uniform(size=(steps, 3))
    values[random.random(values.shape) < gaps] = np.nan
    values[(time.months < 3) & (not has_winter)] = np.nan
    always, optional = smooth_terms(time)
    design = np.column_stack([always, *(each.terms for each in optional)])
    for column, found in zip(values.T, LeastSquares(time, design).residuals(values).T, strict=True):
        known = np.isfinite(column)
        fit = design @ np.linalg.lstsq(design[known], column[known], rcond=1e-9)[0]
        assert found == pytest.approx(column - fit, abs=1e-5, nan_ok=True)


@pytest.mark.parametrize("calendar", ["standard", "360_day", "noleap"])
@pytest.mark.parametrize("step_days", [5, 8, 30])
def test_smooth_recovers_the_weather_under_warming_a_drifting_season_and_a_bloom(
    calendar, step_days
):
    time = TimeAxis(np.arange(0.0, 40 * 360, step_days), calendar)
    if step_days == 30:
        time = monthly(480, calendar)
    random, years = np.random.default_rng(1), time.days / time.year_days
    elapsed, weather = np.linspace(0, 1, len(time)), random.normal(size=len(time))
    bloom = np.exp(-(((years % 1 - 0.3) / 0.07) ** 2))
    season = (5 + 2 * elapsed) * np.sin(2 * np.pi * (years + 0.05 * elapsed))
    values = 6 * elapsed**3 + season + 20 * bloom + (1 + 4 * bloom) * weather
    values[random.random(len(time)) < 0.15] = np.nan
    found = anomalies(values[:, None], time, "smooth")[0][:, 0]
    assert np.array_equal(np.isnan(found), np.isnan(values))
    assert np.nanstd(found - weather) < 0.35
    assert np.nanstd(found) == pytest.approx(1, abs=0.05)


def test_smooth_leaves_nothing_of_series_without_anomalies():
    time = monthly(120)
    values = np.column_stack([np.full(120, 3.3), time.months**2, time.days, np.full(120, np.nan)])
    values[::7, 1:] = np.nan
    found = anomalies(values, time, "smooth")[0]
    assert np.array_equal(found, 0 * values, equal_nan=True)


def test_yearly_anomalies_keep_their_unit():
    time, weather = monthly(1800)[::12], 7 * np.random.default_rng(0).normal(size=(150, 1))
    assert anomalies(weather, time, "smooth")[0].std() == pytest.approx(weather.std(), rel=0.05)
    assert anomaly_units("smooth", time, "K") == "K"
    assert anomaly_units("smooth", monthly(30), "K") == "1"


def test_what_was_removed_is_shared_out_among_trend_seasons_and_anomalies():
    time, random = monthly(600), np.random.default_rng(0)
    parts = [np.linspace(0, 1, 600) ** 2, np.sin(time.months * np.pi / 6), random.normal(size=600)]
    raw = sum(size * part / part.std() for size, part in zip([1, 2, 1], parts, strict=True))
    removed = Removed.from_series("sst", raw, time, "smooth")
    assert removed.shares() == pytest.approx([1 / 6, 4 / 6, 1 / 6], abs=0.03)
    assert removed.anomalies == pytest.approx(anomalies(raw[:, None], time, "smooth")[0][:, 0])


def test_automatic_method_follows_the_spacing():
    axes = [daily(np.arange(9) / 24), daily([0, 1, 2, 40]), daily(range(0, 80, 8)), monthly(30)]
    axes += [monthly(60)[::12], TimeAxis.undated(9)]
    expected = ["running", "running", "smooth", "smooth", "smooth", "smooth"]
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


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_a_curve_is_fitted_only_to_series_that_have_one(gaps):
    random, time = np.random.default_rng(0), TimeAxis.undated(400)
    noise = np.where(random.random((400, 100)) < gaps, np.nan, random.normal(size=(400, 100)))
    curve = 8 * np.sin(np.linspace(0, 7, 400))[:, None]
    linear = anomalies(noise, time, "trend")[0]
    plain, curved = (anomalies(v, time, "smooth")[0] - linear for v in (noise, noise + curve))
    # Each term that is fitted takes one step's variance from the noise. The spline has ten more.
    assert np.nansum(plain**2, axis=0).mean() < 1
    assert np.nansum(curved**2, axis=0).mean() == pytest.approx(10, abs=2)


@given(seeds)
def test_blank_steps_equal_missing_ones(seed):
    random, time = np.random.default_rng(seed), monthly(260)
    values = random.normal(size=(260, 3)).cumsum(axis=0) * (2 + np.sin(time.months))[:, None]
    is_kept = ~np.isin(np.arange(260), random.integers(1, 259, 8))
    blank = anomalies(np.where(is_kept[:, None], values, np.nan), time, "smooth")[0]
    assert blank[is_kept] == pytest.approx(
        anomalies(values[is_kept], time[is_kept], "smooth")[0], abs=1e-7
    )
