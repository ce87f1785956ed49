"""Uses the scan of one NetCDF file for the next, if that differs only in its time and packing.

The rules stay those of a full scan. This module only decides which of their results still hold.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import xarray as xr

from ...timeaxis import TimeAxis
from ..epochs import DATED_UNITS
from ..netcdf_stores import naming_failures
from .cf_horizontal import position_name
from .cf_time import find_time
from .cf_variables import Axes, ScannedVariable, helper_names
from .coverage import gives_coverage
from .groups import LINKS
from .netcdf_source import NetcdfSource
from .piece import Found, NotACube
from .raw_files import Forms, Header, RawFile, attribute_value, open_raw
from .sources import STORED, LightDataset, Stored

# A variable's axes are found by these attributes of its own.
_PLACING = {*LINKS, "standard_name", "long_name"}


class _Differs(Exception):
    """A file needs a scan of its own."""


class Pattern:
    """`series` are those of `dataset`, which is `group` in a file with `groups`."""

    def __init__(
        self,
        dataset: xr.Dataset,
        series: Sequence[ScannedVariable],
        group: PurePosixPath,
        groups: Sequence[PurePosixPath],
    ) -> None:
        self._dataset, self._series, self._group = dataset, series, group
        self._subgroups = [str(path) for path in groups[1:]]
        self._lineage = [str(path) for path in (*reversed(group.parents), group)]
        self._of_time = {own.axes.order[0] for own in series} - {None}
        self._forms: dict[Hashable, Forms] = defaultdict(dict)

    def pieces_in(self, file: RawFile, path: str) -> Found | None:
        """None if the file is not made like the first."""
        # The full scan then reads it, or says what is wrong with it.
        with suppress(_Differs, NotACube, KeyError, OSError, TypeError, ValueError):
            if self._is_sound:
                source = NetcdfSource(path, self._group)
                series, times = self._scan(file, path)
                return {own.name: own.piece(source, times[own.axes]) for own in series}
        return None

    @cached_property
    def _is_sound(self) -> bool:
        """Note what the first file holds, and check that the quick scan gives its own times."""
        self._sort_variables()
        path = self._dataset.encoding["source"]
        with naming_failures(path), closing(open_raw(path)) as file:
            self._names = [file.names(group) for group in self._subgroups]
            self._headers = {name: file.header(s.address, {}) for name, s in self._stored.items()}
            self._contents = {
                name: file.content(self._stored[name].address) for name in self._fixed
            }
            with suppress(_Differs, NotACube, KeyError):
                times = self._scan(file, path)[1]
                return all(_are_same(axes.time, time) for axes, time in times.items())
        return False

    def _sort_variables(self) -> None:
        """Find the time variables, read from each file, and those that must be equal in all."""
        dataset = self._dataset
        own = [series.measurement.variable for series in self._series]
        placing: set[Hashable] = {*helper_names(dataset), *dataset.sizes}
        placing |= {position_name(dataset, v, k) for v in own for k in ("longitude", "latitude")}
        placing |= {variable.attrs.get("grid_mapping") for variable in own}
        used = own + [flag for series in self._series for flag, _ in series.measurement.flags]
        used += [v for series in self._series if series.geometry for v in series.geometry.variables]
        addresses = {variable.encoding[STORED].address for variable in used}
        self._clocks: set[Hashable] = set()
        self._fixed: set[Hashable] = set()
        self._stored: dict[Hashable, Stored] = {}
        self._variables: dict[Hashable, xr.Variable] = {}
        for name, variable in dataset.variables.items():
            stored = variable.encoding[STORED]
            is_along_time = not self._of_time.isdisjoint(variable.dims)
            is_dated = DATED_UNITS.match(str(variable.attrs.get("units", "")))
            is_clock = is_along_time and variable.shape[1:] in ((), (2,))
            if is_clock or (is_dated and variable.shape in ((), (2,))):
                if variable.dtype.kind not in "iuf":
                    continue
                self._clocks.add(name)
            elif not is_along_time and (variable.ndim == 1 or name in placing):
                self._fixed.add(name)
            elif stored.address not in addresses:
                continue
            self._stored[name], self._variables[name] = stored, variable

    def _scan(
        self, file: RawFile, path: str
    ) -> tuple[Sequence[ScannedVariable], dict[Axes, TimeAxis]]:
        if [file.names(group) for group in self._subgroups] != self._names:
            raise _Differs
        sizes: dict[Hashable, int] = {}
        variables, is_repacked = dict(self._variables), False
        for name, stored in self._stored.items():
            header, first = file.header(stored.address, self._forms[name]), self._headers[name]
            if _may_be_turned(header) and file.dimensions(stored.address) != tuple(stored.sizes):
                raise _Differs
            if name in self._fixed:
                if header != first or file.content(stored.address) != self._contents[name]:
                    raise _Differs
                continue
            self._note_sizes(stored, header, first, sizes)
            if changed := _changes(first, header):
                if name not in self._clocks and changed.keys() & _PLACING:
                    raise _Differs
                stored = replace(stored, attributes={**stored.attributes, **changed})
            if name in self._clocks:
                variables[name] = stored.described(file.whole(stored.address)).load()
            elif changed:
                blank = np.broadcast_to(np.zeros((), header.dtype), first.shape)
                variables[name], is_repacked = stored.described(blank), True
        coverage: dict[Hashable, Any] = {
            key: attribute_value(value)
            for group in self._lineage
            for key, value in file.attributes(group, gives_coverage).items()
        }
        # The conventions say which quality flags are bad.
        described = coverage | {"Conventions": self._dataset.attrs.get("Conventions")}
        light = LightDataset(
            variables, {**self._dataset.sizes, **sizes}, described, {"source": path}
        )
        times = {}
        for series in self._series:
            if (axes := series.axes) not in times:
                times[axes], along = find_time(light, variables[series.name], axes.may_be_time)
                if along != axes.order[0]:
                    raise _Differs
        if is_repacked:
            return [ScannedVariable.of(light, own.name, own.axes) for own in self._series], times
        return self._series, times

    def _note_sizes(
        self, stored: Stored, header: Header, first: Header, sizes: dict[Hashable, int]
    ) -> None:
        """Only the number of steps may differ, and all variables must agree on it."""
        if header.dtype != first.dtype or len(header.shape) != len(first.shape):
            raise _Differs
        for name, size, usual in zip(stored.sizes, header.shape, first.shape, strict=True):
            if size != (sizes.setdefault(name, size) if name in self._of_time else usual):
                raise _Differs


def _may_be_turned(header: Header) -> bool:
    """Two dimensions of one size could be swapped, and the shape would not show it."""
    sizes = [size for size in header.shape if size > 1]
    return len(set(sizes)) < len(sizes)


def _changes(first: Header, other: Header) -> Mapping[str, Any]:
    if first.attributes.keys() != other.attributes.keys():
        raise _Differs
    changed = other.attributes.items() - first.attributes.items()
    return {key: attribute_value(value) for key, value in changed}


def _are_same(first: TimeAxis, other: TimeAxis) -> bool:
    def numbers(time: TimeAxis) -> np.ndarray:
        return np.append(time.days, [] if time.bounds is None else time.bounds)

    is_equal = np.array_equal(numbers(first), numbers(other), equal_nan=True)
    return is_equal and first.calendar == other.calendar
