"""The functions of the indices take xarray, pandas and GeoPandas objects, and give such objects."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr

from shelfsea import api
from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EAST,
    EDGES_M,
    LAT,
    LON,
    RADIUS_M,
    WEST,
    field,
    months,
    per_step,
)

TIME = months(2)
MONTH = np.tile(np.arange(1, 13), 2)


@pytest.fixture(scope="module")
def halves():
    boxes = [shapely.box(*WEST), shapely.box(*EAST)]
    return gpd.GeoDataFrame({"name": ["west", "east"]}, geometry=boxes, crs=4326).to_crs(3857)


def test_series_of_an_array_in_projected_polygons(halves):
    sst = field("sst", LON, TIME, "degC")["sst"]
    table = api.region_series(sst, regions=halves, layout="columns", step="year").table
    assert table["time"].tolist() == [2001, 2002]
    assert table[["west", "east"]].to_numpy() == pytest.approx(np.tile([-27.5, -22.5], (2, 1)))


def test_a_bloom_table_times_the_next_index():
    production = field("intpp", per_step(np.select([MONTH == 4, MONTH == 5], [2, 5], 1)), TIME)
    bloom = api.bloom_timing(production, group="model")
    assert (bloom.maps["bloom_start"] == 4).all()
    assert bloom.maps["bloom_peak_value"].dims == ("lat", "lon")

    month = field("month", per_step(MONTH), TIME)
    found = api.seasonal_index(month, bloom=bloom.table, table=bloom.table)
    assert found.group == "model"
    assert found.table["month"].tolist() == pytest.approx([4.5, 4.5])
    assert found.table["bloom_peak_month"].tolist() == [5, 5]


def test_a_bloom_without_maps_still_has_a_report():
    production = field("intpp", per_step(MONTH), TIME)
    found = api.bloom_timing(production, output_map=False, output_report=False)
    assert found.maps is None
    assert "The mean year" in found.report()


def test_the_map_of_stratification_lies_on_the_input(halves):
    density = field("rhopoto", per_step(DEPTH_M) * -LON / 1e3, TIME, "kg m-3", edges=EDGES_M)
    found = api.stratification(density, depth=50, mask=halves.iloc[:1])
    assert found.map["lat"].values.tolist() == LAT.tolist()
    assert found.map.sel(lon=-27.5).values == pytest.approx(45 * 27.5 / 1e3)
    assert found.map.sel(lon=-22.5).isnull().all()


def test_the_poles_of_the_nao_are_features():
    pressure = field("psl", -100 * LAT[:, None], TIME, "Pa")
    found = api.nao_index(pressure, box=(-30, 50, -20, 58), share=12.5)
    assert found.table["nao"].tolist() == pytest.approx([700] * 24)
    high = found.poles.set_index("pole").to_crs(4326).geometry["high"]
    assert high.bounds == pytest.approx((-30, 50, -20, 51))
    with pytest.raises(api.InputError, match="four numbers"):
        api.nao_index(pressure, box=(50, 58))


def test_a_gyre_from_a_stream_function():
    stream = field("psi", np.where(LON < -25, -20, 0), TIME, "Sv")
    found = api.gyre_index(stream)
    assert found.table["gyre"].tolist() == pytest.approx([20] * 24)
    assert found.outline.total_bounds == pytest.approx(WEST)
    assert found.stream_function.attrs["units"] == "Sv"


def test_inflow_of_a_dataset_into_a_geometry():
    values = {"no3": 2, "uo": 0.1, "vo": 0}
    parts = [field(name, value, TIME, edges=EDGES_M) for name, value in values.items()]
    sea = xr.merge(parts, compat="equals")
    found = api.nutrient_inflow(sea, regions=shapely.box(-28, 52, -24, 56), depth_max=30)
    western_edge_m = np.radians(4) * RADIUS_M
    assert found.table["inflow"][0] == pytest.approx(2 * 0.1 * 30 * western_edge_m, rel=1e-3)


def test_frames_join_by_year_and_by_name():
    first, second = (pd.DataFrame({"year": [2001, 2002], "a": [n, n + 1]}) for n in (1, 5))
    joined = api.join_series([first, second.rename(columns={"a": "b"})]).table
    assert joined[["a", "b"]].to_numpy().tolist() == [[1, 5], [2, 6]]
    grouped = api.join_series({"one": first, "two": second}).table
    assert grouped.groupby("group")["a"].sum().to_dict() == {"one": 3, "two": 11}
    with pytest.raises(api.InputError, match="different values of a"):
        api.join_series([first, second])
