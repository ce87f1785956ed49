"""Outputs that replace files which are loaded, locked or on a full disk."""

import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import psutil
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsRasterLayer,
    QgsVectorLayer,
)

from shelfsea import api
from shelfsea.algorithms.io import staging
from shelfsea.tests.support import GRAIN_FIELDS, bands_of, contents, shown_by, table_of


@pytest.fixture
def classify(run, tmp_path_factory):
    """`classify(output, rows)` classifies made-up samples. `extra` names their field of text."""
    folder = tmp_path_factory.mktemp("samples")

    def classify(output, rows, extra="note", **more):
        path = folder / f"{rows}{extra}.csv"
        lines = [f"{i / 97},{i / 89},{i % 60},{90 - i % 60},10,n{i}" for i in range(rows)]
        path.write_text("\n".join([f"lon,lat,mud,sand,gravel,{extra}", *lines]))
        uri = f"{path.as_uri()}?xField=lon&yField=lat&crs=EPSG:4326"
        samples = QgsVectorLayer(uri, "samples", "delimitedtext")
        results = run("classifysamples", INPUT=samples, **GRAIN_FIELDS, OUTPUT=output, **more)
        return results["OUTPUT"]

    return classify


@pytest.fixture
def as_on_windows(monkeypatch):
    """A file that this process has open cannot be moved."""
    replace = Path.replace

    def refusing(source, target):
        if str(source) in {each.path for each in psutil.Process().open_files()}:
            raise PermissionError(13, "In use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(staging, "_SECONDS_FOR_BUSY_FILE", 0.3)


class Watched(QgsProcessingFeedback):
    """Notes that the work has begun, and then calls `action` once."""

    def __init__(self, action=lambda: None):
        super().__init__()
        self.has_begun, self.action = False, action
        self.progressChanged.connect(lambda _: self.begin())

    def begin(self):
        if not self.has_begun:
            self.has_begun = True
            self.action()


@pytest.mark.usefixtures("as_on_windows")
def test_every_layer_of_a_raster_shows_the_new_data(run, example, project, tmp_path):
    job = {"INPUT": example / "ocean.nc", "END": "2001-04", "OUTPUT": tmp_path / "a.tif"}
    path = run("lengthscales", **job, VARIABLES="salinity")["OUTPUT"]
    layers = [project.addMapLayer(QgsRasterLayer(path, name)) for name in ("one", "two")]
    run("lengthscales", **job, VARIABLES="oxygen", COARSEN=2)
    fresh = QgsRasterLayer(path)
    for layer in layers:
        np.testing.assert_array_equal(shown_by(layer), bands_of(path)["oxygen r=0.5"])
        assert layer.renderer().classificationMax() == fresh.renderer().classificationMax()
    assert [layer.name() for layer in layers] == ["one", "two"]


@pytest.mark.usefixtures("as_on_windows")
@pytest.mark.parametrize("suffix", ["gpkg", "sqlite", "shp", "geojson", "fgb", "csv", "xlsx"])
def test_a_layer_of_a_table_shows_the_new_rows_and_fields(classify, project, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    layer = project.addMapLayer(QgsVectorLayer(classify(path, 3)))
    if suffix == "gpkg":
        other = project.addMapLayer(QgsVectorLayer(classify(f"{path}|layername=other", 2)))
    assert len(table_of(layer)) == 3
    classify(path, 5, "remark")
    assert sorted(table_of(layer).remark) == [f"n{i}" for i in range(5)]
    assert layer.featureCount() == 5
    if suffix == "gpkg":
        assert table_of(other).note.tolist() == ["n0", "n1"]


def test_layers_of_a_folders_files_show_the_new_data(run, project, tmp_path):
    run("exampledata", SIZE=40, OUTPUT=tmp_path)
    sources = [f'NETCDF:"{tmp_path / "ocean.nc"}":oxygen', str(tmp_path / "bathymetry.tif")]
    layers = [project.addMapLayer(QgsRasterLayer(source)) for source in sources]
    before = [layer.width() for layer in layers]
    run("exampledata", SIZE=50, OUTPUT=tmp_path)
    after = [layer.width() for layer in layers]
    assert after == [QgsRasterLayer(source).width() for source in sources]
    assert after[0] > before[0]


def test_a_layer_that_is_being_edited_is_not_replaced(classify, project, tmp_path):
    layer = project.addMapLayer(QgsVectorLayer(classify(tmp_path / "a.geojson", 3), "Grabs"))
    layer.startEditing()
    with pytest.raises(QgsProcessingException, match="Grabs is being edited"):
        classify(tmp_path / "a.geojson", 5)
    layer.rollBack()


@pytest.mark.usefixtures("as_on_windows")
def test_another_holder_of_a_file_is_found_before_the_work(classify, project, tmp_path):
    path, feedback = tmp_path / "a.shp", Watched()
    layer = project.addMapLayer(QgsVectorLayer(classify(path, 3)))
    with path.open(), pytest.raises(QgsProcessingException, match=r"a\.shp cannot be replaced"):
        classify(path, 5, feedback=feedback)
    assert not feedback.has_begun
    assert len(table_of(layer)) == 3


def locked(path):
    database = sqlite3.connect(path, check_same_thread=False)
    database.execute("begin exclusive")
    return database


def test_a_locked_package_is_found_before_the_work(classify, tmp_path, monkeypatch):
    monkeypatch.setattr("shelfsea.processing.outputs._LOCK_SECONDS_BEFORE", 0.3)
    path, feedback = tmp_path / "a.gpkg", Watched()
    classify(path, 3)
    with closing(locked(path)), pytest.raises(QgsProcessingException, match="is locked by another"):
        classify(path, 5, feedback=feedback)
    assert not feedback.has_begun
    assert len(table_of(path)) == 3


def test_a_short_lock_is_waited_out_before_and_after_the_work(classify, tmp_path, monkeypatch):
    monkeypatch.setenv("SQLITE_BUSY_TIMEOUT", "0")  # GDAL's own patience would hide ours.
    path = tmp_path / "a.gpkg"
    classify(path, 3)

    def lock_briefly():
        threading.Timer(1.5, locked(path).close).start()

    lock_briefly()
    feedback = Watched(lock_briefly)
    assert len(table_of(classify(path, 5, feedback=feedback))) == 5
    assert feedback.has_begun


@pytest.fixture
def small_disk(tmp_path):
    """A real one: with a limit on each file's size, a writer's temporary files take no room."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]).returncode:
        pytest.skip("a small disk can be made only by root, on Linux")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_never_leaves_a_broken_table(classify, small_disk):
    from shelfsea.processing.table_formats import table_extensions

    def leave_room(size):
        size += psutil.disk_usage(str(small_disk)).used
        subprocess.run(["mount", "-o", f"remount,size={int(size)}", small_disk], check=True)

    rows, plenty = 600, 10e6
    for suffix in table_extensions():
        (folder := small_disk / suffix).mkdir()
        whole, failures = folder / f"a.{suffix}", 0
        classify(whole, rows)
        size = sum(map(len, contents(folder).values()))
        for share in (0.5, 1.1, 1.6):
            classify(whole, 2)
            earlier = contents(folder)
            leave_room(share * size)
            try:
                classify(whole, rows)
            except QgsProcessingException:
                failures += 1
                if suffix in ("gpkg", "sqlite"):  # They take back a change, but not to the byte.
                    assert len(table_of(whole)) == 2, suffix
                else:
                    assert contents(folder) == earlier, suffix
            else:
                if suffix != "sql":  # QGIS writes it, but cannot read it.
                    assert len(table_of(whole)) == rows, suffix
            leave_room(plenty)
        assert failures, suffix


def test_saved_edits_of_an_open_geopackage_survive_a_script(tmp_path):
    path, table = tmp_path / "study.gpkg", pd.DataFrame([[1, 2, 3]], columns=["63", "125", "250"])
    gpd.GeoDataFrame({"n": [1]}, geometry=gpd.points_from_xy([0], [0]), crs=4326).to_file(
        path, layer="old"
    )
    with closing(sqlite3.connect(path)) as editor:
        editor.executescript("PRAGMA journal_mode=WAL; CREATE TABLE edits AS SELECT 7 AS n")
        api.grain_size(table, unit="um", output=path)
        with closing(sqlite3.connect(path)) as reader:
            assert reader.execute("SELECT n FROM edits").fetchall() == [(7,)]
