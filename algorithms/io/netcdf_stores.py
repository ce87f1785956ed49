"""Opens a NetCDF file, for the readers of cubes, rasters and tables."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePosixPath
from typing import Any, TypeVar

import h5py
from xarray.backends import H5NetCDFStore, ScipyDataStore

from ..errors import InputError, explaining_failures
from ..translation import tr

ROOT = PurePosixPath("/")

Stores = dict[PurePosixPath, Any]
"""xarray's store for each group, by its path."""

Opened = TypeVar("Opened")

_CDF_5 = b"CDF\x05"
_HDF5 = b"\x89HDF"


@contextmanager
def open_stores(path: str) -> Iterator[Stores]:
    """A failure, also of a later read, becomes a message that names the file."""
    with naming_failures(path):
        if is_classic(path):
            store: ScipyDataStore | H5NetCDFStore = ScipyDataStore(path)
        else:
            store = open_hdf5(
                lambda **more: H5NetCDFStore.open(path, phony_dims="sort", driver_kwds=more)
            )
        with store:
            yield _stores_of(store)


def naming_failures(path: str) -> AbstractContextManager[None]:
    message = tr(
        "{path} cannot be read as NetCDF: it is another kind of file, cut off or "
        "damaged. Fetch or save it again, as NetCDF-4. The reader says: {reason}"
    )
    return explaining_failures(message, path, FileNotFoundError, PermissionError)


def is_classic(path: str) -> bool:
    """Whether a file is for SciPy to read. NetCDF-4 is HDF5, and is read by h5py.

    The netCDF4 package is never used, since it fails while QGIS's canvas reads a NetCDF file.
    """
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        signature = file.read(len(_CDF_5))
    if signature == _CDF_5:
        raise InputError(
            tr(
                "{path} is in NetCDF's CDF-5 format, which Shelf Sea cannot read. Convert it "
                "with: nccopy -k nc4 old.nc new.nc",
                path=path,
            )
        )
    return signature != _HDF5 and not h5py.is_hdf5(path)


def open_hdf5(open_with: Callable[..., Opened]) -> Opened:
    """`open_with` takes the options of `h5py.File`."""
    try:
        return open_with()
    except BlockingIOError:
        # QGIS locks a file that it has only looked at, which stops an h5py with its own HDF5. This
        # cannot come first: one that shares QGIS's HDF5 must open the file just as QGIS did.
        return open_with(locking=False)


def _stores_of(store: Any, path: PurePosixPath = ROOT) -> Stores:
    """The store of a file, and those of all the groups in it."""
    stores = {path: store}
    for name, group in getattr(store.ds, "groups", {}).items():
        stores |= _stores_of(H5NetCDFStore(group), path / name)
    return stores
