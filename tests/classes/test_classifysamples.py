import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer

from shelfsea.tests.support import GRAIN_FIELDS, geojson, qgis_process, table_of


@pytest.mark.parametrize(
    "text",
    [
        "id,mud,sand,gravel\na,20,80,0\nb,0.5,9.5,90\nc,-99,50,50\n",
        "\ufeffid;Mud;Sand;Gravel\r\na;20;80;NA\r\nb;0,5;9,5;90\r\nc;-99;50;50\r\n",
        "id,mud,sand,gravel\na,0.2,0.8,trace\nb,<0.01,0.095,0.9\nc,,,\n",
        "geometry,mud,sand,gravel,class_code\na,20%,80%,0%,x\nb,0.5%,9.5%,90%,y\nc,?,1,1,z\n",
    ],
    ids=["clean", "European", "fractions", "clashing names"],
)
def test_a_table_as_people_save_it(run, tmp_path, text):
    (tmp_path / "grabs.csv").write_text(text, encoding="utf-8")
    results = run("classifysamples", INPUT=tmp_path / "grabs.csv", **GRAIN_FIELDS)
    table = table_of(results["OUTPUT"])
    assert table.iloc[:, 0].tolist() == ["a", "b", "c"]
    assert table["class_code"][:2].tolist() == [2, 3]
    assert table["class_name"][:2].tolist() == ["Sand and muddy sand", "Coarse sediment"]
    assert table["class_symbol"].isna().tolist() == table["left_out"].notna().tolist() == [0, 0, 1]
    assert (results["CLASSIFIED"], results["LEFT_OUT"]) == (2, 1)


@pytest.mark.parametrize("output", ["TEMPORARY_OUTPUT", "classes.gpkg"])
def test_points_keep_their_places_and_fields(load, tmp_path, output):
    rows = [{"core": 7, "day": "2020-02-29", "wet": True}, {"core": None, "day": None, "wet": None}]
    samples = [row | {"mud": 1, "sand": 97, "gravel": 2} for row in rows]
    path = geojson(tmp_path / "grabs.geojson", shapely.Point(1.5, 52), None, properties=samples)
    target = tmp_path / output if "." in output else output
    (layer,) = load("classifysamples", INPUT=path, SCHEME=1, OUTPUT=target, **GRAIN_FIELDS).values()
    source = QgsVectorLayer(str(path))
    for before, after in zip(source.getFeatures(), layer.getFeatures(), strict=True):
        assert list(after.geometry().vertices()) == list(before.geometry().vertices())
        assert [repr(after[name]) for name in rows[0]] == [repr(before[name]) for name in rows[0]]
        assert after["class_symbol"] == "(g)S"
    assert layer.crs() == source.crs()
    assert layer.renderer().categories()[7].label() == "(g)S: Slightly gravelly sand"


def test_a_missing_field_is_named(run, example):
    with pytest.raises(QgsProcessingException, match="no field silt"):
        run(
            "classifysamples", INPUT=example / "samples.geojson", **GRAIN_FIELDS | {"MUD": ["silt"]}
        )


def test_the_publishers_folk_labels(data, tmp_path):
    settings = {"MUD": "Silt,Clay", "SAND": "Sand", "GRAVEL": "Gravel", "SCHEME": 1, "TRACE": 0.01}
    source = data / "samples" / "example data.csv"
    results = qgis_process("classifysamples", INPUT=source, OUTPUT=tmp_path / "f.csv", **settings)
    table = table_of(results["OUTPUT"])
    # Their labels split mud into silt (Z) and clay (C), and count (g)sM as (g)M.
    theirs = table["Folk_class"].str.translate(str.maketrans("ZCzc", "MMmm"))
    assert len(table) == 111
    assert table["class_symbol"].replace("(g)sM", "(g)M").tolist() == theirs.tolist()


def test_wentworth_columns_are_summed(run, data):
    source = data / "samples" / "srf_var.csv"
    original = pd.read_csv(source)
    sand, gravel = (list(original.filter(like=word)) for word in ("sand_percent", "pebbles"))
    results = run("classifysamples", INPUT=source, MUD=["mud_percent"], SAND=sand, GRAVEL=gravel)
    table = table_of(results["OUTPUT"])
    assert (results["CLASSIFIED"], results["LEFT_OUT"]) == (339, 0)
    assert table["closed_sand"].tolist() == pytest.approx(original[sand].sum(axis=1).tolist())


def test_unusable_rows_are_counted_by_reason(run, data, tmp_path):
    feedback, report = QgsProcessingFeedback(), tmp_path / "report.html"
    fields = {"MUD": ["SILT_PCT", "CLAY_PCT"], "SAND": ["SAND_PCT"], "GRAVEL": ["GRAVEL_PCT"]}
    source = data / "samples" / "Texture_loc.csv"
    results = run("classifysamples", feedback, INPUT=source, OUTPUT_REPORT=report, **fields)
    parts = pd.read_csv(source)[["SILT_PCT", "CLAY_PCT", "SAND_PCT", "GRAVEL_PCT"]]
    assert results["CLASSIFIED"] == parts.sum(axis=1).between(95, 105).sum()
    line = f"{parts.isna().all(axis=1).sum()} of {len(parts)} rows are left out: no grain-size"
    assert line in feedback.textLog()
    assert line in report.read_text(encoding="utf-8")
