"""Reading archives as they are stored: a file a day, in chunks along time, or very large."""

import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np
import xarray as xr

from ..algorithms.io.cubes import open_cubes
from ..algorithms.parallel import slices
from ..algorithms.progress import SILENT, Progress
from ..api.cube_input import CubeInput
from ..api.cube_keywords import CubeKeywords
from ..api.job import Job
from .contest import Agreement, Contest
from .measuring import Timing
from .seas import DAYS, VARIABLES, coast, kept_as

_FILES = 1000
_DAILY_SHAPE = 100, 120
_PAPER_SHAPE = 30, 40
_CHUNKED_SHAPE = 3650, 200, 240
_LARGE_SHAPE = 1500, 500, 500
_COARSEN = 10
_NODES = 500_000
_FILL = np.float32(1e20)
_COMPRESSED = {"compression": "gzip", "compression_opts": 1, "shuffle": True}


def _describe(path: Path, shape: Sequence[int], names: Sequence[str], **storage: Any) -> None:
    """A file with the usual CF attributes, and no values yet."""
    axes = {
        "time": ("days since 2001-01-01", "time", "T", np.arange(shape[0]) + 0.5),
        "lat": ("degrees_north", "latitude", "Y", 65 - np.arange(shape[1]) / 15),
        "lon": ("degrees_east", "longitude", "X", np.arange(shape[2]) / 9 - 20),
    }
    with h5netcdf.File(path, "w") as file:
        file.dimensions = dict(zip(axes, shape, strict=True))
        file.attrs.update(Conventions=np.bytes_("CF-1.8"), title=np.bytes_("Benchmark"))
        for name, (units, standard_name, axis, values) in axes.items():
            described = {"units": units, "standard_name": standard_name, "axis": axis}
            stored = file.create_variable(name, (name,), data=values)
            stored.attrs.update({key: np.bytes_(text) for key, text in described.items()})
        for name in names:
            stored = file.create_variable(name, tuple(axes), "f4", fillvalue=_FILL, **storage)
            stored.attrs.update(units=np.bytes_("degC"), long_name=np.bytes_(name))


def _maps(seed: int, steps: int, is_sea: np.ndarray) -> np.ndarray:
    noise = np.random.default_rng(seed).standard_normal((steps, *is_sea.shape), np.float32)
    return np.where(is_sea, (10 + noise).round(2), _FILL)


def _write_days(folder: Path, days: int, shape: tuple[int, int], names: Sequence[str]) -> None:
    folder.mkdir()
    blank, is_sea = folder / "blank", coast(shape)
    _describe(blank, (1, *shape), names, chunks=(1, *shape), **_COMPRESSED)
    for day in range(days):
        with h5py.File(shutil.copy(blank, folder / f"{day:04}.nc"), "r+") as file:
            file["time"][0] = day + 0.5
            for name, values in zip(names, _maps(day, len(names), is_sea), strict=True):
                file[name][0] = values
    blank.unlink()


@kept_as("daily")
def _daily(folder: Path) -> None:
    _write_days(folder, _FILES, _DAILY_SHAPE, ["v0"])


@kept_as("paper")
def _paper(folder: Path) -> None:
    _write_days(folder, DAYS, _PAPER_SHAPE, [f"v{number}" for number in range(VARIABLES)])


@kept_as("chunked.nc")
def _chunked(path: Path) -> None:
    steps, *shape = _CHUNKED_SHAPE
    _describe(path, _CHUNKED_SHAPE, ["v0"], chunks=(steps, 10, 10), **_COMPRESSED)
    is_sea = coast((shape[0], shape[1]))
    with h5py.File(path, "r+") as file:
        for rows in slices(shape[0], 10):
            file["v0"][:, rows] = _maps(rows.start, steps, is_sea[rows])


@kept_as("large.nc")
def _large(path: Path) -> None:
    _describe(path, _LARGE_SHAPE, ["v0"])
    is_sea = coast(_LARGE_SHAPE[1:])
    with h5py.File(path, "r+") as file:
        for steps in slices(_LARGE_SHAPE[0], 50):
            file["v0"][steps] = _maps(steps.start, 50, is_sea)


@kept_as("mesh.nc")
def _mesh(path: Path) -> None:
    lon, lat, *maps = np.random.default_rng(0).uniform(0, 10, (4, _NODES))
    places = {"lon": ("node", lon), "lat": ("node", 50 + lat)}
    xr.Dataset({"v0": (("time", "node"), maps)}, places).to_netcdf(path, engine="h5netcdf")


def _sums(values: np.ndarray) -> np.ndarray:
    """Of each step and of each sea cell, so that a value in the wrong place shows."""
    values = values.reshape(len(values), -1)
    sea = values[:, np.abs(values[0]) < _FILL]
    return np.append(sea.sum(axis=1, dtype=float), sea.sum(axis=0, dtype=float))


def _matrices(path: Path, size: int = 1) -> list[np.ndarray]:
    """As every algorithm reads them."""
    source = CubeInput.of(CubeKeywords(), Job(SILENT), open_cubes([path]), None)
    by_number = sorted(source.cubes, key=lambda cube: int(cube.name[1:]))
    return [source.coarsened(cube, size, SILENT).matrix.values for cube in by_number]


def _read(find: Callable[[Path], Path], repeats: int, trial: Timing) -> np.ndarray:
    found = trial.time(partial(_matrices, find(trial.folder)), repeats)
    return np.concatenate([_sums(values) for values in found])


