"""Comparing regions whose numbers mean nothing, and polygons."""

from itertools import permutations

import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsProcessingException, QgsProcessingFeedback
from sklearn.metrics import adjusted_rand_score

from shelfsea import api
from shelfsea.algorithms.class_maps.class_matching import Match, Side
from shelfsea.algorithms.class_maps.comparison import compare_maps
from shelfsea.algorithms.grids.blocks import Band
from shelfsea.algorithms.partitions import adjusted_rand_index
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import table_of

STRIPES = np.repeat(np.uint8([[7, 3, 5]]), 10, axis=1).repeat(20, axis=0)
AREAS = gpd.GeoDataFrame(
    {"name": ["West", "Middle", "East"], "code": [7, 3, 5], "sea": ["A", "A", "B"]},
    geometry=[shapely.box(west, 40, west + 10, 60) for west in (-40, -30, -20)],
    crs=4326,
)


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 5))
def test_overlap_is_the_best_of_all_pairings(seed, ours, theirs):
    random = np.random.default_rng(seed)
    images = random.integers(ours, size=(6, 7)), random.integers(theirs, size=(6, 7))
    found = compare_maps(*(Side(Band.of(i, utm(i.shape))) for i in images), Match.OVERLAP).confusion
    best = max((np.take(order, images[0]) == images[1]).mean() for order in permutations(range(5)))
    assert found.agreement == pytest.approx(best)
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(*(i.ravel() for i in images)))


def test_the_index_holds_for_billions_of_cells():
    assert adjusted_rand_index(10**10 * np.array([[3, 1], [1, 3]])) == pytest.approx(0.25)


def test_renumbered_regions_agree_by_overlap(run, tmp_path):
    maps = {
        "INPUT": save_raster(tmp_path / "ours.tif", np.roll(STRIPES, 10)),
        "REFERENCE": save_raster(tmp_path / "theirs.tif", STRIPES),
    }
    by_code = run("comparemaps", feedback := QgsProcessingFeedback(), **maps)
    assert (by_code["AGREEMENT"], by_code["ADJUSTED_RAND"]) == (0, 1)
    assert "Matched by best overlap, the maps would agree in 100%" in feedback.textLog()
    found = run("comparemaps", **maps, MATCH=4, OUTPUT_REPORT=tmp_path / "report.html")
    assert found["AGREEMENT"] == pytest.approx(1)
    assert table_of(found["OUTPUT"]).reference[0] == "class_3 = class_7"


@pytest.mark.parametrize(("side", "other"), [("INPUT", "REFERENCE"), ("REFERENCE", "INPUT")])
def test_polygons_on_either_side(run, tmp_path, side, other):
    projected = AREAS.set_geometry(AREAS.segmentize(0.1)).to_crs(3035)
    projected.to_file(areas := tmp_path / "areas.gpkg")
    regions = save_raster(tmp_path / "regions.tif", STRIPES, lon_lat(STRIPES.shape, 1, 320))
    maps = {side: areas, other: regions}
    found = run("comparemaps", **maps)
    assert (found["AGREEMENT"], found["CELLS"]) == pytest.approx((1, 600))
    assert any("West" in n and "class_7" in n for n in table_of(found["OUTPUT"]).reference)
    coded = run("comparemaps", **maps, **{f"{side}_FIELD": "code"})
    assert table_of(coded["OUTPUT"]).reference.tolist() == ["class_3", "class_5", "class_7"]
    seas = api.compare_maps(maps["INPUT"], maps["REFERENCE"], **{f"{side.lower()}_field": "sea"})
    assert seas.agreement == pytest.approx(2 / 3)
    with pytest.raises(QgsProcessingException, match="areas has no codes"):
        run("comparemaps", **maps, MATCH=1)


def test_two_sets_of_polygons_are_compared_by_area():
    halves = [shapely.box(-40, south, -10, south + 10) for south in (40, 50)]
    found = api.compare_maps(gpd.GeoDataFrame(geometry=halves, crs=4326), AREAS.dissolve())
    south, north = np.diff(np.sin(np.radians([40, 50, 60])))
    assert found.agreement == pytest.approx(south / (south + north), abs=0.002)


def test_habitat_polygons_are_their_raster_by_name(example, tmp_path):
    api.sediment_classify(example / "true_sediment.tif", output=(path := tmp_path / "eunis.tif"))
    found = api.compare_maps(api.habitat_polygons(path).polygons, path)
    assert found.agreement == pytest.approx(1)
    assert "Classes are matched by name." in found.log.choices


def test_points_are_refused():
    with pytest.raises(api.InputError, match="has no polygons"):
        api.compare_maps(AREAS, AREAS.set_geometry(gpd.points_from_xy([0] * 3, [0] * 3)))
