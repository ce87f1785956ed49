"""What a function works in: its progress and log, its threads, and its input and output files."""

import shutil
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ..algorithms.errors import InputError
from ..algorithms.legend import MapClass
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .result import Log

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import xarray as xr

    from ..algorithms.grids.grid import Grid
    from ..algorithms.io.cubes import Cube
    from ..algorithms.io.tables import Table
    from ..algorithms.raster import Raster
    from ..reports.layout import Report

Item = TypeVar("Item")
Value = TypeVar("Value")


class Job:
    """A context manager. It has no outputs: a subclass sends them to files, or to QGIS.

    Outputs go by the names of their keywords, such as `output_table`.
    """

    def __init__(self, progress: Progress, executor: Executor | None = None) -> None:
        self._caller, self.executor = progress, executor
        self._choices: list[str] = []
        self._warnings: list[str] = []
        self.progress = replace(progress, inform=self._inform, warn=self._warn)
        """Passes on each message once, and keeps it for the report."""
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wants(self, *outputs: str) -> bool:
        """Whether the user asked for any of these, in a file or only in the result."""
        return False

    def staged(self, output: str) -> Path | None:
        """Where to write an output that is bound for a file or a folder; else None."""
        return None

    def destination(self, output: str) -> Path:
        """Where such an output will be once the job has succeeded."""
        raise KeyError(output)

    def protect(self, inputs: Iterable[str]) -> None:
        """Refuse to go on if an output would replace one of these files."""

    def save(self, **tables: "pd.DataFrame | None") -> None:
        """Write those of these outputs that are bound for a file."""

    def settings(self) -> list[tuple[str, str]]:
        """The name and the value of each input that is set, for the report."""
        return []

    def deliver(self) -> Any:
        """Put all the outputs in their places, or none."""

    def remember(
        self, read: Callable[[], tuple[Value, Iterable[Item]]]
    ) -> tuple[Value, Iterable[Item]]:
        """An opened input and its variables, which the explorer keeps for the next click."""
        return read()

    def table_from(self, given: Any) -> "Table":
        from ..algorithms.io.tables import as_table

        self.protect(_paths_among([given]))
        return as_table(given, self.progress)

    def tables_from(self, given: Any) -> "list[Table]":
        """From one table, a list of them, or None."""
        return [self.table_from(entry) for entry in as_list(given)]

    def raster_from(self, given: Any) -> "Raster":
        from ..algorithms.io.rasters import as_raster

        self.protect(_paths_among([given]))
        return as_raster(given, lambda: Path(mkdtemp(dir=self._scratch.path)))

    def rasters_from(self, given: Any) -> "list[Raster]":
        """From one raster, a list of them, or None."""
        return [self.raster_from(entry) for entry in as_list(given)]

    def cubes_from(
        self,
        given: Sequence[Any],
        variables: Sequence[str],
        progress: Progress,
        with_members: bool = False,
    ) -> "list[Cube]":
        """The cubes of `variables`, or all, from files, folders, wildcards and xarray objects."""
        import xarray as xr

        from ..algorithms.io.cubes import find_sources, open_cubes

        arrays = [entry for entry in given if isinstance(entry, xr.DataArray | xr.Dataset)]
        sources = find_sources(e for e in given if not isinstance(e, xr.DataArray | xr.Dataset))
        self.protect(source.path for source in sources)
        return open_cubes([*sources, *arrays], variables, progress, with_members)

    def path(self, output: str, suffix: str = ".tif") -> Path:
        """Where to stream an output: to its file, or else to a temporary one."""
        return self.staged(output) or self._scratch.path / (output + suffix)

    def reader(
        self, output: str, read: Callable[[Path, object], Item], suffix: str = ".tif"
    ) -> Callable[[], Item | None]:
        """For a `Lazy` field: what `read` makes of a streamed output, or None if there is none.

        `read` takes the file, and an object that keeps a temporary file for as long as it lives.
        """
        if not (self.wants(output) and self.path(output, suffix).exists()):
            return lambda: None
        if self.staged(output):
            path, owner = self.destination(output), None
        else:
            path, owner = self.path(output, suffix), self._scratch
        return lambda: read(path, owner)

    def streamed_map(self, output: str) -> "Callable[[], xr.DataArray | None]":
        """For a `Lazy` field: the raster that was written to `path(output)`."""
        from ..algorithms.io.rasters import open_map

        return self.reader(output, open_map)

    def write_cells(
        self,
        output: str,
        grid: "Grid",
        names: Sequence[str],
        values: "np.ndarray | Sequence[np.ndarray]",
        unit: str | Sequence[str] = "",
        classes: Sequence[MapClass] = (),
        nodata: float | None = None,
    ) -> None:
        """Map the cells of a grid, if the output is bound for a file.

        `values` ends in the cells, and holds a row for each of the bands' `names`. Off the grid,
        floats are NaN and whole numbers are `nodata`, or else 0.
        """
        import numpy as np

        from ..algorithms.io.rasters import write_raster

        if path := self.staged(output):
            rows = np.reshape(values, (len(names), len(grid)))
            fill = np.nan if rows.dtype.kind == "f" else nodata or 0
            bands = {name: grid.to_map(row, fill) for name, row in zip(names, rows, strict=True)}
            write_raster(path, grid.view.frame, bands, unit, classes, nodata)

    def cluster(self, scheduler: str) -> Executor | None:
        """Connect to the cluster at this address, if there is one, until the job ends."""
        if not scheduler:
            return None
        if not find_spec("distributed"):
            raise InputError(
                tr(
                    "SCHEDULER needs the Python package distributed, which is not installed. "
                    "Install the version that the cluster runs, or leave SCHEDULER empty."
                )
            )
        from ..algorithms.cluster.executor import Cluster

        cluster = self._cleanup.enter_context(Cluster(scheduler, self.progress))
        # Not kept: a report is the same wherever its work was done.
        self._caller.inform(
            tr(
                "Workers in the cluster: {workers}. Threads in all: {threads}.",
                workers=len(cluster.threads),
                threads=sum(cluster.threads.values()),
            )
        )
        return cluster

    def log(self, make_report: "Callable[[], Report]") -> Log:
        """For the result. The report is made only if it is asked for."""
        return Log(self.settings(), self._choices, self._warnings, make_report)

    @cached_property
    def _scratch(self) -> "_Scratch":
        return _Scratch()

    def _inform(self, message: str) -> None:
        if message not in self._choices:
            self._choices.append(message)
            self._caller.inform(message)

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.append(message)
            self._caller.warn(message)


def as_list(given: Any) -> list[Any]:
    """An input that takes one thing, several or None."""
    if given is None:
        return []
    return list(given) if type(given) in (list, tuple) or isinstance(given, Iterator) else [given]


def _paths_among(inputs: Iterable[Any]) -> list[str]:
    return [str(given) for given in inputs if isinstance(given, str | PathLike)]


class _Scratch:
    """A temporary folder that lasts as long as the job, or any array that reads from it."""

    def __init__(self) -> None:
        self.path = Path(mkdtemp(prefix="shelfsea-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
