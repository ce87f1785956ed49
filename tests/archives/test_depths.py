"""The bottom, and true depths between levels that follow the bed."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.indices.means import Slab
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.cubes.netcdf_source import open_dataset
from shelfsea.algorithms.progress import SILENT
from shelfsea.tests.indices.synthetic import (
    EDGES_M,
    LAT,
    LON,
    RADIUS_M,
    field,
    months,
    polygons,
    save,
    series,
)
from shelfsea.tests.support import bands_of, table_of
from shelfsea.tests.synthetic import smooth_field
from shelfsea.ui.choosers.options import depths

TIME = months(5)
SHAPE = len(LAT), len(LON)
# The number of levels above the bed in each column. Land has none.
WET = np.random.default_rng(1).integers(1, 5, SHAPE)
WET[:2, :3], WET[-1, -1] = 0, 5
LEVELS = 10 + smooth_field(5 * len(TIME), SHAPE).reshape(len(TIME), 5, *SHAPE)
IS_WET = np.arange(5)[:, None, None] < WET
IS_BOTTOM = np.arange(5)[:, None, None] == WET - 1
ON_BED = np.where(WET, np.take_along_axis(LEVELS, (WET - 1)[None, None], 1)[:, 0], np.nan)


def stored(kind):
    """Oxygen on fixed levels. `kind` says how the bed and the land are stored."""
    values = np.where(IS_WET, LEVELS, 0 if "0" in kind else np.nan)
    if kind == "bed 0, land missing":
        values[:, :, WET == 0] = np.nan
    cube = field("o2", values, TIME, edges=EDGES_M)
    return cube.isel(lev=slice(None, None, -1)) if "upwards" in kind else cube


def as_stored(cube, values):
    """From the order of the grid to that of the file."""
    layout = cube.pieces[0].layout
    placed = np.empty((len(values), layout.stored_at.size), values.dtype)
    placed[:, layout.stored_at] = values
    return placed


@pytest.mark.parametrize("kind", ["missing", "0", "0 upwards", "bed 0, land missing"])
def test_the_bottom_is_as_a_file_of_the_bottom_alone(run, tmp_path, kind):
    deep, flat = save(tmp_path / "a", stored(kind)), save(tmp_path / "b", field("o2", ON_BED, TIME))
    found = series(run("regionseries", INPUT=deep, DEPTH="bottom")).o2
    assert found.tolist() == pytest.approx(series(run("regionseries", INPUT=flat)).o2.tolist())
    lengths = api.length_scales(deep, depth="Bottom").lengths
    assert lengths.notnull().any()
    xr.testing.assert_equal(lengths, api.length_scales(flat).lengths)


def test_a_bed_without_oxygen_and_a_gap_do_not_lift_the_bottom(tmp_path):
    cube = stored("missing")
    cube.o2[:, 4, -1, -1], cube.o2[3, WET[4, 4] - 1, 4, 4] = 0, np.nan
    (opened,) = open_cubes(save(tmp_path / "a", cube))
    found = as_stored(opened, opened.read_level(depth_m="bottom")).reshape(-1, *SHAPE)
    assert (found[:, -1, -1] == 0).all()
    assert np.isnan(found[3, 4, 4])


def test_a_value_that_is_mostly_0_keeps_its_bottom_where_the_bed_is_0(tmp_path):
    cube = stored("0")
    cube.o2[:, 4, -1, -1], cube.o2[1, 4, -1, -1] = 0, 7
    (opened,) = open_cubes(save(tmp_path / "a", cube))
    found = as_stored(opened, opened.read_level(depth_m="bottom"))
    assert found[:3, -1].tolist() == [0, 7, 0]


def test_the_surface_drives_the_bottom_in_a_causal_map(run, tmp_path):
    sst = np.random.default_rng(0).normal(size=ON_BED.shape)
    cube = stored("0")
    cube["o2"] = cube.o2 + IS_BOTTOM * 3 * np.roll(sst, 1, 0)[:, None]
    files = save(tmp_path / "a", cube, field("sst", sst, TIME))
    results = run("causalmap", INPUT=files, TARGET="o2", DEPTH="bottom")
    assert np.nanmin(bands_of(results["OUTPUT"])["sst"]) > 0.6


def test_stratification_to_the_bottom():
    cube = stored("0")
    cube.o2.attrs["units"] = "kg m-3"
    found = api.stratification(cube, density="o2", depth="bottom")
    np.testing.assert_allclose(found.map, (ON_BED - LEVELS[:, 0]).mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("depth", ["bed", -3, "nan"])
def test_other_depths_are_refused(run, tmp_path, depth):
    with pytest.raises(QgsProcessingException, match=r'DEPTH cannot be .* or "bottom"'):
        run("regions", INPUT=save(tmp_path / "a", stored("0")), DEPTH=depth)


@pytest.mark.parametrize("settings", [{"DEPTH_MAX": 500}, {"DEPTH": 50}])
def test_means_leave_out_a_bed_of_0_where_only_land_is_missing(run, tmp_path, settings):
    means = [
        series(run("regionseries", INPUT=save(tmp_path / kind, stored(kind)), **settings)).o2
        for kind in ("missing", "bed 0, land missing")
    ]
    assert means[1].tolist() == pytest.approx(means[0].tolist())


def test_whole_columns_of_0_are_values_where_land_is_missing():
    values = np.zeros(LEVELS.shape)
    values[..., 0, :], values[..., 1, :] = np.nan, 10
    cube = field("h2s", values, TIME, edges=EDGES_M)
    expected = np.average(values[0, 0, 1:, 0], weights=np.cos(np.radians(LAT[1:])))
    np.testing.assert_allclose(api.region_series(cube, depth_max=200).table.h2s, expected, 1e-4)


def test_a_shipped_model_takes_the_bottom(run, tmp_path):
    outputs = {"OUTPUT_SERIES": "TEMPORARY_OUTPUT", "VARIABLE": "o2", "CLUSTERS": 2}
    deep, flat = save(tmp_path / "a", stored("0")), save(tmp_path / "b", field("o2", ON_BED, TIME))
    found = run("regioncausality", INPUT=deep, DEPTH="bottom", **outputs)["OUTPUT_SERIES"]
    expected = run("regioncausality", INPUT=flat, **outputs)["OUTPUT_SERIES"]
    pd.testing.assert_frame_equal(table_of(found), table_of(expected))


def at_depth_by_column(values, centres, edges, depth):
    """The slow reference. The three arrays are (levels, cells), with the levels downwards."""
    found = np.full(values.shape[1], np.nan)
    for cell in range(len(found)):
        wet = np.flatnonzero(np.isfinite(values[:, cell] + centres[:, cell]))
        if not len(wet):
            continue
        own, tops, bottoms = values[wet, cell], edges[wet, cell], edges[wet + 1, cell]
        if depth == "bottom":
            found[cell] = own[-1]
        elif np.isscalar(depth):
            if edges[0, cell] - 1e-3 <= depth <= bottoms[-1] + 1e-3:
                water = slice(wet[-1] + 1)  # A gap in it stays a gap.
                found[cell] = np.interp(depth, centres[water, cell], values[water, cell])
        elif (inside := np.clip(bottoms, *depth) - np.clip(tops, *depth)).any():
            found[cell] = own @ inside / inside.sum()
    return found


def real_roms(data):
    path = data / "formats" / "Nordic_subset_day1.nc"
    with open_dataset(str(path)) as d:
        h, zeta, is_sea = d.h.values, d.zeta.values[0], d.mask_rho.values > 0.5
        z = [
            (zeta + h) * -(30 * s.values[:, None, None] + h * c.values[:, None, None]) / (30 + h)
            for s, c in ((d.s_rho, d.Cs_r), (d.s_w, d.Cs_w))
        ]
        values = np.where(is_sea, d.temp.values[0], np.nan)
    return path, "temp", *(part[::-1].reshape(len(part), -1) for part in (values, *z))


def real_fvcom(data, name="temp"):
    path = data / "formats" / "test_leofs_fvcom.nc"
    with open_dataset(str(path)) as d:
        z = [-d.variables[s].values * (d.h.values + d.zeta.values) for s in ("siglay", "siglev")]
        if name == "u":
            z = [part[:, d.nv.values - 1].mean(axis=1) for part in z]
        return path, name, d[name].values[0], *z


def real_nemo(data):
    path = data / "formats" / "foo.nc"
    with open_dataset(str(path)) as d:
        values, thickness = (d[name].values.reshape(51, -1) for name in ("N1_p", "e3t"))
    edges = np.vstack([0 * thickness[0], thickness.cumsum(axis=0, dtype=float)])
    return path, "N1_p", values, edges[1:] - thickness / 2, edges


@pytest.mark.parametrize("depth", [9.3, 20.1, "bottom", (5, 20.1)])
@pytest.mark.parametrize("model", [real_roms, real_fvcom, lambda d: real_fvcom(d, "u"), real_nemo])
def test_real_models_agree_with_a_slow_version(data, model, depth):
    path, name, *columns = model(data)
    (cube,) = open_cubes([path], [name])
    if isinstance(depth, tuple):
        ((_, found),) = Slab(cube, range_m=depth).maps(np.arange(len(cube.grid)), SILENT)
    else:
        found = cube.read_level(depth_m=depth)
    expected = at_depth_by_column(*columns, depth)[cube.pieces[0].layout.stored_at]
    assert np.isfinite(expected).sum() > 100
    np.testing.assert_allclose(found[0], expected, rtol=1e-4, atol=1e-5)


# The depth of the bed, the height of the surface, and the s of the levels' edges and centres.
H = 40 + 8 * np.arange(len(LON)) + np.arange(len(LAT))[:, None] * 3.0
ZETA = np.sin(np.arange(12))[:, None, None] + 0 * H
S_W = np.linspace(-1, 0, 13)
S = (S_W[1:] + S_W[:-1]) / 2


def heights(kind, s):
    """By CF's appendix D."""
    s, eta, hc = s[:, None, None], ZETA[:, None], 10
    c = -(s**2)
    if kind == "sigma":
        return eta + s * (H + eta)
    if kind == "s":
        c = 0.6 * np.sinh(4 * s) / np.sinh(4) + 0.4 * (np.tanh(4 * s + 2) / np.tanh(2) - 1) / 2
        return eta * (1 + s) + hc * s + (H - hc) * c
    if kind.endswith("1"):
        return (level := hc * s + (H - hc) * c) + eta * (1 + level / H)
    return eta + (eta + H) * (hc * s + H * c) / (hc + H)


