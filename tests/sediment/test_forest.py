"""The forest against scikit-learn, and against a plain quantile regression forest."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.forest.bags import Bags, balancing_weights
from shelfsea.algorithms.forest.growing import (
    Design,
    grow_extra_forest,
    grow_forests,
    require_room,
)
from shelfsea.algorithms.forest.importance import permutation_importance, purity_importance
from shelfsea.algorithms.forest.predicting import SampleValues, predict_cells, predict_points
from shelfsea.benchmarks.scikit_trees import from_scikit_learn


def problem(seed, samples=300, predictors=4, decimals=6):
    random = np.random.default_rng(seed)
    features = random.normal(size=(predictors, samples)).round(decimals).astype(np.float32)
    targets = np.array([2 * features[0], features[-1] ** 2]) + random.normal(size=(2, samples))
    return Design(features, np.arange(predictors)), targets, Bags(np.arange(samples), seed)


def leaf_of(forests, node, point):
    while forests.nodes[node]["column"] >= 0:
        column, limit, left = forests.nodes[node].tolist()
        node = left + (point[column] > limit)
    column, _, first = forests.nodes[node].tolist()
    return slice(first, first - column)


def plain_weights(forests, target, point, samples, trees=slice(None)):
    weights = np.zeros(samples)
    for root in forests.roots[trees, target]:
        leaf = leaf_of(forests, root, point)
        weights[forests.members[leaf]] += forests.draws[leaf] / forests.draws[leaf].sum()
    return weights / weights.sum()


def test_masks_predict_what_scikit_learn_does_from_the_same_trees():
    design, targets, _ = problem(0)
    fitted = RandomForestRegressor(20, min_samples_split=6, max_features=1, random_state=0)
    fitted.fit(design.features.T, targets[0])
    cells = problem(1, samples=2500)[0].features
    forests = from_scikit_learn([fitted], design.features.T)
    ours = predict_cells(forests, SampleValues.of(targets[:1]), cells)
    np.testing.assert_allclose(ours[0], fitted.predict(cells.T), atol=1e-5)


@given(st.integers(0, 1000), st.integers(1, 5), st.integers(12, 200), st.sampled_from([1, 3]))
def test_a_tree_is_scikit_learns_on_the_same_bag(seed, predictors, samples, decimals):
    design, targets, bags = problem(seed, samples, predictors, decimals)
    forests = grow_forests(design, targets[:1], bags, 1, tries=predictors)
    purity = purity_importance(forests, design, targets[:1])
    draws = bags.draws(0)
    theirs = DecisionTreeRegressor(min_samples_split=6, random_state=0)
    theirs.fit(design.features.T, targets[0], sample_weight=draws)
    # Two predictors may part a small node alike, and then only the bag's own samples must agree.
    cells = design.features[:, draws > 0] if predictors > 1 else problem(1, 99, 1)[0].features
    ours = predict_cells(forests, SampleValues.of(targets[:1]), cells)[0]
    np.testing.assert_allclose(ours, theirs.predict(cells.T), atol=1e-5)
    gains = theirs.tree_.compute_feature_importances(normalize=False) * draws.sum()
    assert purity.sum() == pytest.approx(gains.sum())


@given(st.integers(0, 1000), st.integers(1, 130), st.integers(1, 45))
def test_means_and_intervals_are_those_of_a_plain_quantile_forest(seed, cells, trees):
    design, targets, bags = problem(seed, 90)
    forests = grow_forests(design, targets, bags, trees)
    quantities = np.vstack([targets, targets[0].round().clip(0), targets[1] > 1]).astype("f4")
    points = problem(seed + 1, cells)[0].features
    points[1, cells // 2] = np.nan
    summary = predict_cells(forests, SampleValues.of(quantities, intervals=3), points)
    assert np.isnan(summary).any(axis=0).tolist() == [i == cells // 2 for i in range(cells)]
    means_only = predict_cells(forests, SampleValues.of(quantities), points)
    np.testing.assert_allclose(means_only, summary[:4], atol=2e-5)
    bounded = np.arange(cells) == cells - 1
    some = predict_cells(forests, SampleValues.of(quantities, intervals=3), points, None, bounded)
    np.testing.assert_allclose(some[:4], summary[:4], atol=2e-5)
    np.testing.assert_array_equal(some[:, -1], summary[:, -1])
    for cell in {0, cells // 3, cells - 1} - {cells // 2}:
        own = [plain_weights(forests, target, points[:, cell], 90) for target in range(2)]
        weights = [*own, *[np.mean(own, axis=0)] * 2]
        means = [w @ values for w, values in zip(weights, quantities, strict=True)]
        bounds = [
            sign * min(v for v in sign * values if w[sign * values <= v].sum() > 0.025 - 1e-9)
            for w, values in zip(weights[:3], quantities, strict=False)
            for sign in (1, -1)
        ]
        np.testing.assert_allclose(summary[:, cell], means + bounds, atol=2e-5)


def test_out_of_bag_uses_only_the_trees_that_lack_the_station():
    design, targets, _ = problem(3, 150)
    bags = Bags.of(np.arange(150) // 3, seed=3)
    forests = grow_forests(design, targets, bags, 30)
    summary = predict_points(forests, SampleValues.of(targets), design.features, out_of_bag=True)
    for sample in (0, 77, 149):
        trees = [bags.draws(tree)[sample] == 0 for tree in range(30)]
        weights = plain_weights(forests, 1, design.features[:, sample], 150, trees)
        assert weights[bags.stations == bags.stations[sample]].tolist() == [0, 0, 0]
        assert summary[1, sample] == pytest.approx(weights @ targets[1], abs=1e-5)


def test_permutation_importance_is_the_rise_in_error_when_a_predictor_is_shuffled():
    design, targets, bags = problem(4, 1500)
    forests = grow_forests(design, targets, bags, 40, tries=4)
    purity = purity_importance(forests, design, targets)
    losses = permutation_importance(forests, design, targets, bags).mean(axis=0)
    # Shuffling x in 2x adds twice its variance of 4; in x², twice its variance of 2.
    np.testing.assert_allclose(losses, [[8, 0, 0, 0], [0, 0, 0, 4]], rtol=0.2, atol=0.1)
    assert purity.argmax(axis=1).tolist() == [0, 3]


def test_extra_trees_predict_what_scikit_learns_do():
    design, targets, bags = problem(6, 400, predictors=11)
    targets = np.vstack([targets, -targets, design.features[3:4]])
    cells = problem(7, 300, predictors=11)[0].features
    forest = grow_extra_forest(design.features, targets, bags, 300, share_tried=1)
    ours = predict_points(forest, SampleValues.of(targets), cells)
    theirs = ExtraTreesRegressor(300, min_samples_split=6, bootstrap=True, random_state=0)
    theirs = theirs.fit(design.features.T, targets.T).predict(cells.T).T
    assert ((ours - theirs).std(axis=1) < 0.15 * theirs.std(axis=1)).all()
    np.testing.assert_allclose(ours.std(axis=1), theirs.std(axis=1), rtol=0.05)


@given(
    st.integers(0, 1000),
    st.integers(1, 10),
    st.integers(1, 150),
    st.sampled_from([0, 6]),
    st.booleans(),
)
def test_an_extra_tree_leads_each_sample_to_its_own_small_leaf(
    seed, columns, samples, decimals, is_part
):
    design, targets, _ = problem(seed, samples, columns, decimals)
    bags = Bags(np.arange(samples), seed, subsample=0.8 if is_part else None)
    forest = grow_extra_forest(design.features, targets, bags, 2, share_tried=0.2)
    np.testing.assert_array_equal(forest.out_of_bag(samples)[1], bags.draws(1) == 0)
    for sample in np.flatnonzero(bags.draws(1)):
        leaf = forest.members[leaf_of(forest, forest.roots[1, 0], design.features[:, sample])]
        assert sample in leaf
        assert len(leaf) <= 5 or not np.ptp(design.features[:, leaf], axis=1).any()


def test_the_number_of_threads_changes_nothing():
    design, targets, bags = problem(5)
    grown = []
    for threads in (1, 3):
        with ThreadPoolExecutor(threads) as pool:
            grown.append(grow_forests(design, targets, bags, 60, executor=pool))
    assert grown[0].nodes.tobytes() == grown[1].nodes.tobytes()


def test_balanced_bags_even_out_the_strata_and_still_leave_rare_samples_out():
    is_rare = np.arange(400) < 40
    bags = Bags.of(np.arange(400), 0, balancing_weights(is_rare))
    draws = np.array([bags.draws(tree) for tree in range(100)])
    assert draws[:, is_rare].sum() / draws.sum() == pytest.approx(0.5, abs=0.03)
    assert (draws[:, is_rare] == 0).mean() > 0.36


def test_a_forest_too_large_for_memory_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"GB.*TREES"):
        require_room(50_000_000, 20_000)
