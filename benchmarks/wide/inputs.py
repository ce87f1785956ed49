"""The files that the jobs read. `scale` is 1 for the usual size."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from affine import Affine

from ...algorithms.causal.skill import random_process
from ...algorithms.example.fields import smooth_noise
from ...algorithms.grids.frame import Frame
from ...algorithms.io.cubes.writer import CubeWriter
from ...algorithms.io.rasters import write_raster
from ...algorithms.sediment.samples import PARTS
from ..seabeds import PREDICTORS, SAMPLES, SIDE, seabed
from ..seas import coast, daily_field

DESCRIPTION = (
    "The usual sizes: 3 daily variables on 120 × 100 cells for 730 days; monthly model output on "
    "40 × 60 cells and 15 levels for 10 years; series of 7 variables and 500 steps from 5 models; "
    "3,801 samples with 8 predictors on 522 × 522 cells. Ten times means that many cells, years, "
    "models, or samples and cells."
)


def write_inputs(folder: Path, scale: int) -> None:
    folder.mkdir()
    for write in (_daily, _monthly, _series, _seabed, _laser):
        write(folder, scale)


def cells_across(scale: int) -> int:
    return round(100 * scale**0.5)


def open_water(scale: int) -> str:
    """A point at sea in the daily files."""
    sea = daily_field("", _coast(scale), 1, 0, 1)
    cell = sea.sea_cells[len(sea.sea_cells) // 2]
    return f"{sea.grid.lon[cell]},{sea.grid.lat[cell]} [EPSG:4326]"


def _coast(scale: int) -> np.ndarray:
    return coast((round(1.2 * cells_across(scale)), cells_across(scale)))


def _daily(folder: Path, scale: int) -> None:
    """As one plain file; as packed and compressed files of ten days; and under cloud."""
    is_sea = _coast(scale)
    fields = [daily_field(name, is_sea, 2.3, seed, 730) for seed, name in enumerate("abc")]
    cloud = np.random.default_rng(0).random(fields[0].values.shape, np.float32) < 0.3
    cloudy = replace(fields[0], values=np.where(cloud, np.nan, fields[0].values))
    for name, contents in (("daily.nc", fields), ("cloudy.nc", [cloudy])):
        with CubeWriter(folder / name, cloudy.grid, "Benchmark") as writer:
            for field in contents:
                writer.write(field, {})

    (folder / "packed").mkdir()
    packing = {"dtype": "int16", "scale_factor": 0.001, "add_offset": 10.0, "_FillValue": -32768}
    packing |= {"zlib": True, "complevel": 1, "shuffle": True, "chunksizes": (1, *is_sea.shape)}
    with xr.open_dataset(folder / "daily.nc", engine="h5netcdf") as whole:
        for day in range(0, whole.sizes["time"], 10):
            whole.isel(time=slice(day, day + 10)).to_netcdf(
                folder / "packed" / f"{day}.nc",
                engine="h5netcdf",
                encoding=dict.fromkeys("abc", packing),
            )


def _monthly(folder: Path, scale: int) -> None:
    """A compressed file for each variable, as CMIP has them."""
    random, months, shape = np.random.default_rng(0), 120 * scale, (40, 60)
    time = xr.date_range("1850", periods=months, freq="MS", calendar="noleap", use_cftime=True)
    depth = np.geomspace(2, 2000, 15)
    lat, lon = np.linspace(25, 70, shape[0]), np.linspace(-70, 0, shape[1])
    axes = {"time": time, "lev": ("lev", depth, {"units": "m"}), "lat": lat, "lon": lon}
    spring = np.cos(2 * np.pi * (np.arange(months) - 4) / 12)[:, None, None]
    deep = np.exp(-depth / 300)[:, None, None]
    is_land = np.hypot(*np.indices(shape) - np.array([39, 59])[:, None, None]) < 15

    (folder / "model").mkdir()
    for name, units, mean, size, has_levels in (
        ("thetao", "degC", 4 + 10 * deep, 1, True),
        ("so", "0.001", 35 - deep, 0.1, True),
        ("no3", "mmol m-3", 20 - 12 * deep, 1, True),
        ("uo", "m s-1", 0.02 * deep, 0.02, True),
        ("vo", "m s-1", 0.02 * deep * np.linspace(-1, 1, shape[1]), 0.01, True),
        ("mlotst", "m", 150 - 80 * spring, 10, False),
        ("chl", "mg m-3", 2 + spring, 0.2, False),
        ("psl", "Pa", 101_000 - 30 * (lat[:, None] - 45), 400, False),
    ):
        weather = np.where(is_land, np.nan, size * smooth_noise(random, months, shape, (3, 3)))
        values = (mean + (weather[:, None] if has_levels else weather)).astype(np.float32)
        own = {axis: steps for axis, steps in axes.items() if has_levels or axis != "lev"}
        storage = {"zlib": True, "complevel": 1, "chunksizes": (1, *values.shape[1:])}
        xr.DataArray(values, own, list(own), name, {"units": units}).to_netcdf(
            folder / "model" / f"{name}.nc", engine="h5netcdf", encoding={name: storage}
        )
    box = "POLYGON ((-50 40, -20 40, -20 60, -50 60, -50 40))"
    pd.DataFrame({"WKT": [box], "name": ["box"]}).to_csv(folder / "box.csv", index=False)


def _series(folder: Path, scale: int) -> None:
    tables = []
    for model in range(5 * scale):
        series = random_process(7, 500, 5, 3, np.random.default_rng(model))[0]
        table = pd.DataFrame(series.values, columns=series.variables)
        tables.append(table.assign(time=1500 + table.index, group=f"model {model}"))
    whole = pd.concat(tables).set_index(["time", "group"])
    whole.to_csv(folder / "series.csv")
    whole.add_prefix("other_").to_csv(folder / "other_series.csv")


def _seabed(folder: Path, scale: int) -> None:
    side = round(SIDE * (scale / 10) ** 0.5)
    survey = seabed(side, round(SAMPLES * scale / 10))
    frame = Frame(Affine(500, 0, 1e5, 0, -500, 6.5e6), "EPSG:32631", side, side)
    for name, image in zip(PREDICTORS, survey["predictors"], strict=True):
        write_raster(folder / f"{name}.tif", frame, {name: image})
    depth = survey["predictors"][0]
    elevation = 30 * (depth - np.quantile(depth, 0.9))
    write_raster(folder / "bathymetry.tif", frame, {"bathymetry": elevation})
    x, y = (axis.ravel()[survey["cells"]] for axis in frame.centres())
    samples = pd.DataFrame({"x": x, "y": y, **dict(zip(PARTS, survey["percent"], strict=True))})
    samples.to_csv(folder / "samples.csv", index=False)


def _laser(folder: Path, scale: int) -> None:
    sizes = np.geomspace(0.04, 2000, 100).round(4)
    runs = 100 * np.random.default_rng(0).dirichlet(np.ones(len(sizes)), 1000 * scale)
    pd.DataFrame(runs.round(4), columns=sizes).to_csv(folder / "laser.csv", index=False)
