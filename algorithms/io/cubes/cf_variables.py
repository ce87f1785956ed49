"""The gridded series among the variables of a CF dataset, from a file or from memory."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import xarray as xr

from ...errors import listing
from ...missing import Packing
from ...timeaxis import TimeAxis
from ...translation import tr
from .cf_columns import Geometry, find_geometry
from .cf_flags import bad_flags, is_flag
from .cf_horizontal import Dimensions, LayoutFinder, crs_of, position_name
from .cf_time import find_time
from .cf_values import Measurement, packing_of, valid_range
from .cf_vertical import find_levels
from .members import find_members
from .piece import Layout, Levels, NotACube, Piece, ReadBox, ReadColumns
from .sources import STORED, AnyDataset, Source

# ERA5 keeps its final and its preliminary steps in two slices, each blank where the other is not.
_VERSIONS = "expver"


@dataclass(frozen=True, eq=False)
class Axes:
    """`order` names the dimensions of time and of the levels, or None, and the horizontal ones."""

    layout: Layout
    time: TimeAxis
    levels: Levels
    order: Dimensions
    may_be_time: list[Hashable]
    members: tuple[Hashable | None, list[str]]


@dataclass(frozen=True, eq=False)
class ScannedVariable:
    """All that a scan finds out about a variable. It serves every file that is made alike."""

    name: str
    axes: Axes
    measurement: Measurement
    geometry: Geometry | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, dataset: AnyDataset, name: str, axes: Axes) -> "ScannedVariable":
        geometry = find_geometry(dataset, name, axes.order, axes.levels)
        return cls(name, axes, Measurement.of(dataset, name), geometry, _notes(dataset, name))

    def piece(self, source: Source, time: TimeAxis | None = None) -> Piece:
        across, members = self.axes.members
        return Piece(
            source.path,
            self.name,
            self.axes.layout,
            self.axes.time if time is None else time,
            partial(self._reader, source, {}),
            self.axes.levels,
            self.measurement.variable.attrs,
            chunk_steps=self._chunks[0],
            chunk_box=self._chunks[1:],
            columns=partial(_column_reader, source, self.geometry) if self.geometry else None,
            ends_at_bed=bool(self.geometry and self.geometry.ends_at_bed),
            packing=self._packing,
            horizontal=partial(_horizontal, source, self.name, self.axes.order[2:]),
            notes=self.notes,
            members={
                member: partial(self._reader, source, {across: index})
                for index, member in enumerate(members)
            },
        )

    @cached_property
    def _packing(self) -> Packing:
        return packing_of(self.measurement.variable)

    @cached_property
    def _chunks(self) -> tuple[int, ...]:
        """Along time and then, if they are known, along the horizontal dimensions."""
        variable, (along_time, _, *horizontal) = self.measurement.variable, self.axes.order
        if chunks := variable.encoding.get("preferred_chunks"):
            return tuple(chunks.get(name, 1) for name in (along_time, *horizontal))
        is_cell_by_cell = STORED in variable.encoding and variable.dims[-1] == along_time
        return (variable.shape[-1] if is_cell_by_cell else 1,)

    @contextmanager
    def _reader(self, source: Source, member: Mapping[Hashable, int]) -> Iterator[ReadBox]:
        variable, order = self.measurement.variable, self.axes.order
        with source.open() as read_part:

            def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
                chosen: dict[Hashable, slice | int] = {**dict.fromkeys(variable.dims, 0), **member}
                chosen |= {d: p for d, p in zip(order, (steps, levels, *box), strict=True) if d}
                part = self.measurement.read(read_part, chosen)
                for version in range(1, variable.sizes.get(_VERSIONS, 1)):
                    other = self.measurement.read(read_part, chosen | {_VERSIONS: version})
                    part = part.fillna(other)
                values = part.values.transpose([part.dims.index(d) for d in order if d])
                return values.reshape([part.sizes.get(d, 1) for d in order])

            yield read


Scan = dict[str, ScannedVariable | NotACube | None]
"""Every variable by name: its series, why it is none, or None if it is not wanted."""


def scan_dataset(dataset: xr.Dataset, wanted: Collection[str], layouts: LayoutFinder) -> Scan:
    found: Scan = {}
    # Variables on the same axes, often dozens, differ only in name and attributes.
    axes_of: dict[tuple[object, ...], Axes] = {}
    helpers = helper_names(dataset)
    for key, variable in dataset.variables.items():
        name = str(key)
        if variable.dtype.kind not in "iuf" or variable.ndim < 2 or name in helpers:
            continue
        if wanted and name.lower() not in wanted:
            found[name] = None
            continue
        if is_flag(name, variable):
            found[name] = NotACube(tr("it holds flags, not measurements"))
            continue
        links = (variable.attrs.get(link) for link in ("coordinates", "grid_mapping"))
        kind = (variable.dims, *map(str, links))
        try:
            if kind not in axes_of:
                axes_of[kind] = _axes(dataset, variable, layouts)
        except NotACube as reason:
            found[name] = reason
            continue
        found[name] = ScannedVariable.of(dataset, name, axes_of[kind])
    return found


def pieces_in(scan: Scan, source: Source) -> dict[str, Piece | NotACube | None]:
    return {
        name: found.piece(source) if isinstance(found, ScannedVariable) else found
        for name, found in scan.items()
    }


def helper_names(dataset: xr.Dataset) -> set[str]:
    """The variables that only give the positions or the bounds of others."""
    return {
        name
        for variable in dataset.variables.values()
        for link in ("bounds", "coordinates", "climatology")
        for name in str(variable.attrs.get(link, "")).split()
    }


def _notes(dataset: AnyDataset, name: str) -> tuple[str, ...]:
    """Lines for the log, on the flags and the valid range that blank some values."""
    notes = [
        tr(
            "{name}: values that {flag} marks as {meanings} count as missing.",
            name=name,
            flag=flag,
            meanings=listing(condition.meaning for condition in conditions),
        )
        for flag, conditions in bad_flags(dataset, name).items()
    ]
    if limits := valid_range(dataset.variables[name]):
        notes.append(
            tr(
                "{name}: values outside the file's valid range, {low:.5g} to {high:.5g}, "
                "count as missing.",
                name=name,
                low=limits[0],
                high=limits[1],
            )
        )
    return tuple(notes)


def _axes(dataset: xr.Dataset, variable: xr.Variable, layouts: LayoutFinder) -> Axes:
    layout, horizontal = layouts.find(dataset, variable)
    members = find_members(dataset, variable)
    others = [name for name in variable.dims if name not in (*horizontal, _VERSIONS, members[0])]
    time, along_time = find_time(dataset, variable, others)
    levels, vertical = find_levels(dataset, variable, [d for d in others if d != along_time])
    return Axes(layout, time, levels, (along_time, vertical, *horizontal), others, members)


@contextmanager
def _column_reader(source: Source, geometry: Geometry) -> Iterator[ReadColumns]:
    with source.open() as read_part:
        yield partial(geometry.columns, read_part)


def _horizontal(source: Source, name: str, dimensions: Dimensions) -> xr.Dataset:
    """A variable's coordinates along `dimensions`, which are in the order of its layout.

    The attributes hold the CRS, both orders of the dimensions, and the names of the positions.
    """
    with source.dataset() as dataset:
        variable = dataset.variables[name]
        positions = [position_name(dataset, variable, kind) for kind in ("longitude", "latitude")]
        named = {*dimensions, *positions, *str(variable.attrs.get("coordinates", "")).split()}
        coordinates = {
            key: xr.Variable(other.dims, other.values.copy(), other.attrs)
            for key, other in dataset.variables.items()
            if key in named and other.dims and set(other.dims) <= set(dimensions)
        }
        for coordinate in coordinates.values():
            coordinate.attrs.pop("bounds", None)
        described = {
            "crs": crs_of(dataset, variable),
            "layout_order": dimensions,
            "input_order": [d for d in variable.dims if d in dimensions],
            "positions": positions,
        }
        return xr.Dataset(coords=coordinates, attrs=described)
