import numpy as np
import pytest
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea.algorithms.indices.flow import Flow
from shelfsea.algorithms.indices.inflow import nutrient_inflow
from shelfsea.algorithms.indices.regions import Regions
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.indices.channel import BOX, TIME, channel, eastward, southward
from shelfsea.tests.indices.synthetic import (
    EDGES_M,
    RADIUS_M,
    field,
    months,
    polygons,
    save,
    series,
    turned,
)
from shelfsea.tests.support import qgis_process

DEGREE_M = np.radians(RADIUS_M)
PROFILE_SUM = np.array([10 * 1 + 10 * 2, 10 * 1 + 20 * 2 + 40 * 3 + 30 * 4])


def through(lon, lat):
    """The flux over the box's side at a longitude, and over that at a latitude."""
    sides = eastward(lon) * (lon + 40) + southward(lat) * 15 * np.cos(np.radians(lat))
    return sides * 4 * DEGREE_M * PROFILE_SUM


@pytest.mark.parametrize(
    "shifts",
    [[(0.5, 0), (0, 0.5)], [(-0.5, 0), (0, -0.5)], [(0, 0)] * 2, [(0.5, 0.5)] * 2],
    ids=["C grid", "C grid west and south", "co-located", "B grid"],
)
def test_inflow_and_net_flux_on_every_staggering(run, tmp_path, shifts):
    given = {
        "INPUT": save(tmp_path / "m", *channel(*shifts)),
        "REGIONS": polygons(tmp_path / "r.json", box=BOX),
    }
    inflow, net = (series(run("nutrientinflow", **given, FLUX=flux)).inflow for flux in (0, 1))
    np.testing.assert_allclose(inflow, through(-27, 56), rtol=2e-4)
    np.testing.assert_allclose(net, through(-27, 56) - through(-23, 52), rtol=2e-3)


def test_mass_transports_and_a_fixed_depth(tmp_path):
    nutrient, u, v, _ = channel()
    area = 1025 * DEGREE_M * np.diff(EDGES_M)[:, None, None]
    umo, vmo = u.rename(uo="umo"), v.rename(vo="vmo")
    umo["umo"] = (umo.umo * area).assign_attrs(units="kg s-1")
    vmo["vmo"] = (vmo.vmo * area * np.cos(np.radians(v.lat))).assign_attrs(units="kg s-1")
    out = qgis_process(
        "nutrientinflow",
        INPUT=save(tmp_path / "m", nutrient.rename(no3="dfe"), umo, vmo),
        REGIONS=polygons(tmp_path / "r.json", box=BOX),
        DEPTH_MAX=100,
        OUTPUT=tmp_path / "i.csv",
        OUTPUT_REPORT=tmp_path / "i.html",
    )
    np.testing.assert_allclose(series(out).inflow, through(-27, 56)[1], rtol=1e-5)


@pytest.mark.parametrize("land", [np.nan, 0])
def test_land_closes_an_edge_and_an_empty_step_is_a_gap(run, tmp_path, land):
    nutrient, u, v, mixed = channel((0, 0), (0, 0))
    nutrient["no3"] = nutrient.no3.where(nutrient.lon > -27, land)
    u.uo[1] = np.nan
    files = save(tmp_path / "m", nutrient, u, v, mixed)
    table = series(run("nutrientinflow", INPUT=files, REGIONS=polygons(tmp_path / "r.json", a=BOX)))
    # The nutrient is 0 at 40°W, which leaves only the flux over the northern side.
    north = through(-40, 56)[0]
    np.testing.assert_allclose(table.inflow, [north, np.nan], rtol=2e-4)


@pytest.mark.parametrize("is_geographic", [False, True])
def test_a_turned_grid(tmp_path, is_geographic):
    axis = np.arange(-0.95, 1, 0.1)
    lon, lat, angle = turned(axis, axis, 40)
    u, v = (np.cos(angle), np.sin(angle)) if is_geographic else (1, 0)
    grid = {"lon": lon, "lat": lat, "edges": EDGES_M}
    files = save(
        tmp_path / "m",
        field("no3", 2, TIME, **grid),
        field("uo", u, TIME, "m/s", **grid, long_name="eastward" if is_geographic else ""),
        field("vo", v, TIME, "m/s", **grid),
    )
    nutrient, *flows = open_cubes(files, ["no3", "uo", "vo"])
    cells = np.arange(400).reshape(20, 20)
    regions = Regions.of(nutrient.grid, {"part": cells[5:15, 3:8].ravel(), "all": cells.ravel()})
    inflow = nutrient_inflow(nutrient, [Flow.of(cube) for cube in flows], 50, regions)
    np.testing.assert_allclose(inflow.values[0], 2 * 50 * DEGREE_M * np.array([1, 2]), rtol=2e-3)


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        (lambda u: u, {"U": "vo", "V": "uo"}, "not swapped"),
        (lambda u: u.isel(lon=slice(None, None, 2)), {}, "does not lie on the cells"),
        (lambda u: u.isel(lev=[0, 1]), {}, "different levels"),
        (lambda u: u.assign_coords(time=months(1, 1990)[:2]), {}, "no time in common"),
        (lambda u: u, {"NUTRIENT": "po4"}, "no variable po4"),
    ],
)
def test_refusals(run, tmp_path, change, parameters, message):
    nutrient, u, *others = channel()
    files = save(tmp_path / "m", nutrient, change(u), *others)
    regions = polygons(tmp_path / "r.json", box=BOX)
    with pytest.raises(QgsProcessingException, match=message):
        run("nutrientinflow", INPUT=files, REGIONS=regions, **parameters)


def test_nemo_equals_a_sum_with_its_own_cell_widths(run, data, tmp_path):
    folder = data / "nemo_uv"
    flows = [next(folder.glob(f"*{letter}.nc")) for letter in "UV"]
    with xr.open_dataset(folder / "coordinates.nc", decode_times=False) as grid:
        names = "glamt", "gphit", "e2u", "e1v"
        lon, lat, u_width, v_width = (grid[name].values[0] for name in names)
    with xr.open_dataset(flows[0]) as x_file, xr.open_dataset(flows[1]) as y_file:
        u, v = x_file.uo.fillna(0).values[0], y_file.vo.fillna(0).values[0]
        depth, time = x_file.depthu.values, x_file.time_counter.values
    nutrient = field("no3", 1, time, lon=lon, lat=lat, edges=np.arange(76.0))
    nutrient = nutrient.drop_vars("lev_bnds").assign_coords(lev=("lev", depth, {"units": "m"}))
    table = series(
        run(
            "nutrientinflow",
            INPUT=[*flows, *save(tmp_path / "m", nutrient)],
            REGIONS=polygons(tmp_path / "r.json", box=(-20, 55, 2, 68)),
            DEPTH_MAX=300,
        )
    )
    inside = ((lon > -20) & (lon < 2) & (lat > 55) & (lat < 68)).astype(int)
    inward = [
        (u * u_width)[..., :-1] * np.diff(inside, axis=1),
        (v * v_width)[:, :-1] * np.diff(inside, axis=0),
    ]
    thickness = np.diff(np.minimum([0, *(depth[1:] + depth[:-1]) / 2, 6000], 300))
    expected = sum(thickness @ np.maximum(flux, 0).sum(axis=(1, 2)) for flux in inward)
    assert table.inflow.tolist() == pytest.approx([expected], rel=1e-3)