def terrain_following(kind, **variables):
    """By default its one variable holds the depth of each point below the surface."""
    flat, deep = ("lat", "lon"), ("time", "s_rho", "lat", "lon")
    depth, edges = (ZETA[:, None] - heights(kind, s) for s in (S, S_W))
    given = variables or {"v": (depth, "m")}
    model = xr.Dataset(
        {name: (deep, 0 * depth + v, {"units": unit}) for name, (v, unit) in given.items()},
        {"time": months(1), "lat": LAT, "lon": LON},
    )
    if kind in ("thickness", "depths"):
        model = model.isel(s_rho=slice(None, None, -1)).rename(s_rho="deptht")
        deep = ("time", "deptht", *flat)
        if kind == "depths":
            return model.assign_coords(z=(deep, -depth[:, ::-1], {"positive": "up", "units": "m"}))
        # With NEMO's nominal depths, and its levels in the middle of their cells.
        model = model.assign_coords(deptht=("deptht", 5.0 * 2 ** np.arange(12), {"units": "m"}))
        if not variables:
            model["v"] = deep, (edges[:, 1:] + edges[:, :-1])[:, ::-1] / 2
        return model.assign(e3t=(deep, -np.diff(edges, axis=1)[:, ::-1], {"units": "m"}))
    model = model.assign_coords(s_rho=S, s_w=S_W).assign(
        h=(flat, H), zeta=(("time", *flat), ZETA), hc=10.0, a=4.0, b=0.4
    )
    model = model.assign(Cs_r=("s_rho", -(S**2)), Cs_w=("s_w", -(S_W**2)))
    if kind.startswith("Vtransform"):
        return model.assign(Vtransform=int(kind[-1]))
    model = model.drop_vars(["s_w", "Cs_w"]).rename(s_rho="lev")
    name = {"sigma": "sigma_coordinate", "s": "s_coordinate"}.get(kind, f"s_coordinate_{kind}")
    terms = "sigma: lev s: lev C: Cs_r eta: zeta depth: h depth_c: hc a: a b: b"
    model.lev.attrs = {"standard_name": f"ocean_{name}", "formula_terms": terms, "positive": "up"}
    return model


