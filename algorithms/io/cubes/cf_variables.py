"""The gridded series among the variables of a CF dataset, from a file or from memory."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

import numpy as np
import xarray as xr

from ...errors import listing
from ...translation import tr
from .cf_flags import bad_flags, is_flag
from .cf_horizontal import Dimensions, LayoutFinder, crs_of, position_name
from .cf_time import find_time
from .cf_values import packing_of, valid_range, values_of
from .cf_vertical import find_levels
from .members import find_members
from .piece import NotACube, Piece, ReadBox

Reopen = Callable[[Collection[str] | None], AbstractContextManager[xr.Dataset]]
"""Opens a dataset again for reading: these variables at least, or all for None."""

# ERA5 keeps its final and its preliminary steps in two slices, each blank where the other is not.
_VERSIONS = "expver"


def scan_dataset(
    dataset: xr.Dataset, reopen: Reopen, wanted: Collection[str], layouts: LayoutFinder
) -> dict[str, Piece | NotACube | None]:
    """Every variable by name: its piece, why it has none, or None if it is not among `wanted`."""
    found: dict[str, Piece | NotACube | None] = {}
    # Variables on the same axes, often dozens, differ only in name and attributes.
    axes_of: dict[tuple[object, ...], tuple] = {}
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
        layout, time, levels, order, (across, members) = axes_of[kind]
        packing = packing_of(variable)
        found[name] = Piece(
            dataset.encoding["source"],
            name,
            layout,
            time,
            partial(_reader, reopen, name, order, {}),
            levels,
            dict(variable.attrs),
            chunk_steps=variable.encoding.get("preferred_chunks", {}).get(order[0], 1),
            stored_zero=packing.offset,
            packing=packing,
            horizontal=partial(_horizontal, reopen, name, order[2:]),
            notes=_notes(dataset, name),
            members={
                member: partial(_reader, reopen, name, order, {across: index})
                for index, member in enumerate(members)
            },
        )
    return found


def helper_names(dataset: xr.Dataset) -> set[str]:
    """The variables that only give the positions or the bounds of others."""
    return {
        name
        for variable in dataset.variables.values()
        for link in ("bounds", "coordinates", "climatology")
        for name in str(variable.attrs.get(link, "")).split()
    }


def _notes(dataset: xr.Dataset, name: str) -> tuple[str, ...]:
    """A range that an earlier program left on changed values would otherwise go unnoticed."""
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


def _axes(dataset: xr.Dataset, variable: xr.Variable, layouts: LayoutFinder) -> tuple:
    layout, horizontal = layouts.find(dataset, variable)
    members = find_members(dataset, variable)
    others = [name for name in variable.dims if name not in (*horizontal, _VERSIONS, members[0])]
    time, along_time = find_time(dataset, variable, others)
    levels, vertical = find_levels(dataset, variable, [d for d in others if d != along_time])
    return layout, time, levels, (along_time, vertical, *horizontal), members


@contextmanager
def _reader(
    reopen: Reopen, name: str, order: Dimensions, member: dict[Hashable, int]
) -> Iterator[ReadBox]:
    with reopen([name]) as dataset:

        def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
            chosen: dict[Hashable, slice | int] = dict.fromkeys(dataset.variables[name].dims, 0)
            chosen |= member
            chosen |= {d: part for d, part in zip(order, (steps, levels, *box), strict=True) if d}
            part = values_of(dataset, name, chosen)
            for version in range(1, dataset.variables[name].sizes.get(_VERSIONS, 1)):
                part = part.fillna(values_of(dataset, name, chosen | {_VERSIONS: version}))
            values = part.transpose(*filter(None, order)).values
            return np.expand_dims(values, tuple(i for i, d in enumerate(order) if d is None))

        yield read


def _horizontal(reopen: Reopen, name: str, dimensions: Dimensions) -> xr.Dataset:
    """A variable's coordinates along `dimensions`, which are in the order of its layout.

    The attributes hold the CRS, both orders of the dimensions, and the names of the positions.
    """
    with reopen(None) as dataset:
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
