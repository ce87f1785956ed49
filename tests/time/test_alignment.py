"""Finer series are averaged over the intervals of coarser ones, in every algorithm that joins."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.alignment import align
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.support import bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save

DAYS = pd.date_range("2001-01-01", "2004-12-31")
WIND = pd.Series(np.random.default_rng(0).normal(size=len(DAYS)), DAYS)


def axis_of(dates):
    return TimeAxis.from_dates(list(pd.DatetimeIndex(dates).to_pydatetime()))


def composites(keys):
    """The first day, the end and the mean wind of each, the plain way."""
    days = DAYS.to_series().groupby(keys)
    return days.min(), days.max() + pd.Timedelta("1D"), WIND.groupby(keys).mean().to_numpy()


def restarting(length):
    return composites([DAYS.year, (DAYS.dayofyear - 1) // length])


KINDS = {
    "8 days": restarting(8),
    "16 days": restarting(16),
    "weeks": composites(np.arange(len(DAYS)) // 7),
    "thirds of months": composites([DAYS.year, DAYS.month, np.minimum((DAYS.day - 1) // 10, 2)]),
    "months": composites([DAYS.year, DAYS.month]),
    "quarters": composites([DAYS.year, DAYS.quarter]),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("place", [0, 0.5])
def test_days_are_averaged_over_each_composite(kind, place):
    starts, ends, means = (part[:-1] for part in KINDS[kind])
    shared = align({"wind": axis_of(DAYS), "chl": axis_of(starts + place * (ends - starts))})
    np.testing.assert_allclose(
        shared.apply("wind", WIND.to_numpy()[:, None])[: len(means), 0], means
    )


@given(
    st.lists(st.integers(4, 5), min_size=4, max_size=30), st.floats(0, 0.99), st.integers(0, 300)
)
def test_declared_bounds_decide_wherever_the_stamp_is(lengths, place, first):
    edges = first + np.cumsum([0, *lengths])
    bounds = np.column_stack([edges[:-1], edges[1:]]).astype(float)
    coarse = TimeAxis(bounds @ (1 - place, place), "noleap", bounds)
    shared = align({"day": TimeAxis(np.arange(500.0), "noleap"), "coarse": coarse})
    means = shared.apply("day", np.arange(500.0)[:, None] + 0.5)
    np.testing.assert_allclose(means[:, 0], bounds.mean(axis=1))


def test_quarters_stamped_on_their_last_day():
    _, ends, means = KINDS["quarters"]
    shared = align({"wind": axis_of(DAYS), "catch": axis_of(ends - pd.Timedelta("1D"))})
    np.testing.assert_allclose(shared.apply("wind", WIND.to_numpy()[:, None])[:, 0], means)


def test_days_of_different_calendars_meet_by_date():
    axes = {
        "real": TimeAxis(np.arange(366.0), "standard"),
        "model": TimeAxis(np.arange(360.0), "360_day"),
    }
    shared = align(axes)
    assert len(shared.time) == 359  # All of the model's days but 30 February.
    own = shared.members["model"].nonzero()[1]
    assert axes["model"][own].labels() == shared.time.labels()


def test_uneven_samples_meet_their_own_days():
    visits = np.cumsum([3, 9, 4, 13, 7, 5, 11, 6.0])
    shared = align({"day": TimeAxis(np.arange(99.0), "noleap"), "ship": TimeAxis(visits, "noleap")})
    assert shared.apply("day", np.arange(99.0)[:, None]).ravel().tolist() == visits.tolist()


@pytest.fixture(params=[0, 0.5], ids=["start", "middle"])
def sea(request, tmp_path):
    """8-day chlorophyll that is the mean of the daily wind, and a little noise."""
    starts, ends, means = KINDS["8 days"]
    stamps = pd.DatetimeIndex(starts + request.param * (ends - starts)).floor("D")
    noise = 0.02 * np.random.default_rng(1).normal(size=(len(means), 3, 3))
    chl = dataset_of({"chl": means[:, None, None] + noise}).assign_coords(time=stamps.to_numpy())
    save(chl, tmp_path / "chl.nc")
    save(
        dataset_of({"wind": WIND.to_numpy()[:, None, None] + np.zeros((3, 3))}),
        tmp_path / "wind.nc",
    )
    WIND.rename("wind").rename_axis("time").to_csv(tmp_path / "wind.csv")
    return tmp_path


def test_series_by_region_and_joined_tables(run, sea):
    run("regionseries", INPUT=sea / "chl.nc", OUTPUT=sea / "chl.csv")
    for results in (
        run("regionseries", INPUT=sea),
        run("joinseries", INPUT=[sea / "wind.csv", sea / "chl.csv"]),
    ):
        table = table_of(results["OUTPUT"])
        np.testing.assert_allclose(table.wind, KINDS["8 days"][2], atol=1e-6)
        np.testing.assert_allclose(table.chl, table.wind, atol=0.03)


def test_variable_groups(run, sea):
    pair = table_of(run("variablegroups", INPUT=sea, ANOMALY=4)["OUTPUT"]).iloc[0]
    assert (pair.lag, pair.mean_correlation) == (0, pytest.approx(1, abs=0.02))


def test_causal_map(run, sea):
    results = run(
        "causalmap", INPUT=sea / "chl.nc", TARGET="chl", DRIVERS=sea / "wind.csv", TAU_MAX=1
    )
    assert bands_of(results["OUTPUT"])["wind"].min() > 0.98


def test_monthly_and_daily_tables_join_by_group(run, tmp_path):
    daily = pd.DataFrame({"time": DAYS[:70], "x": np.arange(70.0), "note": "ok"})
    pd.concat([daily.assign(group="A"), daily.assign(group="B", x=1.0)]).to_csv(
        tmp_path / "a.csv", index=False
    )
    (tmp_path / "b.csv").write_text("time,nao\n2001-01,5\n2001-02,6\n")
    table = table_of(run("joinseries", INPUT=sorted(tmp_path.glob("*.csv")))["OUTPUT"])
    assert list(table.time) == ["2001-01", "2001-02", "2001-03"] * 2
    np.testing.assert_array_equal(table.x, [15, 44.5, np.nan, 1, 1, np.nan])


def test_written_anomalies_keep_their_intervals(run, tmp_path):
    edges = 3.0 + 5 * np.arange(41)
    cube = dataset_of({"v": np.random.default_rng(2).normal(size=(40, 3, 3))})
    cube["b"] = ("time", "two"), np.column_stack([edges[:-1], edges[1:]])
    cube["time"] = "time", edges[1:], {"units": "days since 2000-01-01", "bounds": "b"}
    run("anomalies", INPUT=save(cube, tmp_path / "v.nc"), ANOMALY=4, OUTPUT=tmp_path / "out.nc")
    np.testing.assert_array_equal(open_cubes([tmp_path / "out.nc"])[0].time.bounds, cube.b)
