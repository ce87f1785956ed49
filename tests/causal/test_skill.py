"""`causalskill`, and the random processes that it measures on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from shelfsea.algorithms.causal.skill import random_process
from shelfsea.tests.support import qgis_process, table_of


@given(st.integers(2, 6), st.integers(1, 3), st.integers(1, 4), st.integers(0, 1000))
def test_random_processes_obey_their_coefficients(variables, max_lag, causes, seed):
    series, links = random_process(variables, 1000, max_lag, causes, np.random.default_rng(seed))
    assert np.abs(links[links != 0]).min() >= 0.2
    explained = sum(np.roll(series.values, lag, 0) @ links[:, :, lag] for lag in range(max_lag + 1))
    noise = (series.values - explained)[max_lag:]
    np.testing.assert_allclose(np.cov(noise.T), np.eye(variables), atol=0.2)
    assert np.abs(series.values).max() < 50


def test_skill_grows_with_the_record(run, tmp_path):
    options = {"VARIABLES": "8,3", "REPEATS": 10, "TAU_MAX": 2}
    outputs = {"OUTPUT": tmp_path / "skill.csv", "OUTPUT_REPORT": tmp_path / "report.html"}
    long = table_of(qgis_process("causalskill", STEPS=2000, **options, **outputs)["OUTPUT"])
    short = table_of(run("causalskill", STEPS=50, **options)["OUTPUT"])
    assert long.variables.tolist() == [3, 8]
    assert long[["precision", "recall"]].min(axis=None) > 0.88
    assert short.recall.max() < 0.5
    loose = table_of(run("causalskill", STEPS=2000, ALPHA=0.3, **options)["OUTPUT"])
    assert loose.precision.iloc[1] < 0.7
    with pytest.raises(QgsProcessingException, match="whole numbers from 2"):
        run("causalskill", VARIABLES="1")


def test_limits_for_a_users_table_follow_its_length_gaps_and_units(run, saved, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 2)) * [1, 50], columns=[*"ab"])
    table["year"] = np.arange(800)
    records = {
        "long": table,
        "short": table[:200],
        "gaps": table.assign(a=table.a.mask(table.b > 20)),
    }
    both = pd.concat(records, names=["group"]).reset_index("group")
    given = {"INPUT": saved(both), "TAU_MAX": 1, "REPEATS": 8, "OUTPUT_REPORT": tmp_path / "r.html"}
    limits = (
        table_of(run("causalskill", **given)["OUTPUT"]).query("source == 'a'").set_index("group")
    )
    # For white noise: the normal quantiles of 99.5% and 80%, over the root of the steps.
    theory = (2.58 + 0.84) / limits.steps.to_numpy(float) ** 0.5
    assert limits.steps["gaps"] < 600
    assert limits.graph_limit.to_numpy() == pytest.approx(theory, rel=0.2)
    assert limits.graph_effect.to_numpy() == pytest.approx(
        50 * limits.graph_limit.to_numpy(), rel=0.15
    )
    assert "To be found 80% of the time" in (tmp_path / "r.html").read_text()
