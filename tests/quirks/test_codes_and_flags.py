"""Codes that occur only once, and the words with which providers mark bad values."""

import numpy as np
import pytest

from shelfsea import api
from shelfsea.algorithms.missing import blank_codes
from shelfsea.tests.synthetic import dataset_of, smooth_field

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "real", "code"),
    [
        ("heat flux", RANDOM.uniform(-450, 450, 300).round(2), -999),
        ("wind", RANDOM.uniform(0, 20, 300).round(1), -9),
        ("wind", RANDOM.uniform(0, 20, 300).round(), 99),
        ("long term anomaly", RANDOM.normal(size=300), -99.9),
        ("wind percentile", RANDOM.uniform(0, 20, 300), 99),
    ],
)
def test_a_single_code_is_a_gap(name, real, code):
    assert np.isnan(blank_codes(np.append(real, code), name)).tolist() == [False] * 300 + [True]


def test_the_highest_of_skewed_counts_may_be_99():
    counts = np.array([0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 11, 15, 22, 99], float)
    assert np.isfinite(blank_codes(counts, "sponges")).all()


@pytest.mark.parametrize(
    ("meaning", "is_gap"),
    [
        *((bad, True) for bad in ("questionable", "out_of_range", "did_not_pass", "erroneous")),
        *((good, False) for good in ("no_invalid_input", "passed", "bad_data_filled")),
    ],
)
def test_the_meaning_of_a_flag_decides(meaning, is_gap):
    marked = np.broadcast_to(np.int8([0, 1]), (6, 2, 2))
    dataset = dataset_of({"v": 100.0 * marked + 1 + 0.01 * smooth_field(6, (2, 2)), "v_qc": marked})
    dataset.v_qc.attrs = {"flag_values": [0, 1], "flag_meanings": f"good {meaning}"}
    assert api.region_series(dataset).table.v[0] == pytest.approx(1 if is_gap else 51, abs=0.1)
