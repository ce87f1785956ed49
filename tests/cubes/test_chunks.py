"""Compressed, unfinished and damaged chunks."""

import h5netcdf
import h5py
import numpy as np
import pytest
import xarray as xr

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(25, (90, 130))
FIELD[:, :9, :20] = np.nan
CHUNKS = {"zlib": True, "chunksizes": (7, 50, 80)}
PACKED = {"dtype": "int16", "scale_factor": 0.001, "add_offset": 1.5, "_FillValue": -32768}


def stored(folder, **encoding):
    fields = dataset_of({"v": FIELD, "other": FIELD})
    return save(fields, folder / "v.nc", encoding={"v": CHUNKS | encoding})


@pytest.mark.parametrize(
    "encoding",
    [{"shuffle": False}, {"shuffle": True}, {"shuffle": True, **PACKED}, {"fletcher32": True}],
)
def test_any_box_of_any_storage(tmp_path, encoding):
    path = stored(tmp_path, **encoding)
    expected = xr.load_dataset(path, engine="h5netcdf").v.to_numpy().astype(np.float32)
    (cube,) = open_cubes([path], ["v"])
    cells = np.arange(len(cube.grid)).reshape(cube.grid.shape)[5:77, 11:101].ravel()
    found = cube.at_steps(np.s_[3:23]).read_level(cells)
    np.testing.assert_array_equal(found, expected[3:23, 5:77, 11:101].reshape(20, -1))


def test_steps_that_were_never_written_are_blank(tmp_path):
    path = save(dataset_of({"other": FIELD}), tmp_path / "v.nc", unlimited_dims=["time"])
    with h5netcdf.File(path, "r+") as file:
        options = {"fillvalue": np.float32(-9), "chunks": (7, 50, 80), "compression": "gzip"}
        file.create_variable("v", ("time", "lat", "lon"), "f4", **options)[:7] = FIELD[:7]
    expected = np.where(np.arange(25)[:, None] < 7, FIELD.reshape(25, -1), np.nan)
    np.testing.assert_array_equal(open_cubes([path], ["v"])[0].read_level(), expected)
    with h5py.File(path, "r+") as file:
        file["v"].resize(7, axis=0)
    np.testing.assert_array_equal(open_cubes([path], ["v"])[0].read_level(), expected)


def test_a_damaged_chunk_is_named(tmp_path):
    path = stored(tmp_path)
    with h5py.File(path, "r+") as file:
        file["v"].id.write_direct_chunk((7, 0, 0), b"not deflated")
    with pytest.raises(InputError, match=r"v\.nc cannot be read"):
        open_cubes([path], ["v"])[0].read_level()


def test_fields_that_were_passed_over_are_still_offered(tmp_path):
    with pytest.raises(InputError, match=r"Choose from: .*other"):
        open_cubes([stored(tmp_path)], ["absent"])
