"""Outputs arrive whole, named and styled, or not at all; shown with `lengthscales`."""

from pathlib import Path

import pytest
from qgis.core import QgsProcessingException, QgsRasterLayer, QgsVectorLayer

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.staging import Staging
from shelfsea.tests.support import CancelAt, table_of


@pytest.fixture
def nitrate(example):
    return {"INPUT": example / "ocean.nc", "VARIABLES": "nitrate"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_loaded_layers_are_named_and_styled(load, nitrate):
    layers = load("lengthscales", **nitrate, OUTPUT_TABLE="TEMPORARY_OUTPUT")
    assert set(layers) == {"Length-scale: nitrate r=0.5", "Length-scales by variable"}
    raster = layers["Length-scale: nitrate r=0.5"]
    assert raster.renderer().type() == "singlebandpseudocolor"
    assert "Correlation thresholds: 0.5,0.6,0.7" in raster.metadata().abstract()


def test_style_is_there_when_the_file_is_opened_later(run, nitrate, tmp_path):
    path = run("lengthscales", **nitrate, OUTPUT=tmp_path / "été 1.tif")["OUTPUT"]
    assert QgsRasterLayer(path).renderer().type() == "singlebandpseudocolor"


@pytest.mark.parametrize("name", ["TEMPORARY_OUTPUT", "memory:", "t.csv", "t.gpkg", "t.xlsx"])
def test_tables_go_to_any_kind_of_destination(run, nitrate, tmp_path, name):
    destination = tmp_path / name if "." in name else name
    table = table_of(run("lengthscales", **nitrate, OUTPUT_TABLE=destination)["OUTPUT_TABLE"])
    assert table.threshold.tolist() == [0.5, 0.6, 0.7]
    assert set(table.variable) == {"nitrate"}


def test_a_layer_joins_the_others_in_a_geopackage(run, nitrate, tmp_path):
    package = tmp_path / "study.gpkg"
    run("lengthscales", **nitrate, OUTPUT_TABLE=package)
    run("lengthscales", **nitrate, OUTPUT_TABLE=f"ogr:dbname='{package}' table=\"second\"")
    for layer in ("study", "second"):
        assert QgsVectorLayer(f"{package}|layername={layer}").featureCount() == 3


def test_empty_strings_from_a_batch_row_mean_the_defaults(run, nitrate):
    unset = ["LAYERS", "DEPTH", "MASK", "ANOMALY", "WINDOW", "THRESHOLDS", "OUTPUT_REPORT"]
    results = run("lengthscales", **nitrate, **dict.fromkeys(unset, ""), OUTPUT_TABLE="memory:")
    assert set(results) == {"OUTPUT", "OUTPUT_TABLE"}
    assert len(table_of(results["OUTPUT_TABLE"])) == 3


@pytest.mark.parametrize("percent", [10, 60, 95])
def test_cancel_leaves_earlier_outputs_as_they_were(run, nitrate, tmp_path, percent):
    outputs = {"OUTPUT": tmp_path / "a.tif", "OUTPUT_TABLE": tmp_path / "a.csv"}
    run("lengthscales", **nitrate, **outputs, THRESHOLDS="0.8")
    before = contents(tmp_path)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("lengthscales", CancelAt(percent), **nitrate, **outputs)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("output", "name", "message"),
    [
        ("OUTPUT_REPORT", "absent/r.html", "cannot be written"),
        ("OUTPUT_REPORT", "a.tif", "both named"),
        ("OUTPUT", "a.png", r"must end in \.tif"),
    ],
)
def test_a_bad_destination_is_refused_and_nothing_is_left(
    run, nitrate, tmp_path, output, name, message
):
    outputs = {"OUTPUT": tmp_path / "a.tif", output: tmp_path / name}
    with pytest.raises(QgsProcessingException, match=message):
        run("lengthscales", **nitrate, **outputs)
    assert contents(tmp_path) == {}


def test_an_output_never_replaces_an_input(run, nitrate, tmp_path):
    path = run("lengthscales", **nitrate, OUTPUT=tmp_path / "a.tif")["OUTPUT"]
    before = contents(tmp_path)
    for source in ({"INPUT": tmp_path}, {"LAYERS": [path]}):
        with pytest.raises(QgsProcessingException, match="which is an input"):
            run("lengthscales", **source, OUTPUT=path)
    assert contents(tmp_path) == before


def test_a_move_that_fails_puts_everything_back(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).write_text("old")
    replace = Path.replace

    def locked(source, target):
        if source == tmp_path / "b":
            raise PermissionError(13, "In use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with Staging() as staging:
        for name in "ab":
            staging.file(tmp_path / name).write_text("new")
        with pytest.raises(InputError, match="b cannot be replaced: In use"):
            staging.commit()
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}
