from dataclasses import replace

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Transformer
from qgis.core import QgsProcessingException
from scipy.spatial import KDTree

from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.io.rasters import frame_of
from shelfsea.algorithms.terrain.nearest import nearest_distances
from shelfsea.tests.rasters import lon_lat, save_raster, utm
from shelfsea.tests.support import bands_of, geojson, qgis_process

KM_PER_DEGREE = 111.195


def distances(results):
    return bands_of(results["OUTPUT"])["coast_distance"]


def to_meridian_km(lon, lat, meridian):
    sine = np.sin(np.radians(lon - meridian)) * np.cos(np.radians(lat))
    return KM_PER_DEGREE * np.degrees(np.abs(np.arcsin(sine)))


@given(st.integers(1, 150), st.integers(1, 90), st.integers(1, 400), st.floats(0.01, 10))
def test_sifting_finds_what_a_tree_finds(rows, columns, count, spread):
    random = np.random.default_rng(count)
    y, x = np.indices((rows, columns)) / 50
    cells, is_wanted = np.dstack([x, y, np.sin(x)]), random.random(x.shape) < 0.7
    points = spread * random.standard_normal((count, 3))
    expected = np.where(is_wanted, KDTree(points).query(cells)[0], np.nan)
    np.testing.assert_allclose(nearest_distances(cells, is_wanted, points), expected)


@pytest.mark.parametrize("crs", ["EPSG:32631", ""])
@pytest.mark.parametrize(("land", "sea"), [(50, -20), (np.nan, -20), (np.nan, 20), (0, -20)])
def test_a_straight_shore(run, tmp_path, land, sea, crs):
    z = np.full((33, 1100), sea, np.float32)
    z[:, 1020:1024] *= [0.7, 0.5, 0.3, 0.1]
    z[:, 1024:] = land
    path = save_raster(tmp_path / "bed.tif", z, replace(utm(z.shape, 50, 50), crs=crs))
    expected = np.where(np.arange(1100) < 1024, 0.05 * (1023.5 - np.arange(1100)), np.nan)
    # The sphere and the ellipsoid differ by 0.3% here.
    np.testing.assert_allclose(distances(run("coastdistance", INPUT=path))[7], expected, rtol=0.004)


def test_gaps_are_not_land_in_a_grid_that_shows_land(run, tmp_path):
    z = np.full((20, 40), -20, np.float32)
    z[:, 0], z[:, -1] = 80, np.nan
    path = save_raster(tmp_path / "bed.tif", z, utm(z.shape, 1000, 1000))
    found = [distances(run("coastdistance", INPUT=path, NODATA=way))[5, -2] for way in (0, 1, 2)]
    assert found == pytest.approx([37.5, 0.5, 37.5], rel=0.004)


def test_the_nearest_coast_may_be_across_the_seam(run, tmp_path):
    z = np.full((180, 360), -4000, np.float32)
    z[:, 2:10] = 100
    frame = lon_lat(z.shape, 1, west=-180, north=90)
    found = distances(run("coastdistance", INPUT=save_raster(tmp_path / "world.tif", z, frame)))
    assert found[90, -1] == pytest.approx(2.5 * KM_PER_DEGREE, rel=1e-3)


