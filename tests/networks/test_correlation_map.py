"""`correlationmap`, with lags, another variable or a series."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException
from scipy.stats import spearmanr

from shelfsea import api
from shelfsea.algorithms.networks.persistence import Persistence
from shelfsea.algorithms.networks.unit_rows import unit_ranks
from shelfsea.tests.support import TEMPORARY, bands_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field
from shelfsea.validity.series import red_noise


def travelling(steps=300):
    """A signal that reaches each column one step after the one before, and that signal."""
    signal = np.random.default_rng(1).standard_normal(steps + 6)
    columns = np.stack([signal[6 - lag : 6 - lag + steps] for lag in range(6)], axis=-1)
    return columns[:, None] + 0.5 * smooth_field(steps, (4, 6), (0.3, 0.3)), signal[6:]


def test_lags_count_the_steps_that_are_missing():
    sea = dataset_of({"v": travelling()[0]}).drop_isel(time=range(5, 300, 4))
    found = api.correlation_map(sea, point=(10.2, 0.05), max_lag=4, anomaly="none")
    assert (found.lag == np.arange(-2, 4)).all()
    whole = sea.v.resample(time="D").asfreq().to_numpy()
    plain = spearmanr(whole[:-3, 1, 2], whole[3:, 0, 5], nan_policy="omit").statistic
    assert found.correlation[0, 0, 5] == pytest.approx(plain, abs=0.01)


def test_another_variable_at_the_point(run, tmp_path):
    field = travelling()[0]
    sea = save(dataset_of({"a": field, "b": -np.roll(field, 2, axis=0)}), tmp_path / "sea.nc")
    outputs = {f"OUTPUT_{name}": TEMPORARY for name in ("LAG", "CIRCLES", "REPORT")}
    place = {"POINT": "10,0.05 [EPSG:4326]", "POINT_VARIABLE": "a", "MAX_LAG": 8}
    results = run("correlationmap", INPUT=[sea], VARIABLES="b", **place, **outputs)
    assert (bands_of(results["OUTPUT_LAG"])["b"] == np.arange(2, 8)).all()
    assert (bands_of(results["OUTPUT"])["b"] < -0.6).all()
    assert results["OUTPUT_CIRCLES"].featureCount() == 0


def test_a_monthly_table_meets_daily_maps(run, tmp_path):
    field, signal = travelling(2000)
    field[:, :, 3:] = smooth_field(2000, (4, 3))
    sea = dataset_of({"v": field})
    months = pd.Series(signal, sea.time.to_numpy()).resample("MS").mean()
    table = pd.DataFrame({"year": months.index.year, "month": months.index.month, "v": months})
    table.to_csv(tmp_path / "index.csv", index=False)
    inputs = {"INPUT": [save(sea, tmp_path / "sea.nc")], "SERIES": tmp_path / "index.csv"}
    results = run("correlationmap", **inputs, SERIES_FIELD="v", OUTPUT_SIGNIFICANT=TEMPORARY)
    kept = bands_of(results["OUTPUT_SIGNIFICANT"])["v"]
    assert (kept[:, :3] > 0.6).all()
    assert np.isnan(kept[:, 3:]).all()


@pytest.mark.parametrize("steps", [3000, 3001])
def test_bartletts_factor_for_red_noise(steps):
    rows = unit_ranks(red_noise(np.random.default_rng(0), steps, 40, persistence=0.7))
    factor = np.mean([Persistence(row[None], True).inflation(rows[10:]) for row in rows[:10]])
    assert factor == pytest.approx((1 + 0.7**2) / (1 - 0.7**2), 0.07)


DAYS = pd.DataFrame({"time": pd.date_range("2001-01-01", periods=120), "a": np.sin(range(120))})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "nothing to correlate with"),
        ({"series": DAYS, "point": (10, 0)}, "takes the place of the point"),
        ({"series": DAYS.assign(b=1)}, "SERIES_FIELD to one of: a, b"),
        ({"series": DAYS.assign(a=1)}, "do not vary"),
        ({"series": DAYS.assign(group=["x", "y"] * 60)}, "several groups"),
        ({"series": DAYS.assign(time=DAYS.time - pd.Timedelta(days=900))}, "no time in common"),
        ({"point": (10, 0), "max_lag": 50}, "Lower it to 27"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(api.InputError, match=message):
        api.correlation_map(dataset_of({"v": smooth_field()}), **keywords)


def test_a_point_far_from_the_sea_is_refused(run, tmp_path):
    sea = save(dataset_of({"sst": smooth_field()}), tmp_path / "sea.nc")
    with pytest.raises(QgsProcessingException, match="km from the nearest sea cell of sst"):
        run("correlationmap", INPUT=sea, POINT="0.45,13.0 [EPSG:4326]")
