"""Presents xarray objects as the CF datasets that a file would hold, without changing them."""

from collections.abc import Collection, Iterable

import cftime
import numpy as np
import xarray as xr

from ..grid_mapping import CRS_KEYS
from .cf_horizontal import LayoutFinder
from .cf_values import unpacked, valid_range
from .cf_variables import pieces_in, scan_dataset
from .piece import Found
from .sources import MemorySource

_TIME_UNITS = "seconds since 1970-01-01"
# When it decodes a file, xarray may move these attributes to the encoding.
_LINKS = ("bounds", "climatology", "grid_mapping", "ancillary_variables")


def as_datasets(arrays: Iterable[xr.DataArray | xr.Dataset]) -> list[xr.Dataset]:
    """Arrays without a name become the variables values, values_2 and so on."""
    datasets, unnamed = [], 0
    for array in arrays:
        label = "<Dataset>"
        if isinstance(array, xr.DataArray):
            name = array.name
            if name is None or name in array.coords:
                unnamed += 1
                name = "values" if unnamed == 1 else f"values_{unnamed}"
            label, array = "<DataArray>", array.to_dataset(name=str(name))
        variables = {key: _as_stored(variable) for key, variable in array.variables.items()}
        dataset = unpacked(xr.Dataset(variables, attrs=array.attrs))
        for key in array.data_vars:
            _link_coordinates(dataset.variables[key], array[key])
            _drop_outdated_range(dataset.variables[key], array.variables[key])
        dataset.encoding = {"source": label}
        datasets.append(dataset)
    return datasets


def scan_array(dataset: xr.Dataset, wanted: Collection[str], layouts: LayoutFinder) -> Found:
    """Finds the gridded series in a dataset that `as_datasets` made."""
    source = MemorySource(dataset.encoding["source"], dataset)
    return pieces_in(scan_dataset(dataset, wanted, layouts), source)


def _as_stored(variable: xr.Variable) -> xr.Variable:
    """A variable that shares its values, but for dates, which become numbers."""
    stored = variable.to_base_variable().copy(deep=False)
    stored.attrs |= {
        link: variable.encoding[link] for link in _LINKS if variable.encoding.get(link)
    }
    if variable.chunks:
        stored.encoding["preferred_chunks"] = {d: n[0] for d, n in variable.chunksizes.items()}
    if variable.dtype.kind == "M":
        seconds = (variable.values - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
        calendar = "proleptic_gregorian"
    elif variable.dtype.kind == "O" and isinstance(first := _first(variable), cftime.datetime):
        calendar = first.calendar
        seconds = np.asarray(cftime.date2num(variable.values, _TIME_UNITS, calendar), float)
    else:
        return stored
    described = stored.attrs | {"units": _TIME_UNITS, "calendar": calendar}
    return xr.Variable(variable.dims, seconds, described)


def _first(variable: xr.Variable) -> cftime.datetime | None:
    return variable[(0,) * variable.ndim].values.item() if variable.size else None


def _link_coordinates(variable: xr.Variable, array: xr.DataArray) -> None:
    """Name an array's coordinates and CRS in the attributes, as CF does."""
    named = str(variable.attrs.get("coordinates", "")).split()
    auxiliary = [str(name) for name in array.coords if name not in array.dims]
    # A dataset of NEMO's has the positions of several grids, and each variable names its own.
    own = [name for name in str(array.encoding.get("coordinates")).split() if name in auxiliary]
    others = [name for name in auxiliary if not own or array[name].ndim < 2]
    variable.attrs["coordinates"] = " ".join(dict.fromkeys([*named, *own, *others]))
    # Arithmetic drops the link to rioxarray's CRS, and keeps the coordinate.
    for name, coordinate in array.coords.items():
        if coordinate.attrs.keys() & CRS_KEYS:
            variable.attrs.setdefault("grid_mapping", name)


def _drop_outdated_range(variable: xr.Variable, given: xr.Variable) -> None:
    """Arithmetic drops the encoding and keeps the valid range, which may no longer fit."""
    if "dtype" in given.encoding or variable.ndim < 2 or not (limits := valid_range(variable)):
        return
    values = variable[0].values
    is_outside = (values < limits[0]) | (values > limits[1])
    if is_outside.sum() > np.isfinite(values).sum() / 2:
        for key in ("valid_range", "valid_min", "valid_max"):
            variable.attrs.pop(key, None)
