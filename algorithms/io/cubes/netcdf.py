"""Opens NetCDF files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import xarray as xr
from xarray.backends import H5NetCDFStore, ScipyDataStore

from ...errors import InputError
from ...translation import tr
from .cf_horizontal import LayoutFinder
from .cf_values import unpacked
from .cf_variables import scan_dataset
from .piece import NotACube, Piece

_CDF_5 = b"CDF\x05"


def scan_netcdf(
    path: str, wanted: Collection[str], layouts: LayoutFinder
) -> dict[str, Piece | NotACube | None]:
    """Every variable by name: its piece, why it has none, or None if it is not among `wanted`."""
    found: dict[str, Piece | NotACube | None] = {}
    with _open(path) as store:
        # xarray takes 2 ms over each variable that it opens: hours, for years of daily files.
        if wanted:
            found |= {name: None for name in _fields(store) if name.lower() not in wanted}
        dataset = _dataset_of(store, [name for name in store.ds.variables if name not in found])
        dataset.encoding["source"] = path
        return found | scan_dataset(dataset, partial(open_dataset, path), wanted, layouts)


@contextmanager
def open_dataset(path: str, names: Collection[str] | None = None) -> Iterator[xr.Dataset]:
    """These variables of a file, or all, unpacked as they are read. Times stay numbers."""
    with _open(path) as store:
        dataset = _dataset_of(store, list(names or store.ds.variables))
        dataset.encoding["source"] = path
        yield dataset


@contextmanager
def _open(path: str) -> Iterator[Any]:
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
            yield store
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


def _fields(store: Any) -> list[str]:
    """The variables that have too many dimensions to be the axes of others."""
    return [
        name
        for name, stored in store.ds.variables.items()
        # SciPy keeps the array in `data`.
        if getattr(stored, "data", stored).ndim > 2 and name not in store.ds.dimensions
    ]


def _dataset_of(store: Any, names: list[str]) -> xr.Dataset:
    """These variables, unpacked as they are read. Times stay numbers."""
    variables = {name: store.open_store_variable(name, store.ds.variables[name]) for name in names}
    return unpacked(xr.Dataset(variables, attrs=store.get_attrs()))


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
