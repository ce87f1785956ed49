"""A file in other units, or with its levels in another order, gives the result of a clean one."""

import numpy as np
import pytest
import xarray as xr
from pyproj import CRS
from qgis.core import QgsProcessingFeedback

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EDGES_M,
    LAT,
    LON,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)

TIME = months(1)


def layered(axis, values, attributes, **described):
    """Three levels that hold 0, 1 and 2."""
    dataset = field("v", per_step([0, 1, 2]), TIME, edges=EDGES_M[:4], **described)
    dataset = dataset.drop_vars(["lev", "lev_bnds"]).rename_dims(lev=axis)
    return dataset if values is None else dataset.assign_coords({axis: (axis, values, attributes)})


def cube_of(folder, dataset):
    (cube,) = open_cubes(save(folder, dataset))
    return cube


UP, DOWN = {"positive": "up"}, {"positive": "down"}


@pytest.mark.parametrize(
    ("axis", "values", "attributes", "surface"),
    [
        ("k", [1, 2, 3], UP, 2),
        ("k", [1, 2, 3], DOWN, 0),
        ("sigma", [0.1, 0.5, 0.9], UP, 2),
        ("sigma", [-0.1, -0.5, -0.9], UP, 0),
        ("sigma", [-0.9, -0.5, -0.1], DOWN, 2),
        ("s_rho", None, {}, 2),
        ("s_rho", [0, 1, 2], {}, 2),
        ("nSCHISM_vgrid_layers", None, {}, 2),
        ("mesh2d_nLayers", None, {}, 2),
        ("z", [1, 5, 20], {"units": "m", "standard_name": "height_above_sea_floor"}, 2),
        ("z", [20, 5, 1], {"units": "ft", "long_name": "Height above the bed", **UP}, 0),
        ("height", [100, 10, 2], {"units": "m", **UP}, 2),
        ("plev", [50000, 85000, 100000], {"units": "Pa", **DOWN}, 2),
        ("level", [1000, 850, 500], {"units": "millibars"}, 0),
        ("k", [0.1, 0.5, 0.99], {"standard_name": "atmosphere_sigma_coordinate"}, 2),
        ("depth", [30, 20, 10], {"units": "cubits"}, 2),
    ],
)
def test_levels_without_depths_have_only_a_surface(tmp_path, axis, values, attributes, surface):
    cube = cube_of(tmp_path, layered(axis, values, attributes))
    assert (cube.read_level() == surface).all()
    with pytest.raises(InputError, match=r"v \(v_0\.nc\) has"):
        cube.read_level(depth_m=10)


@pytest.mark.parametrize(
    ("values", "attributes", "depths"),
    [
        ([10, 100, 1000], {"units": "feet"}, [3.048, 30.48, 304.8]),
        ([1, 5, 10], {"units": "fathoms"}, [1.8288, 9.144, 18.288]),
        ([-0.1, -0.05, 0], {"units": "km", **UP}, [100, 50, 0]),
        ([-20, -1, 2], {"units": "m", **UP}, [20, 1, -2]),
        ([-5, -15, -25], {"units": "m", **DOWN}, [5, 15, 25]),
        ([5, 15, 25], {"units": "m", "standard_name": "depth", **UP}, [5, 15, 25]),
        ([5, 50, 500], {"units": "decibar"}, [5, 50, 500]),
        ([5e4, 5e5, 5e6], {"units": "Pa", "standard_name": "sea_water_pressure"}, [5, 50, 500]),
    ],
)
def test_depths_are_read_in_metres(tmp_path, values, attributes, depths):
    levels = cube_of(tmp_path, layered("z", values, attributes)).levels
    assert levels.depth_m == pytest.approx(depths)
    assert levels.surface == np.argmin(depths)


def test_depths_may_have_another_name_than_their_dimension(tmp_path):
    dataset = layered("nz", None, {}).assign(depth=("nz", [30, 20, 10], {"units": "m"}))
    assert (cube_of(tmp_path, dataset).read_level(depth_m=29) == 0).all()


def test_heights_need_to_say_what_they_stand_on(tmp_path):
    axis = "z", [1, 5, 20], {"units": "m", **UP}
    for name, surface in {"sea_water_temperature": 2, "air_temperature": 0}.items():
        cube = cube_of(tmp_path / name, layered(*axis, standard_name=name))
        assert cube.levels.surface == surface
    with pytest.raises(InputError, match="whether above the sea bed or in the air"):
        cube_of(tmp_path / "open", layered(*axis))


def test_an_unknown_unit_of_levels_is_named_only_where_it_matters(run, tmp_path):
    files = save(tmp_path, layered("depth", [1, 2, 3], {"units": "cubits"}))
    assert (series(run("regionseries", INPUT=files))["v"] == 0).all()
    for algorithm, depth in (("seasonalindex", "DEPTH_MAX"), ("lengthscales", "DEPTH")):
        with pytest.raises(Exception, match='levels in "cubits"'):
            run(algorithm, INPUT=files, **{depth: 2})


