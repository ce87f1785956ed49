"""Finds the vertical axis of a NetCDF variable, which of its levels is the surface, and depths."""

import re
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from ...translation import tr
from ...units import conversion_factor, metres_per, same_units
from .piece import Levels, NotACube

_VERTICAL_NAMES = (
    r".*depth.*|.*lev.*|.*layer.*|laydim|sig.*|s_(rho|w)|n?[zk]|z_?[a-z]|st_ocean|pres.*"
    r"|isobaric.*|height.*|alt(itude)?|hab"
)
# The layers of ROMS, SCHISM and Delft3D FM, and the models that number all levels from the bed.
_LAYERS_FROM_BED = r"s_(rho|w)|nschism_vgrid_layers|n?mesh2d_n?layers?|laydim"
_MODELS_FROM_BED = r"\b(getm|gotm|schism|selfe|telemac)"
_ABOVE_BED = r"(above|from) (the )?(sea ?)?(bed|floor|bottom)|\bhab\b"
_SEA = r"\bsea ?water|ocean|salinity"
_AIR = r"\bair\b|atmospher|\bwind\b|geopotential|\bplev|isobaric"
_HEIGHT = r"\b(height|alt(itude)?\b)"
_HIGHEST_AIR_PRESSURE_PA = 120_000


def find_levels(
    dataset: xr.Dataset, variable: xr.Variable, dimensions: Collection[Hashable]
) -> tuple[Levels, Hashable | None]:
    """The levels among `dimensions`, and their dimension. Any other must have a single entry."""
    vertical = [name for name in dimensions if _is_vertical(dataset, name)]
    found = max(vertical, key=lambda name: variable.sizes[name] > 1, default=None)
    for name in dimensions:
        if name != found and variable.sizes[name] > 1:
            raise NotACube(
                tr(
                    "its dimension {name} is not time, depth or position; save one of its "
                    "{size} entries on its own",
                    name=name,
                    size=variable.sizes[name],
                )
            )
    if found is not None:
        return _levels(dataset, variable, found, variable.sizes[found]), found
    for name in str(variable.attrs.get("coordinates", "")).split():
        if name in dataset.variables and dataset[name].ndim == 0 and _is_vertical(dataset, name):
            return _levels(dataset, variable, name, 1), None
    return Levels(1, 0), None


def _is_vertical(dataset: xr.Dataset, name: Hashable) -> bool:
    attributes = dataset.variables[name].attrs if name in dataset.variables else {}
    declared = "positive" in attributes or str(attributes.get("axis")).upper() == "Z"
    return declared or re.fullmatch(_VERTICAL_NAMES, str(name).lower()) is not None


def _words(*texts: object) -> str:
    return " ".join(map(str, texts)).lower().replace("_", " ")


def _description(variable: xr.Variable) -> str:
    return _words(*(variable.attrs.get(key, "") for key in ("standard_name", "long_name")))


@dataclass(frozen=True, eq=False)
class _Axis:
    """A vertical coordinate as it is stored, with the words that describe it and its variable."""

    name: str
    values: np.ndarray
    units: str
    positive: str
    words: str
    variable_words: str

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words) is not None

    @property
    def is_in_air(self) -> bool:
        return re.search(_AIR, f"{self.words} {self.variable_words}") is not None

    @property
    def is_in_sea(self) -> bool:
        return bool(re.search(_SEA, f"{self.words} {self.variable_words}")) and not self.is_in_air

    @property
    def sign(self) -> int:
        """The sign of the value farthest from 0. Negative levels lie below the surface."""
        return -1 if -np.nanmin(self.values) > np.nanmax(self.values) else 1

    def surface_at_highest(self) -> Levels:
        return Levels(len(self.values), int(np.nanargmax(self.values)))

    def surface_at_zero(self) -> Levels:
        return Levels(len(self.values), int(np.nanargmin(self.sign * self.values)))


def _levels(dataset: xr.Dataset, variable: xr.Variable, dimension: Hashable, count: int) -> Levels:
    origin = _words(*(dataset.attrs.get(key, "") for key in ("source", "title", "model")))
    is_from_bed = bool(re.fullmatch(_LAYERS_FROM_BED, str(dimension).lower()))
    is_from_bed |= bool(re.search(_MODELS_FROM_BED, origin))
    name = _coordinate_name(dataset, dimension)
    if name is None:
        if is_from_bed:
            return Levels(count, count - 1)
        return Levels(count, 0, is_surface_assumed=count > 1)

    stored = dataset.variables[name]
    # FVCOM's sigma levels have a value at every node.
    profile = stored.isel({other: 0 for other in stored.dims if other != dimension})
    axis = _Axis(
        str(name),
        np.atleast_1d(profile.values).astype(float),
        str(stored.attrs.get("units", "")).strip(),
        str(stored.attrs.get("positive", "")).strip().lower(),
        _words(name, _description(stored)),
        _description(variable),
    )
    if np.isnan(axis.values).all():
        return Levels(count, 0, is_surface_assumed=count > 1)
    metres = _metres_per_unit(axis)
    if metres is None:
        return replace(_levels_without_depths(axis, is_from_bed), is_in_air=axis.is_in_air)
    if _holds_heights(axis):
        return _heights(axis)
    if stored.ndim > 1:  # The depths differ from place to place.
        return axis.surface_at_zero()
    levels = replace(axis.surface_at_zero(), depth_m=axis.sign * metres * axis.values + 0.0)
    bounds = dataset.variables.get(stored.attrs.get("bounds", ""))
    if bounds is None or bounds.shape != (count, 2):
        return levels
    return _with_bounds(levels, bounds, metres)


