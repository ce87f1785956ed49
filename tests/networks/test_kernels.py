"""Each fast kernel against the plain version of its method."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.stats import rankdata, spearmanr
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from shelfsea.algorithms.networks import network
from shelfsea.algorithms.networks.circles import Circles, length_scales
from shelfsea.algorithms.networks.correlation import Ranks
from shelfsea.algorithms.networks.footprints import Footprints
from shelfsea.algorithms.networks.kmeans import k_means
from shelfsea.algorithms.networks.spectral import Spectrum, agreement
from shelfsea.algorithms.networks.variable_groups import correlate_variables
from shelfsea.tests.networks import plain
from shelfsea.tests.synthetic import matrix_of, smooth_field

seeds = st.integers(0, 10_000)
# Ranks are float32, so correlations carry rounding of about 1e-6.
ROUNDING = 1e-5


def with_holes(field, seed, gaps=0.0, land=0.0):
    random = np.random.default_rng(seed)
    blank = (random.random(field.shape) < gaps) | (random.random(field.shape[1:]) < land)
    return np.where(blank, np.nan, field)


@given(seeds, st.sampled_from([0, 1, 6]))
def test_correlation_is_spearman_with_ties_averaged(seed, decimals):
    matrix = matrix_of(smooth_field(40, (4, 5), seed=seed).round(decimals))
    found = Ranks.of(matrix).between(slice(None), slice(None))
    assert found == pytest.approx(spearmanr(matrix.values).statistic, abs=ROUNDING)


@given(seeds)
def test_with_gaps_ranks_are_correlated_over_shared_steps(seed):
    matrix = matrix_of(with_holes(smooth_field(80, (4, 5), seed=seed).round(1), seed, gaps=0.3))
    found = Ranks.of(matrix).between(slice(None), slice(None))
    assert found == pytest.approx(plain.correlations(matrix.values), abs=ROUNDING)


@given(seeds)
def test_a_few_cells_with_gaps_among_whole_ones(seed):
    field = smooth_field(80, (4, 5), seed=seed)
    field[:, 1, :3] = with_holes(field[:, 1, :3], seed, gaps=0.3)
    matrix = matrix_of(field)
    found = Ranks.of(matrix).between(np.arange(2, 15), slice(None))
    assert found == pytest.approx(plain.correlations(matrix.values)[2:15], abs=ROUNDING)


def test_cells_that_share_almost_no_steps_have_no_correlation():
    field = smooth_field(100, (2, 2))
    field[52:, 0, 0] = field[:48, 0, 1] = np.nan
    found = Ranks.of(matrix_of(field)).between(slice(0, 1), slice(None))[0]
    assert np.isnan(found).tolist() == [False, True, False, False]


@pytest.mark.parametrize("measure", ["disc", "ring"])
@pytest.mark.parametrize(
    ("gaps", "land", "sigma"), [(0, 0, 1.5), (0.2, 0.3, 3), (0, 0.8, 2), (0, 0.1, 9)]
)
def test_lengths_equal_the_plain_circles(measure, gaps, land, sigma):
    field = with_holes(smooth_field(60, (30, 38), (sigma, sigma)), 1, gaps, land)
    matrix = matrix_of(field, west=178.5, middle=58)
    found = length_scales(Ranks.of(matrix), Circles([0.5], measure)).length_km[0]
    assert found == pytest.approx(plain.lengths_km(matrix, 0.5, measure), rel=1e-3)


def test_lengths_do_not_depend_on_the_number_of_threads():
    ranks = Ranks.of(matrix_of(smooth_field(50, (30, 40))))
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        first, second = (length_scales(ranks, Circles(), executor=pool) for pool in (one, five))
    assert np.array_equal(first.length_km, second.length_km)


def test_blanking_a_third_of_the_values_hardly_moves_the_median():
    field = smooth_field(200, (25, 25), (3, 3))
    whole, gappy = (
        length_scales(Ranks.of(matrix_of(values)), Circles([0.6])).summaries()[0].median_km
        for values in (field, with_holes(field, 0, gaps=0.3))
    )
    assert gappy == pytest.approx(whole, rel=0.05)


@pytest.fixture(scope="module")
def ranked():
    """More nodes than one block holds, with the dense correlations above the diagonal."""
    matrix = matrix_of(with_holes(smooth_field(50, (40, 45)), 2, land=0.1))
    return Ranks.of(matrix), np.triu(spearmanr(matrix.values).statistic, 1)


@pytest.mark.parametrize("count", [1, 5000, 200_000])
def test_links_are_the_strongest_pairs(ranked, count):
    ranks, dense = ranked
    links = network.strongest_links(ranks, count)
    assert len(set(zip(links.first, links.second, strict=True))) == count
    assert links.strength == pytest.approx(dense[links.first, links.second], abs=ROUNDING)
    assert np.sort(links.strength) == pytest.approx(np.sort(dense, None)[-count:], abs=ROUNDING)


def test_only_positive_correlations_are_links(ranked):
    ranks, dense = ranked
    links = network.strongest_links(ranks, dense.size)
    assert (dense > ROUNDING).sum() <= len(links) <= (dense > 0).sum()
    assert links.strength.min() > 0


def test_a_field_that_is_the_same_everywhere_still_gives_the_count():
    ranks = Ranks.of(matrix_of(np.tile(smooth_field(30, (1, 1)), (1, 40, 40))))
    assert len(network.strongest_links(ranks, 1000)) == 1000


def test_threshold_graph_has_each_nodes_five_strongest_too(ranked):
    ranks, dense = ranked
    # Many nodes have more than five links above it, and many have fewer.
    threshold = 0.89
    links = network.with_nearest(network.links_above(ranks, threshold), ranks)
    both_ways = dense + dense.T
    expected = (both_ways >= threshold) | (both_ways >= np.sort(both_ways)[:, [-5]])
    found = links.adjacency(len(ranks)).toarray()
    # Spearman over 50 steps has exact ties, which either version may break either way.
    assert ((found > 0) != (expected | expected.T)).sum() < 0.005 * expected.sum()
    assert found[found > 0] == pytest.approx(both_ways[found > 0], abs=ROUNDING)


def test_network_length_is_the_radius_of_the_linked_area(ranked):
    ranks, _ = ranked
    links = network.strongest_links(ranks, 20_000)
    is_linked = links.adjacency(len(ranks)).toarray() > 0
    area = ranks.grid.area_km2[ranks.cells]
    found = Footprints.of(ranks, links, shown_links=10)
    assert found.length_km[ranks.cells] == pytest.approx(np.sqrt((area + is_linked @ area) / np.pi))
    assert np.array_equal(found.degree[ranks.cells], is_linked.sum(axis=1))


def test_spectrum_of_several_components_equals_a_dense_solver():
    parts = []
    for seed in range(6):
        ranks = Ranks.of(matrix_of(smooth_field(60, (18, 21 + seed), seed=seed)))
        parts.append(
            network.with_nearest(network.strongest_links(ranks, 5000), ranks).adjacency(len(ranks))
        )
    adjacency = sparse.csr_array(sparse.block_diag(parts), dtype=float)
    dense = laplacian(adjacency.toarray(), normed=True)
    found = Spectrum.of(adjacency, 20)
    assert found.values == pytest.approx(np.linalg.eigvalsh(dense)[:20], abs=1e-8)
    assert (found.values == 0).sum() == 6
    assert dense @ found.vectors == pytest.approx(found.vectors * found.values, abs=1e-6)


@given(seeds, st.integers(1, 6))
def test_agreement_is_the_adjusted_rand_index(seed, count):
    random = np.random.default_rng(seed)
    first = random.integers(0, count, 60)
    second = np.where(random.random(60) < 0.3, random.integers(0, 4, 60), first)
    assert agreement(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_couplings_equal_plain_lagged_correlations():
    leader = smooth_field(83, (3, 3), seed=1)
    follower = with_holes(smooth_field(80, (3, 3), seed=2) - leader[:-3], 3, gaps=0.1)
    first, second = matrix_of(leader[3:]), replace(matrix_of(follower), name="w")
    found = correlate_variables([first, second], np.arange(9), 4)
    best = []
    for cell in range(9):
        a, b = (pd.Series(rankdata(m.values[:, cell], nan_policy="omit")) for m in (first, second))
        best.append(max(abs(a.corr(b.shift(-lag))) for lag in range(-4, 5)))
    assert found.mean[0, 1] == pytest.approx(np.mean(best), abs=ROUNDING)
    assert found.variation_percent[0, 1] == pytest.approx(
        100 * np.std(best, ddof=1) / np.mean(best), rel=1e-3
    )
    assert (found.lag[0, 1], found.lag[1, 0]) == (3, -3)


@given(seeds, st.integers(2, 4))
def test_a_block_is_the_mean_of_its_sea_if_over_half_is_sea(seed, size):
    field = with_holes(smooth_field(20, (12, 12), seed=seed), seed, gaps=0.05, land=0.3)
    blocks = field.reshape(20, 12 // size, size, 12 // size, size).transpose(0, 1, 3, 2, 4)
    blocks = blocks.reshape(20, -1, size * size)
    is_sea = np.isfinite(blocks).any(axis=0).mean(axis=1) > 0.5
    found = matrix_of(field).coarsened(size)
    assert np.array_equal(found.sea_cells, np.flatnonzero(is_sea))
    expected = np.ma.masked_invalid(blocks[:, is_sea]).mean(axis=2).filled(np.nan)
    # On the equator, the cells of a block have nearly the same area.
    assert found.values == pytest.approx(expected, abs=1e-4, nan_ok=True)


@given(seeds, st.integers(2, 8), st.sampled_from([0.05, 0.5]))
def test_k_means_fits_as_closely_as_scikit_learn(seed, count, spread):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(count, count))
    rows = centres[random.integers(count, size=300)] + spread * random.normal(size=(300, count))
    labels = k_means(rows, count, seed)
    means = np.array([rows[labels == label].mean(axis=0) for label in range(count)])
    theirs = KMeans(count, n_init=16, random_state=seed).fit(rows)
    # Each finds a local optimum from starts of its own.
    assert np.square(rows - means[labels]).sum() <= 1.01 * theirs.inertia_


def test_k_means_takes_fewer_distinct_rows_than_clusters():
    labels = k_means(np.repeat(np.eye(2), 5, axis=0), 4)
    assert adjusted_rand_score(labels, np.repeat([0, 1], 5)) == 1
