import numpy as np
import pytest
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea.algorithms.indices import gyre
from shelfsea.algorithms.indices.flow import Flow
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.indices.synthetic import (
    RADIUS_M,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
    turned,
)
from shelfsea.tests.support import bands_of, qgis_process, table_of

EDGES_M = np.array([0.0, 500, 1500, 2500, 4000])
X = Y = np.arange(-7.875, 8, 0.25)
SCALE_DEGREES = 2.5
PEAK_SV = np.array([30.0, 20, 5])
TIME = months(1)[:3]
# Over the area in which a Gaussian of this peak passes 7.5 Sv, this is its mean.
STRENGTH = [*((PEAK_SV - 7.5) / np.log(PEAK_SV / 7.5))[:2], np.nan]


def gaussian_gyre():
    """The stream function in Sv of an anticlockwise gyre, and its u and v if 2000 m deep."""
    x, y = np.meshgrid(X, Y)
    stream = -per_step(PEAK_SV) * np.exp(-(x**2 + y**2) / SCALE_DEGREES**2)
    per_degree = -2 / SCALE_DEGREES**2 * stream[:, None] * 1e6 / 2000 / np.radians(RADIUS_M)
    return stream, -y * per_degree, x * per_degree / np.cos(np.radians(y))


@pytest.mark.parametrize(
    "kind",
    ["velocity", "cm/s", "mass", "depth-summed", "stream", "reversed", "north", "transposed"],
)
def test_every_kind_of_input_gives_the_analytic_strength(run, tmp_path, kind):
    stream, u, v = gaussian_gyre()
    lon, lat, angle = turned(X, Y, 20)
    grid = {"lon": lon, "lat": lat}
    deep = {**grid, "edges": EDGES_M}
    width_m = np.radians(0.25) * RADIUS_M * np.cos(np.radians(Y))[:, None]
    mass = 1025 * v * width_m * np.diff(EDGES_M)[:, None, None]
    east, north = u * np.cos(angle) - v * np.sin(angle), u * np.sin(angle) + v * np.cos(angle)
    cubes = {
        "velocity": [field("vo", v, TIME, "m s-1", **deep)],
        "cm/s": [field("VVEL", 100 * v, TIME, "centimeter/s", **deep)],
        "mass": [field("vmo", mass, TIME, "kg s-1", **deep)],
        "depth-summed": [field("v", 2000 * v[:, 0], TIME, "m2/s", **grid)],
        "stream": [field("msftbarot", 1.025e9 * stream, TIME, "kg s-1", **grid)],
        "reversed": [field("BSF", -stream, TIME, "Sv", **grid)],
        "north": [
            field("uo", east, TIME, "m/s", **deep, long_name="Eastward velocity"),
            field("vo", north, TIME, "m/s", **deep, long_name="Northward velocity"),
        ],
        "transposed": [field("vo", v, TIME, "m/s", **deep).transpose("i", "j", ...)],
    }[kind]
    out = run("gyreindex", INPUT=save(tmp_path / "m", *cubes), REVERSE=kind == "reversed")
    # The gyre's rim is drawn in whole cells.
    np.testing.assert_allclose(series(out).gyre, STRENGTH, rtol=0.015)


def regular(lat, sign=1):
    v = gaussian_gyre()[2] * np.cos(np.radians(Y))[:, None] / np.cos(np.radians(lat + Y))[:, None]
    return field("vo", sign * v, TIME, "m/s", X - 30, lat + Y, EDGES_M)


def test_the_map_and_the_outline(tmp_path):
    out = qgis_process(
        "gyreindex",
        INPUT=save(tmp_path / "m", regular(55)),
        OUTPUT=tmp_path / "g.csv",
        OUTPUT_STREAM=tmp_path / "g.tif",
        OUTPUT_OUTLINE=tmp_path / "g.gpkg",
        OUTPUT_REPORT=tmp_path / "g.html",
    )
    image = bands_of(out["OUTPUT_STREAM"])["stream_function"]
    np.testing.assert_allclose(image[::-1], gaussian_gyre()[0].mean(axis=0), atol=0.1)
    disc_km2 = (
        np.pi * (SCALE_DEGREES * 111.2) ** 2 * np.log(PEAK_SV.mean() / 7.5) * np.cos(np.radians(55))
    )
    assert table_of(out["OUTPUT_OUTLINE"]).area_km2[0] == pytest.approx(disc_km2, rel=0.04)


