"""The names and units of a cube's horizontal axes do not move its cells."""

import numpy as np
import pytest
import xarray as xr
from pyproj import CRS

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.indices.synthetic import (
    LAT,
    LON,
    field,
    months,
)
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

TIME = months(1)


def grid_of(path, dataset):
    (cube,) = open_cubes([save(dataset, path)])
    return cube.grid


@pytest.mark.parametrize(
    ("names", "attributes"),
    [
        (("x", "y"), ({"long_name": "longitude"}, {"long_name": "latitude"})),
        (("lon", "lat"), ({"units": "degrees"}, {"units": "Degrees"})),
        (("lon", "lat"), ({"units": "degs"}, {"units": "degs"})),
        (("lon", "lat"), ({"units": "E"}, {"units": "N"})),
    ],
)
def test_a_cube_knows_the_same_axes(names, attributes):
    clean = dataset_of({"v": smooth_field(6, (3, 4))}, middle=60)
    renamed = clean.rename(lon=names[0], lat=names[1]).copy(deep=True)
    for name, own in zip(names, attributes, strict=True):
        renamed[name].attrs = own
    found, expected = (open_cubes([given])[0].grid.positions for given in (renamed, clean))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("layout", ["axes", "curvilinear", "mesh"])
def test_positions_in_radians(tmp_path, layout):
    lon, lat = np.meshgrid(LON, LAT)
    clean = field("v", 1, TIME, lon=lon + lat / 10, lat=lat)
    if layout == "axes":
        clean = field("v", 1, TIME)
    elif layout == "mesh":
        clean = clean.stack(cell=("j", "i"), create_index=False)
    radians = {name: np.radians(clean[name]).assign_attrs(units="rad") for name in ("lon", "lat")}
    found = grid_of(tmp_path / "radians.nc", clean.assign_coords(radians))
    expected = grid_of(tmp_path / "degrees.nc", clean)
    assert found.positions == pytest.approx(expected.positions)


def test_degrees_west_and_unknown_angles(tmp_path):
    clean = field("v", 1, TIME)
    west = clean.assign_coords(lon=("lon", -LON, {"units": "degrees_west"}))
    assert np.unique(grid_of(tmp_path / "west.nc", west).lon) == pytest.approx(LON)
    with pytest.raises(InputError, match='lon is in "gon"'):
        grid_of(tmp_path / "gon.nc", clean.assign_coords(lon=("lon", LON, {"units": "gon"})))


def projected(crs, units, metres, mapping=None):
    axes = {"x": 4e5 + 5e3 * np.arange(6), "y": 1e5 + 5e3 * np.arange(5)}
    coords = {name: (name, values / metres, {"units": units}) for name, values in axes.items()}
    variable = ("time", "y", "x"), np.ones((12, 5, 6)), {"grid_mapping": "crs"}
    described = (), 0, mapping or CRS(crs).to_cf()
    return xr.Dataset({"v": variable, "crs": described}, {"time": TIME, **coords})


@pytest.mark.parametrize("crs", [32631, "+proj=utm +zone=31 +datum=WGS84 +units=us-ft"])
@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("US_survey_foot", 1200 / 3937)])
def test_projected_axes_in_another_unit_than_their_crs(tmp_path, crs, units, metres):
    found = grid_of(tmp_path / "other.nc", projected(crs, units, metres))
    expected = grid_of(tmp_path / "km.nc", projected(crs, "km", 1000))
    assert found.positions == pytest.approx(expected.positions)
    assert found.spacing_km() == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("false_easting", [500, 500_000])
def test_a_false_easting_beside_axes_in_kilometres(tmp_path, false_easting):
    mapping = CRS(32631).to_cf() | {"false_easting": false_easting}
    del mapping["crs_wkt"]
    found = grid_of(tmp_path / "km.nc", projected(None, "km", 1000, mapping))
    assert found.lon == pytest.approx(grid_of(tmp_path / "m.nc", projected(32631, "m", 1)).lon)


def test_projected_axes_in_an_unknown_unit_are_refused(tmp_path):
    with pytest.raises(InputError, match='x is in "leagues"'):
        grid_of(tmp_path / "leagues.nc", projected(32631, "leagues", 4800))
