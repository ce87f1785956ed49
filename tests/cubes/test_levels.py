"""A cube's levels: which is the surface, and their depths in any unit or order."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EDGES_M,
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
REASONS = {
    "s_rho": "levels that follow the bed",
    "plev": 'its levels in "Pa"',
    "level": 'its levels in "millibars"',
    "depth": 'its levels in "cubits"',
}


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
    reason = REASONS.get(axis, "no levels at fixed depths")
    with pytest.raises(InputError, match=rf"v \(v_0\.nc\) has {reason}"):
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
        with pytest.raises(QgsProcessingException, match='levels in "cubits"'):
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
    with pytest.raises(QgsProcessingException, match="outside their own bounds"):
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
