from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.sediment.schemes import (
    EUNIS,
    FOLK,
    FOLK_5,
    FOLK_7,
    SCHEMES,
    SIMPLIFIED_FOLK,
)

# Every whole-percent composition: hundreds of them lie exactly on a line.
WHOLE = np.array([(m, s, 100 - m - s) for m in range(101) for s in range(101 - m)])


def by_the_rules(scheme, mud, sand, gravel):
    """The published rules, one sample at a time, in exact arithmetic."""
    ratio = Fraction(sand, mud) if mud else 1000
    fine = "S" if ratio >= 9 else "mS" if ratio >= 1 else "sM" if ratio >= Fraction(1, 9) else "M"
    if scheme in (FOLK, SIMPLIFIED_FOLK):
        if gravel >= 80:
            return "G"
        if gravel >= 30:
            return {"S": "sG", "mS": "msG"}.get(fine, "mG")
        if gravel >= 5:
            return {"S": "gS", "mS": "gmS"}.get(fine, "gM")
        return f"(g){fine}" if gravel >= 1 and scheme is FOLK else fine
    if gravel >= 5:
        return "CS" if gravel >= 80 or ratio >= 9 else "Mx"
    if scheme is EUNIS:
        return "Sa" if ratio >= 4 else "Mu"
    return fine if scheme is FOLK_7 or fine == "S" else "M-mS"


def symbols(scheme, *parts, **options):
    return [scheme.classes[code - 1].symbol for code in scheme.classify(*parts, **options)]


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.key)
@pytest.mark.parametrize(
    "stored",
    [WHOLE, WHOLE / 100, np.float32(WHOLE / 100), np.uint8(WHOLE), np.float32(WHOLE * 0.97)],
)
def test_every_whole_percent_follows_the_rules(scheme, stored):
    assert symbols(scheme, *stored.T) == [by_the_rules(scheme, *row) for row in WHOLE.tolist()]


@given(
    parts=st.lists(st.tuples(*[st.integers(0, 999)] * 3).filter(any), min_size=1),
    scale=st.floats(1e-3, 1e3),
)
def test_any_composition_follows_the_rules_in_any_unit(parts, scale):
    closed = [[Fraction(100 * part, sum(row)) for part in row] for row in parts]
    for scheme in SCHEMES:
        expected = [by_the_rules(scheme, *row) for row in closed]
        assert symbols(scheme, *scale * np.array(parts).T) == expected


def test_codes_and_sizes():
    assert [entry.symbol for entry in EUNIS.classes] == ["Mu", "Sa", "CS", "Mx"]
    assert [len(scheme.classes) for scheme in SCHEMES] == [4, 15, 11, 6, 4]
    assert (FOLK_7.rock.code, FOLK_5.rock.code) == (7, 5)
    for scheme in SCHEMES:
        legend = scheme.legend(with_rock=True)
        assert len({entry.colour for entry in legend}) == len(legend)


@pytest.mark.parametrize(
    ("trace", "expected"),
    [(0, ["S", "(g)S", "(g)S"]), (0.01, ["S", "S", "(g)S"]), (2, ["S", "S", "S"])],
)
def test_the_trace_of_gravel_is_a_choice(trace, expected):
    gravel = np.array([0, 0.001, 0.01])
    assert symbols(FOLK, 0, 100 - gravel, gravel, trace_percent=trace) == expected


def test_a_trace_past_the_next_line_is_refused():
    with pytest.raises(InputError, match="between 0 and 5"):
        FOLK.classify(1, 1, 1, trace_percent=6)


def test_what_is_not_a_composition_has_no_class():
    mud = np.array([[np.nan, -99, 0], [np.inf, -0.0, 100]])
    sand = np.array([[50, 150, 0], [1, 100, 0]])
    assert EUNIS.classify(mud, sand, 0).tolist() == [[0, 0, 0], [0, 2, 1]]


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.key)
def test_the_drawn_fields_are_those_that_classify(scheme):
    for entry, gravel_range, sand_range in scheme.fields():
        gravel, sand = np.mean(gravel_range), np.mean(sand_range)
        assert scheme.classify((1 - sand) * (1 - gravel), sand * (1 - gravel), gravel) == entry.code
