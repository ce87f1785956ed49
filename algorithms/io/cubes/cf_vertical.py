"""Finds the vertical axis of a NetCDF variable."""

import re
from collections.abc import Collection, Hashable

import numpy as np
import xarray as xr

from ...translation import tr
from .piece import Levels, NotACube

_VERTICAL_NAMES = r".*depth.*|.*lev.*|.*layer.*|sig.*|s_(rho|w)|n?[zk]|z_?[a-z]|st_ocean|pres.*"
_METRES = {r"m|met(er|re)s?|dbar|": 1.0, r"cm|centimet(er|re)s?": 0.01, r"km": 1000.0}


def find_levels(
    dataset: xr.Dataset, variable: xr.Variable, dimensions: Collection[Hashable]
) -> tuple[Levels, Hashable | None]:
    """The levels among `dimensions`, and their dimension. Any other must have a single entry."""
    found = next((name for name in dimensions if _is_vertical(dataset, name)), None)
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
        return _levels(dataset, found, variable.sizes[found]), found
    for name in str(variable.attrs.get("coordinates", "")).split():
        if name in dataset.variables and dataset[name].ndim == 0 and _is_vertical(dataset, name):
            return _levels(dataset, name, 1), None
    return Levels(1, 0), None


def _is_vertical(dataset: xr.Dataset, name: Hashable) -> bool:
    attributes = dataset.variables[name].attrs if name in dataset.variables else {}
    declared = "positive" in attributes or str(attributes.get("axis")).upper() == "Z"
    return declared or re.fullmatch(_VERTICAL_NAMES, str(name).lower()) is not None


def _levels(dataset: xr.Dataset, name: Hashable, count: int) -> Levels:
    axis = dataset.variables.get(name)
    if axis is None or axis.dtype.kind not in "iuf":
        # ROMS counts up from the bed.
        return Levels(count, count - 1 if name in ("s_rho", "s_w") else 0)
    # FVCOM's sigma levels have a value at every node.
    stored = axis.isel({other: 0 for other in axis.dims if other != name}).values
    distance = np.abs(np.atleast_1d(stored).astype(float))
    surface = int(np.nanargmin(distance))
    units = str(axis.attrs.get("units", "")).strip().lower()
    scale = next((size for unit, size in _METRES.items() if re.fullmatch(unit, units)), None)
    if scale is None or (not units and "depth" not in str(name).lower()):
        return Levels(count, surface)
    bounds = dataset.variables.get(axis.attrs.get("bounds", ""))
    if bounds is None or bounds.shape != (count, 2):
        return Levels(count, surface, distance * scale)
    return Levels(count, surface, distance * scale, np.sort(np.abs(bounds.values)) * float(scale))