@pytest.mark.parametrize(
    ("axis_unit", "axis_scale", "bounds_unit", "bounds_scale"),
    [
        ("centimeters", 100, "m", 1),
        ("centimeters", 100, None, 1),
        ("centimeters", 100, None, 100),
        ("m", 1, "ft", 1 / 0.3048),
        ("km", -1e-3, None, -1e-3),
    ],
)
def test_bounds_have_their_own_unit(
    run, tmp_path, axis_unit, axis_scale, bounds_unit, bounds_scale
):
    dataset = field("v", per_step([1, 2, 3, 4, 5]), TIME, edges=EDGES_M)
    bounds = dataset["lev_bnds"].values * bounds_scale
    dataset = dataset.assign_coords(
        lev=("lev", DEPTH_M * axis_scale, {"units": axis_unit, "bounds": "lev_bnds"}),
        lev_bnds=(("lev", "bnds"), bounds, {"units": bounds_unit} if bounds_unit else {}),
    )
    found = series(run("regionseries", INPUT=save(tmp_path, dataset), DEPTH_MAX=100))
    assert found["v"].tolist() == pytest.approx([(10 + 2 * 20 + 3 * 40 + 4 * 30) / 100] * 12)


def test_bounds_that_miss_their_levels_are_refused_for_a_range(run, tmp_path):
    dataset = field("v", 1, TIME, edges=EDGES_M)
    files = save(tmp_path, dataset.assign_coords(lev_bnds=dataset["lev_bnds"] * 7))
    assert len(series(run("regionseries", INPUT=files, DEPTH=20))) == 12
    with pytest.raises(Exception, match="outside their own bounds"):
        run("regionseries", INPUT=files, DEPTH_MAX=100)


def ocean(year, edges, upside_down=False):
    """Every variable of the indices, each a function of depth."""
    time, depth = months(1, year), per_step((edges[1:] + edges[:-1]) / 2)
    season = per_step(1 + np.sin(np.arange(12) / 2) ** 2, 3)
    variables = {
        "thetao": (15 - depth / 20, "degC"),
        "so": (34 + depth / 200, "psu"),
        "no3": (season * (1 + depth / 10), "mmol m-3"),
        "uo": (0.1 + depth / 1000, "m/s"),
        "vo": (0.1 + depth / 2000, "m/s"),
    }
    order = slice(None, None, -1 if upside_down else 1)
    return [
        field(name, values, time, units, edges=edges).isel(lev=order)
        for name, (values, units) in variables.items()
    ]


@pytest.fixture(scope="module")
def two_level_sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    years = ocean(2001, EDGES_M), ocean(2002, np.array([0.0, 40, 90, 300]), upside_down=True)
    alone = [save(folder / str(number), *year) for number, year in enumerate(years)]
    return alone, polygons(folder / "box.geojson", box=(-28, 52, -24, 56))


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("regionseries", {"VARIABLES": "no3"}),
        ("regionseries", {"VARIABLES": "no3", "DEPTH": 60}),
        ("seasonalindex", {"VARIABLE": "no3", "DEPTH_MIN": 20, "DEPTH_MAX": 100}),
        ("bloomtiming", {"VARIABLE": "no3", "DEPTH_MAX": 60}),
        ("stratification", {}),
        ("gyreindex", {"DEPTH_MAX": 120, "THRESHOLD": 0}),
        ("nutrientinflow", {"DEPTH_MAX": 80}),
    ],
)
def test_each_file_has_its_own_levels(run, two_level_sets, algorithm, settings):
    (first, second), box = two_level_sets

    def values(files, **more):
        return series(run(algorithm, INPUT=files, REGIONS=box, **settings, **more)).iloc[:, -1]

    earlier, later = values(first).tolist(), values(second).tolist()
    assert earlier != pytest.approx(later)
    assert values(first + second).tolist() == pytest.approx(earlier + later)
    assert values(first + second, START="2002").tolist() == pytest.approx(later)


def test_a_jump_between_levels_is_told(run, two_level_sets):
    (first, second), _ = two_level_sets
    run(
        "regionseries",
        log := QgsProcessingFeedback(),
        INPUT=first + second,
        VARIABLES="no3",
        DEPTH=60,
    )
    assert "(50.0, 65.0 m)" in log.textLog()


def water(folder, temperature=(1, 0, "degC"), salinity=(1, "psu")):
    depth = per_step(DEPTH_M)
    warmth = (15 - depth / 20) * temperature[0] + temperature[1]
    return save(
        folder,
        field("thetao", warmth, TIME, temperature[2], edges=EDGES_M),
        field("so", (34 + depth / 200) * salinity[0], TIME, salinity[1], edges=EDGES_M),
    )


