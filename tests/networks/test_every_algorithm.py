"""What holds across the connectivity algorithms: real gaps, odd names and the date line."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
import xarray as xr

from shelfsea import api
from shelfsea.processing.connectivity import ALGORITHMS
from shelfsea.tests.support import TEMPORARY
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def every_output(provider, key):
    names = [output.name() for output in provider.algorithm(key).destinationParameterDefinitions()]
    return dict.fromkeys(names, TEMPORARY)


@pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])
def test_the_gappy_satellite_variables_give_every_output(run, provider, data, key):
    outputs = every_output(provider, key)
    point = {"POINT": "-0.5,49.6 [EPSG:4326]"} if key == "correlationmap" else {}
    results = run(key, INPUT=data / "seine" / "dataset-oc-*.nc", **point, **outputs)
    assert set(outputs) <= set(results)
    report = Path(results["OUTPUT_REPORT"]).read_text()
    assert all(f"{name}: 240 steps" in report for name in ("BBP", "CDM"))
    assert all(f"{name}: 262 steps" in report for name in ("CHL", "KD490"))


@pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])
def test_names_stay_text_in_reports(run, tmp_path, key):
    names = ["a<b>$x^$", "b"]
    fields = {name: smooth_field(40, (8, 9), (1, 1), seed) for seed, name in enumerate(names)}
    point = {"POINT": "10.3,0"} if key == "correlationmap" else {}
    run(
        key,
        INPUT=save(dataset_of(fields), tmp_path / "v.nc"),
        **point,
        OUTPUT_REPORT=tmp_path / "r.html",
    )
    report = (tmp_path / "r.html").read_text()
    assert "a&lt;b&gt;$x^$" in report
    assert names[0] not in report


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
