"""Zarr stores as cubes."""

import sys

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.errors import InputError
from shelfsea.tests.support import bands_of
from shelfsea.tests.synthetic import dataset_of, smooth_field

CUBE = dataset_of({"chl": smooth_field(90, (24, 30), (4, 4), 1) + 5}, middle=55.0)
CUBE.chl[:, :4, :7] = np.nan


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize(
    ("version", "given"), [(2, "s.zarr/.zgroup"), (3, "s.zarr"), (3, "*.zarr")]
)
def test_a_zarr_store_is_read_as_a_netcdf_file_is(run, tmp_path, version, given):
    pytest.importorskip("zarr", minversion=str(version))
    packed = {"dtype": "int16", "scale_factor": 0.001, "_FillValue": -32768}
    encoding = {name: {"chunks": (size,)} for name, size in CUBE.sizes.items()}
    encoding["chl"] = {**packed, "chunks": (90, 7, 7)}
    CUBE.to_zarr(tmp_path / "s.zarr", zarr_format=version, encoding=encoding)
    CUBE.to_netcdf(tmp_path / "s.nc", engine="h5netcdf", encoding={"chl": packed})
    found, expected = (run("lengthscales", INPUT=[tmp_path / name]) for name in (given, "s.nc"))
    np.testing.assert_equal(bands_of(found["OUTPUT"]), bands_of(expected["OUTPUT"]))
    tables = [api.region_series(tmp_path / name).table for name in (given, "s.nc")]
    assert tables[0].equals(tables[1])

    for chunk in (tmp_path / "s.zarr" / "chl").rglob("*1"):
        if chunk.is_file():
            chunk.write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"s\.zarr cannot be read as a Zarr store"):
        api.region_series(tmp_path / given)


def test_a_store_without_the_package_says_how_to_get_it(run, tmp_path, monkeypatch):
    (tmp_path / "s.zarr").mkdir()
    (tmp_path / "s.zarr" / "zarr.json").write_text("{}")
    monkeypatch.setitem(sys.modules, "zarr", None)
    with pytest.raises(QgsProcessingException, match="needs the Python package zarr"):
        run("regions", INPUT=[tmp_path])
