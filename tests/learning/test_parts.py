"""The ensemble's parts, each against a plain version or a known answer."""

import numpy as np
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import ttest_1samp, wasserstein_distance

from shelfsea.algorithms.forest.bags import Bags
from shelfsea.algorithms.forest.growing import grow_extra_forest
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.learning.additive import fit_additive
from shelfsea.algorithms.learning.blending import HeldOut, fit_blend
from shelfsea.algorithms.learning.calibration import fit_widening
from shelfsea.algorithms.learning.folds import held_out_distances, matched_folds, points_in_hull
from shelfsea.algorithms.learning.kriging import NEIGHBOURS, Correlogram, Sites
from shelfsea.algorithms.learning.learners import cross_fitted
from shelfsea.algorithms.learning.measured import Measured
from shelfsea.algorithms.learning.neighbours import NeighbourSearch
from shelfsea.algorithms.learning.predictions import Predictions
from shelfsea.algorithms.learning.scores import skill_of
from shelfsea.algorithms.learning.screening import column_uses
from shelfsea.algorithms.sediment.places import Plane, cell_centres


@given(st.integers(0, 1000), st.integers(1, 400), st.integers(1, 30), st.sampled_from([0, 6]))
def test_neighbours_are_the_nearest(seed, count, wanted, decimals):
    random = np.random.default_rng(seed)
    points, places = (3 * random.normal(size=(n, 2)).round(decimals) for n in (count, 70))
    distances, found = NeighbourSearch.of(points).nearest(places, min(wanted, count))
    every = cdist(places, points)
    np.testing.assert_allclose(distances, np.sort(every)[:, :wanted], rtol=1e-6)
    np.testing.assert_allclose(distances, np.take_along_axis(every, found, 1), rtol=1e-6)
    assert all(len(set(row)) == len(row) for row in found)


def correlation(distances, range_km, nugget):
    return (1 - nugget) / (1 + distances / (4 * range_km)) ** 4


@given(st.integers(0, 1000), st.floats(0.1, 50), st.sampled_from([0.02, 0.5]))
def test_kriging_solves_the_usual_system(seed, range_km, nugget):
    random = np.random.default_rng(seed)
    # With the edge of the neighbourhood so far away, no site is tapered.
    points = np.vstack([random.uniform(0, 10, (NEIGHBOURS, 2)), [1e5, 0]])
    values, places = random.normal(size=(3, len(points))), random.uniform(0, 10, (70, 2))
    sites = Sites.of(points)
    (found,), _ = sites.krige([Correlogram(range_km, nugget)], [sites.means(values)], places)
    between = correlation(cdist(points, points), range_km, nugget) + nugget * np.eye(len(points))
    weights = np.linalg.solve(between, correlation(cdist(points, places), range_km, nugget))
    np.testing.assert_allclose(found, values @ weights, atol=1e-3)


def test_a_kriged_surface_has_no_steps_and_its_correlogram_is_found():
    random = np.random.default_rng(0)
    points = random.uniform(0, 100, (600, 2))
    between = correlation(cdist(points, points), 10, 0.3) + 0.3 * np.eye(600)
    values = (np.linalg.cholesky(between) @ random.normal(size=(600, 4))).T
    sites = Sites.of(points)
    found = sites.fit_correlogram(values)
    assert found.nugget == 0.3
    assert 5 < found.range_km < 20
    line = np.linspace([20, 30], [80, 60], 60_000)
    (kriged,), _ = sites.krige([Correlogram(50, 0.7)], [sites.means(values)], line)
    assert np.abs(np.diff(kriged)).max() < 1e-3


def test_the_additive_model_finds_curves_and_a_surface_but_not_noise():
    random = np.random.default_rng(0)
    features, plane = random.uniform(-1, 1, (3, 1500)), random.uniform(0, 50, (1500, 2))
    truth = np.array([features[0] ** 2 + np.sin(plane[:, 0] / 10), np.zeros(1500)])
    values = truth + 0.3 * random.normal(size=truth.shape)
    for row, most in ((0, 0.1), (1, 0.04)):
        known = features[:, :1000], plane[:1000], values[:, :1000], np.ones(1000)
        found = fit_additive(*known, slice(row, row + 1)).predict(features[:, 1000:], plane[1000:])
        error = (found - truth[:, 1000:])[row]
        assert np.sqrt(np.mean(error**2)) < most


def test_folds_hold_out_whole_clusters_only_if_the_map_reaches_beyond_them():
    random = np.random.default_rng(0)
    clusters = np.arange(3).repeat(30)
    points = np.array([[10, 10], [50, 90], [90, 20]])[clusters] + random.normal(size=(90, 2))
    folds = matched_folds(points, np.arange(90), random.uniform(-20, 120, (500, 2)), 0)
    assert len(set(folds)) == len(set(zip(folds, clusters, strict=True))) == 3
    among = points + 0.2 * random.normal(size=(90, 2))
    assert np.median(held_out_distances(points, matched_folds(points, np.arange(90), among, 0))) < 1


