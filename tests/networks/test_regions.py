"""`regions`, and the steps from clusters to robust regions."""

import numpy as np
import pytest
import rasterio
from qgis.core import QgsProcessingException, QgsProcessingFeedback
from sklearn.metrics import adjusted_rand_score

from shelfsea import api
from shelfsea.algorithms.grids.layouts import rectilinear_grid
from shelfsea.algorithms.networks.regions import boundary_frequency, common_regions
from shelfsea.tests.networks import plain
from shelfsea.tests.support import bands_of, qgis_process, table_of
from shelfsea.tests.synthetic import CELL_KM, axes_for, dataset_of, save, smooth_field


def planted(regions, seed=0):
    """Each region has a signal of its own, with 80% of the variance. Region 0 is land."""
    signals = np.random.default_rng(seed + 100).normal(size=(150, regions.max() + 1))
    field = 0.8**0.5 * signals[:, regions]
    field += 0.2**0.5 * smooth_field(150, regions.shape, (1.5, 1.5), seed)
    return np.where(regions > 0, field, np.nan)


def stripes(count):
    return np.tile(np.repeat(np.arange(count) + 1, 8), (16, 1))


def test_planted_regions_come_back_with_their_number(example, tmp_path):
    outputs = {"OUTPUT": "c.tif", "OUTPUT_BOUNDARIES": "b.tif", "OUTPUT_REGIONS": "r.gpkg"}
    outputs = {name: tmp_path / file for name, file in outputs.items()}
    results = qgis_process("regions", INPUT=example / "ocean.nc", **outputs)
    truth = bands_of(example / "true_regions.tif")["region"]
    assert results["CLUSTERS_USED"] == 5
    for labels in bands_of(outputs["OUTPUT"]).values():
        assert np.array_equal(labels > 0, truth > 0)
        assert adjusted_rand_score(truth[truth > 0], labels[truth > 0]) > 0.95
    assert table_of(outputs["OUTPUT_REGIONS"]).region.tolist() == list("ABCDE")


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_cobe_has_its_known_seas(run, data, seed):
    path = data / "cobe" / "north_atlantic_1950_2009.nc"
    with rasterio.open(run("regions", INPUT=path, CLUSTERS=13, SEED=seed)["OUTPUT"]) as found:
        labels = found.read(1)
        rows, columns = np.indices(labels.shape)
        lon, lat = (np.reshape(xy, labels.shape) for xy in found.xy(rows, columns))
    seas = {
        "Hudson Bay": ((-79.5, 58.5), (-80, -64, 51, 70)),
        "Labrador Sea": ((-56.5, 59.5), (-72, -42, 50, 70)),
        "European shelf": ((2.5, 55.5), (-16, 10, 43, 66)),
        "Mediterranean": ((5.5, 39.5), (-6, 10, 34, 45)),
    }
    for name, ((x, y), (west, east, south, north)) in seas.items():
        (label,) = labels[(lon == x) & (lat == y)]
        in_box = (west < lon) & (lon < east) & (south < lat) & (lat < north)
        assert label > 0, name
        assert in_box[labels == label].mean() > 0.95, name


@pytest.mark.parametrize("count", [0, 4, 8])
def test_the_mediterranean_shares_no_cluster_with_the_ocean(data, count):
    path = data / "cobe" / "north_atlantic_1950_2009.nc"
    labels = api.regions(path, clusters=count, output_report=False).clusters.squeeze()
    labels = labels.assign_coords(lon=(labels.lon + 180) % 360 - 180).sortby("lon")
    inside = labels == labels.sel(lon=5.5, lat=39.5)
    assert labels.lon[inside.any("lat")].min() > -7


@pytest.mark.parametrize("count", [2, 3, 7])
def test_the_automatic_number_is_the_planted_one(run, tmp_path, count):
    cube = save(dataset_of({"v": planted(stripes(count))}), tmp_path / "v.nc")
    log = QgsProcessingFeedback()
    results = run("regions", log, INPUT=cube)
    labels = bands_of(results["OUTPUT"])["v"]
    assert adjusted_rand_score(stripes(count).ravel(), labels.ravel()) == 1
    assert f"{count} stands out" in log.textLog()


def test_a_featureless_sea_has_no_number_that_stands_out(run, tmp_path):
    fields = {name: smooth_field(150, (25, 30), seed=seed) for seed, name in enumerate("abc")}
    report = tmp_path / "r.html"
    run("regions", INPUT=save(dataset_of(fields), tmp_path / "v.nc"), OUTPUT_REPORT=report)
    assert "No number of clusters stands out" in report.read_text()


