"""Files that cannot be read are refused by name."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.tests.rasters import lon_lat
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

VALUES = np.arange(8 * 4 * 5).reshape(8, 4, 5) / 10
FRAME = lon_lat((4, 5))
BANDS = {f"2001-01-0{day}": image for day, image in enumerate(VALUES, 1)}


def test_cdf_5_is_refused_as_what_it_is(tmp_path):
    (path := tmp_path / "v.nc").write_bytes(b"CDF\x05" + bytes(44))
    with pytest.raises(InputError, match=r"v\.nc is in NetCDF's CDF-5 format.*nccopy"):
        open_cubes([path])


def test_a_local_crs_is_as_good_as_none(tmp_path):
    write_raster(tmp_path / "v.tif", replace(FRAME, crs='LOCAL_CS["?",UNIT["metre",1]]'), BANDS)
    with pytest.raises(InputError, match=r"v\.tif has no coordinate reference system"):
        open_cubes([tmp_path / "v.tif"])


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
@pytest.mark.parametrize("share", [0, 0.05, 0.8])
def test_a_cut_off_file_is_named(tmp_path, engine, share):
    path = save(dataset_of({"v": smooth_field(24, (5, 7))}), tmp_path / "cut.nc", engine)
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=r"cut\.nc cannot be read"):
        open_cubes([path])[0].read_level()


@pytest.fixture(scope="module", params=["h5netcdf", "scipy", "tif"])
def whole(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    if request.param != "tif":
        return save(dataset_of({"v": VALUES}), folder / "v.nc", request.param)
    write_raster(folder / "v.tif", FRAME, BANDS)
    return folder / "v.tif"


@settings(max_examples=40)
@given(share=st.floats(0, 1, exclude_max=True), flip=st.integers(1, 255))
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