def test_folds_match_the_distances_of_a_map_with_gaps():
    random = np.random.default_rng(1)
    points = random.uniform(0, 100, (30, 2)).repeat(20, axis=0) + 2 * random.normal(size=(600, 2))
    cells = points_in_hull(points, 0)
    wanted = cdist(cells, points).min(axis=1)
    folds = matched_folds(points, np.arange(600) // 2, cells, 0)
    assert (folds[::2] == folds[1::2]).all()
    assert wasserstein_distance(held_out_distances(points, folds), wanted) < 0.35 * wanted.mean()


def test_the_hull_is_covered_evenly_even_if_it_is_a_line():
    corners = np.array([[0, 0], [9, 0], [9, 1], [0, 6], [2, 2.0]])
    assert (points_in_hull(corners, 0)[:, 0] < 4.5).mean() == pytest.approx(4.75 / 7, abs=0.03)
    line = points_in_hull(np.arange(20.0).reshape(10, 2), 0)
    assert (line.min(), line.max()) == (0, 19)
    np.testing.assert_allclose(line[:, 1], line[:, 0] + 1)
    counts, _ = np.histogram(line[:, 0], 4, (0, 18))
    assert counts / len(line) == pytest.approx(0.25, abs=0.04)


def held_out(random, count=3000):
    """The first member knows the signal, and all give intervals that are half too narrow."""
    signal = random.normal(size=count)
    is_first = random.random(count) < 0.5 + 0.2 * np.sign(signal)
    values = np.array([signal + 0.5 * random.normal(size=count), is_first, ~is_first], "f4")
    bold = np.array([signal, 0.5 + 0.45 * np.sign(signal), 0.5 - 0.45 * np.sign(signal)])
    means = np.array([bold] * 4, "f4")
    means[1:, 0] = random.normal(size=(3, count))
    bounds = (signal + np.array([[[-0.49], [0.49]]])).astype("f4")
    frequencies = np.repeat([[0], [0.5], [0.5]], count, axis=1)
    predictions = Predictions(means, bounds, frequencies, random.uniform(1, 5, count))
    measured = Measured(values, slice(0, 1), np.array([[-np.inf, np.inf]]), {"c": slice(1, 3)})
    return HeldOut(predictions, measured, np.ones(count), np.arange(count) % 5)


def test_the_blend_finds_the_good_member_and_calibrates():
    known, fresh = (held_out(np.random.default_rng(seed)) for seed in (0, 1))
    blend = fit_blend(known, known)
    np.testing.assert_allclose(blend.weights[:, 1], [1, 0, 0, 0], atol=0.15)
    _, first, second, lower, upper = blend.summary(fresh.predictions, fresh.measured)
    truth = fresh.measured.values[0]
    assert ((lower <= truth) & (truth <= upper)).mean() == pytest.approx(0.95, abs=0.015)
    assert np.maximum(first, second).mean() == pytest.approx(0.7, abs=0.03)


def test_a_fold_has_no_part_in_its_own_blend():
    known = held_out(np.random.default_rng(0), 500)
    (before,) = cross_fitted([known], known.groups, known, known)
    # In the opposite order, so that the range and the spread of all values stay the same.
    known.measured.values[:, ::5] = known.measured.values[:, ::5][:, ::-1].copy()
    (after,) = cross_fitted([known], known.groups, known, known)
    np.testing.assert_allclose(after[:, ::5], before[:, ::5], atol=1e-5)
    assert np.abs(after - before)[:, 1::5].max() > 0.1


def test_skill_is_a_t_test_between_equal_folds():
    random = np.random.default_rng(0)
    measured = random.normal(size=(1, 100))
    predicted, folds = 0.2 * measured + 0.4 * random.normal(size=(1, 100)), np.arange(100) % 5
    gains = (measured - measured.mean()) ** 2 - (measured - predicted) ** 2
    expected = ttest_1samp(np.bincount(folds, gains[0]), 0, alternative="greater").pvalue
    assert skill_of(measured, predicted, folds)["p_value"] == pytest.approx(expected)


@pytest.mark.parametrize("west", [2, 179.5])
def test_cells_lie_on_the_plane_where_their_centres_do(west):
    grid = Frame(Affine(0.01, 0, west, 0, -0.01, 60), "EPSG:4326", 50, 101)
    rows, columns = np.mgrid[3:50, 20:101]
    centres = cell_centres(grid, rows.ravel(), columns.ravel())
    plane = Plane.around(centres)
    found = plane.cells_km(grid, slice(3, 50), slice(20, 101))
    np.testing.assert_allclose(found.reshape(2, -1).T, plane.km(centres), atol=0.005)
    assert found[1, 0, 40] - found[1, -1, 40] == pytest.approx(0.46 * 111.195, rel=1e-4)


def test_screening_keeps_what_matters_and_what_it_is_not_asked_about():
    random = np.random.default_rng(0)
    features = random.normal(size=(12, 500)).astype("f4")
    values = features[[3]] + np.abs(2 * features[[7]]) + 0.5 * random.normal(size=500)
    uses = column_uses(features, 10, values, Bags(np.arange(500)), 100)
    assert np.flatnonzero(uses == 1).tolist() == [3, 7, 10, 11]
    forest = grow_extra_forest(features, values, Bags(np.arange(500)), 20, uses / 2)
    splits = np.bincount(forest.nodes["column"].clip(-1) + 1)[1:]
    assert splits[uses < 1].max() < splits[uses == 1].min() / 3


def test_intervals_are_wider_where_misses_gather_in_one_group():
    needed, groups = np.linspace(0.5, 3, 399)[None], np.arange(399)
    assert fit_widening(needed, groups % 4) == pytest.approx(needed[0, 379])
    assert fit_widening(needed, groups // 100) == 3