def test_a_lake_uses_up_no_cluster(run, tmp_path):
    regions = np.zeros((40, 50), int)
    regions[:, :20], regions[:, 20:40], regions[10:13, 45:48] = 1, 2, 3
    cube = save(dataset_of({"v": planted(regions)}), tmp_path / "v.nc")
    log = QgsProcessingFeedback()
    labels = bands_of(run("regions", log, INPUT=cube, CLUSTERS=2)["OUTPUT"])["v"]
    without_lake = np.where(regions == 3, 0, regions)
    assert adjusted_rand_score(without_lake.ravel(), labels.ravel()) == 1
    assert "1 tiny separate waters, of 9 nodes" in log.textLog()


def test_with_fewer_clusters_than_basins_the_most_alike_are_joined(run, tmp_path):
    regions = stripes(4)
    field = planted(regions) + 0.6 * planted(regions % 2 + 1, seed=1)
    cube = save(dataset_of({"v": field}), tmp_path / "v.nc")
    labels = bands_of(run("regions", INPUT=cube, CLUSTERS=2)["OUTPUT"])["v"]
    assert adjusted_rand_score((regions % 2).ravel(), labels.ravel()) == 1


def test_polygons_have_their_area_and_inner_correlation(run, tmp_path):
    regions = np.tile(np.repeat([1, 2], [14, 10]), (16, 1))
    field = planted(regions)
    cube = save(dataset_of({"v": field}), tmp_path / "v.nc")
    options = {"ANOMALY": 1, "CLUSTERS": 2, "THRESHOLD": 0.7, "OUTPUT_REGIONS": "memory:"}
    layer = run("regions", INPUT=cube, **options)["OUTPUT_REGIONS"]
    for feature, region in zip(layer.getFeatures(), (1, 2), strict=True):
        inner = plain.correlations(field[:, regions == region])
        cells = len(inner)
        assert feature["mean_correlation"] == pytest.approx(
            (inner.sum() - cells) / (cells**2 - cells)
        )
        assert feature["area_km2"] == pytest.approx(cells * CELL_KM**2, rel=1e-3)
        assert feature.geometry().area() == pytest.approx(cells * 0.01)


def test_coarsening_and_the_sweep(run, tmp_path):
    cube = save(dataset_of({"v": planted(stripes(3))}), tmp_path / "v.nc")
    results = run("regions", INPUT=cube, COARSEN=2, CLUSTERS=3, OUTPUT_SWEEP="TEMPORARY_OUTPUT")
    sweep = bands_of(results["OUTPUT_SWEEP"])
    assert [len(np.unique(band)) for band in sweep.values()] == list(range(2, 21))
    assert adjusted_rand_score(sweep["v k=3"].ravel(), stripes(3)[::2, ::2].ravel()) == 1
    with pytest.raises(QgsProcessingException, match="too few for 90 clusters"):
        run("regions", INPUT=cube, COARSEN=2, CLUSTERS=90)


def test_boundaries_wrap_round_a_global_grid_only():
    labels = np.tile(np.repeat([0, 1], 18), (1, 4))
    for step, columns in ((10, [0, 17, 18, 35]), (5, [17, 18])):
        grid = rectilinear_grid(-175 + step * np.arange(36.0), np.array([15.0, 5, -5, -15]))
        assert np.flatnonzero(boundary_frequency(grid, labels)[:36]).tolist() == columns


def test_a_front_that_each_variable_draws_elsewhere_does_not_leak():
    grid = rectilinear_grid(*axes_for((10, 40)))
    labels = np.array([np.tile(np.arange(40) >= front, 10) for front in range(15, 27, 2)], int)
    assert boundary_frequency(grid, labels).max() < 0.2
    regions = common_regions(grid, labels).reshape(10, 40)
    (west,), (east,) = np.unique(regions[:, :15]), np.unique(regions[:, 25:])
    assert west != east
    assert min(west, east) >= 0


def test_layers_arrive_styled(load, example):
    wanted = dict.fromkeys(["OUTPUT_BOUNDARIES", "OUTPUT_REGIONS"], "TEMPORARY_OUTPUT")
    layers = load("regions", INPUT=example / "ocean.nc", VARIABLES="nitrate", CLUSTERS=5, **wanted)
    assert {name: layer.renderer().type() for name, layer in layers.items()} == {
        "Clusters: nitrate": "paletted",
        "Boundary frequency": "singlebandpseudocolor",
        "Robust regions": "categorizedSymbol",
    }


def test_regions_with_defaults_on_real_data(run, data):
    results = run("regions", INPUT=data / "cobe" / "north_atlantic_1950_2009.nc")
    (labels,) = bands_of(results["OUTPUT"]).values()
    assert len(np.unique(labels[labels > 0])) >= 4
