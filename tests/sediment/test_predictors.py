"""Naming predictor rasters and reading them on another grid."""

import numpy as np
import pytest
import rasterio
from affine import Affine
from rasterio.warp import Resampling, reproject

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.grids.spacing import cell_size
from shelfsea.algorithms.io.predictors import (
    PredictorBand,
    bands_of,
    finest,
    match,
    read_at,
    read_block,
)
from shelfsea.algorithms.io.rasters import Raster
from shelfsea.algorithms.sediment.places import Places

NOISE = np.random.default_rng(0).random((40, 600), np.float32)


def whole(bands, grid):
    return read_block(bands, grid, slice(0, grid.rows), slice(0, grid.columns))


def test_on_its_own_grid_a_raster_is_read_exactly(save):
    bands = bands_of(str(save("a.tif", NOISE)))
    np.testing.assert_array_equal(whole(bands, bands[0].frame)[0], NOISE)


def test_bilinear_skips_nodata_as_gdal_does(save):
    path = save("a.tif", np.where(NOISE < 0.1, np.float32(-9999), NOISE), nodata=-9999)
    grid = Frame(Affine(31, 0, 5.5003e5, 0, -31, 6e6 + 207), "EPSG:32631", 150, 340)
    theirs = np.empty(grid.shape, np.float32)
    with rasterio.open(path) as dataset:
        target = {"dst_transform": grid.transform, "dst_crs": grid.crs, "dst_nodata": np.nan}
        reproject(rasterio.band(dataset, 1), theirs, resampling=Resampling.bilinear, **target)
    assert 0.1 < np.isnan(theirs).mean() < 0.5
    np.testing.assert_allclose(whole(bands_of(str(path)), grid)[0], theirs, atol=1e-5)


def test_another_crs_and_longitudes_from_0_to_360(save):
    transform = Affine(0.01, 0, 355, 0, -0.01, 54.3)
    longitudes = np.tile(-5 + 0.01 * (np.arange(400) + 0.5), (100, 1))
    bands = bands_of(str(save("lon.tif", longitudes, crs="EPSG:4326", transform=transform)))
    # The middle of UTM zone 30 is 3° W.
    found = read_at(bands, Places(np.array([5e5, 9e5]), np.array([5.98e6] * 2), "EPSG:32630"))
    np.testing.assert_allclose(found, [[-3, np.nan]], atol=1e-5)


def test_undeclared_fill_values_do_not_leak_into_their_neighbours(save):
    bands = bands_of(str(save("a.tif", np.where(NOISE < 0.2, -3.4e38, 7).astype("f4"))))
    found = whole(bands, bands[0].frame.rescaled(0.4, (50, 50)))
    assert np.unique(found[~np.isnan(found)]).tolist() == [7]


def test_a_colour_table_makes_a_raster_categorical_and_it_is_not_interpolated(save):
    path = save("a.tif", np.where(NOISE < 0.5, 10, 90).astype("u1"))
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, {10: (1, 2, 3), 90: (4, 5, 6)})
    bands = bands_of(str(path))
    assert np.unique(whole(bands, bands[0].frame.rescaled(0.4, (50, 50)))).tolist() == [10, 90]


def test_names(save):
    def names(path, **options):
        return [band.name for band in bands_of(Raster("", str(path), **options))]

    single = save("depth.tif", NOISE, descriptions=["elevation"])
    stack = save("t.tif", np.array([NOISE] * 3), descriptions=["slope", "", ""])
    assert (names(single), names(single, is_temporary=True)) == (["depth"], ["elevation"])
    assert names(stack) == ["t:slope", "t:2", "t:3"]
    assert names(stack, is_temporary=True)[0] == "slope"


def test_matching_is_by_name_and_never_guesses():
    def matched(names, *given):
        return [
            b.name
            for b in match(names, [PredictorBand(n, n.split(":")[0], 1, None) for n in given])
        ]

    assert matched(["a", "slope"], "t:vrm", "t:slope", "a") == ["a", "t:slope"]
    for names, given_names, words in (
        (["a", "b"], ["a"], "Missing: b"),
        (["a"], ["a", "c"], "Not in the model: c"),
        (["summer:spm"], ["winter:spm"], "Missing: summer:spm"),
        (["spm"], ["summer:spm", "winter:spm"], "Missing: spm"),
        (["a"], ["a", "a"], "More than one"),
    ):
        with pytest.raises(InputError, match=words):
            matched(names, *given_names)


def test_the_finest_grid_is_judged_on_the_ground():
    degrees = Frame(Affine(0.01, 0, 0, 0, -0.01, 60.05), "EPSG:4326", 10, 10)
    metres = Frame(Affine(500, 0, 5e5, 0, -500, 6e6), "EPSG:32631", 10, 10)
    assert cell_size(degrees).area_km2[5] == pytest.approx(1.1141 * 0.558, rel=1e-3)
    assert (
        finest([PredictorBand("a", "", 1, degrees), PredictorBand("b", "", 1, metres)]).name == "b"
    )