@pytest.mark.parametrize(
    "kind", ["sigma", "s", "g1", "g2", "Vtransform 1", "Vtransform 2", "thickness", "depths"]
)
def test_a_variable_that_holds_its_depth_gives_it_back(run, tmp_path, kind):
    model = terrain_following(kind)
    files = save(tmp_path / "a", *(model.isel(time=[step]) for step in range(12)))
    found = series(run("regionseries", INPUT=files, VARIABLES="v", DEPTH=25))
    assert found.v.tolist() == pytest.approx([25] * 12, abs=1e-3)
    assert api.region_series(model, variables="v", depth=25).table.v[0] == pytest.approx(25)
    mean = api.region_series(files, variables="v", depth_min=10, depth_max=30).table.v
    assert mean.tolist() == pytest.approx([20] * 12, abs=0.6)
    (cube,) = open_cubes(files, ["v"])
    is_deep = ~np.isnan(as_stored(cube, cube.read_level(depth_m=77.77)))
    if kind != "depths":  # They do not tell where the bed is.
        np.testing.assert_array_equal(is_deep, (H + ZETA > 77.77).reshape(12, -1))


def test_thickness_may_be_in_other_files(tmp_path):
    model = terrain_following("thickness")
    files = save(tmp_path / "a", model[["v"]], model[["e3t"]][{"time": slice(6)}])
    found = api.region_series(files, variables="v", depth=25, end="2001-06").table.v
    assert found.tolist() == pytest.approx([25] * 6)
    with pytest.raises(InputError, match="need e3t, which lacks some of its steps"):
        api.region_series(files, variables="v", depth=25)


