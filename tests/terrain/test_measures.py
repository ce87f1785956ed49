"""Each measure against a known answer or a plain, slow version."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS, Geod, Transformer

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.grids.blocks import Band, Overview, blocks
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.grids.spacing import ground_spacing
from shelfsea.algorithms.terrain import measures as module
from shelfsea.algorithms.terrain.measures import Measures, Terrain
from shelfsea.algorithms.terrain.scales import Ring, Unit, Window
from shelfsea.tests.rasters import UTM, lon_lat, rough, utm

EVERYTHING = Measures(
    windows=[Window(3, 3), Window(5, 9)],
    bpi_rings=[Ring(4), Ring(40, 10)],
    vrm_windows=[Window(3, 3), Window(35, 35)],
)


def measure(z, measures, frame=None, executor=None):
    return Terrain(Band.of(z, frame or utm(z.shape)), measures).arrays(executor=executor)


def plain_bpi(z, inner, outer, heights, widths, is_square=False):
    rows, columns = np.indices(z.shape)
    result = np.full(z.shape, np.nan)
    for r, c in np.argwhere(~np.isnan(z)):
        y, x = np.abs(rows - r) * heights[r], np.abs(columns - c) * widths[r]
        distance = np.maximum(x, y) if is_square else np.hypot(x, y)
        ring = z[(distance >= inner) & (distance <= outer) & ~np.isnan(z)]
        result[r, c] = z[r, c] - ring.mean(dtype=float) if ring.size else np.nan
    return result


@pytest.mark.parametrize(
    "transform",
    [
        Affine(10, 0, 5e5, 0, -10, 6e6),
        Affine(4, 0, 5e5, 0, -16, 6e6),
        Affine(10, 0, 5e5, 0, 10, 6e6),
        Affine(8, 6, 5e5, 6, -8, 6e6),
    ],
    ids=["square", "oblong", "south up", "rotated"],
)
def test_a_plane_is_a_plane_up_to_its_edges_and_holes(transform):
    frame = Frame(transform, UTM, 40, 50)
    x, y = frame.centres()
    z = 0.375 * (x - 5e5) - 0.5 * (y - 6e6) - 900
    z[np.isnan(rough(z.shape, 0.08))] = np.nan
    found = measure(z, EVERYTHING, frame)
    expected = {"slope": np.degrees(np.arctan(0.625)), "eastness": -0.6, "northness": 0.8}
    expected |= {"rugosity": np.hypot(1, 0.625), "plan_curvature": 0, "max_curvature": 0}
    for name, value in expected.items():
        for band in (name, f"{name}_5x9"):
            np.testing.assert_allclose(found[band], value + 0 * z, 1e-6, 1e-9, err_msg=band)
    assert np.nanmax([found["vrm_3"], found["vrm_35"]]) == 0


def test_flat_ground_is_exactly_flat():
    z = np.where(np.isnan(rough((90, 90), 0.3)), np.nan, -4321.7)
    for name, values in measure(z, EVERYTHING).items():
        flat = 1 if name.startswith("rugosity") else 0
        np.testing.assert_array_equal(values, np.where(np.isnan(z), np.nan, flat), name)


@given(st.integers(2, 12), st.integers(1, 12), st.floats(0, 0.9), st.integers(0, 99))
def test_missing_cells_do_not_spread(rows, columns, gaps, seed):
    z = rough((rows, columns), gaps, seed)
    measures = Measures(bpi_rings=[Ring(99)], vrm_windows=[Window(7, 7)])
    for name, values in measure(z, measures).items():
        np.testing.assert_array_equal(np.isfinite(values), ~np.isnan(z), name)


def test_curvatures_of_a_dome_and_a_ridge():
    y, x = (np.indices((21, 21)) - 10) * 10.0
    dome = measure(np.sqrt(1000**2 - x**2 - y**2) - 1000, Measures())
    for name in ("plan_curvature", "profile_curvature", "max_curvature"):
        np.testing.assert_allclose(dome[name][1:-1, 1:-1], 1 / 1000, rtol=1e-3)
    ridge = measure(np.sqrt(1000**2 - x**2) - 1000, Measures())
    assert ridge["profile_curvature"][5, 3] == pytest.approx(1 / 1000, rel=1e-3)
    assert ridge["plan_curvature"][5, 3] == 0
    assert ridge["max_curvature"][5, 10] == pytest.approx(1 / 1000, rel=1e-3)


def test_roughness_is_the_range_of_the_window():
    z = rough((12, 15), 0.2)
    found = measure(z, Measures(["roughness"], [Window(3, 3), Window(5, 9)]))
    for name, down, across in (("roughness", 1, 1), ("roughness_5x9", 2, 4)):
        for r, c in np.argwhere(~np.isnan(z)):
            window = z[max(r - down, 0) : r + down + 1, max(c - across, 0) : c + across + 1]
            assert found[name][r, c] == np.nanmax(window) - np.nanmin(window)


@given(
    st.sampled_from([(0, 1), (0, 5), (5, 5), (3, 13), (0, 33), (25, 40), (0, 500), (1, 2.5)]),
    st.sampled_from([(45, 9), (7, 40), (70, 12)]),
    st.booleans(),
)
def test_bpi_is_the_cell_minus_the_mean_of_its_ring(radii, shape, is_square):
    z, ones = rough(shape, 0.2), np.ones(shape[0])
    ring = Ring(radii[1], radii[0], is_square=is_square)
    (found,) = measure(z, Measures([], bpi_rings=[ring])).values()
    np.testing.assert_allclose(found, plain_bpi(z, *radii, ones, ones, is_square), atol=1e-5)


@pytest.mark.parametrize("frame", [lon_lat((80, 30), 0.1), utm((80, 30), 625, 2_000)])
def test_bpi_in_km_follows_the_size_of_the_cells(frame):
    z, spacing = rough(frame.shape, 0.1), ground_spacing(frame, "")
    found = measure(z, Measures([], bpi_rings=[Ring(71, 21, Unit.KILOMETRES)]), frame)
    expected = plain_bpi(z, 21_000, 71_000, spacing.height_m, spacing.width_m)
    np.testing.assert_allclose(found["bpi_21_71km"], expected, atol=1e-5)


def test_a_window_in_km_widens_towards_the_pole():
    frame, z = lon_lat((140, 41), 0.5, north=70), np.zeros((140, 41))
    z[:, 20] = 1
    found = measure(z, Measures(["roughness"], [Window(400, 400, Unit.KILOMETRES)]), frame)
    # Half a degree is 19.3 km at the top and 55.7 km at the equator.
    assert found["roughness_400km"].sum(axis=1)[[0, -1]].tolist() == [21, 7]


def test_standardised_bpi_has_mean_0_and_deviation_1():
    z = rough((30, 1100), 0.1)
    plain, standard = (
        measure(z, Measures([], bpi_rings=[Ring(5)], standardise_bpi=on))["bpi_5"] for on in (0, 1)
    )
    np.testing.assert_allclose(standard, (plain - np.nanmean(plain)) / np.nanstd(plain), atol=1e-4)


def test_blocks_and_threads_leave_no_seams(monkeypatch):
    z = rough((300, 530), 0.05)
    z[:256, :256] = np.nan
    frame = lon_lat(z.shape, 0.01)
    whole = measure(z, EVERYTHING, frame)
    with ThreadPoolExecutor(1) as pool:
        for name, values in measure(z, EVERYTHING, frame, pool).items():
            np.testing.assert_array_equal(values, whole[name])
    monkeypatch.setattr(module, "_SMALLEST_BLOCK", 256)
    for name, values in measure(z, EVERYTHING, frame).items():
        np.testing.assert_allclose(values, whole[name], rtol=1e-5, atol=1e-11, err_msg=name)


def test_a_raster_larger_than_memory_is_read_in_small_blocks():
    sizes = []

    def read(block):
        sizes.append([side.stop - side.start for side in block])
        return rough(sizes[-1])

    terrain = Terrain(Band("", utm((200_000, 200_000), 1, 1), read), EVERYTHING)
    next(terrain.blocks())
    assert sizes == [[1064, 1064]]
    with pytest.raises(InputError, match="smaller BPI radii"):
        Terrain(Band("", utm((900_000, 900_000), 0.1, 0.1), read), Measures(bpi_rings=[Ring(4e5)]))


@pytest.mark.parametrize(
    ("crs", "step", "lon", "lat"),
    [("EPSG:4326", 0.001, 3, 60), ("EPSG:3857", 100, 3, 60), ("EPSG:2249", 100, -71.5, 42)],
    ids=["degrees", "Mercator", "feet"],
)
def test_slope_is_over_true_ground_distance(crs, step, lon, lat):
    degrees = CRS(crs).geodetic_crs
    x, y = Transformer.from_crs(degrees, crs, always_xy=True).transform(lon, lat)
    frame = Frame(Affine(step, 0, x, 0, -step, y), crs, 9, 9)
    lons, lats = Transformer.from_crs(crs, degrees, always_xy=True).transform(*frame.centres())
    metres = Geod(ellps="WGS84").inv(lons, lats, 0 * lons + lon - 0.1, 0 * lats + lat + 0.05)[2]
    slope = measure(-0.1 * metres, Measures(["slope"]), frame)["slope"]
    np.testing.assert_allclose(slope[1:-1, 1:-1], np.degrees(np.arctan(0.1)), rtol=1e-3)


def test_an_overview_is_every_nth_cell():
    z = rough((50, 70))
    overview = Overview(utm(z.shape), most_across=24)
    for block in blocks(utm(z.shape), 16):
        overview.add(block, z[block])
    np.testing.assert_array_equal(overview.image, z[::3, ::3])
