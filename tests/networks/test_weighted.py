"""Statistics by area, against plain ones of repeated values."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from shelfsea.algorithms.weighted import weighted_correlations, weighted_quantiles

VALUES, WEIGHTS = st.integers(-9, 9), st.integers(1, 4)


@given(st.lists(VALUES, min_size=1))
def test_equal_weights_give_the_plain_median(values):
    values = np.array(values, float)
    assert weighted_quantiles(values, np.full(len(values), 3.0), 0.5) == np.median(values)


@given(st.lists(st.tuples(VALUES, WEIGHTS), min_size=1, unique_by=lambda row: row[0]))
def test_each_value_is_the_quantile_at_the_middle_of_its_repeats(rows):
    values, weights = np.array(rows).T
    repeated = values.repeat(weights)
    middles = [(repeated < value).mean() + (repeated == value).mean() / 2 for value in values]
    assert weighted_quantiles(values, weights, middles) == pytest.approx(values)


@given(st.lists(st.tuples(VALUES, VALUES, WEIGHTS), min_size=3))
def test_in_a_correlation_a_weight_counts_as_that_many_repeats(rows):
    first, second, weights = np.array(rows).T
    assume(np.ptp(first) and np.ptp(second))
    pair = np.array([first, second], float)
    expected = np.corrcoef(pair.repeat(weights, axis=1))
    assert weighted_correlations(pair, weights) == pytest.approx(expected, abs=1e-9)
