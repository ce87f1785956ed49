"""The gridded series in a local Zarr store, which xarray reads if the package zarr is there."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import xarray as xr

from ...errors import InputError, explaining_failures
from ...translation import tr
from .cf_horizontal import LayoutFinder
from .cf_values import unpacked
from .cf_variables import pieces_in, scan_dataset
from .piece import Found
from .sources import Chosen, MemorySource, ReadPart, copied_part

_INDEX_FILES = ("zarr.json", ".zgroup", ".zmetadata")


def store_at(path: Path) -> Path | None:
    """A store is a folder. A dialog can choose only files, so its index file stands for it too."""
    if path.name in _INDEX_FILES and path.is_file():
        return path.parent
    is_store = path.is_dir() and any((path / name).is_file() for name in _INDEX_FILES)
    return path if is_store else None


def scan_zarr(path: str, wanted: Collection[str], layouts: LayoutFinder) -> Found:
    if not find_spec("zarr"):
        raise InputError(
            tr(
                "{path} is a Zarr store, which needs the Python package zarr. Install it with "
                "Check Set-up in Shelf Sea's menu, or with: pip install zarr",
                path=path,
            )
        )
    with _naming_failures(path):
        # Consolidated metadata only save time on a remote store, and may be out of date.
        stored = xr.open_dataset(
            Path(path), engine="zarr", decode_cf=False, cache=False, consolidated=False
        )
        dataset = unpacked(stored)
        dataset.encoding = {"source": path}
        return pieces_in(scan_dataset(dataset, wanted, layouts), _ZarrSource(path, dataset))


@dataclass(frozen=True, eq=False)
class _ZarrSource(MemorySource):
    @contextmanager
    def open(self) -> Iterator[ReadPart]:
        def read(variable: xr.Variable, chosen: Chosen) -> xr.Variable:
            with _naming_failures(self.path):
                return copied_part(variable, chosen)

        yield read


def _naming_failures(path: str) -> AbstractContextManager[None]:
    message = tr(
        "{path} cannot be read as a Zarr store: it is damaged, or its arrays do not name "
        "their dimensions. Save it again with xarray. The reader says: {reason}"
    )
    return explaining_failures(message, path)
