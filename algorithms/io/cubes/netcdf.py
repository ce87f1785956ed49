"""Opens NetCDF files."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

import h5py
import xarray as xr
from xarray.backends import H5NetCDFStore, ScipyDataStore

from ...errors import InputError
from ...translation import tr
from .cf_horizontal import LayoutFinder
from .cf_values import IS_READ_ANEW
from .cf_variables import scan_dataset
from .groups import ROOT, Stores, dataset_of, field_names, stores_of
from .piece import NotACube, Piece

_CDF_5 = b"CDF\x05"


def scan_netcdf(
    path: str, wanted: Collection[str], layouts: LayoutFinder
) -> dict[str, Piece | NotACube | None]:
    """Every variable by name: its piece, why it has none, or None if it is not among `wanted`.

    A variable in a group is named group/variable if another in the file has its name.
    """
    found: dict[str, Piece | NotACube | None] = {}
    plain = {name.rpartition("/")[2] for name in wanted}
    with _open(path) as stores:
        uses = Counter(name for store in stores.values() for name in store.ds.variables)
        for group, store in stores.items():
            own = list(store.ds.variables)
            # xarray takes 2 ms over each variable that it opens: hours, for years of daily files.
            skipped = [name for name in field_names(store) if plain and name.lower() not in plain]
            dataset = dataset_of(stores, group, [n for n in own if n not in skipped], True)
            dataset.encoding["source"] = path
            reopen = partial(open_dataset, path, group=group)
            in_group = dict.fromkeys(skipped) | scan_dataset(dataset, reopen, plain, layouts)
            for name, piece in in_group.items():
                full = str((group / name).relative_to(ROOT)) if uses[name] > 1 else name
                if name in own:
                    found[full] = replace(piece, name=full) if isinstance(piece, Piece) else piece
    return found


@contextmanager
def open_dataset(
    path: str, names: Collection[str] | None = None, group: PurePosixPath = ROOT
) -> Iterator[xr.Dataset]:
    """These variables and their flags, or all, unpacked as they are read. Times stay numbers."""
    with _open(path) as stores:
        dataset = dataset_of(stores, group, names or list(stores[group].ds.variables), not names)
        dataset.encoding |= {"source": path, IS_READ_ANEW: True}
        yield dataset


@contextmanager
def _open(path: str) -> Iterator[Stores]:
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
            yield stores_of(store)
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
