"""A cube that is read in tiles, averaged as it is read or kept on disk gives the same results."""

import tempfile

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms import disk
from shelfsea.algorithms.errors import Cancelled
from shelfsea.algorithms.grids.averaging import in_blocks
from shelfsea.algorithms.io.cubes import (
    matrices,
    open_cubes,
    reading,
)
from shelfsea.algorithms.io.cubes.raw_files import Hdf5File
from shelfsea.algorithms.progress import SILENT, Progress
from shelfsea.tests.archives.watching import counted, open_files_in
from shelfsea.tests.support import bands_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(60) + 5
FIELD[:, :3, :5] = np.nan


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
    reads.clear()  # The recorded arguments would keep the file alive.
    assert not list(spill.iterdir())
    assert not open_files_in(tmp_path)


def field_with(flaw):
    field = FIELD.copy()
    if flaw == "clouds":
        field[np.random.default_rng(0).random(field.shape) < 0.45] = np.nan
    elif flaw == "land as 0, and empty steps":
        field[[0, 31]] = np.nan
        field[:, :3, :5] = 0
    elif flaw == "constant and late cells":
        field[:, 5:7, 5:8], field[:20, 8:, :4], field[10:, 9, 9] = 3, np.nan, np.nan
    return field


@pytest.mark.parametrize(
    ("flaw", "pass_count"),
    [("none", 1), ("clouds", 2), ("land as 0, and empty steps", 1), ("constant and late cells", 2)],
)
def test_coarsening_while_reading_changes_nothing(monkeypatch, flaw, pass_count):
    """A second pass is needed only where the first block misleads about which cells are sea."""
    (cube,) = open_cubes([dataset_of({"v": field_with(flaw)})])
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
    assert max(cells for _, cells, *_ in held) <= 5 * 6  # Only the blocks are ever held.
    assert len(passes) == pass_count


@pytest.mark.parametrize("flaw", ["land as 0, and empty steps", "constant and late cells"])
@pytest.mark.parametrize(
    ("key", "settings"), [("lengthscales", {}), ("regions", {"COARSEN": 2, "CLUSTERS": 3})]
)
def test_results_are_the_same_from_disk(run, tmp_path, monkeypatch, flaw, key, settings):
    path = save(dataset_of({"v": field_with(flaw)}), tmp_path / "v.nc")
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
    finished = counted(monkeypatch, disk.DiskSteps, "finish")
    xr.testing.assert_allclose(api.anomalies(cube).anomalies, expected, atol=1e-6)
    assert finished