def test_fixed_levels_with_partial_cells_keep_their_nearest_level():
    cube = stored("missing")
    shares = np.where(IS_BOTTOM, 0.3, 1)
    cube["e3t"] = cube.o2 * 0 + shares * np.diff(EDGES_M)[:, None, None]
    cube.e3t.attrs["units"] = "m"
    found, expected = (open_cubes([c], ["o2"])[0] for c in (cube, cube[["o2"]]))
    np.testing.assert_array_equal(found.read_level(depth_m=45), expected.read_level(depth_m=45))


def test_the_staggered_points_of_roms_lie_between_its_depths():
    model = terrain_following("Vtransform 2").rename(lat="eta_rho", lon="xi_rho")
    depth = (model.v[..., 1:].to_numpy() + model.v[..., :-1].to_numpy()) / 2
    lon, lat = np.meshgrid(LON[1:] - 0.5, LAT)
    at_u = {"lon_u": (("eta_u", "xi_u"), lon), "lat_u": (("eta_u", "xi_u"), lat)}
    model = model.assign(u=(("time", "s_rho", "eta_u", "xi_u"), depth)).assign_coords(at_u)
    (cube,) = open_cubes([model], ["u"])
    np.testing.assert_allclose(cube.read_level(np.array([12, 13, 30]), 25), 25, atol=0.01)


@pytest.mark.parametrize("kind", ["Vtransform 1", "thickness"])
def test_transports_take_each_column_to_its_own_depth(tmp_path, kind):
    model = terrain_following(kind, no3=(2, "mol m-3"), uo=(0.1, "m/s"), vo=(0, "m/s"))
    box = polygons(tmp_path / "box.geojson", box=(-27, 52, -23, 56))
    inflow = api.nutrient_inflow(model, regions=box, depth_max=70, period="monthly").table
    face_m = np.minimum((H + ZETA)[:, 2:6, 2:4].mean(axis=2), 70)
    expected = 2 * 0.1 * np.radians(RADIUS_M) * face_m.sum(axis=1)
    assert inflow.iloc[:, -1].tolist() == pytest.approx(expected.tolist(), rel=1e-3)

    model["vo"] = model.uo
    found = api.gyre_index(model, depth_max=70, regions=box, period="monthly").stream_function
    width_m = np.radians(RADIUS_M) * np.cos(np.radians(LAT[3]))
    column_m = np.minimum(H + ZETA, 70).mean(axis=0)[3]
    summed = 0.1 * width_m * (column_m[5:].sum() + column_m[4] / 2) / 1e6
    assert abs(float(found[3, 4])) == pytest.approx(summed, rel=1e-3)


def test_stratification_between_levels_that_follow_the_bed():
    model = terrain_following("g2")
    model["rhopoto"] = (1025 + model.v / 100).assign_attrs(units="kg m-3")
    found = api.stratification(model, density="rhopoto", depth=30).map
    np.testing.assert_allclose(found, (30 - model.v[:, -1].mean("time")) / 100, atol=1e-3)


def test_a_file_without_its_bathymetry_still_has_a_bottom():
    model = terrain_following("g2").drop_vars("h")
    with pytest.raises(InputError, match="depths need h, which the file lacks"):
        api.region_series(model, variables="v", depth=20)
    (cube,) = open_cubes([model], ["v"])
    found = as_stored(cube, cube.read_level(depth_m="bottom"))
    np.testing.assert_allclose(found, model.v[:, 0].to_numpy().reshape(12, -1), rtol=1e-6)


def test_the_chooser_offers_the_bottom_and_no_nominal_depths():
    fixed, moving = (
        depths(open_cubes([cube]))[1] for cube in (stored("0"), terrain_following("thickness"))
    )
    assert [row[0] for row in fixed] == ["5", "20", "50", "100", "190", "bottom"]
    assert [row[0] for row in moving] == ["bottom", "5", "10", "20", "30", "50", "100", "200"]