def _coordinate_name(dataset: xr.Dataset, dimension: Hashable) -> Hashable | None:
    """The variable with a number for each level: the dimension's own, or one such as depth(nz)."""
    others = [
        name
        for name, other in dataset.variables.items()
        if other.dims == (dimension,)
        and ("positive" in other.attrs or re.fullmatch(r"depth\w?|nav_lev|z", str(name).lower()))
    ]
    for name in (dimension, *others):
        if name in dataset.variables and dataset.variables[name].dtype.kind in "iuf":
            return name
    return None


def _metres_per_unit(axis: _Axis) -> float | None:
    """None if the levels are not distances. In the sea, a decibar counts as a metre."""
    if not axis.units:
        return 1.0 if "depth" in axis.name.lower() else None
    decibars = conversion_factor(axis.units, "dbar")
    if decibars is None:
        return metres_per(axis.units)
    is_too_high_for_air = 1e4 * decibars * np.nanmax(axis.values) > _HIGHEST_AIR_PRESSURE_PA
    is_sea = same_units(axis.units, "dbar") or axis.is_in_sea or is_too_high_for_air
    return decibars if is_sea and not axis.says(_AIR) else None


def _levels_without_depths(axis: _Axis, is_from_bed: bool) -> Levels:
    """Pressure in air, sigma levels, numbered levels, or distances in an unknown unit."""
    if conversion_factor(axis.units, "Pa") is not None:
        grows_to_surface = True
    elif axis.positive:
        grows_to_surface = axis.positive == ("down" if axis.is_in_air else "up")
    else:
        # In air, the sigma and hybrid levels that are made from pressure grow towards the ground.
        is_like_pressure = axis.says(_AIR) and not axis.says(_HEIGHT)
        grows_to_surface = is_like_pressure or is_from_bed or axis.says(_ABOVE_BED)
    levels = axis.surface_at_highest() if grows_to_surface else axis.surface_at_zero()
    is_number = same_units(axis.units, "1") or re.search("level|layer|sigma", axis.units.lower())
    return levels if is_number else replace(levels, units=axis.units)


def _holds_heights(axis: _Axis) -> bool:
    if axis.sign < 0 or not axis.values.any():
        return False
    if axis.says(_ABOVE_BED):
        return True
    # Positive numbers that are called depths are depths, whatever `positive` says.
    points_up = axis.positive == "up" or (axis.says(_HEIGHT) and not axis.positive)
    return points_up and not axis.says("depth")


def _heights(axis: _Axis) -> Levels:
    """In the sea the highest level is nearest to the surface, and in air the lowest."""
    if axis.says(_ABOVE_BED) or axis.is_in_sea:
        return axis.surface_at_highest()
    if axis.is_in_air or axis.says(_HEIGHT) or len(axis.values) == 1:
        return replace(axis.surface_at_zero(), is_in_air=True)
    raise NotACube(
        tr(
            "its levels {name} are heights, and the file does not say whether above the sea bed "
            "or in the air; set their standard_name to height_above_sea_floor or to height",
            name=axis.name,
        )
    )


def _with_bounds(levels: Levels, bounds: xr.Variable, axis_metres: float) -> Levels:
    """Bounds are in their own unit, or else in their axis's, and must enclose their levels.

    Metres are tried last, since CESM2 gives its levels in centimetres and their bounds in metres.
    """
    stored = bounds.values.astype(float)
    if np.isnan(stored).any() or not stored.any():  # They were never filled in.
        return levels
    downwards = np.sort(stored if stored.sum() > 0 else -stored)
    own_metres = metres_per(str(bounds.attrs.get("units", ""))) or axis_metres
    depth_m = np.asarray(levels.depth_m)
    for metres in (own_metres, axis_metres, 1.0):
        top, bottom = metres * downwards.T
        slack = 0.01 * bottom
        if ((top - slack <= depth_m) & (depth_m <= bottom + slack)).all():
            return replace(levels, bounds_m=metres * downwards)
    return replace(levels, has_wrong_bounds=True)
