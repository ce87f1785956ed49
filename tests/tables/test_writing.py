"""Writing a table into a GeoPackage that is open elsewhere."""

import sqlite3
from contextlib import closing

import geopandas as gpd
import pandas as pd

from shelfsea import api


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
