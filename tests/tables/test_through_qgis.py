"""Providers' files give what the clean table gives: as paths, as layers and from the shell."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QDate

from shelfsea.tests.support import GRAIN_FIELDS, qgis_process, table_of
from shelfsea.tests.tables.files import (
    GRABS,
    SERIES,
    buoy,
    buoy_dataset,
    pangaea,
    with_row,
    workbook,
)

CLASSES = ["Mu", "Sa", "CS", "Mx"]
SERIES_FILES = {
    "units.csv": lambda path: path.write_text(with_row(SERIES, "UTC,m s-1,degree_C")),
    "buoy.txt": lambda path: path.write_text(buoy()),
    "archive.tab": lambda path: path.write_text(pangaea(SERIES)),
    "excel.txt": lambda path: SERIES.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "mooring.nc": lambda path: buoy_dataset().to_netcdf(path, engine="h5netcdf"),
}
SAMPLE_FILES = {
    "windows.csv": lambda path: GRABS.to_csv(path, sep=";", index=False, encoding="cp1252"),
    "unicode.csv": lambda path: GRABS.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "tabs.txt": lambda path: GRABS.to_csv(path, sep="\t", index=False, encoding="cp1252"),
    "archive.tab": lambda path: path.write_text(pangaea(GRABS), "utf-8"),
    "archive.tsv": lambda path: path.write_text(pangaea(GRABS), "utf-8"),
    "units.xlsx": lambda path: workbook(
        path, [list(GRABS), [None, "%", "%", "%"], *GRABS.to_numpy().tolist()]
    ),
}
QGIS_CANNOT_OPEN = {"tabs.txt", "archive.tab"}


@pytest.mark.parametrize("name", SERIES_FILES)
def test_a_series_file_is_joined_and_searched_for_causes(run, tmp_path, name):
    SERIES_FILES[name](path := tmp_path / name)
    joined = table_of(run("joinseries", INPUT=[path])["OUTPUT"])
    np.testing.assert_array_equal(joined[["wind", "sst"]], SERIES[["wind", "sst"]])
    assert joined.time.str[:7].tolist() == SERIES.time.str[:7].tolist()
    found = run("causaldiscovery", INPUT=path, FIELDS=["wind", "sst"], TAU_MAX=1)
    links = table_of(found["OUTPUT"]).query("link == '-->'")
    assert links[["source", "target", "lag"]].to_numpy().tolist() == [["wind", "sst", 1]]


@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_a_sample_file_is_classified_as_a_path_and_as_a_layer(run, tmp_path, name):
    SAMPLE_FILES[name](path := tmp_path / name)
    for given in [path] if name in QGIS_CANNOT_OPEN else [path, QgsVectorLayer(str(path))]:
        table = table_of(run("classifysamples", INPUT=given, **GRAIN_FIELDS)["OUTPUT"])
        assert table.station.tolist() == GRABS.station.tolist()
        assert table.class_symbol.tolist() == CLASSES


def test_positions_with_letters_and_minutes_are_those_of_the_clean_table(run, tmp_path):
    lon, lat, mud = np.random.default_rng(0).uniform((1, 50, 5), (4, 53, 90), (60, 3)).T
    written = {
        "lat": [f"{y // 1:.0f}°{y % 1 * 60:.4f}'N" for y in lat],
        "lon": [f"{x:.6f} W" for x in lon],
    }
    samples = pd.DataFrame(written).assign(mud=mud, sand=95 - mud, gravel=5, depth=mud + lat)
    samples.loc[0, "depth"] = None  # So that it comes back as a point that is left out.
    samples.to_csv(path := tmp_path / "grabs.csv", index=False, encoding="cp1252")
    found = run(
        "sedimenttrain",
        INPUT=path,
        PREDICTOR_FIELDS="depth",
        TREES=50,
        OUTPUT_LEFT_OUT="TEMPORARY_OUTPUT",
        **GRAIN_FIELDS,
    )
    point = next(found["OUTPUT_LEFT_OUT"].getFeatures()).geometry().asPoint()
    assert found["SAMPLES_USED"] == 59
    assert (point.x(), point.y()) == pytest.approx((-lon[0], lat[0]))


def test_the_command_line_takes_a_file_that_qgis_cannot_open(tmp_path):
    named = GRABS.rename(columns={"mud": "Mud, total [%]"})
    (path := tmp_path / "grabs.tab").write_text(pangaea(named), "utf-8")
    parts = GRAIN_FIELDS | {"MUD": "Mud, total [%]"}
    found = qgis_process("classifysamples", INPUT=path, OUTPUT=tmp_path / "out.csv", **parts)
    assert table_of(found["OUTPUT"]).class_symbol.tolist() == CLASSES


def test_a_model_takes_a_file_that_qgis_cannot_open(run, tmp_path):
    runs = pd.concat([SERIES.assign(group=name) for name in "abc"])
    (path := tmp_path / "runs.tab").write_text(pangaea(runs))
    found = run("causalstudy", INPUT=path, FIELDS=["wind", "sst"], TAU_MAX=1)
    pairs = table_of(found["OUTPUT"])
    assert (pairs.group_a + pairs.group_b).tolist() == ["ab", "ac", "bc"]
    assert pairs.dissimilarity.tolist() == [0, 0, 0]


def test_a_delimited_text_layer_loses_its_row_of_units(run, tmp_path):
    (path := tmp_path / "buoy.txt").write_text(buoy())
    source = f"{path.as_uri()}?type=whitespace&geomType=none"
    joined = run("joinseries", INPUT=[QgsVectorLayer(source, "buoy", "delimitedtext")])
    np.testing.assert_array_equal(table_of(joined["OUTPUT"]).sst, SERIES.sst)


@pytest.mark.parametrize("change", ["filter", "selection", "edit"])
def test_what_only_the_layer_knows_is_kept(run, tmp_path, change):
    rows = [[name, ("date", 42066), *parts] for name, *parts in GRABS.to_numpy().tolist()]
    path = workbook(tmp_path / "b.xlsx", [["station", "date", *GRABS.columns[1:]], *rows], True)
    given = layer = QgsProject.instance().addMapLayer(QgsVectorLayer(str(path)))
    if change == "filter":
        layer.setSubsetString("mud < 50")
    elif change == "selection":
        layer.selectByExpression("mud < 50")
        given = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    else:
        layer.startEditing()
        layer.deleteFeature(next(layer.getFeatures()).id())
    table = table_of(run("classifysamples", INPUT=given, **GRAIN_FIELDS)["OUTPUT"])
    QgsProject.instance().removeMapLayer(layer)
    assert sorted(table.class_symbol) == sorted(CLASSES[1:])
    assert table.date.tolist() == [QDate(2019, 3, 4)] * 3


def test_a_workbooks_fields_keep_their_types(run, tmp_path):
    header = ["id", "date", "cores", "mud", "sand", "gravel"]
    rows = [["007", ("date", 42066), cores, 90.5, 9.5, 0] for cores in (2, None)]
    path = workbook(tmp_path / "b.xlsx", [header, *rows], from_1904=True)
    first = next(run("classifysamples", INPUT=path, **GRAIN_FIELDS)["OUTPUT"].getFeatures())
    assert first.attributes()[:4] == ["007", QDate(2019, 3, 4), 2, 90.5]
    assert isinstance(first["cores"], int)


def test_an_encoding_that_is_set_on_the_layer_is_used(run, tmp_path):
    GRABS.assign(station="Ωα").to_csv(path := tmp_path / "t.csv", index=False, encoding="cp1253")
    (layer := QgsVectorLayer(str(path))).setProviderEncoding("windows-1253")
    table = table_of(run("classifysamples", INPUT=layer, **GRAIN_FIELDS)["OUTPUT"])
    assert set(table.station) == {"Ωα"}


def test_groups_whose_accents_a_filtered_layer_has_lost_are_refused(run, tmp_path):
    groups = SERIES.assign(group=np.repeat(["Öresund", "Åresund"], 60))
    groups.to_csv(path := tmp_path / "t.csv", index=False, encoding="cp1252")
    assert set(table_of(run("joinseries", INPUT=[path])["OUTPUT"]).group) == set(groups.group)
    (layer := QgsVectorLayer(str(path))).setSubsetString("time > '1992'")
    with pytest.raises(QgsProcessingException, match="lost a letter"):
        run("joinseries", INPUT=[layer])
    # QGIS keeps a failure's traceback, and so the layer, which would crash Python as it exits.
    sip.delete(layer)
