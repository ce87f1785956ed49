"""`variablegroups`."""

import networkx as nx
import pandas as pd
import pytest
from qgis.core import QgsProcessingException
from sklearn.metrics import adjusted_rand_score

from shelfsea import api
from shelfsea.tests.support import TEMPORARY, bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def test_planted_groups_and_lag_come_back(run, example, tmp_path):
    graph = tmp_path / "network.graphml"
    results = run(
        "variablegroups", INPUT=example / "ocean.nc", OUTPUT_GROUPS=TEMPORARY, OUTPUT_GRAPHML=graph
    )
    truth = pd.read_csv(example / "true_lengths.csv").groupby("variable").group.first()
    groups = table_of(results["OUTPUT_GROUPS"])
    assert adjusted_rand_score(truth[groups.variable], groups.group) == 1
    pairs = table_of(results["OUTPUT"])
    assert (len(pairs), pairs.linked.sum(), set(pairs.points)) == (15, 3, {300})
    strong = pairs[pairs.mean_correlation > 0.5].set_index("variable_b")
    assert strong.lag.to_dict() == {"salinity": 0, "phosphate": 0, "oxygen": 2}
    assert nx.read_graphml(graph).edges["chlorophyll", "oxygen"]["weight"] > 0.7


def test_a_bathymetry_keeps_the_points_on_the_shelf(run, example):
    options = {"INPUT": example / "ocean.nc", "VARIABLES": "nitrate,oxygen", "MAX_LAG": 0}
    results = run(
        "variablegroups",
        **options,
        BATHYMETRY=example / "bathymetry.tif",
        SHELF_DEPTH=30,
        POINTS=5000,
    )
    depth = -bands_of(example / "bathymetry.tif")["bathymetry"]
    assert table_of(results["OUTPUT"]).points[0] == pytest.approx((depth < 30).sum() / 16, rel=0.2)


def test_variables_are_matched_by_month_whatever_their_stamps(run, tmp_path):
    field = smooth_field(72, (5, 6))
    late = dataset_of({"late": field}, "MS").isel(time=slice(7, None))
    save(late.assign_coords(time=late.time + pd.Timedelta(days=14)), tmp_path / "late.nc")
    save(dataset_of({"early": field}, "MS"), tmp_path / "early.nc")
    pair = table_of(run("variablegroups", INPUT=tmp_path, ANOMALY=1)["OUTPUT"]).iloc[0]
    assert (pair.lag, pair.mean_correlation) == (0, pytest.approx(1, abs=0.005))


def test_a_single_variable_is_refused(run, tmp_path):
    cube = save(dataset_of({"v": smooth_field(72, (5, 6))}), tmp_path / "v.nc")
    with pytest.raises(QgsProcessingException, match="two variables or more"):
        run("variablegroups", INPUT=cube)


def test_a_daily_variable_matches_its_own_monthly_means():
    daily = dataset_of({"daily": smooth_field(1461, (5, 6))})
    monthly = daily.resample(time="MS").mean().rename(daily="monthly")
    assert api.variable_groups([daily, monthly]).pairs.mean_correlation[0] > 0.95


def test_variables_that_all_move_together_are_one_group():
    common = smooth_field(200, (5, 6))
    fields = {name: common + 0.2 * smooth_field(200, (5, 6), seed=ord(name)) for name in "npq"}
    assert api.variable_groups(dataset_of(fields)).groups.group.tolist() == [1, 1, 1]


def test_one_month_of_each_year_is_enough_to_relate_variables():
    field = smooth_field(3652, (3, 4))
    cube = dataset_of({"a": field, "b": 2 * field})
    julys = cube.sel(time=cube.time.dt.month == 7)
    assert api.variable_groups(julys, anomaly="none").pairs.mean_correlation[0] > 0.99
