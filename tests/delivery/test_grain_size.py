"""Grain-size statistics, against known answers and from tables as laboratories save them."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from shelfsea import api
from shelfsea.tests.support import table_of

SIEVES_UM = [31.25, 62.5, 125, 250, 500, 1000, 2000, 4000, 8000]
WEIGHTS = np.array([[8, 12, 30, 80, 40, 20, 6, 4, 0], [25, 25, 25, 25, 0, 0, 0, 0, 0]], float)


def measures(weights=WEIGHTS, headings=SIEVES_UM, **keywords):
    return api.grain_size(pd.DataFrame(weights, columns=headings), **keywords).samples


def test_a_distribution_that_is_even_in_phi_has_its_known_measures():
    expected = {
        **{"mud": 25, "sand": 75, "gravel": 0, "d50_um": 125, "mean_phi": 3, "skewness": 0},
        **{"d10_um": 1000 / 2**4.6, "d90_um": 1000 / 2**1.4, "kurtosis": 3.6 / 2.44 / 2},
        "sorting_phi": 4 * 0.68 / 4 + 3.6 / 6.6,
    }
    assert measures().iloc[1][list(expected)].to_dict() == pytest.approx(expected, abs=1e-7)


def test_a_tail_of_fines_is_a_positive_skew():
    assert measures([[5, 10, 15, 70, 0, 0, 0, 0, 0]]).skewness[0] > 0.3


@pytest.mark.parametrize(
    "headings",
    [
        [size / 1000 for size in SIEVES_UM],
        range(5, -4, -1),
        [f"{size} µm" if size < 1000 else f"{size / 1000:g}mm" for size in SIEVES_UM],
        [f"X{size / 1000}" for size in SIEVES_UM],
        [f"{size / 1000} (%)".replace(".", ",") for size in SIEVES_UM],
        [f"{size}-{2 * size}" for size in SIEVES_UM],
        [f"{phi - 1} to {phi} phi" for phi in range(5, -4, -1)],
        [*SIEVES_UM[:-1], ">8000"],
    ],
)
def test_headings_may_be_in_any_unit_spelling_and_order(headings):
    order = np.random.default_rng(0).permutation(len(SIEVES_UM))
    assert_frame_equal(measures(WEIGHTS[:, order], [headings[n] for n in order]), measures())


@pytest.mark.parametrize("mark", ",. \N{NARROW NO-BREAK SPACE}")
def test_headings_may_have_thousands_separators(mark):
    headings = [f"{int(size):,}".replace(",", mark) for size in SIEVES_UM[1:]]
    expected = measures(WEIGHTS[:, 1:], [int(size) for size in SIEVES_UM[1:]])
    assert_frame_equal(measures(WEIGHTS[:, 1:], headings), expected)
    with pytest.raises(api.InputError, match="decimals or thousands"):
        measures([[1, 2, 3, 4]], ["63", "1,000", "500", "2,000"])


def test_upper_bounds():
    found = measures(np.pad(WEIGHTS, ((0, 0), (1, 0))), [*SIEVES_UM, 16000], bound="upper")
    assert_frame_equal(found, measures())


@pytest.mark.parametrize("scale", [1, 100])
def test_cumulative_rows_are_recognised(scale):
    retained = (WEIGHTS / WEIGHTS.sum(axis=1, keepdims=True))[:, ::-1].cumsum(axis=1)[:, ::-1]
    for values in (retained, 1 - retained):
        assert_frame_equal(measures(scale * values), measures(), atol=1e-6)


def test_what_is_doubtful_is_asked():
    with pytest.raises(api.InputError, match=r"µm, mm\. Set UNIT"):
        measures([[1, 5, 2, 0]], [2, 4, 16, 63])
    with pytest.raises(api.InputError, match=r"mm, phi\. Set UNIT"):
        measures([[1, 5, 2, 0]], [0.5, 1, 2, 4])
    assert measures([[1, 5, 2, 0]], [0.5, 1, 2, 4], unit="mm").gravel[0] == 25
    with pytest.raises(api.InputError, match="Set VALUES"):
        measures([[10, 30, 60, 80]], [63, 250, 1000, 2000])


@pytest.mark.parametrize("pan", ["Pan", "<63", "0"])
def test_the_pan_is_mud_whose_sizes_are_not_made_up(pan):
    table = [[20, 40, 40, 0, 0], [2, 49, 49, 0, 0]], [pan, 63, 125, 250, 500]
    found = measures(*table)
    assert found.mud.tolist() == [20, 2]
    assert found.d10_um.isna().tolist() == found.note.notna().tolist() == [True, False]
    assert measures(*table, smallest=1).d10_um[0] == pytest.approx(63**0.5)


def test_a_table_without_its_fines_is_pointed_out():
    table = pd.DataFrame([[9, 30, 50, 0]], columns=["rest", 63, 250, 1000])
    assert "no class below 63 µm" in api.grain_size(table).log.warnings[0]


def test_an_open_coarsest_class_is_closed_only_where_the_sample_tails_off():
    table = [[40, 40, 20], [10, 30, 60]], [500, 1000, 2000]
    found = measures(*table)
    assert found.gravel.tolist() == [20, 60]
    np.testing.assert_allclose(found.d90_um, [2000 * 2**0.5, np.nan])
    assert measures(*table, largest=128_000).d50_um[1] == pytest.approx(4000)


def test_bad_rows_stay_with_their_reason_and_are_not_averaged():
    rows = [[*WEIGHTS[0]], [-99] * 9, ["lost", *WEIGHTS[0, 1:]], [None] * 9, [*WEIGHTS[1]]]
    table = pd.DataFrame(rows, columns=SIEVES_UM).assign(site=["a", "a", "b", None, None], mud=7)
    found = api.grain_size(table).samples
    assert found.note.notna().tolist() == found.mud.isna().tolist() == [0, 1, 1, 1, 0]
    assert found.mud_1.tolist() == [7] * 5
    averaged = api.grain_size(table, group_field="site").samples
    assert averaged.runs.tolist() == [1, 0, 0, 1]
    assert averaged.d50_um[0] == found.d50_um[0]


def test_totals_and_lost_percentages_are_left_out():
    assert measures([*WEIGHTS, WEIGHTS.sum(axis=0)]).note[2] == "a row of totals"
    found = measures([[50, 30, 20, 0], [None, 70, 30, 0], [None, 30, 20, 0]], [0, 63, 250, 1000])
    np.testing.assert_array_equal(found.mud, [50, 0, np.nan])


@pytest.mark.parametrize(
    ("headings", "message"),
    [(["size", "A", "B"], "transpose"), ([63, 63, 500], "same size"), (["0", "pan", 500], "same")],
)
def test_a_table_of_another_shape_is_refused(headings, message):
    with pytest.raises(api.InputError, match=message):
        measures([[1, 2, 3]], headings)


@given(st.lists(st.integers(0, 300), min_size=8, max_size=8).filter(any))
def test_any_sample_has_consistent_measures(weights):
    row = measures([[*weights, 0]], values="amounts").iloc[0]
    assert row.mud + row.sand + row.gravel == pytest.approx(100)
    assert row.gravel == pytest.approx(100 * sum(weights[6:]) / sum(weights))
    assert 31.25 < row.d10_um < row.d50_um < row.d90_um < 8000
    assert abs(row.skewness) <= 1


def test_points_keep_their_place_and_arrive_styled(load, tmp_path):
    table = pd.DataFrame(WEIGHTS[[0, 1, 1]], columns=map(str, SIEVES_UM)).assign(site=[7, 8, 8])
    points = gpd.GeoDataFrame(table, geometry=gpd.points_from_xy([1, 2, 2], [55] * 3), crs=4326)
    points.to_file(path := tmp_path / "grabs.geojson")
    (layer,) = load("grainsize", INPUT=path, GROUP_FIELD="site").values()
    assert [feature.geometry().asPoint().x() for feature in layer.getFeatures()] == [1, 2]
    assert table_of(layer)[["site", "runs", "mud"]].to_numpy().tolist() == [[7, 1, 4], [8, 2, 25]]
    assert "d50_um" in layer.renderer().classAttribute()


def test_sizes_in_mm_over_a_row_of_phi(run, data):
    found = table_of(run("grainsize", INPUT=data / "grainsize/ero19.csv")["OUTPUT"])
    table = pd.read_csv(data / "grainsize/ero19.csv", skiprows=[1])
    np.testing.assert_allclose(found.mud, table.loc[:, "0.052556":].sum(axis=1), atol=1e-4)


def test_a_summary_class_is_not_counted_twice():
    with pytest.raises(api.InputError, match="<63 and 8 overlap"):
        measures([[10, 10, 10, 70, 0, 30]], ["8", "16", "31", "63", "125", "<63"])


def test_blanks_at_the_end_of_a_cumulative_row_make_no_gravel():
    passing = [[0, 10, 30, 50, 70, 90, 95, 100, 100], [0, 10, 30, 50, 70, 90, *[np.nan] * 3]]
    assert measures(passing, values="cumulative").gravel.tolist() == pytest.approx([5, 0])


def test_a_total_that_takes_in_the_headings_is_left_out():
    rows = np.vstack([WEIGHTS, WEIGHTS.sum(axis=0) + SIEVES_UM])
    assert measures(rows).mud.isna().tolist() == [False, False, True]
    rows[-1, 0] = np.nan
    assert measures(rows).mud.isna().tolist() == [False, False, True]


def test_a_file_of_nothing_but_sizes_and_weights(run, tmp_path):
    pd.DataFrame(WEIGHTS, columns=SIEVES_UM).to_csv(path := tmp_path / "sieves.csv", index=False)
    found = table_of(run("grainsize", INPUT=path)["OUTPUT"])
    assert found.d50_um.tolist() == pytest.approx(measures().d50_um.tolist())


def test_cumulative_rows_without_a_header_are_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("S1,5,12,35,60,85,100\nS2,4,10,30,65,80,100\n")
    with pytest.raises(api.InputError, match="headed by a size"):
        api.grain_size(path)