@pytest.mark.parametrize(
    ("frame", "meridian"),
    [
        (utm((60, 70), 500, 500), 3.2),
        (utm((60, 70), 1, 1), 1.0),
        (Frame(Affine(4000, 0, 0, 0, -4000, 8e6), "EPSG:3857", 60, 70), 0.7),
        (lon_lat((60, 70), 0.1, west=350), -8.02),
        (Frame(Affine(2000, 0, 6.5e5, 0, -2000, 6e6), "EPSG:32660", 60, 70), -179.5),
    ],
    ids=["UTM", "far from the coast", "Mercator", "0 to 360", "across 180"],
)
def test_a_coastline_in_lon_lat(run, tmp_path, frame, meridian):
    grid = save_raster(tmp_path / "bed.tif", np.full(frame.shape, -9, np.float32), frame)
    lon, lat = Transformer.from_crs(frame.crs, 4326, always_xy=True).transform(*frame.centres())
    expected, is_west = to_meridian_km(lon, lat, meridian), np.sin(np.radians(lon - meridian)) < 0
    tolerance_km = np.abs(np.diff(expected[0])).max() / 12

    line = geojson(
        tmp_path / "line.json", shapely.LineString([(meridian, 20), (meridian, 80)]), None
    )
    found = distances(run("coastdistance", INPUT=grid, COASTLINE=line))
    np.testing.assert_allclose(found, expected, 1e-4, tolerance_km)

    world = shapely.box(-180, 0, 180, 90)
    halves = [shapely.box(east - 25, 20, east, 80) & world for east in (meridian, meridian + 360)]
    land = geojson(tmp_path / "land.json", *(half for half in halves if half.area))
    found = distances(run("coastdistance", INPUT=grid, COASTLINE=land))
    np.testing.assert_allclose(found, np.where(is_west, np.nan, expected), 1e-4, tolerance_km)


def test_a_coastline_alone_makes_its_own_grid(load, tmp_path):
    coast = geojson(tmp_path / "coast.geojson", shapely.LineString([(1, 50), (1, 60)]))
    layers = load("coastdistance", COASTLINE=coast, EXTENT="0,4,54,56 [EPSG:4326]", CELL_SIZE=2)
    with rasterio.open(layers["Distance to the coast"].source()) as dataset:
        assert dataset.shape == (112, 128)
        expected = to_meridian_km(*frame_of(dataset).centres(), 1)
        np.testing.assert_allclose(dataset.read(1), expected, atol=0.13)


def test_the_example_seas_raster_and_polygons_agree(run, example):
    source = example / "bathymetry.tif"
    by_cells = distances(run("coastdistance", INPUT=source))
    by_polygons = distances(run("coastdistance", INPUT=source, COASTLINE=example / "land.geojson"))
    np.testing.assert_allclose(by_polygons, by_cells, atol=np.nanmin(by_cells))


def test_the_celtic_sea_against_geodesics(data, tmp_path):
    source = data / "bathymetry" / "celt.tif"
    found = distances(qgis_process("coastdistance", INPUT=source, OUTPUT=tmp_path / "d.tif"))
    with rasterio.open(source) as dataset:
        (lon, lat), is_land = frame_of(dataset).centres(), dataset.read(1) >= 0
    np.testing.assert_array_equal(np.isnan(found), is_land)
    for cell in map(tuple, np.argwhere(~is_land)[::9000]):
        here = np.full((2, is_land.sum()), [[lon[cell]], [lat[cell]]])
        km = Geod(ellps="WGS84").inv(*here, lon[is_land], lat[is_land])[2].min() / 1000
        # The coast is up to half a cell, 0.93 km, nearer than the centre of the land cell.
        assert km * 0.996 - 0.93 <= found[cell] <= km * 1.001


def test_input_without_a_coast_is_explained(run, tmp_path):
    sea = save_raster(tmp_path / "open.tif", np.full((5, 5), -9, np.float32))
    everywhere = geojson(tmp_path / "sea.geojson", shapely.box(0, 50, 9, 60))
    for settings, message in [
        ({}, "Give bathymetry"),
        ({"INPUT": sea}, "No sea cell of open touches land"),
        ({"INPUT": sea, "COASTLINE": everywhere}, "Polygons must be the land"),
        ({"INPUT": sea, "COASTLINE": geojson(tmp_path / "none.geojson", None)}, "holds no lines"),
        ({"COASTLINE": everywhere, "CELL_SIZE": 0.001}, "larger cells"),
    ]:
        with pytest.raises(QgsProcessingException, match=message):
            run("coastdistance", **settings)
