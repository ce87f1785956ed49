"""`terrain` through QGIS, on rasters as people save them."""

from dataclasses import replace

import numpy as np
import pytest
import rasterio
from qgis.core import (
    QgsColorRampShader,
    QgsCoordinateReferenceSystem,
    QgsProcessingException,
    QgsRasterLayer,
)
from qgis.PyQt.QtGui import QColor

from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.tests.rasters import lon_lat, rough, save_raster, utm
from shelfsea.tests.support import bands_of
from shelfsea.ui.bands import show_band

Z = np.round(rough((40, 30), 0.1) * 4) / 4


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return save_raster(tmp_path_factory.mktemp("clean") / "bed é.tif", Z, nodata=np.nan)


def assert_same(first, second):
    first, second = bands_of(first["OUTPUT"]), bands_of(second["OUTPUT"])
    assert list(first) == list(second)
    np.testing.assert_allclose(list(first.values()), list(second.values()), rtol=1e-6, atol=1e-9)


def test_the_default_stack_arrives_named_and_styled(load, example):
    (layer,) = load("terrain", INPUT=example / "bathymetry.tif").values()
    assert layer.name() == "Terrain: slope"
    assert layer.renderer().classificationMax() > layer.renderer().classificationMin() >= 0
    with rasterio.open(layer.source()) as dataset:
        assert " ".join(dataset.descriptions) == (
            "slope eastness northness roughness rugosity plan_curvature profile_curvature "
            "max_curvature bpi_3 bpi_10 bpi_50 vrm_3 vrm_15"
        )
        assert (dataset.units[0], dataset.units[8]) == ("°", "m")


@pytest.mark.parametrize(
    ("values", "profile", "settings"),
    [
        (np.nan_to_num(Z, nan=-3.4e38), {}, {}),
        (np.nan_to_num(Z, nan=-9999), {}, {}),
        (-Z, {}, {"POSITIVE": 1}),
        (-Z, {}, {"POSITIVE": 2}),
        (np.nan_to_num(Z * 4).astype("int16"), {"nodata": 0}, {"Z_FACTOR": 0.25}),
        (np.stack([Z * 0, Z]), {}, {"BAND": 2}),
        (np.nan_to_num(Z, nan=12), {}, {"MASK_LAND": True}),
        (Z, {}, {"BPI_RADII": "", "MEASURES": "", "BAND": "", "WINDOW_SIZES": "3"}),
    ],
)
def test_other_ways_to_save_the_same_seabed(run, clean, tmp_path, values, profile, settings):
    path = save_raster(tmp_path / "other.tif", values, **profile)
    assert_same(run("terrain", INPUT=path, **settings), run("terrain", INPUT=clean))


def test_ground_units_give_the_same_as_cells(run, clean):
    cells = run("terrain", INPUT=clean, MEASURES=[8, 9], BPI_RADII="5,2-4", VRM_SIZES="7")
    sizes = {"BPI_RADII": "0.05, 0.02-0.04", "VRM_SIZES": "0.07", "SCALE_UNIT": 1}
    found = bands_of(run("terrain", INPUT=clean, MEASURES=[8, 9], **sizes)["OUTPUT"])
    assert list(found) == ["bpi_0.05km", "bpi_0.02_0.04km", "vrm_0.07km"]
    np.testing.assert_array_equal(list(found.values()), list(bands_of(cells["OUTPUT"]).values()))


