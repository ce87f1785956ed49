"""Reads the values of a NetCDF file that has been scanned."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePosixPath
from threading import Lock

import xarray as xr

from ..netcdf_stores import ROOT, naming_failures, open_stores
from .groups import dataset_of
from .raw_files import RawFile, open_raw
from .sources import STORED, Chosen, ReadPart, Stored


class NetcdfSource:
    """A file that stays open for as long as any of its variables is being read."""

    def __init__(self, path: str, group: PurePosixPath = ROOT) -> None:
        self.path, self._group = path, group
        self._lock, self._users = Lock(), 0

    def dataset(self) -> AbstractContextManager[xr.Dataset]:
        return open_dataset(self.path, self._group)

    @contextmanager
    def open(self) -> Iterator[ReadPart]:
        with naming_failures(self.path):
            with self._lock:
                if not self._users:
                    self._file: RawFile = open_raw(self.path)
                self._users += 1
            try:
                yield self._read
            finally:
                with self._lock:
                    self._users -= 1
                    if not self._users:
                        self._file.close()
                        del self._file

    def _read(self, variable: xr.Variable, chosen: Chosen) -> xr.Variable:
        stored: Stored = variable.encoding[STORED]
        parts = {name: chosen.get(name, slice(0, size)) for name, size in stored.sizes.items()}
        box = tuple(p if isinstance(p, slice) else slice(p, p + 1) for p in parts.values())
        kept = {name: p.stop - p.start for name, p in parts.items() if isinstance(p, slice)}
        numbers = self._file.read(stored.address, box).reshape(tuple(kept.values()))
        return stored.unpacked(tuple(kept), numbers)


@contextmanager
def open_dataset(path: str, group: PurePosixPath = ROOT) -> Iterator[xr.Dataset]:
    """The variables of a group, unpacked as they are read. Times stay numbers."""
    with open_stores(path) as stores:
        dataset = dataset_of(stores, group, list(stores[group].ds.variables))
        dataset.encoding["source"] = path
        yield dataset
