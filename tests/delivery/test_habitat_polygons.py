"""Habitat polygons, against the raster's own cells and areas on the ellipsoid."""

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from rasterio.features import rasterize
from scipy import ndimage

from shelfsea import api
from shelfsea.algorithms.grids.blocks import Band
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.habitats import polygons as method
from shelfsea.algorithms.progress import SILENT
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import table_of


def speckled(seed, shape=(24, 30), gaps=0.08):
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.standard_normal(shape), random.uniform(0.2, 2))
    classes = np.digitize(field, np.quantile(field, [0.3, 0.6, 0.85]))
    return np.where(random.random(shape) < gaps, np.nan, classes).astype(np.float32)


def polygons_of(image, least_m2=0, tolerance_m=0, frame=None):
    band = Band.of(np.array(image, np.float32), frame or utm(np.shape(image)))
    return method.habitat_polygons(band, (), None, least_m2, tolerance_m, SILENT).polygons


def burnt(polygons, frame):
    pairs = zip(polygons.geometry, polygons.class_code, strict=True)
    return rasterize(pairs, frame.shape, np.nan, transform=frame.transform, dtype="float32")


@given(st.integers(0, 10**6))
def test_the_polygons_are_the_rasters_patches(seed):
    found = polygons_of(image := speckled(seed))
    np.testing.assert_array_equal(burnt(found, utm(image.shape)), image)
    assert len(found) == sum(ndimage.label(image == code)[1] for code in range(4))
    np.testing.assert_allclose(found.area_km2, shapely.area(found.geometry) / 1e6)


@given(st.integers(0, 10**6), st.sampled_from([0, 300, 2000]), st.sampled_from([0, 10, 25, 500]))
def test_there_are_no_gaps_or_overlaps(seed, least_m2, tolerance_m):
    image = speckled(seed, gaps=0.08 * (seed % 2))
    shapes = polygons_of(image, least_m2, tolerance_m, utm(image.shape, 10, 7)).geometry.to_numpy()
    assert shapely.is_valid(shapes).all()
    pairs = shapely.STRtree(shapes).query(shapes)
    one, other = shapes[pairs[:, pairs[0] < pairs[1]]]
    assert not shapely.relate_pattern(one, other, "2********").any()
    mapped_m2 = pytest.approx(70 * np.isfinite(image).sum())
    assert shapely.area(shapes).sum() == mapped_m2
    assert shapely.union_all(shapes).area == mapped_m2
    if hasattr(shapely, "coverage_is_valid"):  # From Shapely 2.1.
        assert shapely.coverage_is_valid(shapes)


@given(st.integers(0, 10**6), st.integers(2, 40))
def test_specks_are_merged_and_large_patches_keep_their_class(seed, cells):
    image = speckled(seed, gaps=0)
    found = polygons_of(image, 100 * cells)
    assert found.area_km2.min() >= cells / 1e4 - 1e-12
    merged = burnt(found, utm(image.shape))
    for code in range(4):
        patches = ndimage.label(image == code)[0]
        is_large = (np.bincount(patches.ravel())[patches] >= cells) & (patches > 0)
        assert (merged[is_large] == code).all()
    assert (found.merged * found.area_km2).sum() == pytest.approx((merged != image).sum() / 1e4)


def test_a_speck_joins_its_longest_border_and_an_island_stays():
    n = np.nan
    image = [[1, 1, 1, 1, n, 5], [1, 1, 1, 1, n, n], [1, 2, 3, 2, n, n], [1, 2, 2, 2, n, n]]
    found = polygons_of(image, 200)
    assert found.class_code.tolist() == [1, 2, 5]
    assert found.area_km2.tolist() == pytest.approx([10e-4, 6e-4, 1e-4])


def test_simplifying_straightens_a_staircase():
    found = polygons_of(np.tri(40), tolerance_m=20)
    assert shapely.get_num_coordinates(found.geometry).max() < 9


