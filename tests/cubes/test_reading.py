"""Reading ahead, and leaving land out while reading, change no value."""

import threading

import numpy as np
import pytest

from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


@pytest.fixture
def split(tmp_path):
    """Land, and a cell that starts under cloud, in files whose steps interleave."""
    field = smooth_field(24, (5, 7), (1, 1))
    field[:, 0, :2] = field[:8, 3, 3] = np.nan
    whole = dataset_of({"v": field})
    for number, steps in enumerate([np.s_[:4], np.s_[4::2], np.s_[:4:-2]]):
        save(whole.isel(time=steps), tmp_path / f"{number}.nc")
    return open_cubes([tmp_path])[0], field.reshape(24, -1)


@pytest.mark.parametrize("cells", [None, np.arange(1, 30)])
def test_a_cell_that_is_blank_at_first_is_still_sea(split, cells):
    cube, values = split
    matrix = cube.sea_matrix(cells)
    assert matrix.sea_cells.tolist() == list(range(2, 35 if cells is None else 30))
    np.testing.assert_array_equal(matrix.values, values[:, matrix.sea_cells])


def test_blocks_come_in_order_of_time_when_asked(split):
    cube, values = split
    steps, blocks = zip(*cube.blocks(in_order=True), strict=True)
    assert np.concatenate(steps).tolist() == list(range(24))
    np.testing.assert_array_equal(np.concatenate(blocks)[:, 0], values)


def test_the_reader_stops_with_its_caller(split):
    before = set(threading.enumerate())
    blocks = split[0].blocks()
    next(blocks)
    assert set(threading.enumerate()) - before
    blocks.close()
    assert not set(threading.enumerate()) - before
