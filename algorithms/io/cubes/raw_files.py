"""The numbers and attributes of a NetCDF file as they are stored, at the least cost.

Through h5netcdf and xarray, opening a file takes many times as long as reading a map from it.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import h5py
import numpy as np
from h5py import h5a, h5d, h5f, h5g, h5p, h5r, h5s, h5t
from scipy.io import netcdf_file

from ..netcdf_stores import is_classic, open_hdf5

Attribute = str | tuple[str, bytes]
"""A text, or the type and the bytes of numbers. Unlike arrays with NaN, these can be compared."""

Forms = dict[tuple[bytes, int], tuple[tuple[int, ...], np.dtype, Any]]
"""The shape and types of an object's texts, by name and size, for the next file of its kind."""

# NetCDF-4 keeps its dimensions in these.
_BOOKKEEPING = {
    *(b"CLASS", b"NAME", b"DIMENSION_LIST", b"REFERENCE_LIST"),
    *(b"_Netcdf4Dimid", b"_Netcdf4Coordinates"),
}
# For a variable that has the name of a dimension, and is not its axis.
_NOT_AN_AXIS = "_nc4_non_coord_"


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype
    attributes: dict[str, Attribute]


class _Variable(NamedTuple):
    """HDF5 makes a new object whenever it is asked for a shape or a type, so they are kept."""

    stored: Any
    shape: tuple[int, ...]
    dtype: np.dtype
    in_memory: Any


class Hdf5File:
    """Variables go by their address, such as /group/name."""

    def __init__(self, path: str) -> None:
        self._file = open_hdf5(partial(_open_hdf5, path))
        self._groups: dict[str, Any] = {}
        self._variables: dict[str, _Variable] = {}

    def close(self) -> None:
        """HDF5 closes the file with the last of its objects."""
        variables = (variable.stored for variable in self._variables.values())
        for opened in (*variables, *self._groups.values(), self._file):
            opened.close()

    def names(self, group: str) -> frozenset[bytes | str]:
        found: list[bytes] = []
        self._group(group).links.iterate(found.append)
        return frozenset(found)

    def attributes(self, group: str, is_wanted: Callable[[str], bool]) -> dict[str, Attribute]:
        return _hdf5_attributes(self._group(group), {}, is_wanted)

    def header(self, address: str, forms: Forms) -> Header:
        stored, shape, dtype, _ = self._variable(address)
        return Header(shape, dtype, _hdf5_attributes(stored, forms))

    def dimensions(self, address: str) -> tuple[str, ...]:
        """Their names. It is slow, and a KeyError if the file does not give them."""
        stored = self._variable(address).stored
        scales = h5py.Dataset(stored).attrs["DIMENSION_LIST"]
        return tuple(h5r.get_name(own[-1], stored).decode().rpartition("/")[2] for own in scales)

    def content(self, address: str) -> object:
        """Equal for equal values that are stored alike. Compressed ones are not unpacked."""
        stored = self._variable(address).stored
        if stored.get_offset() is None and stored.get_create_plist().get_nfilters():
            chunks = map(stored.get_chunk_info, range(stored.get_num_chunks()))
            return [stored.read_direct_chunk(chunk.chunk_offset) for chunk in chunks]
        values = self.whole(address)
        return values.tolist() if values.dtype.kind == "O" else values.tobytes()

    def whole(self, address: str) -> np.ndarray:
        stored, shape, dtype, in_memory = self._variable(address)
        values = np.empty(shape, dtype)
        stored.read(h5s.ALL, h5s.ALL, values, in_memory)
        return values

    def read(self, address: str, box: tuple[slice, ...]) -> np.ndarray:
        variable = self._variable(address)
        shape = tuple(part.stop - part.start for part in box)
        if shape == variable.shape and not any(part.start for part in box):
            return self.whole(address)
        dataset = h5py.Dataset(variable.stored)
        values = dataset[box]
        if values.shape != shape:  # The last steps of a variable may never have been written.
            missing = [(0, size - found) for size, found in zip(shape, values.shape, strict=True)]
            values = np.pad(values, missing, constant_values=dataset.fillvalue)
        return values

    def _group(self, address: str) -> Any:
        if address not in self._groups:
            self._groups[address] = h5g.open(self._file, address.encode())
        return self._groups[address]

    def _variable(self, address: str) -> _Variable:
        if address not in self._variables:
            group, _, name = address.rpartition("/")
            renamed = f"{group}/{_NOT_AN_AXIS}{name}".encode()
            stored_as = renamed if self._file.links.exists(renamed) else address.encode()
            stored = h5d.open(self._file, stored_as)
            types = _types(stored.get_type().encode())
            self._variables[address] = _Variable(stored, stored.shape, *types)
        return self._variables[address]


