"""Which numbers are codes for a missing value, and which are values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.missing import CATEGORIES, MissingCodes, Packing, blank_codes


def between(low, high, decimals=1, size=300, seed=0):
    return np.random.default_rng(seed).uniform(low, high, size).round(decimals)


CODES = [
    *((between(0, 25), code) for code in (99, 99.9, 99.99, 999, 999.9, 9999, 99999, 999999.9)),
    *((between(-2, 28), code) for code in (-99, -99.9, -999, -999.999, -1000, -8888, -9999.9)),
    *((between(-2, 28), code) for code in (-32767, -32768, 65535, 1e20, 9.96921e36, -3.4e38)),
    (between(0, 360, 0), 999),
    (between(95_000, 105_000), 9999),
    (between(-1.8, 25, 2), -9.99),
    (between(970, 1040), 9999),
    (between(-8000, 3000, 0, 50_000), -9999),
    (between(-200, -5), -1000),
    (np.array([1.0, 2, 3]), -999),
    (np.full(9, 5.0), -1000),
]
REPEATED_CODES = [
    (between(-3, 3, 2), -9.99),
    (np.append(between(0, 25), [30, 40, 50, 60]), 99.99),
    (between(0, 6, 2), 9.99),
    (between(0, 40), -9),
    (between(-900, 0, 0, 5000), -999),
    (between(-5000, -3000, 0), -999),
]
VALUES = [
    ("sand", between(5, 30), 99),
    ("gravel", np.zeros(30), 99.9),
    ("x", between(40, 97), 99),
    ("WDIR", between(10, 40, 0), 99),
    ("x", between(0, 360, 0), 99),
    ("x", between(1008, 1012), 999),
    ("x", between(960, 990), 999.9),
    ("x", between(101_000, 101_010, 0), 99999),
    ("x", between(-4000, -10, 0), -1000),
    ("x", between(-990, -10, 0), -1000),
    ("x", between(-998, 50, 0, 50_000), -999),
    ("x", between(-9998, -9000, 0, 200_000), -9999),
    ("x", np.array([-10.0, -20, -50, -100, -200, -500]), -1000),
    ("x", np.full(9, -200.0), -1000),
    ("x", np.empty(0), -1000),
    ("x", between(14, 20, 2), 9.99),
    ("x", between(0, 1), 100),
    ("x", between(0, 1), 10),
    ("lon", between(-60, -55), -99),
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("real", "code", "count"),
    [(*case, count) for case in CODES for count in (1, 900)] + [(*c, 50) for c in REPEATED_CODES],
)
def test_a_code_is_a_gap_and_is_logged_once(real, code, count, dtype):
    log = []
    found = blank_codes(np.append(real, [code] * count).astype(dtype), "x", log.append)
    np.testing.assert_array_equal(found, np.append(real, [np.nan] * count).astype(dtype))
    (message,) = log
    assert float(message.split()[1]) == pytest.approx(code, rel=1e-3)


@pytest.mark.parametrize("count", [1, 900])
@pytest.mark.parametrize(("name", "real", "value"), VALUES)
def test_a_value_that_looks_like_a_code_stays(name, real, value, count):
    assert np.isfinite(blank_codes(np.append(real, [value] * count), name)).all()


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


def test_a_class_may_be_numbered_999():
    found = blank_codes(np.array([1.0, 2, 999, -9999]), "x", plausible=CATEGORIES)
    np.testing.assert_array_equal(found, [1, 2, 999, np.nan])


def test_a_mask_of_bytes_keeps_255():
    values = np.tile([0.0, 255.0], 20)
    codes = MissingCodes("x", 1, lambda _: values, packings=[Packing("uint8")])
    assert np.isfinite(codes.blank(values.copy())).all()


@pytest.mark.parametrize(("sigma", "most"), [(0.5, 0.02), (1, 0.1)])
def test_the_peak_of_a_skewed_variable_is_seldom_lost(sigma, most):
    """The worst case: the highest of 200 values is exactly 99."""
    samples = np.random.default_rng(0).lognormal(0, sigma, (400, 200))
    samples = (99 * samples / samples.max(axis=1, keepdims=True)).round(1)
    assert np.mean([np.isnan(blank_codes(row, "x")).any() for row in samples]) < most


@given(st.sampled_from([-999.0, -1000.0, -9999.0]), st.booleans(), st.integers(0, 99), st.data())
def test_the_verdict_is_the_same_however_the_variable_is_cut(code, is_deep, seed, data):
    real = between(code + 1 if is_deep else -50, 0, 0, 3000, seed)
    values = np.insert(real, data.draw(st.integers(0, 3000)), [code] * 40)
    expected = values if is_deep else np.where(values == code, np.nan, values)
    parts = np.array_split(values, data.draw(st.integers(1, 60)))
    codes = MissingCodes("x", len(parts), parts.__getitem__)
    blocks = np.array_split(values.copy(), data.draw(st.integers(1, 400)))
    np.testing.assert_array_equal(np.concatenate([codes.blank(b) for b in blocks]), expected)


def test_values_without_a_code_are_not_read_twice():
    codes = MissingCodes("x", 100, lambda _: pytest.fail("read again"))
    assert np.isfinite(codes.blank(between(-2000, 2000, 2))).all()
