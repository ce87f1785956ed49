"""The connectivity functions on xarray and GeoPandas objects."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr

from shelfsea import api
from shelfsea.tests.support import bands_of, table_of


@pytest.fixture(scope="module")
def sst(example):
    with xr.open_dataset(example / "ocean.nc", engine="h5netcdf") as ocean:
        return ocean.temperature.isel(time=slice(120)).load()


def test_lengths_lie_on_the_inputs_own_cells(run, example, sst):
    turned = sst.rename(lon="x", lat="y").sortby("y").transpose("x", "time", "y")
    found = api.length_scales(turned, thresholds=[0.5])
    results = run(
        "lengthscales",
        INPUT=[example / "ocean.nc"],
        VARIABLES="temperature",
        END=str(sst.time.dt.date[-1].item()),
        THRESHOLDS="0.5",
        OUTPUT_TABLE="memory:",
    )
    assert found.lengths.dims == ("variable", "threshold", "x", "y")
    assert found.lengths.units == "km"
    xr.align(found.lengths, turned, join="exact")
    as_map = found.lengths.squeeze().sortby("y", ascending=False).transpose("y", "x")
    np.testing.assert_allclose(as_map, bands_of(results["OUTPUT"])["temperature r=0.5"], rtol=1e-4)
    pd.testing.assert_frame_equal(found.table, table_of(results["OUTPUT_TABLE"]), rtol=1e-4)


def test_a_mask_in_any_crs_and_nodes_of_several_cells(sst):
    box = gpd.GeoSeries([shapely.box(-35, 43, -31, 47)], crs=4326)
    found = api.regions(sst, mask=box.to_crs(3857), clusters=2, coarsen=2)
    assert found.clusters.shape[1:] == tuple(-(-size // 2) for size in sst.shape[1:])
    assert found.regions.crs == "EPSG:4326"
    assert box[0].buffer(0.3).contains(found.regions.union_all())


def test_anomalies_outlive_their_result_and_can_be_analysed(sst):
    anomalies = api.anomalies(sst).anomalies.temperature
    assert anomalies.dims == sst.dims
    again = api.length_scales(anomalies, anomaly="none").table
    pd.testing.assert_frame_equal(again, api.length_scales(sst).table, rtol=1e-4)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"measure": "circle"}, "MEASURE cannot be 'circle'. Choose from: disc, ring"),
        ({"window": 1}, "from 2 to 1000"),
        ({"margin": 1.5}, "whole number"),
        ({"max_radius": float("nan")}, "Give a number from"),
        ({"thresholds": "high"}, "Give a number"),
        ({"output": "lengths.png"}, "must end in"),
        ({"output": "same.tif", "output_unreached": "same.tif"}, "Two outputs"),
    ],
)
def test_bad_keywords_are_named(sst, keywords, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.InputError, match=message):
        api.length_scales(sst, **keywords)
    assert list(tmp_path.iterdir()) == []


def test_files_come_all_or_none_and_never_replace_an_input(example, sst, tmp_path):
    with pytest.raises(api.InputError, match="which is an input"):
        api.anomalies(example / "ocean.nc", output=example / "ocean.nc")
    shares = []
    late = api.Progress(shares.append, is_cancelled=lambda: max(shares, default=0) > 0.9)
    with pytest.raises(api.Cancelled):
        api.length_scales(sst, output=tmp_path / "lengths.tif", progress=late)
    assert list(tmp_path.iterdir()) == []


def test_a_package_keeps_its_other_layers(sst, tmp_path):
    package = tmp_path / "study.gpkg"
    gpd.GeoDataFrame(geometry=[shapely.Point(0, 0)], crs=4326).to_file(package, layer="grabs")
    api.regions(sst, clusters=2, output_regions=package)
    assert sorted(gpd.list_layers(package).name) == ["grabs", "study"]


def test_a_name_cannot_become_a_spreadsheet_formula(sst, tmp_path):
    api.length_scales(sst.rename("=1+1"), output_table=tmp_path / "table.csv")
    assert set(pd.read_csv(tmp_path / "table.csv").variable) == {"'=1+1"}
