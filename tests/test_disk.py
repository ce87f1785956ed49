"""Matrices in temporary files behave as arrays do."""

import pickle
import shutil
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from shelfsea import api
from shelfsea.algorithms import disk
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.networks.circles import Circles, length_scales
from shelfsea.algorithms.networks.variables import Variable
from shelfsea.algorithms.progress import SILENT
from shelfsea.algorithms.seamatrix import SeaMatrix
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.synthetic import dataset_of, matrix_of, save, smooth_field


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 30), st.integers(1, 60))
def test_values_put_in_any_boxes_come_back_by_cell(seed, steps, cells, block_values):
    random = np.random.default_rng(seed)
    values = random.normal(size=(steps, cells)).astype(np.float32)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "_VALUES_PER_BLOCK", block_values)
        stored = disk.DiskSteps(steps, cells)
    for some_steps in np.array_split(random.permutation(steps), random.integers(1, 4)):
        for some in map(np.sort, np.array_split(random.permutation(cells), random.integers(1, 4))):
            stored.put(some_steps, some, values[np.ix_(some_steps, some)])
    matrix = stored.finish()

    chosen, kept = np.flatnonzero(random.random(cells) < 0.6), np.arange(0, steps, 2)
    assert np.array_equal(matrix[:, chosen[::-1]], values[:, chosen[::-1]])
    part = disk.columns_at(matrix, chosen, kept)
    assert np.array_equal(pickle.loads(pickle.dumps(part)), values[np.ix_(kept, chosen)])


@pytest.mark.parametrize("method", ["running", "smooth"])
@pytest.mark.parametrize("size", [1, 3])
def test_lengths_are_the_same_from_disk(monkeypatch, method, size):
    monkeypatch.setattr(disk, "_VALUES_PER_BLOCK", 5000)
    field = smooth_field()
    field[7], field[:, :3, :4], field[20:30, 8, 8] = np.nan, 0, np.nan
    values, in_memory = field.reshape(len(field), -1), matrix_of(field)
    stored = disk.DiskSteps(*values.shape)
    stored.put(np.arange(len(field)), np.arange(values.shape[1]), values)
    on_disk = SeaMatrix.of("v", stored.finish(), TimeAxis.undated(len(field)), in_memory.grid)
    ranks = [Variable(m.coarsened(size), method, 10).ranks(SILENT) for m in (in_memory, on_disk)]
    assert disk.is_on_disk(ranks[1].rows) == (size == 1)
    first, second = (length_scales(each, Circles()).length_km for each in ranks)
    np.testing.assert_allclose(first, second, rtol=1e-5)


def test_only_what_fits_neither_memory_nor_disk_is_refused(monkeypatch):
    def with_room(free):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))

    with_room(1e15)
    assert [disk.goes_to_disk(4000, cells, "sst", "") for cells in (100, 10**9)] == [False, True]
    with_room(1e9)
    with pytest.raises(InputError, match=r"sst needs about .* only 1\.00 GB free"):
        disk.goes_to_disk(4000, 10**9, "sst", "")


@pytest.mark.parametrize(
    ("function", "keywords", "result"),
    [
        (api.correlation_map, {"point": (10.5, 0.05), "max_lag": 2}, "significant"),
        (api.correlation_map, {"point": (10.5, 0.05), "point_variable": "v"}, "correlation"),
        (api.covariance, {}, "lengths"),
        (api.stations, {"count": 3}, "explained"),
    ],
)
def test_series_on_disk_give_the_same(function, keywords, result, monkeypatch, tmp_path):
    sea = save(dataset_of({"v": smooth_field()}), tmp_path / "sea.nc")
    in_memory = getattr(function(sea, **keywords), result)
    monkeypatch.setattr(disk, "LARGEST_IN_MEMORY", 0)
    monkeypatch.setattr(disk.DiskRows, "__array__", lambda *_, **__: pytest.fail("read whole"))
    monkeypatch.setattr(disk, "ValueFile", opened := Mock(wraps=disk.ValueFile))
    assert_allclose(getattr(function(sea, **keywords), result), in_memory, atol=1e-4)
    assert opened.called
    assert np.isfinite(in_memory).any()
