"""Folds that keep stations whole, and the area of applicability."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from shelfsea.algorithms.forest.growing import Design
from shelfsea.algorithms.learning.applicability import fit_applicability
from shelfsea.algorithms.learning.folds import random_folds, spatial_blocks
from shelfsea.algorithms.sediment.survey import join_repeats
from shelfsea.tests.sediment.results import outputs, scores_of


@given(st.integers(0, 1000), st.integers(60, 300))
def test_no_split_parts_a_station_or_a_block(seed, count):
    random = np.random.default_rng(seed)
    cells, names = random.integers(4 * count, size=(2, count))
    stations = join_repeats(count, cells, names)
    blocks = spatial_blocks(100 * random.random((count, 2)), stations, None, seed)
    for groups, folds in (
        (cells, blocks.folds),
        (names, blocks.folds),
        (blocks.numbers, blocks.folds),
        (cells, random_folds(stations, 3, seed)),
    ):
        assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.bincount(blocks.folds).min() > count / 10


def test_repeats_cannot_predict_each_other(run, inputs, samples, tmp_path):
    noise = samples.head(200).copy()
    noise[["mud", "sand", "gravel"]] = np.random.default_rng(0).dirichlet([1, 1, 1], 200)
    pd.concat([noise] * 4).to_csv(tmp_path / "s.csv", index=False)
    result = run("sedimenttrain", **inputs | {"INPUT": tmp_path / "s.csv"}, **outputs("METRICS"))
    assert (scores_of(result)[:, "alr_mud", "variance_explained"] < 0.05).tolist() == [True] * 3


def test_applicability_is_meyer_and_pebesmas():
    random = np.random.default_rng(0)
    features = (random.normal(size=(3, 200)) * [[1], [50], [1]]).astype(np.float32)
    cells, folds = 3 * features[:, :50], np.arange(200) % 4
    area = fit_applicability(Design(features, np.arange(3)), np.array([3, 1, -0.2]), folds)
    weights = [3, 1, 0] / features.std(axis=1)
    known = features.T * weights
    between = cdist(known, known) / pdist(known).mean()
    held_out = np.where(folds[:, None] == folds, np.inf, between).min(axis=1)
    low, high = np.percentile(held_out, [25, 75])
    assert area.limit == pytest.approx(held_out[held_out <= 2.5 * high - 1.5 * low].max(), 1e-5)
    nearest = cdist(cells.T * weights, known).min(axis=1) / pdist(known).mean()
    np.testing.assert_allclose(area.dissimilarity(cells), nearest, rtol=1e-4)
