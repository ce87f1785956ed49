"""What layers and reports claim: robust regions, time scales, chance, and the date line."""

import re

import numpy as np
import pytest
import rasterio
import shapely
import xarray as xr

from shelfsea import api
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def headline(page):
    return re.search(r'class="summary">(.*?)</p>', page)[1]


def named(layers, start):
    return next(layer for name, layer in layers.items() if name.startswith(start))


def test_smoothed_noise_has_no_robust_region_on_the_canvas_or_in_the_headline(load, tmp_path):
    cube, report = save(dataset_of({"v": smooth_field()}), tmp_path / "v.nc"), tmp_path / "r.html"
    layers = load("regions", INPUT=cube, OUTPUT_REGIONS="TEMPORARY_OUTPUT", OUTPUT_REPORT=report)
    categories = layers["Regions (none is robust)"].renderer().categories()
    assert {category.label()[2:] for category in categories} == {"(not robust)"}
    assert headline(report.read_text()).startswith("No region is robust.")


@pytest.mark.parametrize(
    ("frequency", "scale"), [("D", "1 day to 10 days"), ("MS", "1 month to 10 years")]
)
def test_a_length_says_which_time_scale_it_describes(load, tmp_path, frequency, scale):
    cube = save(dataset_of({"v": smooth_field()}, frequency), tmp_path / "v.nc")
    layer = named(load("lengthscales", INPUT=cube, OUTPUT_REPORT=tmp_path / "r.html"), "Length")
    legend = layer.renderer().shader().rasterShaderFunction().legendSettings()
    for text in (layer.metadata().abstract(), legend.maximumLabel()):
        assert scale in text
    assert scale in headline((tmp_path / "r.html").read_text())


def test_scaled_lengths_count_the_cells_that_never_reach_the_threshold():
    field = smooth_field(shape=(6, 120))
    # The west moves as one, over more than the largest radius of 40 cells.
    field[..., :55] = field[..., :1, :1] + 0.1 * field[..., :55]
    sea = dataset_of({"v": field})
    (row,) = api.length_scales(sea, thresholds=0.5).table.itertuples()
    assert 0.2 < row.unreached_share < 0.5
    scaled = api.network_length_scales(sea, output_scaled=True).scaled
    assert float(scaled.mean()) == pytest.approx(row.median_km, rel=1e-3)


def test_unrelated_variables_have_no_link_and_no_group():
    found = api.variable_groups(dataset_of({n: smooth_field(seed=ord(n)) for n in "abcd"}))
    assert (found.pairs.mean_correlation > 0.15).all()
    assert (found.pairs.linked.sum(), found.groups.group.nunique()) == (0, 4)
    assert headline(found.report()).startswith("No two of the 4 variables")


@pytest.mark.parametrize("is_curvilinear", [False, True])
def test_a_domain_across_the_date_line_is_one_map(tmp_path, is_curvilinear):
    sea = dataset_of({"v": smooth_field()}, west=179.1)
    sea = sea.assign_coords(lon=(sea.lon + 180) % 360 - 180).rename(lon="x", lat="y")
    lat, lon = xr.broadcast(sea.y, sea.x)
    sea = sea.assign_coords(lon=lon, lat=lat + is_curvilinear * 0.01 * np.arange(18))
    sea = sea.drop_vars(["x", "y"])
    network = api.network_length_scales(sea, output=tmp_path / "f.tif", output_links=True)
    with rasterio.open(tmp_path / "f.tif") as raster:
        west, _, east, _ = raster.bounds
    assert (west, east) == pytest.approx((179.05, 180.85), abs=0.05)
    circles = api.correlation_map(sea, point=(-179.95, 0)).circles
    regions = api.regions(sea, clusters=2).regions
    for features in (network.links, network.ellipses, circles, regions):
        assert 178.4 < features.total_bounds[0] < features.total_bounds[2] < 181.6
    assert set(shapely.get_num_geometries(circles.geometry)) == {1}