def _read_by_h5py(find: Callable[[Path], Path], repeats: int, trial: Timing) -> np.ndarray:
    """Only the numbers: it reads no time, position or attribute."""
    path = find(trial.folder)

    def loop() -> list[np.ndarray]:
        parts = []
        for name in sorted(path.iterdir()) if path.is_dir() else [path]:
            with h5py.File(name) as file:
                parts.append([file[f"v{number}"][:] for number in range(len(file) - 3)])
        return [
            own[0] if len(own) == 1 else np.concatenate(own) for own in zip(*parts, strict=True)
        ]

    return np.concatenate([_sums(values) for values in trial.time(loop, repeats)])


def _read_by_xarray(trial: Timing) -> np.ndarray:
    def read() -> np.ndarray:
        # The options that xarray's manual gives for speed.
        with xr.open_mfdataset(
            sorted(_daily(trial.folder).iterdir()),
            engine="h5netcdf",
            combine="nested",
            concat_dim="time",
            data_vars="minimal",
            coords="minimal",
            compat="override",
            join="override",
        ) as joined:
            return joined.v0.to_numpy()

    return _sums(trial.time(read))


def _read_by_cdo(trial: Timing) -> np.ndarray:
    """Into one file without compression. Reading that is not timed."""
    joined = trial.folder / "joined.nc"
    files = sorted(_daily(trial.folder).iterdir())
    command = ["cdo", "-s", "-O", "-f", "nc2", "copy", *files, joined]
    trial.time(partial(subprocess.run, command, check=True), 3)
    return _sums(xr.load_dataset(joined, engine="scipy").v0.to_numpy())


def _coarsen(trial: Timing) -> np.ndarray:
    from qgis.core import QgsApplication

    application = QgsApplication([], False)  # Its memory counts.
    application.initQgis()
    return trial.time(partial(_matrices, _large(trial.folder), _COARSEN))[0]


def _coarsen_by_xarray(trial: Timing) -> np.ndarray:
    def means() -> np.ndarray:
        cube = xr.load_dataset(_large(trial.folder), engine="h5netcdf").v0
        area = np.cos(np.radians(cube.lat)).astype(np.float32) * cube[0].notnull()
        sums = [
            part.coarsen(lat=_COARSEN, lon=_COARSEN).sum().to_numpy()
            for part in (cube * area, area.transpose("lat", "lon"), cube[0].notnull())
        ]
        is_sea = 2 * sums[2] > _COARSEN**2
        return sums[0][:, is_sea] / sums[1][is_sea]

    return trial.time(means)


def _open_mesh(trial: Timing) -> float:
    """Gives the longest wait for a cancel to be seen."""
    checks = [time.perf_counter()]

    def is_cancelled() -> bool:
        checks.append(time.perf_counter())
        return False

    progress = Progress(is_cancelled=is_cancelled)
    trial.time(lambda: open_cubes([_mesh(trial.folder)], progress=progress))
    return float(np.diff([*checks, time.perf_counter()]).max())


def _are_equal(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    is_equal = ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-12, atol=0)
    return Agreement(is_equal, "equal sums of every step and cell")


def _are_close(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    most = np.abs(ours - theirs).max() if ours.shape == theirs.shape else np.inf
    return Agreement(most < 1e-4, f"means within {most:.0e}")


def _cancels_soon(wait: float, _: None) -> Agreement:
    return Agreement(wait < 2, f"a cancel is seen within {wait:.1f} s")


def _no_peer(_: Timing) -> None:
    return None


_DAILY = f"{_FILES:,} daily files of {_DAILY_SHAPE[0]} × {_DAILY_SHAPE[1]} cells"
_read_daily = partial(_read, _daily, 3)

CONTESTS = [
    Contest(
        "daily-files",
        _DAILY,
        _daily,
        _read_daily,
        "a plain h5py loop",
        partial(_read_by_h5py, _daily, 3),
        _are_equal,
        least_ratio=1 / 5,
    ),
    Contest(
        "daily-files-xarray",
        _DAILY,
        _daily,
        _read_daily,
        "`xarray.open_mfdataset`",
        _read_by_xarray,
        _are_equal,
        least_ratio=2,
        packages=["xarray", "dask"],
    ),
    Contest(
        "daily-files-cdo",
        _DAILY,
        _daily,
        _read_daily,
        "`cdo copy`",
        _read_by_cdo,
        _are_equal,
        least_ratio=2,
        programs=["cdo"],
    ),
    Contest(
        "paper-files",
        f"{DAYS:,} files of {VARIABLES} variables, {_PAPER_SHAPE[0]} × {_PAPER_SHAPE[1]} cells",
        _paper,
        partial(_read, _paper, 1),
        "a plain h5py loop",
        partial(_read_by_h5py, _paper, 1),
        _are_equal,
        least_ratio=1 / 5,
    ),
    Contest(
        "time-chunks",
        "{} × {} × {} values, compressed in chunks of 3650 × 10 × 10".format(*_CHUNKED_SHAPE),
        _chunked,
        partial(_read, _chunked, 2),
        "one reading by h5py",
        partial(_read_by_h5py, _chunked, 2),
        _are_equal,
        least_ratio=1 / 2,
    ),
    Contest(
        "coarsening",
        f"A 1.5 GB cube with `COARSEN={_COARSEN}`, beside QGIS",
        _large,
        _coarsen,
        "xarray's `coarsen`",
        _coarsen_by_xarray,
        _are_close,
        most_bytes=1.2e9,
    ),
    Contest(
        "mesh",
        f"Opening a mesh of {_NODES:,} nodes",
        _mesh,
        _open_mesh,
        "",
        _no_peer,
        _cancels_soon,
    ),
]
