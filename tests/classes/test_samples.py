import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.progress import Progress
from shelfsea.algorithms.sediment.samples import read_compositions, warn_of_left_out


def read(rows, **options):
    table = pd.DataFrame(rows, columns=["clay", "silt", "sand", "gravel"])
    return read_compositions(table, ["clay", "silt"], ["sand"], ["gravel"], "grabs", **options)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([5, 15, 70, 10], [20, 70, 10]),
        ([0.05, 0.15, 0.7, 0.1], [20, 70, 10]),
        ([" 5 ", "15%", "70,000", "1e1"], [20, 70, 10]),
        (["4", "15", "76", "NA"], [20, 80, 0]),
        ([None, 21, 84, -0.01], [20, 80, 0]),
        (["0", "20", "79.95", "< 0,1"], [20, 79.95, 0.05]),
        (["0", "0.2", "0.7999", "Trace"], [20, 79.99, 0.01]),
    ],
)
def test_spellings_of_a_sample(row, expected):
    assert read([row]).percent[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (["NA", "", None, "-"], "no grain-size values"),
        ([0, 20, 80, -99], "code"),
        ([0, 20, 80, 9999], "code"),
        ([0, 20, 80, "shells"], "text"),
        ([None, None, 80, 0], "blank"),
        ([0, 20, 74.9, 0], "outside"),
        ([0, 0, 0, 0], "outside"),
        ([0, 0.2, 0.8, 0], "outside"),
    ],
)
def test_an_unusable_row_has_its_reason(row, reason):
    found = read([[0, 0, 100, 0], row])
    assert found.is_usable.tolist() == [True, False]
    assert reason in found.reasons[1]
    assert np.isnan(found.percent[1]).all()


@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=4), st.floats(95, 105), st.booleans())
def test_usable_rows_are_closed_and_keep_their_ratios(weights, total, as_fractions):
    shares = np.divide(weights, sum(weights))
    found = read([[str(share * total / (100 if as_fractions else 1)) for share in shares]])
    assert found.percent[0] / 100 == pytest.approx([shares[:2].sum(), *shares[2:]])


def test_the_log_has_choices_and_counts():
    log = []
    progress = Progress(inform=log.append, warn=log.append)
    found = read([[0, 0.2, 0.8, None], [-99] * 4, [-99] * 4], progress=progress)
    warn_of_left_out(found.reasons, progress)
    assert log == [
        "The grain sizes are read as fractions of 1.",
        "In 1 rows a blank counts as 0, since the rest adds up.",
        "2 of 3 rows are left out: a missing-value code, such as -99.",
    ]


def test_tables_that_cannot_be_used():
    with pytest.raises(InputError, match=r"No row of grabs .* outside 95-105%: 1.* clay, silt"):
        read([[1, 2, 3, 4]])
    with pytest.raises(InputError, match="grabs has no rows"):
        read([])
    with pytest.raises(InputError, match="field a is chosen for more than one"):
        read_compositions(pd.DataFrame({"a": [50], "b": [0]}), ["a"], ["a"], ["b"], "grabs")
