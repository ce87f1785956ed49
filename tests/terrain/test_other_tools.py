"""`terrain` against the stored results of Benthic Terrain Modeler and MultiscaleDTM."""

import numpy as np
import pandas as pd
import pytest
import rasterio
from affine import Affine
from numpy.lib.stride_tricks import sliding_window_view
from rasterio.warp import Resampling, reproject
from scipy import ndimage

from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.io.rasters import frame_of, read_bands
from shelfsea.tests.rasters import save_raster
from shelfsea.tests.support import bands_of, qgis_process

INSIDE = np.s_[1:-1, 1:-1]


def values_of(path):
    with rasterio.open(path) as dataset:
        return read_bands(dataset, [1])[0].astype(float)


def around(z, shape=(3, 3)):
    margins = [(side // 2, side // 2) for side in shape]
    return sliding_window_view(np.pad(z, margins, constant_values=np.nan), shape)


def vrm_from_side_means(windows, cell, shape):
    """Horn's formula as the other tools apply it: the weighted means of opposite sides."""
    weights = np.array([1, 2, 1])
    with np.errstate(invalid="ignore"):
        west, east, north, south = (
            np.nansum(side * weights, -1) / (np.isfinite(side) * weights).sum(-1)
            for side in (windows[..., 0], windows[..., 2], windows[..., 0, :], windows[..., 2, :])
        )
    normals = np.array([east - west, south - north, np.full(east.shape, 2 * cell)])
    normals /= np.linalg.norm(normals, axis=0)
    return 1 - np.linalg.norm([np.nanmean(around(n, shape), (2, 3)) for n in normals], axis=0)


def resampled(values, source, target):
    result = np.full(target.shape, np.nan, np.float32)
    places = {"src_transform": source.transform, "dst_transform": target.transform}
    places |= {"src_crs": source.crs, "dst_crs": target.crs, "src_nodata": np.nan}
    return reproject(values, result, resampling=Resampling.cubic, XSCALE=1, YSCALE=1, **places)[0]


def test_benthic_terrain_modeler(data, tmp_path):
    folder = data / "btm"
    settings = {"BPI_RADII": "10-30,5-10", "VRM_SIZES": "3", "OUTPUT": tmp_path / "terrain.tif"}
    found = bands_of(
        qgis_process("terrain", INPUT=folder / "bathy5m_clip.tif", **settings)["OUTPUT"]
    )
    slope = values_of(folder / "slope.tif")
    np.testing.assert_allclose(found["slope"][INSIDE], slope[INSIDE], atol=1e-5)
    for band, name in (("bpi_10_30", "broad_bpi.tif"), ("bpi_5_10", "fine_bpi.tif")):
        np.testing.assert_array_equal(np.trunc(found[band] + 0.5), values_of(folder / name))
    assert found["rugosity"][INSIDE].mean(dtype=float) == pytest.approx(1.00424223, abs=1e-8)

    # BTM fills the cells beyond the edge with the centre's value. Further in, the two agree.
    z = values_of(folder / "bathy5m_clip.tif")
    filled = np.where(np.isnan(around(z)), z[..., None, None], around(z))
    theirs = vrm_from_side_means(filled, 5.001323, (3, 3))
    assert theirs[INSIDE].mean() == pytest.approx(0.000626285, abs=1e-9)
    np.testing.assert_allclose(found["vrm_3"][2:-2, 2:-2], theirs[2:-2, 2:-2], atol=1e-8)


def test_multiscaledtm(run, data):
    folder = data / "multiscaledtm"
    source = folder / "input_volcano_with_holes.tif"
    sizes = {"WINDOW_SIZES": "5x7", "VRM_SIZES": "5x7", "BPI_RADII": "1-2", "BPI_SHAPE": 1}
    found, z = bands_of(run("terrain", INPUT=source, **sizes)["OUTPUT"]), values_of(source)
    theirs = {
        name: column.to_numpy().reshape(z.shape) + 0 * z
        for table in ("qmetrics", "tpi", "vrm")
        for name, column in pd.read_csv(folder / f"{table}.csv", skip_blank_lines=False).items()
    }
    for band, name, tolerance in [
        ("slope_5x7", "qslope", 1e-5),
        ("eastness_5x7", "qeastness", 1e-6),
        ("northness_5x7", "qnorthness", 1e-6),
        ("plan_curvature_5x7", "planc", 1e-8),
        ("profile_curvature_5x7", "profc", 1e-8),
        ("max_curvature_5x7", "maxc", 1e-8),
        ("bpi_1_2", "tpi", 1e-6),
    ]:
        np.testing.assert_allclose(found[band], theirs[name], atol=tolerance, err_msg=band)

    # Their VRM differs only beside gaps, and wholly by how the slope is found there.
    their_way = vrm_from_side_means(around(z), 10, (5, 7)) + 0 * z
    np.testing.assert_allclose(their_way, theirs["vrm"], atol=1e-12)
    is_clear = ndimage.minimum_filter(np.isfinite(z), (7, 9), mode="constant")
    assert is_clear.any()
    np.testing.assert_allclose(found["vrm_5x7"][is_clear], theirs["vrm"][is_clear], atol=1e-8)


@pytest.mark.parametrize(("smoothing", "tolerance"), [(0, 0.03), (3, 0.001)])
def test_the_celtic_sea_has_the_same_slopes_reprojected(run, data, tmp_path, smoothing, tolerance):
    """Any resampling changes relief of a single cell, so a smoothed sea must agree more closely."""
    with rasterio.open(data / "bathymetry" / "celt.tif") as dataset:
        frame, z = frame_of(dataset), ndimage.gaussian_filter(dataset.read(1), smoothing)
    source = save_raster(tmp_path / "degrees.tif", z, frame, nodata=np.nan)
    # Cells of the same size on the ground as one minute has at 51°N.
    other = Frame(Affine(1170, 0, 190_000, 0, -1854, 6_110_000), "EPSG:32630", 500, 470)
    projected = save_raster(tmp_path / "utm.tif", resampled(z, frame, other), other)
    here, there = (
        bands_of(run("terrain", INPUT=path, MEASURES=[0])["OUTPUT"])["slope"]
        for path in (source, projected)
    )
    back = resampled(there, other, frame)
    here, back = here[8:-8, 8:-8].ravel(), back[8:-8, 8:-8].ravel()
    assert back.mean() == pytest.approx(here.mean(), rel=tolerance)
    assert np.corrcoef(here, back)[0, 1] > 1 - tolerance
