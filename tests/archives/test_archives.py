"""A file a day, chunks along time, and cubes that are larger than memory."""

import tempfile
import threading
from collections import Counter

import h5netcdf
import h5py
import numpy as np
import psutil
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms import disk
from shelfsea.algorithms.errors import Cancelled, InputError
from shelfsea.algorithms.grids.averaging import in_blocks
from shelfsea.algorithms.io.cubes import (
    layout,
    matrices,
    netcdf,
    netcdf_source,
    open_cubes,
    reading,
)
from shelfsea.algorithms.io.cubes.raw_files import Hdf5File
from shelfsea.algorithms.progress import SILENT, Progress
from shelfsea.tests.support import bands_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(60) + 5
FIELD[:, :3, :5] = np.nan


def counted(monkeypatch, owner, name):
    """The arguments of each call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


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


def test_only_a_turned_file_of_a_square_grid_is_scanned_anew(tmp_path, monkeypatch):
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
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


@settings(max_examples=25, deadline=None)
@given(
    st.tuples(st.integers(1, 60), st.integers(1, 14), st.integers(1, 18)),
    st.sampled_from([0, 10**9]),
    st.integers(0, 99),
)
def test_each_chunk_of_any_shape_is_unpacked_once(tmp_path_factory, chunks, most_bytes, seed):
    encoding = {"v": {"zlib": True, "chunksizes": chunks}}
    path = save(dataset_of({"v": FIELD}), tmp_path_factory.mktemp("c") / "v.nc", encoding=encoding)
    random = np.random.default_rng(seed)
    steps, cells = (np.sort(random.choice(n, n // 3, replace=False)) for n in (60, 14 * 18))
    cube = open_cubes([path])[0].at_steps(steps)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_VALUES_PER_READ", 300)
        patch.setattr(reading, "_VALUES_PER_TILE", 600)
        patch.setattr(reading, "_MOST_BYTES_OF_TILES", most_bytes)
        reads = counted(patch, Hdf5File, "read")
        found = np.concatenate([values[:, 0] for _, values in cube.blocks(cells, in_order=True)])
    np.testing.assert_array_equal(found, FIELD.reshape(60, -1)[np.ix_(steps, cells)])
    touched = np.zeros(np.floor_divide(FIELD.shape, chunks) + 1)
    for *_, box in reads:
        sides = zip(box, chunks, strict=True)
        touched[tuple(slice(p.start // size, (p.stop - 1) // size + 1) for p, size in sides)] += 1
    assert touched.max() == 1


def test_cancelling_amid_long_chunks_leaves_nothing(tmp_path, monkeypatch):
    encoding = {"v": {"chunksizes": (60, 2, 2)}}
    (cube,) = open_cubes([save(dataset_of({"v": FIELD}), tmp_path / "v.nc", encoding=encoding)])
    (spill := tmp_path / "spill").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spill))
    for name in ("_VALUES_PER_READ", "_VALUES_PER_TILE", "_MOST_BYTES_OF_TILES"):
        monkeypatch.setattr(reading, name, 300)
    reads = counted(monkeypatch, disk.ValueFile, "read")
    with pytest.raises(Cancelled):
        cube.sea_matrix(progress=Progress(is_cancelled=lambda: len(reads) > 0))
    reads.clear()
    assert not list(spill.iterdir())
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


def awkward(kind):
    field = FIELD.copy()
    if kind == "clouds":
        field[np.random.default_rng(0).random(field.shape) < 0.45] = np.nan
    elif kind == "land as 0, and empty steps":
        field[[0, 31]] = np.nan
        field[:, :3, :5] = 0
    elif kind == "constant and late cells":
        field[:, 5:7, 5:8], field[:20, 8:, :4], field[10:, 9, 9] = 3, np.nan, np.nan
    return field


KINDS = ["plain", "clouds", "land as 0, and empty steps", "constant and late cells"]


@pytest.mark.parametrize("kind", KINDS)
def test_coarsening_while_reading_changes_nothing(monkeypatch, kind):
    (cube,) = open_cubes([dataset_of({"v": awkward(kind)})])
    expected = cube.sea_matrix().coarsened(3)
    monkeypatch.setattr(matrices, "_AVERAGED_AS_READ_FROM_BYTES", 0)
    monkeypatch.setattr(reading, "_VALUES_PER_READ", 1000)
    held, passes = (
        counted(monkeypatch, matrices, name) for name in ("goes_to_disk", "read_blocks")
    )
    job = reading.ReadRequest(cube), lambda sea: in_blocks(cube.grid, sea, 3)
    found = matrices.gather([job], SILENT)[0].matrix
    np.testing.assert_array_equal(found.values, expected.values)
    np.testing.assert_array_equal(found.sea_cells, expected.sea_cells)
    np.testing.assert_array_equal(found.time.days, expected.time.days)
    assert max(cells for _, cells, *_ in held) <= 30
    assert len(passes) == (1 if kind in KINDS[::2] else 2)


@pytest.mark.parametrize("kind", KINDS[2:])
@pytest.mark.parametrize(
    ("key", "settings"), [("lengthscales", {}), ("regions", {"COARSEN": 2, "CLUSTERS": 3})]
)
def test_results_are_the_same_from_disk(run, tmp_path, monkeypatch, kind, key, settings):
    path = save(dataset_of({"v": awkward(kind)}), tmp_path / "v.nc")
    expected = bands_of(run(key, INPUT=path, **settings)["OUTPUT"])
    monkeypatch.setattr(disk, "LARGEST_IN_MEMORY", 1000)
    monkeypatch.setattr(reading, "_VALUES_PER_READ", 1000)
    finished = counted(monkeypatch, disk.DiskSteps, "finish")
    found = bands_of(run(key, INPUT=path, **settings)["OUTPUT"])
    assert finished
    np.testing.assert_allclose(list(found.values()), list(expected.values()), rtol=1e-5)


def test_anomalies_are_written_from_disk(monkeypatch):
    cube = dataset_of({"v": FIELD})
    expected = api.anomalies(cube).anomalies
    monkeypatch.setattr(disk, "LARGEST_IN_MEMORY", 1000)
    xr.testing.assert_allclose(api.anomalies(cube).anomalies, expected, atol=1e-6)


def test_a_mesh_is_worked_out_once_and_a_cancel_does_not_wait_for_it(tmp_path, monkeypatch):
    lon, lat, *maps = np.random.default_rng(0).uniform(0, 5, (5, 200))
    for day, values in enumerate(maps):
        places = {"lon": ("node", lon), "lat": ("node", lat), "time": [day]}
        both = dict.fromkeys("ab", (("time", "node"), values[None]))
        save(xr.Dataset(both, places), tmp_path / f"{day}.nc")
    builds = counted(monkeypatch, layout, "mesh_grid")
    assert len(open_cubes([tmp_path])) == 2
    assert len(builds) == 1

    has_begun, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(layout, "mesh_grid", lambda *_: (has_begun.set(), may_end.wait()))
    with pytest.raises(Cancelled):
        open_cubes([tmp_path], progress=Progress(is_cancelled=has_begun.is_set))
    may_end.set()
