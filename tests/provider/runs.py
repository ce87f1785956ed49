"""The settings and the outputs with which any algorithm can be run, and how two runs compare."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from qgis.core import QgsVectorLayer

from shelfsea.tests.support import table_of

# The defaults run once. The other runs leave out repetition that only takes time.
QUICK = {"TREES": 10, "REPEATS": 1, "ROUNDS": 10, "SIZE": 30}


def destinations(definitions, folder, tables="csv", reports=True):
    found = {}
    for name, definition in definitions.items():
        if definition.isDestination() and (reports or name != "OUTPUT_REPORT"):
            ending = tables if definition.type() == "sink" else definition.defaultFileExtension()
            found[name] = folder / f"{name} é{'.' * bool(ending)}{ending}"
    return found


def assert_same(first, second):
    """Two results of one output, each a layer, a file, a folder, a text or a number."""
    if isinstance(first, QgsVectorLayer) or str(first).endswith((".csv", ".gpkg")):
        one, other = (plain(table_of(layer)) for layer in (first, second))
        pd.testing.assert_frame_equal(one, other, check_dtype=False)
    elif isinstance(first, str | Path) and Path(first).is_absolute():
        assert_same_files(Path(first), Path(second))
    else:
        assert first == pytest.approx(second, nan_ok=True)


def assert_same_files(first, second):
    if first.is_dir():
        assert data_files(first) == data_files(second)
        for name in data_files(first):
            assert_same_files(first / name, second / name)
    elif first.suffix == ".tif":
        with rasterio.open(first) as one, rasterio.open(second) as other:
            assert (one.descriptions, one.transform) == (other.descriptions, other.transform)
            np.testing.assert_array_equal(one.read(), other.read())
    elif first.suffix == ".nc":  # Older libraries write the time into the file.
        one, other = (xr.load_dataset(path, engine="h5netcdf") for path in (first, second))
        xr.testing.assert_identical(one, other)
    elif first.suffix in (".html", ".pdf"):  # They hold dates.
        assert first.is_file() and second.is_file()
    else:
        assert first.read_bytes() == second.read_bytes(), first.name


def data_files(folder):
    """Without styles and statistics, which only QGIS writes, and not the same twice."""
    return {path.name for path in folder.iterdir() if not path.name.endswith((".qml", ".aux.xml"))}


def plain(table):
    """As any format gives it back."""
    table = table.drop(columns="fid", errors="ignore")
    return table.mask(table.isin([""]) | table.isna()).dropna(axis=1, how="all").infer_objects()
