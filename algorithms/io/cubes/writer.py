"""Writes gridded series as CF NetCDF, one variable at a time."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
import xarray as xr
from pyproj import CRS

from ...grids.frame import LON_LAT
from ...grids.grid import Grid
from ...parallel import slices
from ...progress import SILENT, Progress
from ...seamatrix import SeaMatrix
from ...timeaxis import EPOCH, TimeAxis
from ..staging import unwritten

_LON = {"standard_name": "longitude", "units": "degrees_east"}
_LAT = {"standard_name": "latitude", "units": "degrees_north"}
_ABOUT = {"Conventions": "CF-1.8", "source": "Shelf Sea"}
_VALUES_PER_CHUNK = 250_000


class _QuietFile(io.FileIO):
    """Keeps a failed write from HDF5, which would crash the process when it closes the file."""

    failure: str | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        with self._noting_failure():
            while rest:
                rest = rest[super().write(rest) :]
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        with self._noting_failure():
            super().truncate(size)
        return size or 0

    def check(self) -> None:
        if self.failure:
            raise unwritten(Path(self.name).name, self.failure)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error.strerror


def write_dataset(path: Path, dataset: xr.Dataset) -> None:
    """For maps that are in memory."""
    dataset = dataset.assign_attrs(_ABOUT)
    for coordinate in dataset.coords.values():
        # The input's packing and chunks need not suit, and its bounds are not here.
        coordinate.encoding = {"_FillValue": None}
        coordinate.attrs.pop("bounds", None)
    # Not `to_netcdf`: given an open file, xarray 2025.1 writes NetCDF-3 whatever the engine.
    with _QuietFile(path, "w+") as target, h5netcdf.File(target, "w") as file:
        dataset.dump_to_store(xr.backends.H5NetCDFStore(file))
    target.check()


class CubeWriter:
    """A context manager. The variables share one grid, and keep their own time axes."""

    def __init__(self, path: Path, grid: Grid, title: str) -> None:
        self._target = _QuietFile(path, "w+")
        self._file = h5netcdf.File(self._target, "w")
        self._file.attrs.update(_ABOUT, title=title)
        self._grid = grid
        self._times: list[TimeAxis] = []
        self._dimensions, self._links = self._write_grid()

    def __enter__(self) -> "CubeWriter":
        return self

    def __exit__(self, *_: object) -> None:
        with self._target:
            self._file.close()
        self._target.check()

    def write(
        self, matrix: SeaMatrix, attributes: Mapping[str, str], progress: Progress = SILENT
    ) -> None:
        grid, steps = self._grid, len(matrix.time)
        chunk_steps = min(steps, max(1, _VALUES_PER_CHUNK // len(grid)))
        # Not compressed: that would save little on noisy floats, and take most of the time.
        variable = self._file.create_variable(
            matrix.name,
            (self._time_dimension(matrix.time), *self._dimensions),
            np.float32,
            fillvalue=np.float32(np.nan),
            chunks=(chunk_steps, *grid.shape),
        )
        variable.attrs.update({**attributes, **self._links})
        values = np.asarray(matrix.values)
        for part in slices(steps, 16 * chunk_steps):
            progress.update(part.start / steps)
            whole = grid.scatter(matrix.sea_cells, values[part])
            variable[part] = whole.reshape(-1, *grid.shape)
            self._target.check()

    def _write_grid(self) -> tuple[tuple[str, ...], dict[str, str]]:
        """Gives the horizontal dimensions, and the attributes that tie a variable to them."""
        grid = self._grid
        if lines := grid.axes():
            self._axis("lat", lines[1], _LAT)
            self._axis("lon", lines[0], _LON)
            return ("lat", "lon"), self._mapping(CRS(LON_LAT))
        lon, lat = grid.lon.reshape(grid.shape), grid.lat.reshape(grid.shape)
        dimensions = ("y", "x") if lon.ndim == 2 else ("node",)
        links = {"coordinates": "lon lat"}
        if (
            lon.ndim == 2
            and grid.view.is_cell_for_cell
            and grid.view.frame.transform.is_rectilinear
        ):
            x, y = grid.view.frame.centres()
            crs = CRS(grid.view.frame.crs)
            axes = {entry["axis"]: entry for entry in crs.cs_to_cf()}
            self._axis("y", y[:, 0], axes.get("Y", {}))
            self._axis("x", x[0], axes.get("X", {}))
            links |= self._mapping(crs)
        else:
            self._file.dimensions.update(zip(dimensions, grid.shape, strict=True))
        self._file.create_variable("lon", dimensions, data=lon).attrs.update(_LON)
        self._file.create_variable("lat", dimensions, data=lat).attrs.update(_LAT)
        return dimensions, links

    def _mapping(self, crs: CRS) -> dict[str, str]:
        self._file.create_variable("crs", (), np.int32).attrs.update(crs.to_cf())
        return {"grid_mapping": "crs"}

    def _time_dimension(self, time: TimeAxis) -> str:
        same = (
            t.calendar == time.calendar
            and np.array_equal(t.days, time.days)
            and t.has_bounds == time.has_bounds
            for t in self._times
        )
        number = next((i for i, is_same in enumerate(same) if is_same), len(self._times))
        name = f"time_{number + 1}" if number else "time"
        if number == len(self._times):
            self._times.append(time)
            dated = {"units": EPOCH, "calendar": time.calendar} if time.calendar else {}
            self._axis(name, time.days, {"standard_name": "time", "axis": "T", **dated})
            if time.has_bounds:
                self._file[name].attrs["bounds"] = f"{name}_bounds"
                if "ends" not in self._file.dimensions:
                    self._file.dimensions["ends"] = 2
                self._file.create_variable(f"{name}_bounds", (name, "ends"), data=time.bounds)
        return name

    def _axis(self, name: str, values: np.ndarray, attributes: Mapping[str, str]) -> None:
        self._file.dimensions[name] = len(values)
        self._file.create_variable(name, (name,), data=values).attrs.update(attributes)
