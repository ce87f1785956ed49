"""A series of many files is read correctly, with no more scans and openings than it needs."""

import threading
from collections import Counter

import h5netcdf
import h5py
import numpy as np
import pytest
import xarray as xr

from shelfsea import api
from shelfsea.algorithms.errors import Cancelled, InputError
from shelfsea.algorithms.io.cubes import (
    layout,
    netcdf,
    netcdf_source,
    open_cubes,
)
from shelfsea.algorithms.progress import Progress
from shelfsea.tests.archives.watching import counted, open_files_in
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(60) + 5
FIELD[:, :3, :5] = np.nan


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
def test_files_with_their_own_time_length_and_packing_are_scanned_once(
    tmp_path, monkeypatch, engine
):
    cube = dataset_of({"v": FIELD})
    for number, steps in enumerate(np.split(np.arange(60), [3, 4, 9, 30, 31])):
        packing = {"scale_factor": 0.001 / (1 + number), "add_offset": 5.0 + number / 9}
        part = cube.isel(time=steps)
        part.v.attrs["comment"] = "day " * (number + 1)
        encoding = {"v": {"dtype": "int16", "_FillValue": -30000 - number, **packing}}
        save(part, tmp_path / f"{number}.nc", engine, encoding=encoding)
    scans = counted(monkeypatch, netcdf, "scan_dataset")
    (found,) = open_cubes([tmp_path])
    assert len(scans) == 1
    assert found.time.labels() == open_cubes([cube])[0].time.labels()
    np.testing.assert_allclose(found.read_level(), FIELD.reshape(60, -1), atol=1e-3)


CHANGES = {
    "rows reversed": lambda day: day.isel(lat=slice(None, None, -1)),
    "transposed": lambda day: day.transpose("time", "lon", "lat"),
    "degrees west": lambda day: day.assign_coords(
        lon=("lon", -day.lon.data, {"units": "degrees_west"})
    ),
    "a valid range": lambda day: day.assign(v=day.v.assign_attrs(valid_max=5.0)),
    "another type": lambda day: day.astype(float),
    "another calendar": lambda day: day.convert_calendar("standard", use_cftime=True),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_differs_is_read_as_it_would_be_alone(tmp_path, change):
    cube = dataset_of({"v": FIELD[:3, :, :14]})
    days = [cube.isel(time=[step]) for step in range(3)]
    days[1] = CHANGES[change](days[1])
    paths = [save(day, tmp_path / f"{number}.nc") for number, day in enumerate(days)]
    alone = [open_cubes([path])[0].read_level() for path in paths]
    np.testing.assert_array_equal(open_cubes(paths)[0].read_level(), np.vstack(alone))


def test_only_a_transposed_file_of_a_square_grid_is_scanned_anew(tmp_path, monkeypatch):
    field = FIELD[:3, :, :14]
    cube = dataset_of({"v": field}).assign_coords(time=[0.0, 1.0, 2.0])
    for step, order in enumerate([("time", "lat", "lon")] * 2 + [("time", "lon", "lat")]):
        day = cube.isel(time=[step]).transpose(*order)
        with h5netcdf.File(tmp_path / f"{step}.nc", "w") as file:
            file.dimensions = dict(day.v.sizes)
            for name in (*order, "v"):
                file.create_variable(name, day[name].dims, data=day[name].data)
            file["time"].attrs["units"] = "days since 2001-01-01"
        with h5py.File(tmp_path / f"{step}.nc", "r+") as file:
            for name in order:  # Older writers do not give this to an axis.
                file[name].attrs.pop("_Netcdf4Coordinates", None)
    scans = counted(monkeypatch, netcdf, "scan_dataset")
    found = open_cubes([tmp_path])[0].read_level()
    np.testing.assert_allclose(found, field.reshape(3, -1), rtol=1e-6)
    assert len(scans) == 2


def test_a_later_file_on_another_grid_or_cut_off_is_refused(tmp_path):
    cube = dataset_of({"v": FIELD})
    first = save(cube.isel(time=[0]), tmp_path / "0.nc")
    second = save(cube.isel(time=[1]).assign_coords(lon=cube.lon + 1), tmp_path / "1.nc")
    with pytest.raises(InputError, match="their grids differ"):
        open_cubes([tmp_path])
    second.write_bytes(first.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"1\.nc cannot be read"):
        open_cubes([tmp_path])


def test_variables_that_share_files_are_read_together(tmp_path, monkeypatch):
    cube = dataset_of({f"v{seed}": smooth_field(40, seed=seed) for seed in range(6)})
    for step in range(0, 40, 2):
        save(cube.isel(time=[step, step + 1]), tmp_path / f"{step}.nc")
    openings = counted(monkeypatch, netcdf_source, "open_raw")
    xr.testing.assert_equal(api.length_scales(tmp_path).lengths, api.length_scales(cube).lengths)
    # Once for the first variable, and once for all the others.
    assert set(Counter(openings).values()) == {2}
    assert not open_files_in(tmp_path)


@pytest.fixture
def mesh_files(tmp_path):
    """Three days of two variables on one mesh."""
    lon, lat, *maps = np.random.default_rng(0).uniform(0, 5, (5, 200))
    for day, values in enumerate(maps):
        places = {"lon": ("node", lon), "lat": ("node", lat), "time": [day]}
        both = dict.fromkeys("ab", (("time", "node"), values[None]))
        save(xr.Dataset(both, places), tmp_path / f"{day}.nc")
    return [tmp_path]


def test_a_mesh_is_built_once(mesh_files, monkeypatch):
    builds = counted(monkeypatch, layout, "mesh_grid")
    assert len(open_cubes(mesh_files)) == 2
    assert len(builds) == 1


def test_a_cancel_does_not_wait_for_the_mesh(mesh_files, monkeypatch):
    has_begun, may_end, has_ended = (threading.Event() for _ in range(3))

    def slow_build(*_):
        has_begun.set()
        may_end.wait(timeout=20)
        has_ended.set()

    monkeypatch.setattr(layout, "mesh_grid", slow_build)
    with pytest.raises(Cancelled):
        open_cubes(mesh_files, progress=Progress(is_cancelled=has_begun.is_set))
    assert not has_ended.is_set()
    may_end.set()
