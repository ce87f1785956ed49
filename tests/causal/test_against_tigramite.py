"""The fast tests give what stock tigramite gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import detrend
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.independence_tests.robust_parcorr import RobustParCorr
from tigramite.pcmci import PCMCI

from shelfsea.algorithms.causal.assumptions import Assumptions
from shelfsea.algorithms.causal.discovery import Settings, discover, graphs_of, sample_of
from shelfsea.algorithms.causal.series import Series
from shelfsea.algorithms.causal.skill import random_process
from shelfsea.algorithms.io.links import read_links
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.support import qgis_process, table_of

SEEDS = st.integers(0, 10**6)


def stock(values, max_lag, alpha, test=None, mask=None, **options):
    frame = DataFrame(np.nan_to_num(values, nan=-9e9), mask=mask, missing_flag=-9e9)
    pcmci = PCMCI(frame, test or ParCorr())
    return pcmci.run_pcmciplus(tau_max=max_lag, pc_alpha=alpha, **options)


def assert_same(graph, expected):
    np.testing.assert_array_equal(graph.marks, expected["graph"])
    tested = ~np.isnan(graph.strength)
    assert tested.sum() > tested.size / 3
    for ours, name in ((graph.strength, "val_matrix"), (graph.p_value, "p_matrix")):
        np.testing.assert_allclose(ours[tested], expected[name][tested], atol=1e-8)


def process(seed, variables=4, steps=150, max_lag=2):
    return random_process(variables, steps, max_lag, 2, np.random.default_rng(seed))[0]


@given(
    seed=SEEDS,
    order=st.integers(2, 5).flatmap(lambda count: st.permutations(range(count))),
    max_lag=st.integers(0, 3),
    alpha=st.sampled_from([0.01, 0.05, 0.2]),
    gappy_columns=st.integers(0, 5),
    missing_steps=st.sets(st.integers(1, 148), max_size=6),
)
@settings(max_examples=40)
def test_any_gaps_and_column_order(seed, order, max_lag, alpha, gappy_columns, missing_steps):
    series = process(seed, len(order), max_lag=max_lag)
    values = series.values * 100.0 ** np.arange(len(order)) + 300
    is_gap = np.random.default_rng(seed).random(values.shape) < 0.05
    values[is_gap & (np.arange(len(order)) < gappy_columns)] = np.nan
    values[list(missing_steps)] = np.nan
    rows = np.setdiff1d(np.arange(len(values)), list(missing_steps))

    def graph_in(columns):
        names = tuple(series.variables[column] for column in columns)
        shuffled = Series("", names, values[np.ix_(rows, columns)], series.time[rows])
        return discover(shuffled, Settings(max_lag, alpha))

    graph, expected = graph_in(order), stock(values[:, order], max_lag, alpha)
    np.testing.assert_array_equal(graph.marks, expected["graph"])
    if max_lag:
        assert_same(graph, expected)
    unshuffled = graph_in(sorted(order))
    np.testing.assert_array_equal(graph.on(series.variables, max_lag).marks, unshuffled.marks)


@given(seed=SEEDS, gaps=st.sampled_from([0, 0.04]))
@settings(max_examples=6)
def test_ranks_with_ties(seed, gaps):
    series = process(seed)
    values = np.exp(series.values).round(1)
    values[np.random.default_rng(seed).random(values.shape) < gaps] = np.nan
    graph = discover(replace(series, values=values), Settings(2, 0.05, "rank"))
    assert_same(graph, stock(values, 2, 0.05, RobustParCorr()))


def test_months_equal_a_mask_on_the_effect():
    time = TimeAxis(15 + 30.0 * np.arange(480), "360_day")
    series = replace(process(1, steps=480), time=time)
    mask = np.tile(~np.isin(time.months, (12, 1, 2))[:, None], 4)
    graph = discover(series, Settings(2, 0.05, months=(12, 1, 2)))
    assert_same(graph, stock(series.values, 2, 0.05, ParCorr(mask_type="y"), mask))


def test_near_copies_and_flat_spells():
    series = process(2)
    series.values[:, 1] = np.roll(series.values[:, 0], 1) + 1e-4 * series.values[:, 1]
    series.values[2:, 3] = 0
    np.testing.assert_array_equal(
        discover(series, Settings(2, 0.05)).marks,
        stock(series.values, 2, 0.05)["graph"],
    )


def test_assumptions():
    series = process(3, variables=3, max_lag=1)
    known = Assumptions(frozenset({("x2", "x1")}), frozenset({("x2", "x3")}))
    past = {(0, -1): "-?>", (1, -1): "-?>", (2, -1): "-?>"}
    links = {
        0: {(0, -1): "-?>", (2, -1): "-?>", (1, 0): "<?-", (2, 0): "o?o"},
        1: past | {(0, 0): "-?>", (2, 0): "<?-"},
        2: past | {(0, 0): "o?o", (1, 0): "-?>"},
    }
    graph = discover(series, Settings(1, 0.2, assumptions=known))
    assert_same(graph, stock(series.values, 1, 0.2, link_assumptions=links))
    assert np.isnan(graph.strength[1, 0, 1])


def test_nearest_neighbours_find_a_link_that_correlation_misses():
    cause, noise = np.random.default_rng(0).standard_normal((2, 120))
    values = np.column_stack([cause, np.cos(2.5 * cause) + 0.2 * noise])
    series = Series("", ("a", "b"), values, TimeAxis.undated(120))
    assert discover(series, Settings(0, 0.02)).links() == []
    (link,) = discover(series, Settings(0, 0.02, "neighbours")).links()
    assert link.strength == pytest.approx(CMIknn().get_dependence_measure(values.T, np.arange(2)))


def test_cmip6_heat_fluxes(data, tmp_path):
    source = data / "series" / "cmip6_ocean_heat_flux.csv"
    fluxes = ["hfls", "hfss", "rlds", "rlus", "rsds", "rsus"]
    links = qgis_process(
        "causaldiscovery",
        INPUT=source,
        FIELDS=fluxes,
        TIME_FIELD="year",
        GROUP_FIELD=["model", "member"],
        TAU_MAX=2,
        ANOMALY=4,
        OUTPUT=tmp_path / "links.gpkg",
    )["OUTPUT"]
    graphs = {graph.group: graph for graph in read_links([("links", table_of(links))])}
    runs = pd.read_csv(source).groupby(["model", "member"])
    assert len(graphs) == len(runs) == 48
    for (model, member), rows in runs:
        expected = stock(detrend(rows[fluxes].to_numpy(), axis=0), 2, 0.01)
        assert_same(graphs[f"{model}/{member}"].on(fluxes, 2), expected)

    pairs = table_of(
        qgis_process("causalcompare", INPUT=links, OUTPUT=tmp_path / "d.csv")["OUTPUT"]
    )
    is_one_model = pairs.group_a.str.split("/").str[0] == pairs.group_b.str.split("/").str[0]
    means = pairs.groupby(is_one_model).dissimilarity.agg(["mean", "size"]).round(3)
    assert means.to_numpy().tolist() == [[0.685, 1035], [0.470, 93]]


@given(seed=SEEDS, gaps=st.sampled_from([0, 0.05]))
@settings(max_examples=6)
def test_samples_in_one_batch_each_get_their_own_graph(seed, gaps):
    records = [process(seed + index, variables=3) for index in range(4)]
    records[1].values[np.random.default_rng(seed).random((150, 3)) < gaps] = np.nan
    chosen = Settings(2, 0.05)
    graphs = graphs_of(records[0], [sample_of(series, chosen) for series in records], chosen)
    for graph, series in zip(graphs, records, strict=True):
        assert_same(graph, stock(series.values, 2, 0.05))


def test_pooled_members_give_tigramites_graph_of_multiple_data_sets():
    series = process(0, steps=600)
    members = series.values.reshape(4, 150, 4)
    pooled = replace(series, values=members.swapaxes(0, 1), time=TimeAxis.undated(150))
    pcmci = PCMCI(DataFrame(members, analysis_mode="multiple"), ParCorr())
    expected = pcmci.run_pcmciplus(tau_max=2, pc_alpha=0.05)
    graph = discover(pooled, Settings(2, 0.05))
    np.testing.assert_array_equal(graph.marks, expected["graph"])
    np.testing.assert_allclose(np.nan_to_num(graph.strength), expected["val_matrix"], atol=1e-8)
