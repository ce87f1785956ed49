"""Which predictors hold classes, and class maps in the codes of others."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from matplotlib import colormaps
from osgeo import gdal
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.io.predictors import bands_of, read_block
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.legend import MapClass
from shelfsea.algorithms.sediment.schemes import EUNIS, FOLK, FOLK_5, FOLK_7
from shelfsea.tests.rasters import lon_lat, rough, save_raster, utm
from shelfsea.tests.support import table_of

RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(1, 200, (20, 20)).astype("u1")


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
        ([("Value", 5, [3, 7]), ("Count", 1, [9, 9]), ("Unit", 0, "ab")], {3: "a", 7: "b"}),
        ([("VALUE", 0, [3, 7]), ("Class", 2, "ab")], {3: "a", 7: "b"}),
        ([("Class", 2, "ab")], {0: "a", 1: "b"}),
        ([("VALUE", 0, [3, 7]), ("COUNT", 0, [9, 9])], {}),
        ([("Histogram", 1, [9, 9])], {}),
        ([("Low", 3, [0, 50]), ("High", 4, [50, 200]), ("Zone", 2, "ab")], {}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*UseExceptions")
def test_an_attribute_table_that_describes_values_makes_classes(tmp_path, fields, labels):
    path = with_table(tmp_path / "a.tif", *fields)
    assert bands_of(str(path))[0].is_categorical == bool(labels)
    if labels:
        classes = api.compare_maps(path, path, match="codes").table.reference.tolist()
        assert {labels[code] for code in labels.keys() & set(CODES.flat)} <= set(classes)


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
    places = {"lon": RANDOM.uniform(0, 2, 40), "lat": RANDOM.uniform(58, 60, 40)}
    pd.DataFrame(places | {"mud": 20, "sand": 70, "gravel": 10}).to_csv(tmp_path / "s.csv")
    fields = {"MUD": "mud", "SAND": "sand", "GRAVEL": "gravel"}
    with pytest.raises(QgsProcessingException, match='bands 1, 3 of two are all named "mean"'):
        run(algorithm, INPUT=tmp_path / "s.csv", PREDICTORS=[path], **fields)


PARTS = RANDOM.dirichlet([1, 1.5, 0.15], (30, 30)).transpose(2, 0, 1)
EMODNET = np.uint8([0, 11, 12, 13, 2, 3, 4])[FOLK_7.classify(*PARTS)]
EMODNET[0], EMODNET[1, :7] = 6, 5
NAMES = {11: "1.1 Mud", 12: "1.2 sandy Mud", 13: "1.3 muddy Sand", 2: "2. Sand"}
NAMES |= {3: "3. Coarse substrate", 4: "4. Mixed sediment", 5: "5. Rock & boulders", 6: "No data"}
LEGEND = [MapClass(code, label, "#808080") for code, label in NAMES.items()]


def class_map(path, codes, legend=(), band="classes"):
    write_raster(path, utm(codes.shape), {band: codes}, classes=legend)
    return path


@pytest.mark.parametrize("their_legend", [(), LEGEND])
@pytest.mark.parametrize(
    ("scheme", "legend", "band"),
    [
        (FOLK_7, True, "a"),
        (FOLK_7, False, "folk7"),
        (FOLK_7, False, "a"),
        (FOLK_5, True, "a"),
        (FOLK, True, "a"),
    ],
)
def test_emodnet_is_set_against_ours_class_by_class(
    run, tmp_path, their_legend, scheme, legend, band
):
    codes = scheme.classify(*PARTS)
    ours = class_map(tmp_path / "ours.tif", codes, scheme.legend() if legend else (), band)
    theirs = class_map(tmp_path / "theirs.tif", EMODNET, their_legend)
    if scheme is FOLK and not their_legend:
        with pytest.raises(QgsProcessingException, match="may be EMODnet's"):
            run("comparemaps", INPUT=ours, REFERENCE=theirs)
    match = 3 if scheme is FOLK and not their_legend else 0
    found = run("comparemaps", INPUT=ours, REFERENCE=theirs, MATCH=match)
    assert (found["CELLS"], found["AGREEMENT"]) == (870, pytest.approx(863 / 870))
    common = FOLK_5 if scheme is FOLK_5 else FOLK_7
    assert table_of(found["OUTPUT"]).reference.tolist() == [c.label for c in common.legend(True)]
    turned = api.compare_maps(theirs, ours, match="emodnet" if match else "automatic")
    assert (turned.agreement_map.sum(), turned.agreement_map.count()) == (863, 870)


def test_codes_that_fit_two_schemes_are_not_guessed(tmp_path):
    ours = class_map(tmp_path / "ours.tif", FOLK_7.classify(*PARTS), FOLK_7.legend())
    no_mud = class_map(tmp_path / "theirs.tif", np.where(EMODNET > 10, 0, EMODNET).astype("u1"))
    with pytest.raises(api.InputError, match="may be EMODnet's or those of ours"):
        api.compare_maps(ours, no_mud)
    assert api.compare_maps(ours, no_mud, match="emodnet").agreement > 0.95
    eunis = class_map(tmp_path / "eunis.tif", EUNIS.classify(*PARTS), EUNIS.legend())
    theirs = class_map(tmp_path / "all.tif", EMODNET)
    with pytest.raises(api.InputError, match="Classify it as EMODnet Folk 7"):
        api.compare_maps(eunis, theirs)
    assert api.compare_maps(theirs, theirs).cells == 900