def test_degrees_without_a_crs_need_the_layers(run, tmp_path):
    frame = lon_lat(Z.shape, 0.01)
    layer = QgsRasterLayer(
        str(save_raster(tmp_path / "bare.tif", Z, replace(frame, crs=""))), "bare"
    )
    with pytest.raises(QgsProcessingException, match="bare has no CRS"):
        run("terrain", INPUT=layer)
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    assert_same(
        run("terrain", INPUT=layer), run("terrain", INPUT=save_raster(tmp_path / "a.tif", Z, frame))
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_raster_named_depth_is_right_with_either_sign(run, clean, tmp_path, sign):
    path = save_raster(tmp_path / "Depth_2019.tif", sign * Z)
    assert_same(run("terrain", INPUT=path), run("terrain", INPUT=clean))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"BPI_RADII": "ten"}, 'BPI_RADII is "ten"'),
        ({"BPI_RADII": "30-10"}, "inner and outer"),
        ({"BPI_RADII": "-5"}, "above 0"),
        ({"BPI_RADII": "0.5"}, "no other cell"),
        ({"VRM_SIZES": "4"}, "must be odd"),
        ({"WINDOW_SIZES": "103"}, "from 3 to 101"),
        ({"SCALE_UNIT": 2, "MEASURES": [9]}, "cells are 10 m high"),
        ({"BAND": 2}, "no band 2"),
        ({"MASK_LAND": True, "POSITIVE": 1}, "positive up or down"),
    ],
)
def test_bad_settings_are_explained(run, clean, settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("terrain", INPUT=clean, **settings)


def test_bad_rasters_are_named(run, tmp_path):
    with pytest.raises(QgsProcessingException, match="Every cell of empty is nodata"):
        run("terrain", INPUT=save_raster(tmp_path / "empty.tif", Z * np.nan))
    with pytest.raises(QgsProcessingException, match="CRS of wrong is in degrees"):
        run(
            "terrain",
            INPUT=save_raster(tmp_path / "wrong.tif", Z, replace(utm(Z.shape), crs="EPSG:4326")),
        )
    cut = save_raster(tmp_path / "cut.tif", rough((300, 300)))
    cut.write_bytes(cut.read_bytes()[:100_000])
    with pytest.raises(QgsProcessingException, match=r"cut\.tif cannot be read"):
        run("terrain", INPUT=cut)


def test_land_that_is_filled_with_0_is_land_at_any_sea_level(run, clean, tmp_path):
    filled, settings = save_raster(tmp_path / "a.tif", np.nan_to_num(Z)), {"SEA_LEVEL": 3}
    assert_same(*(run("terrain", INPUT=z, MASK_LAND=True, **settings) for z in (filled, clean)))


def test_stepping_through_bands_keeps_a_users_own_colours(load, clean):
    (layer,) = load("terrain", INPUT=clean).values()
    show_band(layer, 2)
    assert (layer.name(), layer.renderer().classificationMax() <= 1) == ("Terrain: eastness", True)
    own = [QgsColorRampShader.ColorRampItem(value, QColor("red")) for value in (0, 7)]
    layer.renderer().shader().rasterShaderFunction().setColorRampItemList(own)
    show_band(layer, 3)
    kept = layer.renderer().shader().rasterShaderFunction().colorRampItemList()
    assert [item.value for item in kept] == [0, 7]


@pytest.mark.parametrize("depth", [-20.0, np.nan])
def test_a_constant_or_empty_band_prints_no_error(load, tmp_path, capfd, depth):
    # On a flat seabed each measure is constant; one cell alone has no slope.
    flat = np.full((30, 30), depth)
    flat[15, 15] = -20
    write_raster(tmp_path / "flat.tif", utm(flat.shape, 100, 100), {"elevation": flat})
    assert load("terrain", INPUT=tmp_path / "flat.tif", OUTPUT=tmp_path / "terrain.tif")
    assert "ERROR" not in capfd.readouterr().err


def test_a_ramp_about_zero_follows_its_band(load, example):
    (layer,) = load("terrain", INPUT=example / "bathymetry.tif", MEASURES=[8, 9]).values()
    bpi_limit = layer.renderer().classificationMax()
    show_band(layer, layer.bandCount())
    assert 0 < layer.renderer().classificationMax() < bpi_limit / 100
    show_band(layer, 1)
    assert -layer.renderer().classificationMin() == pytest.approx(bpi_limit)
