"""Finds where the values of a NetCDF variable lie, by CF attributes or by the usual names."""

import math
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from typing import NoReturn

import numpy as np
import xarray as xr
from pyproj import CRS
from pyproj.exceptions import CRSError

from ...grids.sphere import distance_km, positions_km
from ...parallel import in_background
from ...progress import SILENT, Progress
from ...translation import tr
from ..axis_names import declares_position, degrees_per, is_map_axis, is_position, text_of
from ..grid_mapping import crs_of_mapping, crs_units_per
from . import layout
from .piece import Layout, NotACube

Dimensions = tuple[Hashable, ...]

# ICON and MPAS always write radians.
_NAMES_IN_RADIANS = r"c(lon|lat)|(lon|lat)cell"


@dataclass
class LayoutFinder:
    """Builds each grid once, however many files and variables share it."""

    progress: Progress = SILENT
    _known: dict[bytes, Layout] = field(default_factory=dict)

    def find(self, dataset: xr.Dataset, variable: xr.Variable) -> tuple[Layout, Dimensions]:
        """The layout, and the dimensions of the array that it describes."""
        lon = _coordinate(dataset, variable, "longitude")
        lat = _coordinate(dataset, variable, "latitude")
        if lon is None or lat is None:
            if projected := self._projected(dataset, variable):
                return projected
            raise NotACube(tr("it has no longitude and latitude, and no projection"))
        if lon.ndim == lat.ndim == 1 and lon.dims != lat.dims:
            return self._build(layout.from_axes, lon.values, lat.values), (*lat.dims, *lon.dims)
        if set(lon.dims) != set(lat.dims):
            raise NotACube(tr("its longitude and latitude have different dimensions"))
        with suppress(NotACube):  # Axes that cannot be used do not matter here.
            projected = self._projected(dataset, variable)
            if projected and _agrees(*projected, lon, lat):
                return projected
        positions = lon.values, lat.transpose(*lon.dims).values
        return self._build(layout.from_positions, *positions), lon.dims

    def _projected(
        self, dataset: xr.Dataset, variable: xr.Variable
    ) -> tuple[Layout, Dimensions] | None:
        x, y = _axis(dataset, variable, "x"), _axis(dataset, variable, "y")
        crs = crs_of(dataset, variable)
        if x is None or y is None or crs is None:
            return None
        axes = _in_units_of(crs, x), _in_units_of(crs, y)
        return self._build(layout.from_projected_axes, *axes, crs), (*y.dims, *x.dims)

    def _build(
        self, build: Callable[..., Layout], first: np.ndarray, second: np.ndarray, *more: CRS
    ) -> Layout:
        first, second = np.array(first, float, order="C"), np.array(second, float, order="C")
        label = repr((build.__name__, first.shape, [crs.srs for crs in more]))
        key = blake2b(label.encode() + first.tobytes() + second.tobytes()).digest()
        if key not in self._known:
            # The triangles of a large mesh take many seconds, in one call that cannot be stopped.
            self._known[key] = in_background(partial(build, first, second, *more), self.progress)
        return self._known[key]


def _coordinate(dataset: xr.Dataset, variable: xr.Variable, kind: str) -> xr.Variable | None:
    name = position_name(dataset, variable, kind)
    return None if name is None else _in_degrees(name, dataset.variables[name])


def position_name(dataset: xr.Dataset, variable: xr.Variable, kind: str) -> str | None:
    """The name of the variable's "longitude" or "latitude"."""
    named = str(variable.attrs.get("coordinates", "")).split()
    letter, candidates = "x" if kind == "longitude" else "y", []
    for name, other in dataset.variables.items():
        if not (1 <= other.ndim <= 2 and set(other.dims) <= set(variable.dims)):
            continue
        if is_position(letter, name, other.attrs):
            declared = declares_position(letter, other.attrs)
            # Some curvilinear grids also have nominal 1-D axes: the 2-D ones are the true ones.
            candidates.append(((name in named, other.ndim, declared), str(name)))
    return max(candidates, key=lambda entry: entry[0])[1] if candidates else None


def _in_degrees(name: str, angle: xr.Variable) -> xr.Variable:
    """As degrees east or north."""
    units = text_of(angle.attrs, "units")
    if not units and re.fullmatch(_NAMES_IN_RADIANS, name.lower()):
        units = "radian" if np.nanmax(np.abs(angle.values)) <= 2 * math.pi else ""
    factor = degrees_per(units) or _refuse_units(name, units)
    return angle if factor == 1 else xr.Variable(angle.dims, factor * angle.values.astype(float))


def _in_units_of(crs: CRS, axis: xr.Variable) -> np.ndarray:
    name, units = str(axis.dims[0]), text_of(axis.attrs, "units")
    if crs.is_geographic:
        return _in_degrees(name, axis).values
    return axis.values.astype(float) * (crs_units_per(units, crs) or _refuse_units(name, units))


def _refuse_units(name: str, units: str) -> NoReturn:
    raise NotACube(
        tr(
            'its coordinate {name} is in "{units}", which cannot be read as a position; correct '
            "that unit in the file",
            name=name,
            units=units,
        )
    )


def _axis(dataset: xr.Dataset, variable: xr.Variable, letter: str) -> xr.Variable | None:
    for dimension in variable.dims:
        axis = dataset.variables.get(dimension)
        if axis is not None and is_map_axis(letter, dimension, axis.attrs):
            return axis
    return None


def crs_of(dataset: xr.Dataset, variable: xr.Variable) -> CRS | None:
    """The CRS of the variable's grid mapping, if it has one that can be read."""
    mapping = dataset.variables.get(variable.attrs.get("grid_mapping", ""))
    if mapping is None:
        return None
    x = _axis(dataset, variable, "x")
    try:
        return crs_of_mapping(mapping.attrs, {} if x is None else x.attrs)
    except (CRSError, KeyError, ValueError):
        return None


def _agrees(found: Layout, dimensions: Dimensions, lon: xr.Variable, lat: xr.Variable) -> bool:
    """Whether a projection puts the cells where the file's own positions say that they are."""
    if set(dimensions) != set(lon.dims):
        return False
    stored = (part.transpose(*dimensions).values.ravel()[found.stored_at] for part in (lon, lat))
    offsets = distance_km(positions_km(*stored), found.grid.positions)
    return bool(np.nanmedian(offsets) < 0.5 * found.grid.spacing_km())
