"""The gridded series in one NetCDF file."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr
from xarray.backends import H5NetCDFStore, ScipyDataStore

from ...errors import InputError
from ...translation import tr
from ..rasters import blank_fill_values
from .cf_horizontal import Dimensions, LayoutFinder
from .cf_time import find_time
from .cf_vertical import find_levels
from .piece import NotACube, Piece, ReadBox

VALID_RANGE = "valid_range"
"""In a piece's attributes, this holds the lowest and the highest valid value, unpacked."""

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
        # Variables on the same axes, often dozens, differ only in name and attributes.
        axes_of: dict[tuple[object, ...], tuple] = {}
        helpers = _helper_names(dataset)
        for key, variable in dataset.variables.items():
            name = str(key)
            if variable.dtype.kind not in "iuf" or variable.ndim < 2 or name in helpers:
                continue
            if wanted and name.lower() not in wanted:
                found[name] = None
                continue
            links = (variable.attrs.get(link) for link in ("coordinates", "grid_mapping"))
            kind = (variable.dims, *map(str, links))
            try:
                if kind not in axes_of:
                    axes_of[kind] = _axes(dataset, variable, layouts)
            except NotACube as reason:
                found[name] = reason
                continue
            layout, time, levels, order = axes_of[kind]
            chunk_steps = variable.encoding.get("preferred_chunks", {}).get(order[0], 1)
            limits = _valid_range(variable)
            attributes = {key: v for key, v in variable.attrs.items() if key != VALID_RANGE}
            attributes |= {VALID_RANGE: limits} if limits else {}
            reader = partial(_reader, path, name, order, limits)
            zero = float(variable.encoding.get("add_offset", 0))
            found[name] = Piece(
                path, name, layout, time, reader, levels, attributes, chunk_steps, zero
            )
    return found


def _axes(dataset: xr.Dataset, variable: xr.Variable, layouts: LayoutFinder) -> tuple:
    layout, horizontal = layouts.find(dataset, variable)
    others = [name for name in variable.dims if name not in horizontal]
    time, along_time = find_time(dataset, variable, others)
    levels, vertical = find_levels(dataset, variable, [d for d in others if d != along_time])
    return layout, time, levels, (along_time, vertical, *horizontal)


def _helper_names(dataset: xr.Dataset) -> set[str]:
    """The variables that only give the positions or the bounds of others."""
    return {
        name
        for variable in dataset.variables.values()
        for link in ("bounds", "coordinates", "climatology")
        for name in str(variable.attrs.get(link, "")).split()
    }


def _valid_range(variable: xr.Variable) -> tuple[float, float] | None:
    """Limits of the stored type are packed like the values; some files give them unpacked."""
    given = variable.attrs.get(VALID_RANGE, ())
    if np.size(given) != 2:
        given = [variable.attrs.get(key, "") for key in ("valid_min", "valid_max")]
    stored = np.dtype(variable.encoding.get("dtype", variable.dtype))
    scale = float(variable.encoding.get("scale_factor", 1))
    offset = float(variable.encoding.get("add_offset", 0))
    is_unsigned = str(variable.encoding.get("_Unsigned")).lower() == "true"
    limits = [-np.inf, np.inf]
    for outwards, limit in zip((-1, 1), map(np.asarray, given), strict=True):
        # Whole limits on floats are left over from a packing that was undone.
        if limit.size == 1 and limit.dtype.kind in "iu" and stored.kind in "iu":
            whole = limit.item() % 2 ** (8 * stored.itemsize) if is_unsigned else limit.item()
            limits[outwards * scale > 0] = (whole + outwards / 2) * scale + offset
        elif limit.size == 1 and limit.dtype.kind == "f":
            rounding = abs(scale) / 2 if stored.kind in "iu" else 1e-6 * abs(limit.item())
            limits[outwards > 0] = limit.item() + outwards * rounding
    low, high = limits
    return (low, high) if low < high and min(-low, high) < 1e19 else None


@contextmanager
def _reader(
    path: str, name: str, order: Dimensions, limits: tuple[float, float] | None
) -> Iterator[ReadBox]:
    with _open(path) as store:
        variable = _dataset_of(store, [name]).variables[name]

        def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
            chosen: dict[Hashable, slice | int] = dict.fromkeys(variable.dims, 0)
            chosen |= {d: part for d, part in zip(order, (steps, levels, *box), strict=True) if d}
            values = variable.isel(chosen).load().transpose(*filter(None, order)).values
            values = np.expand_dims(values, tuple(i for i, d in enumerate(order) if d is None))
            dtype = np.result_type(values, np.float32)
            values = np.require(values, dtype, ["W"])
            if limits:
                values[(values < limits[0]) | (values > limits[1])] = np.nan
            return blank_fill_values(values)

        yield read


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
    stored = xr.Dataset(variables, attrs=store.get_attrs())
    return xr.decode_cf(stored, decode_times=False, decode_timedelta=False, decode_coords=False)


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
