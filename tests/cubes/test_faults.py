"""Values that a file itself marks as bad, and files that cannot be read."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.progress import Progress
from shelfsea.tests.synthetic import dataset_of, save

VALUES = np.arange(8 * 4 * 5).reshape(8, 4, 5) / 10
FRAME = Frame(Affine(0.1, 0, 9.95, 0, -0.1, 0.2), "EPSG:4326", 4, 5)
BANDS = {f"2001-01-0{day}": image for day, image in enumerate(VALUES, 1)}
PACKED = {"dtype": "i2", "scale_factor": 0.1, "add_offset": 5.0, "_FillValue": -32768}
REVERSED = PACKED | {"scale_factor": -0.1}


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize(
    ("attributes", "encoding", "low", "high"),
    [
        ({"valid_range": np.float32([0.3, 12.1])}, {}, 0.3, 12.1),
        ({"valid_min": np.float32(0.3)}, {"dtype": "f4"}, 0.3, 99),
        ({"valid_min": np.int16(-47), "valid_max": np.int16(71)}, PACKED, 0.3, 12.1),
        ({"valid_range": np.int16([-71, 47])}, REVERSED, 0.3, 12.1),
        ({"valid_range": np.float32([0.3, 12.1])}, PACKED, 0.3, 12.1),
        ({"valid_range": np.int16([-47, 7])}, {}, 0, 99),
        ({"valid_range": "0 to 5"}, {}, 0, 99),
    ],
)
def test_values_outside_the_valid_range_are_missing(
    tmp_path, engine, attributes, encoding, low, high
):
    dataset, log = dataset_of({"v": VALUES}), []
    dataset.v.attrs.update(attributes)
    path = save(dataset, tmp_path / "v.nc", engine, encoding={"v": encoding})
    (cube,) = open_cubes([path], progress=Progress(inform=log.append))
    expected = np.where((low <= VALUES) & (high >= VALUES), VALUES, np.nan)
    np.testing.assert_allclose(cube.read_level().reshape(VALUES.shape), expected, atol=1e-5)
    assert any("valid range" in line for line in log) == (low > 0)


@pytest.mark.parametrize("suffix", [".nc", ".tif"])
@pytest.mark.parametrize(("lowest", "is_gap"), [(-9999, True), (-32768, True), (-9998.5, False)])
def test_an_undeclared_fill_value_is_a_gap(tmp_path, suffix, lowest, is_gap):
    values, path = np.where(VALUES % 3 == 0, lowest, VALUES), tmp_path / f"v{suffix}"
    if suffix == ".nc":
        save(dataset_of({"v": values}), path)
    else:
        write_raster(path, FRAME, dict(zip(BANDS, values, strict=True)))
    expected = np.where((values == lowest) & is_gap, np.nan, values)
    np.testing.assert_allclose(open_cubes([path])[0].read_level().ravel(), expected.ravel(), 1e-6)


def test_two_kinds_of_undeclared_fill_value_are_both_gaps(tmp_path):
    values = VALUES.copy()
    values[:, 0, 0], values[2, 1] = 1e20, -9999
    (cube,) = open_cubes([save(dataset_of({"v": values}), tmp_path / "v.nc")])
    assert np.isnan(cube.read_level().ravel()).tolist() == (values != VALUES).ravel().tolist()


def test_cdf_5_is_refused_as_what_it_is(tmp_path):
    (path := tmp_path / "v.nc").write_bytes(b"CDF\x05" + bytes(44))
    with pytest.raises(InputError, match=r"v\.nc is in NetCDF's CDF-5 format.*nccopy"):
        open_cubes([path])


def test_a_local_crs_is_as_good_as_none(tmp_path):
    write_raster(tmp_path / "v.tif", replace(FRAME, crs='LOCAL_CS["?",UNIT["metre",1]]'), BANDS)
    with pytest.raises(InputError, match=r"v\.tif has no coordinate reference system"):
        open_cubes([tmp_path / "v.tif"])


@pytest.fixture(scope="module", params=["h5netcdf", "scipy", "tif"])
def whole(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    if request.param != "tif":
        return save(dataset_of({"v": VALUES}), folder / "v.nc", request.param)
    write_raster(folder / "v.tif", FRAME, BANDS)
    return folder / "v.tif"


@settings(max_examples=40)
@given(share=st.floats(0, 1, exclude_max=True), flip=st.integers(0, 255))
def test_a_cut_is_refused_and_a_changed_byte_is_no_crash(whole, tmp_path_factory, share, flip):
    """These formats have no checksum on their values, so a changed one may pass."""
    content, path = bytearray(whole.read_bytes()), tmp_path_factory.mktemp("damaged") / whole.name
    index = int(share * len(content))
    content[index] ^= flip
    path.write_bytes(content)
    with suppress(InputError):
        open_cubes([path])[0].sea_matrix()
    (path := path.with_stem("cut")).write_bytes(content[:index])
    with pytest.raises(InputError, match=path.name):
        open_cubes([path])[0].sea_matrix()
