import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from shelfsea.algorithms.sediment.confusion import Confusion
from shelfsea.tests.classes.cases import TABLE_3, TABLE_4, TABLE_5


def test_the_papers_tables():
    scores = Confusion(np.array(TABLE_3))
    assert round(scores.agreement, 5) == 0.82756
    assert round(scores.chance_agreement, 3) == 0.572
    assert round(scores.kappa, 4) == 0.5967
    assert round(scores.balanced_error, 4) == 0.4295
    assert round(scores.class_errors[1], 4) == 0.0415
    assert round(scores.kappa_standard_error, 2) == 0.01
    assert scores.commonest_class_agreement == pytest.approx(13604 / 19578)
    assert round(Confusion(np.array(TABLE_4)).kappa, 4) == 0.2063
    assert round(Confusion(np.array(TABLE_5)).kappa, 4) == 0.3433


def test_the_standard_error_is_the_spread_of_kappa_over_resamples():
    scores = Confusion(np.array(TABLE_5))
    shares = scores.counts.ravel() / scores.total
    tables = np.random.default_rng(0).multinomial(scores.total, shares, 3000).reshape(-1, 4, 4)
    spread = np.std([Confusion(table).kappa for table in tables])
    # The spread of 3,000 draws is itself known to 1.3%.
    assert scores.kappa_standard_error == pytest.approx(spread, rel=0.04)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(*[st.sampled_from([7, 2, 30])] * 2), max_size=40))
def test_scikit_learn_agrees(pairs):
    observed, predicted = np.transpose([(7, 2), *pairs])
    scores = Confusion.of([*observed, 0, 2], [*predicted, 2, 99], [7, 2, 30])
    expected = metrics.confusion_matrix(observed, predicted, labels=[7, 2, 30])
    assert scores.counts.tolist() == expected.tolist()
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(observed, predicted))
    balanced = metrics.balanced_accuracy_score(observed, predicted)
    assert scores.balanced_error == pytest.approx(1 - balanced)


def test_disagreement_splits_into_quantity_and_allocation():
    swapped, relabelled = (Confusion(np.array(t)) for t in ([[4, 1], [1, 4]], [[3, 2], [0, 5]]))
    for scores, expected in ((swapped, [0, 0.2]), (relabelled, [0.2, 0])):
        parts = [scores.quantity_disagreement, scores.allocation_disagreement]
        assert parts == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_undefined_statistics_are_nan():
    one_class, empty = Confusion.of([1, 1], [1, 1], [1, 2]), Confusion.of([], [], [1, 2])
    assert (one_class.agreement, one_class.balanced_error) == (1, 0)
    assert np.isnan([one_class.kappa, one_class.kappa_standard_error]).all()
    assert np.isnan([empty.agreement, empty.kappa, empty.balanced_error]).all()
