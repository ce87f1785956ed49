"""Stations, against plain least squares and a search through every exchange."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from shelfsea import api
from shelfsea.algorithms.networks.correlation import Standardised
from shelfsea.algorithms.stations import search
from shelfsea.algorithms.stations.fields import Field
from shelfsea.algorithms.stations.scoring import fit_stations, held_out
from shelfsea.algorithms.stations.search import Sites, choose_stations
from shelfsea.tests.support import TEMPORARY, bands_of, geojson, table_of
from shelfsea.tests.synthetic import dataset_of, matrix_of, save, smooth_field
from shelfsea.validity.series import red_noise


def field_of(values):
    return Field.of(Standardised.of(matrix_of(values, middle=60)))


def chosen(field, count, existing=()):
    sites = Sites.of(field.series.grid.positions, np.array(existing, int), field.series.cells)
    return choose_stations([field], [slice(None)], sites, count).tolist()


def plain_share(field, cells):
    series = field.series.rows.T.astype(float)
    left = series - series[:, cells] @ np.linalg.lstsq(series[:, cells], series)[0]
    return 1 - (left**2).sum(axis=0) @ field.weight


@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([(), (7,)]))
def test_no_exchange_helps_and_greedy_is_no_better(seed, count, existing):
    field = field_of(smooth_field(60, (5, 6), (1, 1), seed))
    cells, greedy = chosen(field, count, existing), list(existing)
    for _ in range(count):
        greedy.append(max(range(30), key=lambda cell: plain_share(field, [*greedy, cell])))
    others = [
        [*cells[:place], cell, *cells[place + 1 :]]
        for place in range(len(existing), len(cells))
        for cell in range(30)
    ]
    assert cells[: len(existing)] == list(existing)
    assert plain_share(field, cells) > max(plain_share(field, c) for c in [greedy, *others]) - 2e-4


def test_the_shares_are_those_of_least_squares():
    field, cells = field_of(smooth_field()), [3, 100, 101, 240]
    fit, whole = fit_stations(field, np.array(cells)), plain_share(field, cells)
    totals = [plain_share(field, cells[:count]) for count in range(1, 5)]
    assert_allclose(fit.added.cumsum(), totals, atol=1e-4)
    without = [plain_share(field, np.delete(cells, place)) for place in range(4)]
    assert_allclose(fit.lost, whole - np.array(without), atol=1e-4)
    assert fit.explained @ field.weight == pytest.approx(whole, abs=1e-4)


def test_the_held_out_score_is_that_of_predictions():
    field, cells = field_of(smooth_field().cumsum(axis=0)), np.array([3, 100, 240])
    series = field.series.rows.T.astype(float)
    train, test = np.split(series - series[:90].mean(axis=0), [90])
    left = test - test[:, cells] @ np.linalg.lstsq(train[:, cells], train)[0]
    steps = field.training(np.arange(90)), slice(90, None)
    (removed,), error = held_out(field, [cells], *steps, field.sample(1000, 0))
    plain = 1 - (left**2).sum(axis=0) @ field.weight / ((test**2).sum(axis=0) @ field.weight)
    assert removed[-1] / error == pytest.approx(plain, abs=1e-3)


def test_a_search_through_samples_is_nearly_as_good(monkeypatch):
    field = field_of(smooth_field(200, (30, 36), (4, 4)))
    complete = chosen(field, 5)
    monkeypatch.setattr(search, "_SITES", 75)
    sampled = chosen(field, 5)
    assert sampled != complete
    assert plain_share(field, sampled) > plain_share(field, complete) - 0.01


def test_a_fitted_trend_does_not_leak_into_the_score():
    noise = red_noise(np.random.default_rng(0), 48, 12, 12, persistence=0.9)
    found = api.stations(dataset_of({"v": noise}, "MS"), count=4)
    assert found.variance_held_out < 0 < 0.4 < found.variance_explained
    assert "no more than chance gives" in found.report()
    assert any("the record is short" in warning for warning in found.log.warnings)


def test_an_error_as_large_as_the_signal_halves_what_one_station_explains():
    signal = np.random.default_rng(0).standard_normal((2000, 1, 1)) + np.zeros((3, 3))
    sea = dataset_of({"a": 2 * signal, "b": signal})
    found = api.stations(sea, count=1, error=["A=2"], anomaly="none")
    assert_allclose(found.explained.mean(["lat", "lon"]), [0.5, 1], atol=0.02)
    assert found.variance_held_out == pytest.approx(0.75, abs=0.02)


def test_without_standardising_the_variable_part_counts_more():
    west, east = np.random.default_rng(0).standard_normal((2, 200, 1, 1))
    sea = dataset_of({"v": np.where(np.arange(9) < 3, 5 * west, east) + np.zeros((4, 1))})
    places = [api.stations(sea, count=1, standardise=s).stations.longitude[0] for s in (1, 0)]
    assert places[0] > 10.25 > places[1]


def test_stations_go_where_allowed_for_the_area_across_the_date_line(run, tmp_path):
    sea = save(dataset_of({"v": smooth_field(300)}, west=179.2), tmp_path / "sea.nc")
    results = run(
        "stations",
        INPUT=[sea],
        COUNT=2,
        EXISTING=geojson(tmp_path / "e.geojson", shapely.Point(179.31, 0.52)),
        ALLOWED=geojson(tmp_path / "a.geojson", shapely.box(-179.95, -1, -179, 1)),
        AREA=geojson(tmp_path / "b.geojson", shapely.box(179.5, -1, 179.95, -0.2)),
        OUTPUT_EXPLAINED=TEMPORARY,
    )
    points = table_of(results["OUTPUT"])
    assert points.existing.tolist() == [True, False, False]
    assert_allclose(points.longitude, [179.31, -179.9, -179.9], atol=0.11)
    assert (points.latitude[1:] < 0).all()
    assert min(f.geometry().asPoint().x() for f in results["OUTPUT"].getFeatures()) > 179
    inside = bands_of(results["OUTPUT_EXPLAINED"])["v"][9:, 3:8]
    assert results["VARIANCE_EXPLAINED"] == pytest.approx(points.variance_added.sum())
    assert results["VARIANCE_EXPLAINED"] == pytest.approx(inside.mean(), abs=0.03)


def test_a_network_is_scored_and_a_twin_is_not_missed():
    network = pd.DataFrame(
        {"Name": ["A", "twin", "B", "ashore"], "lon": [10.3, 10.3, 11.4, 50], "lat": 0.05}
    )
    found = api.stations(dataset_of({"v": smooth_field(200)}), count=0, existing=network)
    lost = found.stations.set_index("name").variance_lost
    assert lost.index.tolist() == ["A", "twin", "B"]
    assert max(lost.A, lost.twin) < 0.001 < 0.05 < lost.B
    assert found.curve.stations.tolist() == [1, 2, 3]
    assert any(warning.endswith("left out: ashore.") for warning in found.log.warnings)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"count": 0}, "give EXISTING"),
        ({"count": 60}, "needs at least 180"),
        ({"allowed": shapely.box(0, 0, 1, 1)}, "only 0 sea cells"),
        ({"area": shapely.box(0, 0, 1, 1)}, "AREA covers no sea"),
        ({"existing": shapely.Point(0, 0)}, "No station of"),
        ({"error": ["0", "1"]}, "ERROR is"),
        ({"error": "other=1"}, "ERROR is"),
        ({"error": -1}, "ERROR is"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(api.InputError, match=message):
        api.stations(dataset_of({"v": smooth_field()}), **keywords)


def test_the_connectivity_study_chooses_stations_if_asked(load, run, example):
    ocean = {"INPUT": [example / "ocean.nc"], "END": "2001-03", "VARIABLES": "nitrate"}
    ocean |= {"OUTPUT_STATIONS": TEMPORARY, "OUTPUT_COVARIANCE": TEMPORARY}
    layers = load("connectivitystudy", **ocean, COUNT=3)
    assert layers["Stations"].featureCount() == 3
    assert layers["Covariance length: nitrate"].bandCount() == 1
    assert "OUTPUT_STATIONS" not in run("connectivitystudy", **ocean)