class ClassicFile:
    """As `Hdf5File`, with the one group /."""

    def __init__(self, path: str) -> None:
        self._file = netcdf_file(path)

    def close(self) -> None:
        self._file.close()

    def names(self, group: str) -> frozenset[bytes | str]:
        return frozenset(self._file.variables)

    def attributes(self, group: str, is_wanted: Callable[[str], bool]) -> dict[str, Attribute]:
        given = self._file._attributes
        return {name: _comparable(value) for name, value in given.items() if is_wanted(name)}

    def header(self, address: str, forms: Forms) -> Header:
        stored = self._file.variables[address[1:]]
        attributes = {name: _comparable(value) for name, value in stored._attributes.items()}
        return Header(stored.shape, stored.data.dtype, attributes)

    def dimensions(self, address: str) -> tuple[str, ...]:
        return self._file.variables[address[1:]].dimensions

    def content(self, address: str) -> object:
        return self.whole(address).tobytes()

    def whole(self, address: str) -> np.ndarray:
        return self.read(address, ())

    def read(self, address: str, box: tuple[slice, ...]) -> np.ndarray:
        """A copy, since the file cannot be closed while its own array is in use."""
        values = np.asarray(self._file.variables[address[1:]].data[box])
        return values.astype(values.dtype.newbyteorder("="))


RawFile = Hdf5File | ClassicFile


def open_raw(path: str) -> RawFile:
    return ClassicFile(path) if is_classic(path) else Hdf5File(path)


def _open_hdf5(path: str, locking: bool = True) -> Any:
    access = None
    if not locking:
        access = h5p.create(h5p.FILE_ACCESS)
        access.set_file_locking(False, ignore_when_disabled=False)
    return h5f.open(os.fsencode(path), h5f.ACC_RDONLY, access)


def attribute_value(attribute: Attribute) -> Any:
    """As xarray gives it."""
    if isinstance(attribute, str):
        return attribute
    numbers = np.frombuffer(attribute[1], attribute[0])
    return numbers[0] if len(numbers) == 1 else numbers


def _comparable(value: Any) -> Attribute:
    array = np.asarray(value)
    if array.dtype.kind in "SO":
        return " ".join(part.decode(errors="replace") for part in array.ravel().tolist())
    return array.dtype.str, array.tobytes()


def _hdf5_attributes(
    owner: Any, forms: Forms, is_wanted: Callable[[str], bool] = lambda _: True
) -> dict[str, Attribute]:
    """`h5py`'s own `attrs` take five times as long, mostly to find each one's shape and type."""
    entries: list[tuple[bytes, int]] = []
    h5a.iterate(owner, lambda name, info: entries.append((name, info.data_size)), info=True)
    found: dict[str, Attribute] = {}
    for name, size in entries:
        if name in _BOOKKEEPING or not is_wanted(key := name.decode(errors="replace")):
            continue
        if not size:
            found[key] = ""
            continue
        stored = h5a.open(owner, name)
        shape, dtype, in_memory = forms.get((name, size)) or (
            stored.shape,
            *_types(stored.get_type().encode()),
        )
        if dtype.kind in "SO":  # A number of another type would be converted unseen.
            forms[name, size] = shape, dtype, in_memory
        value = np.zeros(shape, dtype)
        stored.read(value, in_memory)
        found[key] = _comparable(value)
    return found


@cache
def _types(encoded: bytes) -> tuple[np.dtype, Any]:
    """For a type in a file, NumPy's and HDF5's for the same in memory."""
    dtype = h5t.decode(encoded).dtype
    return dtype, h5t.py_create(dtype)
