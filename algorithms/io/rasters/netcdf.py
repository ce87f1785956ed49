"""Places a NetCDF variable by its axes, where GDAL does not or may be wrong."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from affine import Affine

from ...units import metres_per
from ..axis_names import text_of
from .axes import edge_and_step, is_axis, is_in_degrees

if TYPE_CHECKING:
    import xarray as xr


def place_by_axes(
    path: str, variable: str, name: str, is_placed: bool
) -> tuple[Affine, bool] | None:
    """From GDAL's columns and rows to the axes' coordinates, and whether those are degrees.

    GDAL misses axes in a parent group and those without CF's attributes, and takes the last
    dimension for x whatever it is. `is_placed` says that it has found axes. None keeps its result.
    """
    from xarray.conventions import decode_cf_variable

    from ..netcdf_stores import ROOT, open_stores

    wanted, axes = ROOT / variable, []
    with open_stores(path) as stores:
        holders = [group for group, store in stores.items() if wanted.name in store.ds.variables]
        own = wanted.parent if wanted.parent in holders else holders[0]
        for dimension in stores[own].ds.variables[wanted.name].dimensions[-2:]:
            lineage = (own, *own.parents)
            group = next((g for g in lineage if dimension in stores[g].ds.variables), None)
            if group is None:
                return None
            store = stores[group]
            stored = store.open_store_variable(dimension, store.ds.variables[dimension])
            axis = decode_cf_variable(dimension, stored, decode_times=False)
            axes.append((dimension, axis.load()))
    in_degrees = _letters(axes, is_in_degrees)
    are_degrees = sorted(in_degrees) == ["x", "y"]
    down, across = in_degrees if are_degrees else _letters(axes, is_axis)
    if {down, across} != {"x", "y"} or (is_placed and not are_degrees):
        return None
    rows, columns = (
        axis.values.astype(float) * (metres_per(text_of(axis.attrs, "units")) or 1)
        for _, axis in axes
    )
    # GDAL turns the rows over, unless it can see that they already descend.
    if not is_placed or rows[0] < rows[-1]:
        rows = rows[::-1]
    x, y = (columns, rows) if across == "x" else (rows, columns)
    if are_degrees:
        x = np.unwrap(x, period=360)
        x -= 360 * (x.min() > 180)
    (west, width), (north, height) = edge_and_step(x, name), edge_and_step(y, name)
    if across == "x":
        return Affine(width, 0, west, 0, height, north), are_degrees
    return Affine(0, width, west, height, 0, north), are_degrees


def _letters(axes: list[tuple[str, "xr.Variable"]], fits: Callable[..., bool]) -> list[str]:
    return ["".join(xy for xy in "xy" if fits(xy, name, axis.attrs)) for name, axis in axes]
