"""`causalcompare`, and the links tables that it reads."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from shelfsea.algorithms.causal.agreement import agreement_table
from shelfsea.algorithms.causal.bootstrap import with_bootstrap
from shelfsea.algorithms.causal.comparison import CLEAR_OF_NOISE, Measure, compare
from shelfsea.algorithms.causal.discovery import Settings, discover
from shelfsea.algorithms.causal.graph import CausalGraph
from shelfsea.algorithms.causal.skill import random_process
from shelfsea.algorithms.example.models import VARIABLES
from shelfsea.algorithms.io.links import links_table, read_links
from shelfsea.tests.support import qgis_process, table_of

# As the first release wrote it. Users keep such tables, so this file is never to be changed.
STORED = Path(__file__).with_name("stored_links.csv")


def graph(*links, group="g", variables="abc", max_lag=5):
    """Links are (source, target, lag, strength), with a mark if it is not an arrow."""
    shape = len(variables), len(variables), max_lag + 1
    marks, strength = np.full(shape, "", "U3"), np.full(shape, 0.01)
    for source, target, lag, value, *mark in links:
        i, j = variables.index(source), variables.index(target)
        marks[i, j, lag], strength[i, j, lag] = (mark or ["-->"])[0], value
        if lag == 0:
            marks[j, i, 0], strength[j, i, 0] = (mark or ["<--"])[0], value
    return CausalGraph(group, tuple(variables), marks, strength, np.full(shape, 0.5))


def distance(first, second, **measure):
    return compare([first, second], Measure(**measure)).dissimilarity[0, 1]


def test_a_stored_table_opens(run):
    pairs = table_of(run("causalcompare", INPUT=[STORED], KERNEL_WIDTH=1)["OUTPUT"])
    assert list(pairs)[:4] == ["run", "group_a", "group_b", "dissimilarity"]
    assert pairs.iloc[0, :3].tolist() == ["iron", "A/r1", "B"]
    by_hand = [(0.3, 0.3, 0.7), (0.3, 0.2, 0.2), (0, 0.1, 0.5)]
    assert pairs.dissimilarity.tolist() == pytest.approx(np.linalg.norm(by_hand, axis=1))


def test_tables_are_still_written_as_the_stored_one():
    stored = pd.read_csv(STORED).fillna({"link": ""})
    written = links_table(read_links([("stored", stored)]))
    assert list(written) == list(stored)
    assert sorted(map(str, written.astype({"significant": int}).to_numpy().tolist())) == sorted(
        map(str, stored.to_numpy().tolist())
    )


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([("a", "b", 1, 1)], 0.5),
        ([("a", "b", 2, 1)], 0.7906),
        ([("a", "b", 3, 1)], 0.8660),
        ([("a", "b", 5, 1)], 0.8660),
        ([], 0.6124),
        ([("a", "b", 0, -1)], 1.2247),
        ([("a", "b", 0, 1, "o-o")], 0.4330),
    ],
)
def test_one_link(other, expected):
    assert distance(graph(("a", "b", 0, 1)), graph(*other)) == pytest.approx(expected, abs=1e-4)


LINK = st.tuples(*[st.sampled_from("abc")] * 2, st.integers(0, 5), st.floats(-1, 1))
GRAPH = st.lists(LINK.filter(lambda link: link[2] or link[0] != link[1]), max_size=8)


@given(GRAPH, GRAPH, st.permutations("abc"), st.sampled_from([1, 3, 9]))
def test_equals_plain_convolution_after_a_trip_through_the_table(first, second, order, width):
    first, second = graph(*first), graph(*second, group="h")
    kernel = np.polynomial.polynomial.polypow([0.5, 0.5], width - 1)
    blurred = np.apply_along_axis(np.convolve, 2, first.weights - second.weights, kernel)
    stored = read_links([("links", links_table([first, second.on(order, 5)]))])
    result = compare(stored, Measure(width, direction="incoming"))
    assert result.dissimilarity[0, 1] == pytest.approx(np.linalg.norm(blurred))
    by_name = dict(zip(result.variables, result.by_variable[0, 1], strict=True))
    assert by_name["b"] == pytest.approx(np.linalg.norm(blurred[:, 1]))


def test_directions_and_self_links():
    graphs = [graph(("a", "b", 1, 0.3), ("a", "a", 1, 0.4)), graph()]
    for direction, expected in (
        ("outgoing", [0.5, 0]),
        ("incoming", [0.4, 0.3]),
        ("both", [0.5, 0.3]),
    ):
        by_variable = compare(graphs, Measure(1, direction=direction)).by_variable[0, 1]
        assert by_variable == pytest.approx([*expected, 0])
    assert distance(*graphs, kernel_width=1, self_links=False) == pytest.approx(0.3)


def test_only_shared_variables_and_lags_count():
    full = graph(("a", "b", 1, 0.5), ("a", "c", 1, 0.9), ("b", "a", 4, 0.9))
    pair = compare([full, graph(variables="ba", max_lag=2)], Measure(1)).pair_table().iloc[0]
    assert (pair.dissimilarity, pair.left_out) == (0.5, "c")


def test_a_table_of_only_the_significant_rows_gives_the_same():
    graphs = [graph(("a", "b", 1, 0.5)), graph(("a", "c", 4, 0.5), group="h")]
    table = links_table(graphs)
    assert distance(*read_links([("t", table[table.significant])])) == distance(*graphs)


def test_f1_needs_the_sign_and_a_near_lag():
    truth = graph(("a", "b", 1, 0.5), ("b", "c", 1, 0.5), ("c", "a", 1, 0.5), group="truth")
    model = graph(("a", "b", 3, 0.1), ("b", "c", 1, -0.5))
    row = compare([model, truth], Measure()).ranking_table("truth").iloc[0]
    assert [row.precision, row.recall, row.f1] == pytest.approx([1 / 2, 1 / 3, 0.4])
    assert compare([model, truth], Measure(lag_tolerance=1)).f1[0, 1] == 0


def test_agreement():
    common = ("b", "a", 0, 0.5), ("a", "c", 1, 0.2)
    odd = graph(("b", "a", 0, 0.7, "o-o"), ("a", "c", 1, -0.2), ("b", "c", 2, 0.3), group="odd")
    table = agreement_table(compare([graph(*common), graph(*common), odd], Measure()))
    links = table[table.group == "odd"].set_index(["source", "target", "lag"])
    assert links.consensus[links.consensus != "absent"].to_dict() == {
        ("b", "a", 0): "present",
        ("a", "c", 1): "mixed",
        ("b", "c", 2): "mixed",
    }
    only_in_odd = links.loc["b", "c", 2]
    assert (only_in_odd.significant_share, only_in_odd.median_strength) == (1 / 3, 0.01)


def test_the_noise_level_is_what_records_of_one_process_show():
    whole, _ = random_process(5, 8 * 200, 2, 2, np.random.default_rng(0))
    settings = Settings(max_lag=2)
    records = [
        replace(whole, values=part, time=whole.time[:200]) for part in np.split(whole.values, 8)
    ]
    graphs = [with_bootstrap(discover(r, settings), r, settings, 20) for r in records]
    pairs = compare(graphs, Measure()).pair_table()
    assert 0.6 < pairs.dissimilarity.mean() / pairs.noise.mean() < 1.3
    assert (pairs.dissimilarity < CLEAR_OF_NOISE * pairs.noise).all()


def test_two_runs_single_out_the_odd_model(run, saved, models, tmp_path):
    source = saved(models.replace({"group": {"Gannet": "<b>$Gannet_$"}}))
    links = [tmp_path / "all.csv", tmp_path / "four.gpkg"]
    for path, fields, repeats in zip(links, (VARIABLES, VARIABLES[2:]), (20, 0), strict=True):
        options = {"RUN": path.stem, "BOOTSTRAP": repeats, "TAU_MAX": 3}
        run("causaldiscovery", INPUT=source, FIELDS=list(fields), OUTPUT=path, **options)
    names = ("OUTPUT", "OUTPUT_RANKING", "OUTPUT_NEAREST", "OUTPUT_VARIABLES", "OUTPUT_AGREEMENT")
    results = qgis_process(
        "causalcompare",
        INPUT=links,
        REFERENCE="Fulmar",
        OUTPUT_REPORT=tmp_path / "report.html",
        **{name: tmp_path / f"{name}.csv" for name in names},
    )
    pairs, ranking, nearest, by_variable, agreement = (table_of(results[name]) for name in names)
    assert pairs.groupby("run").noise.count().to_dict() == {"all": 10, "four": 0}
    assert ranking[ranking["rank"] == 4].group.tolist() == ["Skua", "Skua"]
    farthest = nearest.set_index(["run", "group", "variable"]).farthest
    assert farthest["all", "Fulmar", "gyre"] == "Skua"
    assert farthest["all", "Fulmar", "inflow"] == "Petrel"
    assert len(by_variable) == 10 * (6 + 4)
    consensus = agreement.query("run == 'all' and lag == 0").groupby(["source", "target"]).consensus
    assert consensus.first()["mixing", "nutrient"] == "present"
    assert consensus.first()["nutrient", "bloom"] == "mixed"
    report = (tmp_path / "report.html").read_text()
    assert "Skua is farthest" in report
    assert "&lt;b&gt;$Gannet_$" in report


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        (lambda t: t.drop(columns=["lag"]), {}, "not a links table: it lacks the fields lag"),
        (lambda t: t.head(5), {}, "nothing to compare"),
        (lambda t: t.head(0), {}, "has no rows"),
        (lambda t: t.replace("x-x", "<->"), {}, "Row 12 of series.*must be -->"),
        (lambda t: t.assign(lag=-t.lag), {}, "Row 1 of series.*whole number"),
        (lambda t: pd.concat([t, t]), {}, "Row 16 of series.*repeats"),
        (lambda t: t.assign(source=t.source + t.group, target=t.target + t.group), {}, "in common"),
        (lambda t: t, {"KERNEL_WIDTH": 4}, "must be odd"),
        (lambda t: t, {"REFERENCE": "obs"}, "one of: A/r1, B, C"),
    ],
)
def test_unusable_input_is_named(run, saved, change, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("causalcompare", INPUT=[saved(change(pd.read_csv(STORED)))], **parameters)


def test_one_group_in_two_tables_is_refused(run, saved):
    with pytest.raises(QgsProcessingException, match="its own RUN"):
        run("causalcompare", INPUT=[STORED, saved(pd.read_csv(STORED))])


def test_a_group_does_not_rank_higher_for_lacking_variables():
    def all_links(group, variables, strength):
        links = [(a, b, 1, strength) for a in variables for b in variables]
        return graph(*links, group=group, variables=variables)

    groups = [("truth", "abcd", 0.5), ("close", "abcd", 0.4), ("partial", "ab", 0.35)]
    ranking = compare([all_links(*each) for each in groups], Measure()).ranking_table("truth")
    assert ranking.group.tolist() == ["close", "partial"]


def test_two_models_whose_files_share_a_name_are_compared(run, models, tmp_path):
    for name in ("Skua", "Fulmar"):
        (series := tmp_path / name / "series.csv").parent.mkdir()
        models[models.group == name].drop(columns="group").to_csv(series, index=False)
        run("causaldiscovery", INPUT=series, FIELDS="nao,gyre", OUTPUT=tmp_path / f"{name}.csv")
    pairs = table_of(run("causalcompare", INPUT=sorted(tmp_path.glob("*.csv")))["OUTPUT"])
    assert pairs[["group_a", "group_b"]].to_numpy().tolist() == [["Fulmar", "Skua"]]


def test_causal_comparison_with_defaults_on_real_data(run, saved, data):
    runs = pd.read_csv(data / "series" / "cmip6_ocean_heat_flux.csv").query("member == 'r1i1p1f1'")
    results = run("causalstudy", INPUT=saved(runs), FIELDS="hfls,hfss,rlds", GROUP_FIELD="model")
    pairs, count = table_of(results["OUTPUT"]), runs.model.nunique()
    assert len(pairs) == count * (count - 1) / 2
    assert pairs.dissimilarity.between(0, 1, inclusive="right").all()