@pytest.mark.parametrize(
    "units",
    [
        {"temperature": (1.8, 32, "degrees_F")},
        {"temperature": (1, 273.15, "K")},
        {"salinity": (1e-3, "kg kg-1")},
        {"salinity": (1e-3, "gram/gram")},
        {"salinity": (1, "1")},
    ],
)
def test_stratification_in_any_units(run, tmp_path, units):
    clean = series(run("stratification", INPUT=water(tmp_path / "clean")))
    found = series(run("stratification", INPUT=water(tmp_path / "other", **units)))
    assert found["stratification"][0] == pytest.approx(clean["stratification"][0], rel=1e-4)


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ({"temperature": (1, 0, "W m-2")}, 'is in "W m-2"'),
        ({"salinity": (1, "S/m")}, 'is in "S/m"'),
        ({"salinity": (1, "kg/kg")}, "does not fit sea water"),
        ({"salinity": (1e-3, "1")}, "does not fit sea water"),
    ],
)
def test_water_in_doubtful_units_is_refused(run, tmp_path, units, message):
    with pytest.raises(Exception, match=message):
        run("stratification", INPUT=water(tmp_path, **units))


def test_inflow_in_knots_and_feet(run, tmp_path):
    box, found = polygons(tmp_path / "box.geojson", box=(-28, 52, -24, 56)), []
    for speed, per_m_s, length, per_m in (("m/s", 1, "m", 1), ("knots", 1.943844, "ft", 3.28084)):
        flows = [field(name, 0.1 * per_m_s, TIME, speed, edges=EDGES_M) for name in ("uo", "vo")]
        others = field("no3", 2, TIME, edges=EDGES_M), field("mlotst", 50 * per_m, TIME, length)
        files = save(tmp_path / length, *flows, *others)
        found.append(series(run("nutrientinflow", INPUT=files, REGIONS=box))["inflow"][0])
    assert found[1] == pytest.approx(found[0], rel=1e-5)


@pytest.mark.parametrize("layout", ["axes", "curvilinear", "mesh"])
def test_positions_in_radians(tmp_path, layout):
    lon, lat = np.meshgrid(LON, LAT)
    clean = field("v", 1, TIME, lon=lon + lat / 10, lat=lat)
    if layout == "axes":
        clean = field("v", 1, TIME)
    elif layout == "mesh":
        clean = clean.stack(cell=("j", "i"), create_index=False)
    radians = {name: np.radians(clean[name]).assign_attrs(units="rad") for name in ("lon", "lat")}
    found = cube_of(tmp_path / "radians", clean.assign_coords(radians)).grid
    expected = cube_of(tmp_path / "degrees", clean).grid
    assert found.positions == pytest.approx(expected.positions)


def test_degrees_west_and_unknown_angles(tmp_path):
    clean = field("v", 1, TIME)
    west = clean.assign_coords(lon=("lon", -LON, {"units": "degrees_west"}))
    assert np.unique(cube_of(tmp_path / "west", west).grid.lon) == pytest.approx(LON)
    with pytest.raises(InputError, match='lon is in "gon"'):
        cube_of(tmp_path / "gon", clean.assign_coords(lon=("lon", LON, {"units": "gon"})))


def projected(crs, units, metres, mapping=None):
    axes = {"x": 4e5 + 5e3 * np.arange(6), "y": 1e5 + 5e3 * np.arange(5)}
    coords = {name: (name, values / metres, {"units": units}) for name, values in axes.items()}
    variable = ("time", "y", "x"), np.ones((12, 5, 6)), {"grid_mapping": "crs"}
    described = (), 0, mapping or CRS(crs).to_cf()
    return xr.Dataset({"v": variable, "crs": described}, {"time": TIME, **coords})


@pytest.mark.parametrize("crs", [32631, "+proj=utm +zone=31 +datum=WGS84 +units=us-ft"])
@pytest.mark.parametrize(("units", "metres"), [("m", 1), ("US_survey_foot", 1200 / 3937)])
def test_projected_axes_in_another_unit_than_their_crs(tmp_path, crs, units, metres):
    found = cube_of(tmp_path / "other", projected(crs, units, metres)).grid
    expected = cube_of(tmp_path / "km", projected(crs, "km", 1000)).grid
    assert found.positions == pytest.approx(expected.positions)
    assert found.spacing_km() == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("false_easting", [500, 500_000])
def test_a_false_easting_beside_axes_in_kilometres(tmp_path, false_easting):
    mapping = CRS(32631).to_cf() | {"false_easting": false_easting}
    del mapping["crs_wkt"]
    found = cube_of(tmp_path / "km", projected(None, "km", 1000, mapping)).grid
    assert found.lon == pytest.approx(cube_of(tmp_path / "m", projected(32631, "m", 1)).grid.lon)


def test_projected_axes_in_an_unknown_unit_are_refused(tmp_path):
    with pytest.raises(InputError, match='x is in "leagues"'):
        cube_of(tmp_path, projected(32631, "leagues", 4800))