@pytest.mark.parametrize(
    "frame",
    [lon_lat((24, 30), 0.5, 170, 70), Frame(Affine(2e4, 0, 0, 0, -2e4, 9e6), "EPSG:3857", 24, 30)],
)
def test_areas_are_those_on_the_ground(tmp_path, frame):
    path = save_raster(tmp_path / "map.tif", speckled(1), frame)
    found = api.habitat_polygons(path, min_area=2e9, simplify=4e4).polygons
    outlines = found.segmentize(frame.transform.a / 4).to_crs(4326)
    true_m2 = [Geod(ellps="WGS84").geometry_area_perimeter(shape)[0] for shape in outlines]
    np.testing.assert_allclose(found.area_km2 * 1e6, true_m2, rtol=0.01)


def test_confidence_is_averaged_from_another_grid(tmp_path):
    classes = save_raster(tmp_path / "map.tif", np.repeat(np.int16([[0, 0, -7, -7, 99, 99]]), 2, 0))
    values = np.float32([[0.25, 0.5, np.nan]])
    confidence = save_raster(tmp_path / "confidence.tif", values, utm((1, 3), 20, 20))
    found = api.habitat_polygons(classes, confidence=confidence)
    assert found.polygons.class_name.tolist() == ["-7", "0", "99"]
    np.testing.assert_array_equal(found.polygons.confidence, [0.5, 0.25, np.nan])
    np.testing.assert_array_equal(found.table.confidence, [0.5, 0.25, np.nan])
    elsewhere = save_raster(tmp_path / "elsewhere.tif", values, lon_lat((1, 3)))
    with pytest.raises(api.InputError, match="elsewhere has no value where"):
        api.habitat_polygons(classes, confidence=elsewhere)


def test_a_folk_map_gets_the_confidence_in_its_own_classes(tmp_path):
    folk = save_raster(tmp_path / "folk.tif", np.ones((2, 2), "u1"), names=["folk"])
    both = np.float32([0.75, 0.25]).repeat(4).reshape(2, 2, 2)
    confidence = save_raster(tmp_path / "confidence.tif", both, names=["eunis", "folk"])
    assert api.habitat_polygons(folk, confidence=confidence).polygons.confidence[0] == 0.25


def test_what_cannot_be_traced_is_refused(tmp_path):
    with pytest.raises(api.InputError, match="Classify it first"):
        polygons_of([[0.5, 1]])
    with pytest.raises(api.InputError, match="all are nodata"):
        polygons_of([[np.nan]])
    with pytest.raises(api.InputError, match=r"1210000 polygons.*Raise MIN_AREA"):
        polygons_of(np.indices((1100, 1100)).sum(axis=0) % 2)
    place = utm((10**5, 10**5))
    options = {"tiled": True, "blockxsize": 2048, "blockysize": 2048, "sparse_ok": True}
    size = *place.shape, 1, place.crs, place.transform, "uint8"
    rasterio.open(tmp_path / "vast.tif", "w", "GTiff", *size, **options).close()
    with pytest.raises(api.InputError, match=r"vast, with 10000000000 cells.*Clip it"):
        api.habitat_polygons(tmp_path / "vast.tif")


def test_names_colours_and_areas_are_the_class_maps(run, load, example, tmp_path):
    files = {"OUTPUT": tmp_path / "eunis.tif", "OUTPUT_TABLE": tmp_path / "areas.csv"}
    run("sedimentclassify", INPUT=example / "true_sediment.tif", **files)
    (layer,) = load("habitatpolygons", INPUT=files["OUTPUT"]).values()
    expected = table_of(files["OUTPUT_TABLE"]).query("cells > 0")
    areas = table_of(layer).groupby("class_code").area_km2.sum()
    np.testing.assert_allclose(areas, expected.area_km2)
    legend = {
        entry.code: entry for entry in api.sediment_classify(example / "true_sediment.tif").legend
    }
    categories = layer.renderer().categories()
    shown = [(each.value(), each.label(), each.symbol().color().name()) for each in categories]
    assert shown == [legend[code] for code in areas.index]
