"""Which cells of a cube are sea, and which are left out as land or for their gaps."""

import numpy as np

from shelfsea import api
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def test_sea_is_what_varies_and_has_half_of_the_steps(tmp_path):
    field = smooth_field(24, (5, 7), (1, 1))
    field[:, 0, :2] = np.nan
    field[:, 1, 0], field[:, 1, 1] = 0, 9.96921e36
    field[:15, 1, 2] = field[:14, 1, 3] = field[:4] = np.nan
    matrix = open_cubes([save(dataset_of({"v": field}), tmp_path / "v.nc")])[0].sea_matrix()
    assert sorted(set(range(35)) - set(matrix.sea_cells)) == [0, 1, 7, 8, 9]
    assert matrix.time.span() == ("2001-01-05", "2001-01-24")


def test_cloudy_cells_are_not_left_out_silently():
    field = smooth_field()
    field[40:, :7] = np.nan
    warnings = api.length_scales(dataset_of({"chl": field})).log.warnings
    assert any("chl: 50% of the cells have values in under half" in text for text in warnings)


def test_land_of_0_stays_land_when_each_file_is_packed_anew(tmp_path):
    field = 10 + smooth_field(60)
    field[:, :4] = 0
    cube = dataset_of({"sst": field})
    for part in range(3):
        packing = {
            "dtype": "i2",
            "scale_factor": 7e-4,
            "add_offset": 6.1 + part,
            "_FillValue": -32768,
        }
        steps = cube.isel(time=slice(20 * part, 20 * part + 20))
        save(steps, tmp_path / f"{part}.nc", encoding={"sst": packing})
    means = api.region_series(tmp_path).table.sst
    np.testing.assert_allclose(means, field[:, 4:].mean(axis=(1, 2)), atol=1e-3)
    assert api.length_scales(tmp_path).lengths[..., :4, :].isnull().all()
