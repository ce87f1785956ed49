"""Outputs arrive whole, named and styled, or not at all; shown with `lengthscales`."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from osgeo import gdal
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
)

from shelfsea.tests.support import GRAIN_FIELDS, contents, files_no_larger_than, table_of


@pytest.fixture
def nitrate(example):
    return {"INPUT": example / "ocean.nc", "VARIABLES": "nitrate"}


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


@pytest.fixture
def package(example, tmp_path):
    """A user's GeoPackage with the layers grabs and land."""
    path = tmp_path / "study é.gpkg"
    for layer, source in {"grabs": "samples", "land": "land"}.items():
        source = str(example / f"{source}.geojson")
        gdal.VectorTranslate(str(path), source, accessMode="overwrite", layerName=layer).Close()
    return path


def layers_in(path):
    found = QgsProviderRegistry.instance().querySublayers(str(path))
    return {d.name(): table_of(d.uri()) for d in found if d.name() != "layer_styles"}


def classify(run, source, output, **more):
    return run("classifysamples", INPUT=source, **GRAIN_FIELDS, OUTPUT=output, **more)["OUTPUT"]


@pytest.mark.parametrize(
    ("form", "layer"),
    [("{}", "study é"), ("ogr:dbname='{}' table=\"new\" (geom)", "new"), ("{}|layername=n", "n")],
)
def test_a_layer_joins_the_others_in_a_geopackage(run, package, form, layer):
    before, in_use = layers_in(package), QgsVectorLayer(f"{package}|layername=land")
    for scheme in (1, 0):
        source = classify(run, f"{package}|layername=grabs", form.format(package), SCHEME=scheme)
    after = layers_in(package)
    assert set(after.pop(layer).class_code) == {1, 2, 3, 4}
    assert {name: table.equals(before[name]) for name, table in after.items()} == {
        "grabs": True,
        "land": True,
    }
    assert len(list(in_use.getFeatures())) == 1
    assert QgsVectorLayer(source).renderer().classAttribute() == '"class_code"'


@pytest.mark.parametrize("source", ["{}", "{}|layername=grabs"])
def test_a_layer_in_a_geopackage_never_replaces_an_input(run, package, source):
    before = contents(package.parent)
    with pytest.raises(QgsProcessingException, match="which is an input"):
        classify(run, source.format(package), f"ogr:dbname='{package}' table=\"Grabs\"")
    assert contents(package.parent) == before


def test_two_outputs_share_a_new_geopackage(run, nitrate, tmp_path):
    path = tmp_path / "new.gpkg"
    outputs = {"OUTPUT": path, "OUTPUT_GROUPS": f"ogr:dbname='{path}' table=\"groups\""}
    run("variablegroups", **nitrate | {"VARIABLES": "nitrate,oxygen,salinity"}, **outputs, POINTS=9)
    assert {name: len(table) for name, table in layers_in(path).items()} == {"new": 3, "groups": 3}


@pytest.mark.usefixtures("capsys")  # Else the log goes to a file, which is full too.
def test_a_full_disk_keeps_the_layer_that_was_to_be_replaced(run, package, example):
    before = layers_in(package)
    with pytest.raises(QgsProcessingException, match="could not be"), files_no_larger_than(100_000):
        classify(run, example / "samples.geojson", f"{package}|layername=land")
    assert layers_in(package)["land"].equals(before["land"])


def test_a_package_that_refuses_a_layer_keeps_the_earlier_layer_and_report(run, package, example):
    with closing(sqlite3.connect(package)) as database:
        database.execute(
            "create trigger no before insert on gpkg_contents begin select raise(abort, 'no'); end"
        )
    before, report = layers_in(package), package.with_name("report.html")
    report.write_text("earlier")
    with pytest.raises(QgsProcessingException, match="could not be"):
        classify(
            run, example / "samples.geojson", f"{package}|layername=land", OUTPUT_REPORT=report
        )
    assert layers_in(package)["land"].equals(before["land"])
    assert report.read_text() == "earlier"


def test_fields_that_a_geopackage_would_confuse_are_kept_under_other_names(run, tmp_path):
    (path := tmp_path / "t.csv").write_text("fid,geom,MUD,mud,sand,gravel\n7,core,x,40,60,0\n")
    row = table_of(classify(run, path, tmp_path / "t.gpkg")).iloc[0]
    assert row[["fid_1", "geom_1", "MUD", "mud_1"]].tolist() == ["7", "core", "x", "40"]


def test_the_style_of_a_namesake_is_kept(run, example, tmp_path):
    for name in ("land.geojson", "land.qml"):
        shutil.copy(example / name, tmp_path)
    run(
        "coastdistance",
        COASTLINE=tmp_path / "land.geojson",
        CELL_SIZE=20,
        OUTPUT=tmp_path / "land.tif",
    )
    assert (tmp_path / "land.qml").read_bytes() == (example / "land.qml").read_bytes()
    assert (tmp_path / "land.tif").exists()


def test_a_workbook_of_several_sheets_is_not_replaced(run, package, example):
    workbook = package.with_suffix(".xlsx")
    gdal.VectorTranslate(str(workbook), str(package)).Close()
    with pytest.raises(QgsProcessingException, match=r"several sheets \(grabs, land\)"):
        classify(run, example / "samples.geojson", workbook)


@pytest.mark.parametrize(
    ("output", "name", "message"),
    [
        ("OUTPUT_REPORT", "absent/r.html", "cannot be written"),
        ("OUTPUT_REPORT", "a.tif", "both named"),
        ("OUTPUT_TABLE", "a.shp", "no geometry for a shapefile"),
        ("OUTPUT_TABLE", "a.table", r"End its name in \.gpkg"),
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


def test_a_shapefile_for_a_plain_table_is_refused_before_the_work(run, tmp_path):
    feedback = QgsProcessingFeedback()
    with pytest.raises(QgsProcessingException, match="no geometry for a shapefile"):
        run("causalskill", feedback, OUTPUT=tmp_path / "skill.shp")
    assert feedback.progress() == 0
