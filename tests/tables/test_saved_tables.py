"""Tables as people save them give what the clean table gives, in every way that one is read."""

import numpy as np
import pandas as pd
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer

from shelfsea.algorithms.columns import parse_numbers
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.sample_tables import field_values
from shelfsea.algorithms.progress import SILENT
from shelfsea.tests.support import bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

SERIES = pd.DataFrame(
    {
        "time": ["2001-01", "2001-02", "2001-03"],
        "group": "Côte",
        "nao": [-0.5, 1.25, 2.0],
        "mixing": [1105.5, 980.25, 2000.0],
    }
)
PLAIN = SERIES.to_csv(index=False)
CONTINENTAL = SERIES.to_csv(index=False, sep=";", decimal=",")


@pytest.mark.parametrize(
    "text",
    [
        "Cruise 12, leg 2\n\n" + PLAIN,
        "Cruise 12,,,\n,,,\n" + PLAIN,
        "# Exported: 2020-11-05\n# Position, depth, and gear are on the label\n" + PLAIN,
        "Keys,,Values,\n" + PLAIN,
        "\ufeffsep=;\r\n" + CONTINENTAL.replace("\n", "\r\n"),
        "Campagne 12;;;\n" + CONTINENTAL.replace("1105", "1.105").replace("2000,0", "2.000"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("ô", "o\u0302", 1),
    ],
)
def test_a_series_table_joins_as_the_clean_one(run, tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text, "utf-8", newline="")
    pd.testing.assert_frame_equal(table_of(run("joinseries", INPUT=[path])["OUTPUT"]), SERIES)


def test_a_table_under_a_title_keeps_the_encoding_of_its_layer(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("Cruise 12\n" + PLAIN, "cp1252")
    (layer := QgsVectorLayer(str(path))).setProviderEncoding("windows-1252")
    pd.testing.assert_frame_equal(table_of(run("joinseries", INPUT=[layer])["OUTPUT"]), SERIES)


def test_unnamed_columns_are_no_drivers(run, tmp_path):
    cube = save(dataset_of({"v": smooth_field(40, (2, 2))}), tmp_path / "v.nc")
    days = pd.date_range("2001-01-01", periods=40)
    table = pd.DataFrame({"date": days, "nao": np.random.default_rng(0).normal(size=40)})
    (path := tmp_path / "t.csv").write_text("NAO\n" + table.to_csv().replace("\n", ",\n"))
    found = run("causalmap", INPUT=cube, TARGET="v", DRIVERS=path, TAU_MAX=1, ANOMALY=1)
    assert list(bands_of(found["OUTPUT"])) == ["nao", "v"]


def test_a_code_is_a_gap_in_a_joined_table_and_in_a_predictor(run, tmp_path):
    (path := tmp_path / "t.csv").write_text(PLAIN.replace("980.25", "-999"), "utf-8")
    joined = table_of(run("joinseries", INPUT=[path])["OUTPUT"])
    np.testing.assert_array_equal(joined.mixing, [1105.5, np.nan, 2000])
    values, _ = field_values(pd.Series(["12", "-999", "40"]), False, "grabs", SILENT)
    np.testing.assert_array_equal(values, [12, np.nan, 40])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("by_name", [True, False])
def test_samples_under_a_title_are_found_by_name_or_as_the_dialog_lists_them(
    run, tmp_path, suffix, by_name
):
    (path := tmp_path / "grabs.csv").write_text("Grabs,,,\nid,m,s,g\nA,90,10,0\nB,1,59,40\n")
    listed = ["field_2", "field_3", "field_4"]
    if suffix == ".xlsx":
        rows = gdal.OpenEx(str(path), open_options=["HEADERS=NO"])
        path, listed = path.with_suffix(suffix), ["Field2", "Field3", "Field4"]
        unnamed = ", ".join(f"field_{n} as Field{n}" for n in range(1, 5))
        gdal.VectorTranslate(str(path), rows, SQLStatement=f"select {unnamed} from grabs").Close()
    parts = dict(zip(("MUD", "SAND", "GRAVEL"), "msg" if by_name else listed, strict=True))
    feedback = QgsProcessingFeedback()
    table = table_of(run("classifysamples", feedback, INPUT=path, **parts)["OUTPUT"])
    assert dict(zip(table.id, table.class_symbol, strict=True)) == {"A": "Mu", "B": "CS"}
    assert "rows above the header are skipped" in feedback.textLog()


@pytest.mark.parametrize(("header", "mud"), [("id,0.063,2,64\n", "0.063"), ("", "field_2")])
def test_a_header_of_sieve_sizes_is_told_from_no_header(run, tmp_path, header, mud):
    (path := tmp_path / "grabs.csv").write_text(f"{header}1,90,10,0\n2,1,59,40\n")
    found = run("classifysamples", INPUT=path, MUD=mud, SAND="field_3", GRAVEL="field_4")
    assert table_of(found["OUTPUT"]).class_symbol.tolist() == ["Mu", "CS"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,105.5", "2,000", "3.25"], [1105.5, 2000, 3.25]),
        (["1.105,5", "2.000", "3,25"], [1105.5, 2000, 3.25]),
        (["1\u00a0105,5", "2 000", "NA"], [1105.5, 2000, np.nan]),
        (["1,000,000", "2,000"], [1e6, 2000]),
        (["1,5", "2.25", "1,250"], [1.5, 2.25, 1.25]),
    ],
)
def test_separators_of_thousands_are_read_where_they_leave_no_doubt(cells, numbers):
    np.testing.assert_array_equal(parse_numbers(pd.Series(cells))[0], numbers)


@pytest.mark.parametrize("cells", [["1,250", "980"], ["1.250", "980,5"]])
def test_a_separator_that_may_be_either_is_refused(cells):
    with pytest.raises(InputError, match=r"depth holds 1.250, whose separator"):
        parse_numbers(pd.Series(cells, name="depth"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "Total,,2.75,4085.75\n", r'"Total" in row 4, which is not a time\. Correct'),
        (PLAIN.replace("-0.5", "(0.5)").replace("1.25", "(1.25)"), r'"\(0\.5\)" in row 1'),
        ("time,nao\n36906,1\n36937,2\n", "name the field date"),
    ],
)
def test_what_is_no_time_or_number_is_named(run, tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text, "utf-8")
    with pytest.raises(QgsProcessingException, match=message):
        run("joinseries", INPUT=[path])


def test_a_likely_slip_is_pointed_out(run, tmp_path):
    (path := tmp_path / "t.csv").write_text(PLAIN.replace("Côte", "côte", 1), "utf-8")
    run("joinseries", feedback := QgsProcessingFeedback(), INPUT=[path])
    assert 'both "côte" and "Côte"' in feedback.textLog()
