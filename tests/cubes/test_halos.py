"""Cells that a global grid repeats at its edges count once."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from shelfsea.algorithms.io.cubes import labelled, open_cubes
from shelfsea.tests.support import table_of
from shelfsea.tests.synthetic import save, smooth_field

MONTHS = pd.date_range("2001-01-01", periods=36, freq="MS")


def tripolar(rows=12, columns=24):
    """Rings that close in on a line across the pole, half a cell beyond the last of them."""
    angle = 2 * np.pi * (np.arange(columns) + 0.5) / columns
    place = 20 * np.cosh(0.12 * (rows - 0.5 - np.arange(rows))[:, None] + 1j * angle)
    positions = {"lon": np.angle(place, deg=True), "lat": 90 - abs(place)}
    values = 12 + smooth_field(len(MONTHS), place.shape, (1, 1))
    coordinates = {name: (("y", "x"), part.astype("float32")) for name, part in positions.items()}
    return xr.Dataset({"sst": (("time", "y", "x"), values)}, {"time": MONTHS, **coordinates})


def with_halo(dataset, fold=True):
    if fold:
        dataset = xr.concat([dataset, dataset.isel(y=[-1], x=slice(None, None, -1))], "y")
    dataset = dataset.isel(x=np.arange(-1, 25) % 24).copy(deep=True)
    dataset.sst[..., [0, -1]] = 0
    return dataset


@pytest.mark.parametrize("fold", [False, True])
@pytest.mark.parametrize(
    "turn", [lambda d: d, lambda d: d.isel(y=slice(None, None, -1)), lambda d: d.transpose()]
)
def test_halo_cells_count_once(run, tmp_path, turn, fold):
    datasets = turn(with_halo(tripolar(), fold)), turn(tripolar())
    paths = [save(dataset, tmp_path / f"{i}.nc") for i, dataset in enumerate(datasets)]
    means = [table_of(run("regionseries", INPUT=path)["OUTPUT"]).sst for path in paths]
    np.testing.assert_allclose(*means, rtol=1e-6)
    cube, clean = (open_cubes([dataset])[0] for dataset in datasets)
    np.testing.assert_array_equal(cube.sea_matrix().values, clean.sea_matrix().values)
    assert len(clean.sea_matrix().sea_cells) == 12 * 24
    assert labelled(cube, cube.grid.area_km2).count() == 12 * 24


def test_anomalies_of_a_grid_with_a_halo_are_read_back(run, tmp_path):
    paths = save(with_halo(tripolar()), tmp_path / "a.nc"), save(tripolar(), tmp_path / "b.nc")
    saved = [run("anomalies", INPUT=p, OUTPUT=tmp_path / f"out_{p.name}")["OUTPUT"] for p in paths]
    found, expected = (open_cubes([path])[0].sea_matrix().values for path in saved)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("lon", "repeated"),
    [(np.arange(0, 361, 30), [-1]), (np.arange(-15, 376, 30) + 1 / 12, [0, -1])],
)
def test_a_regular_grid_that_overlaps_itself(lon, repeated):
    values = np.ones((3, 4, len(lon)))
    values[..., repeated] = 0
    axes = {"time": MONTHS[:3], "lat": np.arange(4.0), "lon": lon.astype("float32")}
    (cube,) = open_cubes([xr.DataArray(values, axes, ("time", "lat", "lon"))])
    assert cube.grid.shape == (4, 12)
    assert (cube.read_level() == 1).all()
