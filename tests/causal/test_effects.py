"""The joint test and the effects, against plain regressions and planted answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from shelfsea import api
from shelfsea.algorithms.causal.skill import random_process
from shelfsea.tests.support import table_of
from shelfsea.validity.series import months, persistent, red_noise


def plain_test(table, source, target, max_lag):
    """Two regressions, and the F-test between them."""
    lagged = {
        (name, lag): table[name].shift(lag) for name in table for lag in range(1, max_lag + 1)
    }
    rows = pd.concat(lagged, axis=1).assign(constant=1.0, y=table[target]).dropna()
    y = rows.pop("y").to_numpy()
    is_source = rows.columns.get_level_values(0) == source
    weights, (full,), *_ = np.linalg.lstsq(rows.to_numpy(), y, rcond=None)
    (reduced,) = np.linalg.lstsq(rows.to_numpy()[:, ~is_source], y, rcond=None)[1]
    freedom = len(rows) - rows.shape[1]
    ratio = (reduced - full) / max_lag / (full / freedom)
    return stats.f.sf(ratio, max_lag, freedom), weights[is_source].sum(), len(rows)


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 3), st.sampled_from([0, 0.03]))
def test_p_values_and_effects_equal_plain_regressions(seed, count, max_lag, gaps):
    random = np.random.default_rng(seed)
    series, _ = random_process(count, 150, max_lag, 2, random)
    table = pd.DataFrame(series.values * 30.0 ** np.arange(count) + 280, columns=series.variables)
    table = table.mask(random.random(table.shape) < gaps)
    dated = table.assign(year=table.index)
    effects = api.causal_discovery(dated, list(table), tau_max=max_lag, anomaly="none").effects
    assert len(effects) == count * (count - 1)
    for row in effects.itertuples():
        expected = plain_test(table, row.source, row.target, max_lag)
        assert (row.p_value, row.effect, row.steps) == pytest.approx(expected, rel=1e-5, abs=1e-9)


@pytest.fixture
def slab():
    """An index in tenths forces an ocean by 0.025 a unit, and chlorophyll follows at once."""
    random, time = np.random.default_rng(3), months(60)
    index = red_noise(random, 720, persistence=0.97)
    ocean = persistent(random.standard_normal(720) + 0.25 * np.roll(index, 1), 0.8)
    season = 5 * np.sin(time.month * np.pi / 6)
    columns = {"index": 10 * index, "ocean": ocean + season, "chl": ocean + random.normal(size=720)}
    return pd.DataFrame({"time": time, **columns})


def test_a_persistent_driver_that_the_graph_lacks_is_reported_in_units(run, saved, slab, tmp_path):
    outputs = {"OUTPUT_EFFECTS": tmp_path / "effects.csv", "OUTPUT_REPORT": tmp_path / "r.html"}
    results = run("causaldiscovery", INPUT=saved(slab), FIELDS=["index", "ocean"], **outputs)
    forward, backward = table_of(results["OUTPUT_EFFECTS"]).itertuples()
    assert (forward.source, forward.significant, forward.in_graph) == ("index", 1, "no")
    assert 0 < forward.effect_low < 0.025 < forward.effect_high < 0.05
    assert not backward.significant
    assert "drivers that the graph lacks: index → ocean." in (tmp_path / "r.html").read_text()


def test_an_effect_through_a_link_within_the_step_is_called_a_path():
    wind, mixing, chl = np.random.default_rng(0).standard_normal((3, 300))
    mixing += np.roll(wind, 1)
    table = pd.DataFrame({"year": range(300), "wind": wind, "mixing": mixing, "chl": chl + mixing})
    found = api.causal_discovery(table, ["wind", "mixing", "chl"], tau_max=2)
    kinds = found.effects.query("significant").set_index("target").in_graph
    assert kinds.to_dict() == {"mixing": "link", "chl": "path"}
    assert "finds no driver that the graph lacks" in found.report()


def test_the_test_of_ranks_is_not_moved_by_an_outlier(slab):
    slab.loc[300, "index"] = 5000
    p_values = [
        api.causal_discovery(slab, ["index", "ocean"], test=test, anomaly="none").effects.p_value[0]
        for test in ("linear", "rank")
    ]
    assert p_values[1] < 1e-3 < 0.01 < p_values[0]


def test_pairs_that_cannot_be_tested_are_empty(slab):
    fields = ["index", "ocean", "chl"]
    effects = api.causal_discovery(slab, fields, forbidden="* -> index").effects
    assert effects.target[effects.p_value.isna()].tolist() == ["index", "index"]
    without_lags = api.causal_discovery(slab, fields, tau_max=0)
    assert without_lags.effects.effect.isna().tolist() == [True] * 6
    found = api.causal_discovery(slab[:45], fields, tau_max=9, anomaly="trend")
    assert found.effects.effect.isna().tolist() == [True] * 6
    assert "too few steps have the whole past" in found.report()
