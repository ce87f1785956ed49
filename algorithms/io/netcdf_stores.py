"""Opens a NetCDF file, for the readers of cubes, rasters and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
from xarray.backends import H5NetCDFStore, ScipyDataStore

from ..errors import InputError
from ..translation import tr

ROOT = PurePosixPath("/")

Stores = dict[PurePosixPath, Any]
"""xarray's store for each group, by its path."""

_CDF_5 = b"CDF\x05"


@contextmanager
def open_stores(path: str) -> Iterator[Stores]:
    """A failure, also of a later read, becomes a message that names the file."""
    with Path(path).open("rb") as file:
        if file.read(len(_CDF_5)) == _CDF_5:
            raise InputError(
                tr(
                    "{path} is in NetCDF's CDF-5 format, which Shelf Sea cannot read. Convert it "
                    "with: nccopy -k nc4 old.nc new.nc",
                    path=path,
                )
            )
    try:
        with _open_store(path) as store:
            yield _stores_of(store)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, TypeError, LookupError) as error:
        raise InputError(
            tr(
                "{path} cannot be read as NetCDF: it is another kind of file, cut off or "
                "damaged. Fetch or save it again, as NetCDF-4. The reader says: {reason}",
                path=path,
                reason=str(error).strip().partition("\n")[0],
            )
        ) from error


def _open_store(path: str) -> ScipyDataStore | H5NetCDFStore:
    """Never with the netCDF4 package, which fails while QGIS's canvas reads a NetCDF file."""
    if not h5py.is_hdf5(path):
        return ScipyDataStore(path)
    try:
        return H5NetCDFStore.open(path, phony_dims="sort")
    except BlockingIOError:
        # QGIS locks a file that it has only looked at, which stops an h5py with its own HDF5. This
        # cannot come first: one that shares QGIS's HDF5 must open the file just as QGIS did.
        return H5NetCDFStore.open(path, phony_dims="sort", driver_kwds={"locking": False})


def _stores_of(store: Any, path: PurePosixPath = ROOT) -> Stores:
    """The store of a file, and those of all the groups in it."""
    stores = {path: store}
    for name, group in getattr(store.ds, "groups", {}).items():
        stores |= _stores_of(H5NetCDFStore(group), path / name)
    return stores
