"""The bands of a predictor: their names, and which of them hold classes."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from matplotlib import colormaps
from osgeo import gdal
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.io.predictors import bands_of, read_block
from shelfsea.tests.rasters import lon_lat, rough, save_raster, utm
from shelfsea.tests.support import GRAIN_FIELDS

RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(1, 200, (20, 20)).astype("u1")
# The uses of a column of an attribute table.
GENERIC, COUNT, NAME = gdal.GFU_Generic, gdal.GFU_PixelCount, gdal.GFU_Name
MIN, MAX, VALUE = gdal.GFU_Min, gdal.GFU_Max, gdal.GFU_MinMax


def with_table(path, *fields):
    table = gdal.RasterAttributeTable()
    for column, (name, use, cells) in enumerate(fields):
        table.CreateColumn(name, gdal.GFT_String if cells[0] == "a" else gdal.GFT_Integer, use)
        for row, cell in enumerate(cells):
            table.SetValueAsString(row, column, str(cell))
    with gdal.Open(str(save_raster(path, CODES)), gdal.GA_Update) as dataset:
        dataset.GetRasterBand(1).SetDefaultRAT(table)
    return path


@pytest.mark.parametrize(
    ("fields", "labels"),
    [
        (
            [("Value", VALUE, [3, 7]), ("Count", COUNT, [9, 9]), ("Unit", GENERIC, "ab")],
            {3: "a", 7: "b"},
        ),
        ([("VALUE", GENERIC, [3, 7]), ("Class", NAME, "ab")], {3: "a", 7: "b"}),
        ([("Class", NAME, "ab")], {0: "a", 1: "b"}),
        ([("VALUE", GENERIC, [3, 7]), ("COUNT", GENERIC, [9, 9])], {}),
        ([("Histogram", COUNT, [9, 9])], {}),
        ([("Low", MIN, [0, 50]), ("High", MAX, [50, 200]), ("Zone", NAME, "ab")], {}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*UseExceptions")
def test_an_attribute_table_that_describes_values_makes_classes(tmp_path, fields, labels):
    path = with_table(tmp_path / "a.tif", *fields)
    assert bands_of(str(path))[0].is_categorical == bool(labels)
    if labels:
        classes = api.compare_maps(path, path, match="codes").table.reference.tolist()
        used = {label for code, label in labels.items() if code in CODES}
        assert used
        assert set(classes) & {"a", "b"} == used


@pytest.mark.parametrize(
    ("colours", "is_categorical"),
    [
        (colormaps["gray"](np.arange(256), bytes=True), False),
        (colormaps["jet"](np.arange(256), bytes=True), False),
        (RANDOM.integers(0, 255, (256, 4)), True),
        (colormaps["tab10"](np.arange(10), bytes=True), True),
    ],
)
def test_a_palette_that_only_shades_makes_no_classes(tmp_path, colours, is_categorical):
    with rasterio.open(save_raster(tmp_path / "a.tif", CODES), "r+") as dataset:
        dataset.write_colormap(1, dict(enumerate(map(tuple, colours.tolist()))))
    assert bands_of(str(tmp_path / "a.tif"))[0].is_categorical == is_categorical


def test_a_few_whole_numbers_are_never_blended(tmp_path):
    def finer(values):
        bands = bands_of(str(save_raster(tmp_path / "a.tif", values)))
        return np.unique(read_block(bands, utm((40, 40), 5, 5), slice(0, 40), slice(0, 40)))

    assert finer(np.uint8([1, 4, 99])[CODES % 3]).tolist() == [1, 4, 99]
    assert (finer(CODES) % 1).any()


@pytest.mark.parametrize("algorithm", ["sedimenttrain", "selectpredictors"])
def test_bands_of_one_name_are_refused(run, tmp_path, algorithm):
    values = np.stack([rough((20, 20), seed=seed) for seed in range(3)])
    path = save_raster(tmp_path / "two.tif", values, lon_lat((20, 20)), ["mean", "slope", "mean"])
    places = {"lon": np.linspace(0.1, 1.9, 40), "lat": np.linspace(58.1, 59.9, 40)}
    pd.DataFrame(places | {"mud": 20, "sand": 70, "gravel": 10}).to_csv(tmp_path / "s.csv")
    with pytest.raises(QgsProcessingException, match='bands 1, 3 of two are all named "mean"'):
        run(algorithm, INPUT=tmp_path / "s.csv", PREDICTORS=[path], **GRAIN_FIELDS)
