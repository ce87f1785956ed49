"""Rasters are written in a form that every GIS opens, and that draws quickly at any size."""

import numpy as np
import pytest
import rasterio
from qgis.core import QgsProcessingException, QgsProcessingOutputLayerDefinition

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.io.staging import Staging
from shelfsea.tests.rasters import utm
from shelfsea.tests.support import files_no_larger_than


def write_classes(path, columns):
    codes = np.random.default_rng(0).choice(np.array([1, 9], np.uint8), (300, columns))
    write_raster(path, utm(codes.shape), {"a": codes})


@pytest.mark.parametrize(
    ("columns", "levels"), [(2048, []), (2049, [4, 8]), (9000, [4, 8, 16, 32])]
)
def test_large_maps_have_overviews_that_invent_no_class(tmp_path, columns, levels):
    write_classes(tmp_path / "a.tif", columns)
    with rasterio.open(tmp_path / "a.tif") as dataset:
        assert dataset.compression.value == "LZW"
        assert dataset.overviews(1) == levels
        assert set(np.unique(dataset.read(1, out_shape=(30, columns // 10)))) == {1, 9}


@pytest.mark.parametrize(("side", "compression"), [(60, "LZW"), (1100, "PACKBITS")])
def test_floats_come_back_exactly_from_a_file_of_modest_size(tmp_path, side, compression):
    values = np.random.default_rng(0).normal(size=(side, side)).astype(np.float32)
    write_raster(path := tmp_path / "a.tif", utm(values.shape), {"a": values})
    with rasterio.open(path) as dataset:
        assert dataset.compression.value == compression
        np.testing.assert_array_equal(dataset.read(1), values)
    assert path.stat().st_size < 2 * values.nbytes


@pytest.mark.usefixtures("capsys")
def test_a_disk_that_fills_under_the_overviews_keeps_the_earlier_map(tmp_path):
    write_classes(path := tmp_path / "a.tif", 9000)
    earlier = path.read_bytes()
    with Staging() as staging, pytest.raises(InputError, match="could not be written"):
        staged = staging.file(path)
        with files_no_larger_than(len(earlier) - 5000):
            write_classes(staged, 9000)
            staging.commit()
    assert path.read_bytes() == earlier


def test_a_format_that_qgis_4_attaches_is_not_ignored(run, example, tmp_path, monkeypatch):
    monkeypatch.setattr(QgsProcessingOutputLayerDefinition, "format", lambda _: "COG", False)
    output = QgsProcessingOutputLayerDefinition(str(tmp_path / "a.tif"))
    with pytest.raises(QgsProcessingException, match="OUTPUT cannot be written as COG"):
        run("terrain", INPUT=example / "bathymetry.tif", OUTPUT=output)