@pytest.mark.parametrize(("lat", "sign", "is_cyclonic"), [(-55, -1, True), (55, -1, False)])
def test_only_cyclonic_gyres_count(run, tmp_path, lat, sign, is_cyclonic):
    files = save(tmp_path / "m", regular(lat, sign))
    out = run("gyreindex", INPUT=files, OUTPUT_OUTLINE="memory:", OUTPUT_REPORT=tmp_path / "g.html")
    expected = STRENGTH if is_cyclonic else np.nan
    np.testing.assert_allclose(series(out).gyre.astype(float), expected, rtol=0.015)
    assert out["OUTPUT_OUTLINE"].featureCount() == is_cyclonic


@pytest.mark.parametrize("land", [np.nan, 0])
@pytest.mark.parametrize("repeats", [0, 2])
def test_a_global_sum_starts_at_the_continent(run, tmp_path, land, repeats):
    """Past an island and the grid's seam, and not from the ocean beyond the continent."""
    lon, lat = np.meshgrid(np.arange(-38.0, 322 + 4 * repeats, 4), np.arange(2.0, 80, 4))
    lat = lat + 0.3 * np.sin(np.radians(lon))
    east = (lon + 180) % 360 - 180
    is_continent = (east > 0) & (east < 60)
    is_island = (np.abs(east + 20) < 7) & (lat > 48) & (lat < 60)
    transport = np.where(is_continent | is_island, land, 1)
    files = save(tmp_path / "m", field("vmo", transport, TIME, "Sv", lon, lat))
    # Twelve cells lie east of the one at 50°W, and four of them are the island.
    spot = polygons(tmp_path / "r.json", spot=(-51, 53, -49, 55))
    assert series(run("gyreindex", INPUT=files, REGIONS=spot)).gyre[0] == pytest.approx(8.5)
    assert 7.5 < series(run("gyreindex", INPUT=files)).gyre[0] < 17


def test_refusals(run, tmp_path):
    lon, lat, _ = turned(X, Y, 20)
    north = field("vo", 1, TIME, "m/s", lon, lat, EDGES_M, long_name="Northward velocity")
    for name, cube, message in [
        ("a", north, "eastward velocity too"),
        ("b", field("vo", 1, TIME, "m/s"), "no levels at fixed depths"),
        ("c", field("vo", 1, TIME, "cubits", edges=EDGES_M), '"cubits", where m/s'),
        ("d", field("sst", 1, TIME), "set V to one of: sst"),
    ]:
        with pytest.raises(QgsProcessingException, match=message):
            run("gyreindex", INPUT=save(tmp_path / name, cube))


def test_nemo_equals_a_sum_with_its_own_cell_widths(run, data):
    folder = data / "nemo_uv"
    cube = open_cubes([folder], ["vo"])[0]
    with xr.open_dataset(folder / "coordinates.nc", decode_times=False) as grid:
        width = grid.e1v.values[0]
    with xr.open_dataset(cube.pieces[0].path) as dataset:
        v, depth = dataset.vo.fillna(0).values[0], dataset.depthv.values
    edges = np.minimum([0, *(depth[1:] + depth[:-1]) / 2, 6000], 2000)
    through = np.tensordot(np.diff(edges), v, 1) * width / 1e6
    expected = -(np.cumsum(through[:, ::-1], axis=1)[:, ::-1] - through / 2)
    ((_, stream),) = gyre.summed_stream([Flow.of(cube)], np.arange(len(cube.grid)))
    # Ours starts afresh at each coast of the continent, which matters behind a few peninsulas.
    assert np.nanquantile(np.abs(stream[0] - expected.ravel()), 0.9) < 0.1
    strong = (expected < -7.5) & (v[0] != 0)
    strength = np.average(-expected[strong], weights=cube.grid.area_km2[strong.ravel()])
    assert series(run("gyreindex", INPUT=[folder])).gyre[0] == pytest.approx(strength, rel=0.01)
