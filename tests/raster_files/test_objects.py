"""The functions on rasters and samples, with xarray, pandas and GeoPandas objects."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr
from pyproj import CRS, Transformer

from shelfsea import api

AXES = {"lat": np.linspace(50, 50.2, 21), "lon": np.linspace(0, 0.3, 31)}


def grid(values, **attributes):
    return xr.DataArray(np.broadcast_to(values, (21, 31)), AXES, attrs=attributes)


def test_terrain_and_coast_distance_of_an_array():
    feet = grid(np.arange(21)[:, None] * 10 + 5.0, units="ft", positive="down")
    found = api.terrain(feet, measures=["slope", "northness", "bpi"], bpi_radii=[2, "1-3"])
    assert found.measures.band.values.tolist() == ["slope", "northness", "bpi_2", "bpi_1_3"]
    slope = np.degrees(np.arctan(3.048 / 1112.3))
    np.testing.assert_allclose(found.measures.sel(band="slope"), slope, rtol=1e-3)
    np.testing.assert_allclose(found.measures.sel(band="northness"), 1)

    shore = gpd.GeoDataFrame(geometry=[shapely.LineString([(-1, 49.9), (1, 49.9)])], crs=4326)
    distances = api.coast_distance(feet, coastline=shore.to_crs(3857)).distances
    assert distances.units == "km"
    assert distances.sel(x=0.1, y=50.1, method="nearest") == pytest.approx(22.24, rel=1e-3)


@pytest.mark.parametrize(
    ("changes", "units", "metres"),
    [
        ({"false_easting": "400 km"}, "m", 1),
        ({"crs_wkt": "", "proj4": ""}, "m", 1),
        ({"crs_wkt": "", "proj4": "+proj=tmerc +lat_0=49 +lon_0=-2 +ellps=airy"}, "m", 1),
        ({"crs_wkt": "", "false_easting": [400], "false_northing": -100}, "km", 1000),
    ],
)
def test_an_array_is_placed_however_its_grid_mapping_is_written(changes, units, metres):
    axes = {name: (name, (5e5 + 100 * np.arange(5)) / metres, {"units": units}) for name in "yx"}
    mapping = xr.Variable((), 0, CRS(27700).to_cf() | changes)
    bed = xr.DataArray(np.full((5, 5), -20.0), {**axes, "crs": mapping}, ("y", "x"))
    slope = api.terrain(bed, measures=["slope"]).measures
    to_british = Transformer.from_crs(slope.spatial_ref.crs_wkt, 27700, always_xy=True)
    corner = to_british.transform(slope.x.values.min(), slope.y.values.min())
    assert corner == pytest.approx((5e5, 5e5), abs=0.01)


def test_a_classified_array_can_be_compared():
    mud = np.linspace(0, 100, 31)
    parts = xr.Dataset({"gravel": grid(0.0), "mud": grid(mud), "sand": grid(100 - mud)})
    found = api.sediment_classify(parts, scheme="folk_7")
    assert found.classes[0, [0, 10, 20, 30]].values.tolist() == [4, 3, 2, 1]
    assert found.table.cells.sum() == 21 * 31
    emodnet = grid(np.select([mud > 90, mud > 50, mud > 10], [11, 12, 13], 2))
    compared = api.compare_maps(found.classes, emodnet, output_agreement=False, output_report=False)
    assert (compared.kappa, compared.agreement_map) == (1, None)
    assert "Kappa" in compared.report()


def test_samples_keep_their_geometries():
    table = pd.DataFrame({"clay": [30, 1], "silt": [30, 1], "sand": [40, 98], "gravel": [0, -99]})
    fields = {"mud": ["clay", "silt"], "sand": "sand", "gravel": "gravel"}
    plain = api.classify_samples(table, **fields)
    assert (plain.samples.class_symbol[0], plain.classified, plain.left_out) == ("Mu", 1, 1)
    points = gpd.GeoDataFrame(table, geometry=shapely.points([5e5, 6e5], 6e6), crs=32631)
    found = api.classify_samples(points, **fields).samples
    assert found.crs == points.crs
    assert found.geometry.equals(points.geometry)
