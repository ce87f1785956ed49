"""`networklengthscales` and `variablegroups`, and all connectivity algorithms on gappy data."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

from shelfsea import api
from shelfsea.processing.connectivity import ALGORITHMS
from shelfsea.tests.support import TEMPORARY, bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def test_f_finds_where_lengths_are_longer(run, tmp_path):
    def halves(seed):
        short, long = (smooth_field(200, (30, 30), (s, s), seed + 9 * s) for s in (2, 3))
        return np.concatenate([short, long], axis=2)

    cube = save(dataset_of({"a": halves(1), "b": halves(2)}), tmp_path / "v.nc")
    wanted = [
        "OUTPUT_TABLE",
        "OUTPUT_PAIRS",
        "OUTPUT_LENGTHS",
        "OUTPUT_DEGREE",
        "OUTPUT_SCALED",
        "OUTPUT_LINKS",
    ]
    results = run(
        "networklengthscales", INPUT=cube, DENSITY=3, LINKS=7, **dict.fromkeys(wanted, TEMPORARY)
    )
    factor, lengths = bands_of(results["OUTPUT"])["f"], bands_of(results["OUTPUT_LENGTHS"])
    assert factor.mean() == pytest.approx(1, abs=1e-4)
    assert factor[7:-7, 37:53].mean() / factor[7:-7, 7:23].mean() == pytest.approx(3 / 2, rel=0.06)

    table = table_of(results["OUTPUT_TABLE"])
    assert table.links.tolist() == [round(0.03 * 1800 * 1799 / 2)] * 2
    assert bands_of(results["OUTPUT_DEGREE"])["a"].sum() == 2 * table.links[0]
    pearson = np.corrcoef([lengths["a"].ravel(), lengths["b"].ravel(), factor.ravel()])
    assert table.correlation_with_mean.tolist() == pytest.approx(pearson[2, :2])
    assert table_of(results["OUTPUT_PAIRS"]).correlation.tolist() == pytest.approx([pearson[0, 1]])
    assert table_of(results["OUTPUT_LINKS"]).variable.tolist() == ["a"] * 7 + ["b"] * 7

    by_circles = table_of(run("lengthscales", INPUT=cube, OUTPUT_TABLE=TEMPORARY)["OUTPUT_TABLE"])
    scaled = bands_of(results["OUTPUT_SCALED"])["a"]
    assert scaled == pytest.approx(by_circles.median_km[0] * factor)


@pytest.mark.parametrize("bearing", [0, 30, 125])
def test_planted_anisotropy_comes_back(run, tmp_path, bearing):
    northward = smooth_field(200, (60, 60), (4, 2))
    field = ndimage.rotate(northward, -bearing, (1, 2), reshape=False, order=1)[:, 9:-9, 9:-9]
    cube = save(dataset_of({"v": field}), tmp_path / "v.nc")
    results = run(
        "networklengthscales",
        INPUT=cube,
        DENSITY=3,
        OUTPUT_AXES=TEMPORARY,
        OUTPUT_ELLIPSES=TEMPORARY,
    )
    axes = {name: band[8:-8, 8:-8] for name, band in bands_of(results["OUTPUT_AXES"]).items()}
    assert np.median(axes["major_km"] / axes["minor_km"]) == pytest.approx(2, rel=0.08)
    assert np.median((axes["bearing"] - bearing + 90) % 180) == pytest.approx(90, abs=3)

    ellipse = next(results["OUTPUT_ELLIPSES"].getFeatures())
    tip = ellipse.geometry().vertexAt(0)
    east, north = tip.x() - ellipse["longitude"], tip.y() - ellipse["latitude"]
    assert np.degrees(np.arctan2(east, north)) == pytest.approx(ellipse["bearing"], abs=0.1)
    assert 111.2 * np.hypot(east, north) == pytest.approx(ellipse["major_km"], rel=0.01)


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

    save(dataset_of({"daily": field}), tmp_path / "daily.nc")
    with pytest.raises(QgsProcessingException, match="two variables or more"):
        run("variablegroups", INPUT=tmp_path / "daily.nc")


def every_output(provider, key):
    names = [output.name() for output in provider.algorithm(key).destinationParameterDefinitions()]
    return dict.fromkeys(names, TEMPORARY)


@pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])
def test_the_gappy_satellite_variables_give_every_output(run, provider, data, key):
    outputs = every_output(provider, key)
    point = {"POINT": "-0.5,49.6 [EPSG:4326]"} if key == "correlationmap" else {}
    results = run(key, INPUT=data / "seine" / "dataset-oc-*.nc", **point, **outputs)
    assert set(outputs) <= set(results)
    report = Path(results["OUTPUT_REPORT"]).read_text()
    assert all(f"{name}: 240 steps" in report for name in ("BBP", "CDM"))
    assert all(f"{name}: 262 steps" in report for name in ("CHL", "KD490"))


@pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])
def test_names_stay_text_in_reports(run, tmp_path, key):
    names = ["a<b>$x^$", "b"]
    fields = {name: smooth_field(40, (8, 9), (1, 1), seed) for seed, name in enumerate(names)}
    point = {"POINT": "10.3,0"} if key == "correlationmap" else {}
    run(
        key,
        INPUT=save(dataset_of(fields), tmp_path / "v.nc"),
        **point,
        OUTPUT_REPORT=tmp_path / "r.html",
    )
    report = (tmp_path / "r.html").read_text()
    assert "a&lt;b&gt;$x^$" in report
    assert names[0] not in report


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


def test_the_headline_names_lengths_that_were_not_measured():
    noise, wide = smooth_field(sigma=(0, 0)), smooth_field(sigma=(0, 0), seed=1)
    fields = {"noise": noise, "wide": wide / 20 + wide[:, :1, :1], "usual": smooth_field()}
    page = api.length_scales(dataset_of(fields)).report()
    assert "Beyond the largest radius: wide." in page
    assert "so not resolved: noise." in page
