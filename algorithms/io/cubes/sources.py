"""Where the values of a scanned dataset are read from: a NetCDF file, or an xarray object."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import xarray as xr
from xarray.conventions import decode_cf_variable

Chosen = Mapping[Hashable, slice | int]
"""A part along some dimensions. Slices have a start and a stop."""

ReadPart = Callable[[xr.Variable, Chosen], xr.Variable]
"""Gives a part of a variable, unpacked, in an array that the caller may change."""

STORED = "stored"
"""In the encoding of a NetCDF file's variable, this holds its `Stored`."""

_PACKING = ("_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned")


@dataclass(frozen=True, eq=False)
class LightDataset:
    """What the rules need of a dataset. It is made far more quickly than an `xr.Dataset`."""

    variables: Mapping[Hashable, xr.Variable]
    sizes: Mapping[Hashable, int]
    attrs: Mapping[Hashable, Any]
    encoding: Mapping[Hashable, Any]


AnyDataset = xr.Dataset | LightDataset


class Source(Protocol):
    @property
    def path(self) -> str: ...

    def open(self) -> AbstractContextManager[ReadPart]: ...

    def dataset(self) -> AbstractContextManager[xr.Dataset]:
        """The whole of it, which is slow to open."""


@dataclass(frozen=True, eq=False)
class Stored:
    """A variable of a NetCDF file before it is unpacked, without its values."""

    address: str
    sizes: Mapping[Hashable, int]
    attributes: Mapping[str, Any]

    def described(self, numbers: np.ndarray) -> xr.Variable:
        """The variable with these numbers, as a scan of its file would give it."""
        stored = xr.Variable(tuple(self.sizes), numbers, self.attributes, {STORED: self})
        return self._decoded(stored)

    def unpacked(self, dimensions: tuple[Hashable, ...], numbers: np.ndarray) -> xr.Variable:
        packing = {key: self.attributes[key] for key in _PACKING if key in self.attributes}
        has_one_fill = packing.keys() == {"_FillValue"} and np.size(packing["_FillValue"]) == 1
        if has_one_fill and numbers.dtype in (np.float32, np.float64):
            # The usual case, for which xarray's decoding takes half as long as the reading.
            np.putmask(numbers, numbers == packing["_FillValue"], np.nan)
            packing = {}
        return self._decoded(xr.Variable(dimensions, numbers, packing))

    def _decoded(self, variable: xr.Variable) -> xr.Variable:
        if variable.attrs.keys().isdisjoint(_PACKING):
            return variable
        return decode_cf_variable(
            self.address, variable, False, decode_times=False, decode_timedelta=False
        )


@dataclass(frozen=True, eq=False)
class MemorySource:
    """For variables that hold their own values, or can fetch them."""

    path: str
    held: xr.Dataset

    def dataset(self) -> AbstractContextManager[xr.Dataset]:
        return nullcontext(self.held)

    def open(self) -> AbstractContextManager[ReadPart]:
        return nullcontext(copied_part)


def copied_part(variable: xr.Variable, chosen: Chosen) -> xr.Variable:
    part = variable.isel(chosen, missing_dims="ignore")
    return xr.Variable(part.dims, np.array(part.values))
