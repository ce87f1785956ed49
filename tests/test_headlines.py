"""A report's headline, and the log, say no more than the data support."""

import re

import numpy as np
import pandas as pd

from shelfsea import api
from shelfsea.tests.indices.synthetic import field, months, per_step
from shelfsea.tests.synthetic import dataset_of


def headline(result):
    return re.search(r'class="summary">(.*?)</p>', result.report(), re.DOTALL)[1]


def test_links_among_unrelated_series_are_put_down_to_chance():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 12))).add_prefix("x")
    assert "Chance alone" in headline(api.causal_discovery(table, fields=list(table)))
    table["x1"] += 0.6 * table.x0.shift(fill_value=0)
    assert "Chance alone" not in headline(api.causal_discovery(table, fields=list(table)))


def test_records_of_one_process_are_not_said_to_differ():
    def compared(couplings):
        records = []
        for seed, coupling in enumerate(couplings):
            a, b = np.random.default_rng(seed).normal(size=(2, 400))
            records.append(pd.DataFrame({"group": seed, "a": a, "b": b + coupling * np.roll(a, 1)}))
        found = api.causal_discovery(pd.concat(records), fields=["a", "b"], bootstrap=50)
        return headline(api.causal_compare(found.links))

    assert "No two groups differ" in compared([0.6, 0.6, 0.6])
    assert "No two groups differ" not in compared([0.6, 0.6, -0.6])


def test_a_response_within_the_step_is_not_simply_called_a_driver():
    sst, noise = np.random.default_rng(0).normal(size=(2, 240, 3, 4))
    cube = dataset_of({"sst": sst, "chl": sst + noise}, "MS")
    assert "sst may be the cause" in headline(api.causal_map(cube, target="sst"))


def test_a_bloom_that_the_new_year_cuts_is_pointed_out():
    cycle = 2 + np.cos(np.arange(60) * np.pi / 6)
    cube = field("intpp", per_step(cycle), months(5))
    assert any("YEAR_START to 7" in text for text in api.bloom_timing(cube).log.warnings)
    assert not any("YEAR_START" in t for t in api.bloom_timing(cube, year_start=7).log.warnings)
