"""Values outside a file's valid range, and fill values that it does not declare, are gaps."""

import numpy as np
import pytest

from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.progress import Progress
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.synthetic import dataset_of, save

VALUES = np.arange(8 * 4 * 5).reshape(8, 4, 5) / 10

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
        save_raster(path, values.astype(np.float32), lon_lat((4, 5)))
    expected = np.where((values == lowest) & is_gap, np.nan, values)
    np.testing.assert_allclose(open_cubes([path])[0].read_level().ravel(), expected.ravel(), 1e-6)


def test_two_kinds_of_undeclared_fill_value_are_both_gaps(tmp_path):
    values = VALUES.copy()
    values[:, 0, 0], values[2, 1] = 1e20, -9999
    (cube,) = open_cubes([save(dataset_of({"v": values}), tmp_path / "v.nc")])
    assert np.isnan(cube.read_level().ravel()).tolist() == (values != VALUES).ravel().tolist()
