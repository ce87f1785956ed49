"""Variables on different grids are averaged onto the coarsest one."""

import numpy as np
import pytest
import xarray as xr
from qgis.core import QgsProcessingFeedback

from shelfsea import api
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.grids.layouts import curvilinear_grid, mesh_grid, rectilinear_grid
from shelfsea.algorithms.grids.regridding import overlaps_km2
from shelfsea.tests.indices.channel import BOX, MIXED_M, TIME, channel
from shelfsea.tests.indices.synthetic import EDGES_M, field, months, polygons, save, turned
from shelfsea.tests.support import bands_of, click
from shelfsea.tests.synthetic import dataset_of, smooth_field
from shelfsea.ui.explore.cube import CubeExplorer

FINE = dataset_of({"chl": smooth_field(90, (24, 30), (4, 4), 1) + 5}, middle=55.0)
FINE.chl[:, :4, :7] = 0
AREA = np.cos(np.radians(FINE.lat)) * (FINE.chl[0] != 0)


def block_means(array):
    return array.coarsen(lat=3, lon=3).mean()


AVERAGED = (block_means(FINE.chl * AREA) / block_means(AREA)).where(block_means(AREA > 0) > 0.5)
# The model both follows and leads chl by a step, so that each has the other as a driver.
MODEL = (
    AVERAGED.shift(time=1).fillna(5)
    + AVERAGED.shift(time=-1).fillna(5)
    + 0.3 * smooth_field(90, (8, 10), seed=2)
)
ON_ONE_GRID = (
    xr.Dataset({"chl": AVERAGED, "o2": MODEL}).drop_vars("time").assign_coords(time=FINE.time)
)


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "two", FINE, ON_ONE_GRID[["o2"]])


def test_lengths_are_those_of_the_averaged_variable(run, tmp_path, files):
    feedback = QgsProcessingFeedback()
    found = bands_of(run("lengthscales", feedback, INPUT=files)["OUTPUT"])
    expected = bands_of(run("lengthscales", INPUT=save(tmp_path / "one", ON_ONE_GRID))["OUTPUT"])
    for name, band in expected.items():
        np.testing.assert_allclose(found[name], band, rtol=1e-3)
    assert "The coarsest is that of o2" in feedback.textLog()


@pytest.mark.parametrize("coarsen", [1, 2])
def test_a_causal_map_lies_on_the_coarsest_grid_whichever_is_the_target(files, coarsen):
    for target in ("o2", "chl"):
        found, expected = (
            api.causal_map(cubes, target=target, coarsen=coarsen, anomaly="trend").strength
            for cubes in (files, ON_ONE_GRID)
        )
        assert expected[0].median() > 0.4
        xr.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_mask_applies_to_the_common_grid(tmp_path, files):
    mask = polygons(tmp_path / "m.geojson", part=(10.5, 54, 12.1, 55.5))
    found, expected = (api.anomalies(c, mask=mask).anomalies for c in (files, ON_ONE_GRID))
    np.testing.assert_allclose(found.chl, expected.chl, atol=1e-3)
    inside = (found.lon > 10.5) & (found.lon < 12.1) & (found.lat < 55.5) & (found.lat > 54)
    assert found.chl[0].count() == found.chl[0].where(inside).count() == inside.sum()


def test_grids_without_a_common_area_are_sorted_into_sets():
    far = dataset_of({"a": smooth_field(), "b": smooth_field()}, west=-40.0)
    with pytest.raises(InputError, match=r"no area in common.* sets: a, b; chl"):
        api.regions([far, FINE])


def test_the_indices_average_a_variable_on_another_grid(tmp_path):
    lon, lat = np.arange(-30, -20, 0.25) + 0.125, np.arange(50, 58, 0.25) + 0.125
    ripple = 3 * (-1.0) ** np.arange(len(lon))
    mixed = field("mlotst", MIXED_M[:, None, None] + ripple, TIME, "m", lon, lat)
    settings = {"regions": polygons(tmp_path / "b.geojson", box=BOX), "period": "monthly"}
    found, expected = (
        api.nutrient_inflow([*channel()[:3], last], **settings).table
        for last in (mixed, channel()[3])
    )
    assert found.iloc[:, -1].tolist() == pytest.approx(expected.iloc[:, -1].tolist(), rel=1e-5)

    salt = field("so", 34 + np.arange(5)[:, None, None] / 4, months(1), "psu", edges=EDGES_M)
    fine = field("thetao", 10 + ripple, months(1), "degC", lon, lat, EDGES_M)
    even = field("thetao", 10, months(1), "degC", edges=EDGES_M)
    for depth in (60, "bottom"):
        maps = [api.stratification([heat, salt], depth=depth).map for heat in (fine, even)]
        xr.testing.assert_allclose(*maps, atol=1e-5)


def fine_grids():
    lon, lat, _ = turned(np.arange(-9, 9, 0.2), np.arange(-9, 9, 0.2), 30, 180, 50)
    scattered = np.mgrid[172:188:0.2, 45:55:0.13].reshape(2, -1).T
    scattered += np.random.default_rng(0).uniform(-0.04, 0.04, scattered.shape)
    boxes = rectilinear_grid(np.arange(170.1, 190, 0.3), np.arange(56, 44, -0.35))
    return [boxes, curvilinear_grid(lon, lat), mesh_grid(*scattered.T)]


@pytest.mark.parametrize("fine", fine_grids())
@pytest.mark.parametrize("turn", [0, 20])
def test_overlaps_across_the_date_line_fill_each_cell_and_centre_on_it(fine, turn):
    axis = np.arange(-2, 2.1, 1.0)
    coarse = rectilinear_grid(180 + axis, 50 - axis)
    if turn:
        coarse = curvilinear_grid(*turned(axis, axis, turn, 180, 50)[:2])
    overlaps = overlaps_km2(coarse, fine)
    areas = overlaps.sum(axis=1)
    np.testing.assert_allclose(areas, coarse.area_km2, rtol=0.06 if len(fine.shape) == 1 else 0.04)
    offsets = np.linalg.norm(overlaps @ fine.positions / areas[:, None] - coarse.positions, axis=1)
    assert offsets.max() < 0.04 * coarse.spacing_km()
    np.testing.assert_allclose(overlaps_km2(fine, coarse).T.toarray(), overlaps.toarray())


def test_a_click_gives_the_length_on_the_common_grid_at_the_bottom(run, tmp_path):
    deep = xr.concat([FINE.shift(lon=9, fill_value=5), FINE], xr.Variable("depth", [1.0, 9]))
    files = save(tmp_path / "two", deep, ON_ONE_GRID[["o2"]])
    settings = {"THRESHOLDS": "0.6", "DEPTH": "bottom", "OUTPUT": tmp_path / "l.tif"}
    run("lengthscales", INPUT=files, VARIABLES="chl,o2", **settings)
    expected = api.length_scales(ON_ONE_GRID, thresholds=0.6).lengths[0, 0, 4, 5]
    caption = click(CubeExplorer(), tmp_path / "l.tif", float(expected.lon), float(expected.lat))
    assert caption.endswith(f": {float(expected):.1f} km at 0.6.")
