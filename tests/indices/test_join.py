import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException

from shelfsea.algorithms.indices.joining import SeriesTable, join_tables
from shelfsea.tests.indices.synthetic import series
from shelfsea.tests.support import qgis_process


def tables(tmp_path, **texts):
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text.replace(" ", "\n") + "\n")
    return [tmp_path / f"{name}.csv" for name in texts]


def test_months_join_however_they_are_stamped(tmp_path):
    given = tables(
        tmp_path,
        ours="time,a 0001-01,1 0001-02,2 0001-03,3",
        first="date,b 0001-03-01,3 0001-02-01,2",
        last="time,c 0001-01-30T12:00:00,1 0001-02-30T12:00:00,2",
        parts="Year;Month;d 1;1;1,0 1;2;NA 1;3;3,0",
    )
    table = series(qgis_process("joinseries", INPUT=given, OUTPUT=tmp_path / "out.csv"))
    assert table.pop("time").tolist() == ["0001-01", "0001-02", "0001-03"]
    np.testing.assert_array_equal(table, [[1, np.nan, 1, 1], [2, 2, 2, np.nan], [3, 3, np.nan, 3]])


def test_a_table_without_regions_or_groups_holds_for_each(run, tmp_path):
    given = tables(
        tmp_path,
        a="time,group,region,mld 0,A,north,1 0,A,south,2",
        b="time,group,region,mld 0,B,north,3",
        nao="time,group,nao 0,A,10 0,B,20",
        sun="year,sun 0,5",
    )
    assert series(run("joinseries", INPUT=given)).to_numpy().tolist() == [
        [0, "A", "north", 1, 10, 5],
        [0, "A", "south", 2, 10, 5],
        [0, "B", "north", 3, 20, 5],
    ]


def test_row_labels_are_no_variable_and_unnamed_values_are(run, tmp_path):
    given = tables(tmp_path, a=",time,x, 0,1,5,7 1,2,6,8", b=",time,y, 0,2,3, 1,3,4,")
    joined = series(run("joinseries", INPUT=given))
    assert list(joined) == ["time", "x", "field_4", "y"]
    assert joined.set_index("time").loc[2].tolist() == [6, 8, 3]


def test_a_batch_without_groups_is_named_after_its_files(run, tmp_path):
    models = tables(tmp_path, CESM="time,x 1,1 2,2", IPSL="time,x 1,3 2,4")
    assert series(run("joinseries", INPUT=models)).group.tolist() == ["CESM"] * 2 + ["IPSL"] * 2
    periods = tables(tmp_path, early="time,x 1,1 2,2", late="time,x 2,2 3,4")
    assert series(run("joinseries", INPUT=periods)).to_dict("list") == {
        "time": [1, 2, 3],
        "x": [1, 2, 4],
    }


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("time,group,x 1,A,9", "different values of x for time 1, group A, in first, other"),
        ("time,y 1,1 1,2", "different values of y"),
        ("time,y 2001-01,1 2001-02,2", "those of other are months"),
        ("when,y 1,1", "other has no field named time"),
        ("time,y 1,1 2,#DIV/0!", "in row 2, which is not a number"),
        ("time,y", "no row with a time"),
    ],
)
def test_refusals(run, tmp_path, other, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("joinseries", INPUT=tables(tmp_path, first="time,group,x 1,A,1", other=other))


@given(st.data())
def test_a_table_cut_into_any_pieces_comes_back(data):
    places = pd.MultiIndex.from_product([["A", "B"], ["n", "s"], [0, 1, 6200]])
    whole = pd.DataFrame({"x": np.arange(12.0), "y": -np.arange(12.0)}, places)
    whole = whole.rename_axis(["group", "region", "time"]).reset_index()
    pieces = []
    for other in "xy":
        labels = data.draw(st.lists(st.integers(0, 2), min_size=12, max_size=12))
        pieces += [rows for _, rows in whole.drop(columns=other).groupby(np.array(labels))]
    joined = join_tables([SeriesTable.of("t", rows) for rows in data.draw(st.permutations(pieces))])
    pd.testing.assert_frame_equal(joined, whole, check_like=True, check_dtype=False)


def test_an_index_with_a_column_a_month_is_one_series(run, tmp_path):
    months = "Jan,Feb,Mar,Apr,May,June,July,Aug,Sept,Oct,Nov,Dec"
    years = [",".join(map(str, [2001 + y, *range(12 * y, 12 * y + 12), 99])) for y in (0, 1)]
    (tmp_path / "nao.csv").write_text("\n".join([f"Year,{months},Annual", *years]))
    joined = series(run("joinseries", INPUT=[tmp_path / "nao.csv"]))
    assert list(joined) == ["time", "nao"]
    assert joined.nao.tolist() == list(range(24))
    assert joined.time.iloc[13] == "2002-02"
