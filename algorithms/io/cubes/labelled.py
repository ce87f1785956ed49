"""Puts results back on the horizontal coordinates of the input, as xarray objects."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from pyproj import CRS

from ...grids.frame import LON_LAT
from ...grids.grid import Grid
from .cube import Cube


def labelled(
    cube: Cube,
    values: np.ndarray,
    leading: Mapping[str, ArrayLike] | None = None,
    name: str | None = None,
    attributes: Mapping[str, Any] | None = None,
    *,
    block_size: int = 1,
) -> xr.DataArray:
    """`values`, (..., cells), with the dimensions, coordinates and CRS of the cube's input.

    `leading` gives the name and the coordinate of each dimension before the cells. The cells are
    those of `cube.grid.coarsened(block_size)`. Cells that the input repeats, such as NEMO's halo,
    get NaN for floats, and else 0.
    """
    leading = leading or {}
    if (horizontal := cube.horizontal) is None:
        cell, crs = _raster_cells(cube.grid.coarsened(block_size))
    else:
        cell, crs = _input_cells(cube, horizontal, block_size), horizontal.attrs["crs"]
    placed = values[..., cell.values]
    placed[..., cell.values < 0] = np.nan if values.dtype.kind == "f" else 0
    mapping = xr.Variable((), 0, CRS(crs or LON_LAT).to_cf())
    coordinates = dict[Any, Any](leading) | dict(cell.coords) | {"spatial_ref": mapping}
    result = xr.DataArray(placed, coordinates, (*leading, *cell.dims), name, attributes)
    result.encoding["grid_mapping"] = "spatial_ref"
    return result


def _raster_cells(grid: Grid) -> tuple[xr.DataArray, CRS]:
    """The cell of the grid at each pixel of its map."""
    frame = grid.view.frame
    crs, (x, y) = CRS(frame.crs), frame.centres()
    described = {axis.get("axis"): axis for axis in crs.cs_to_cf()}
    coordinates: dict[str, tuple] = {"xc": (("y", "x"), x), "yc": (("y", "x"), y)}
    if frame.transform.b == frame.transform.d == 0:
        coordinates = {
            "y": ("y", y[:, 0], described.get("Y")),
            "x": ("x", x[0], described.get("X")),
        }
    return xr.DataArray(grid.view.cell_of_pixel, coordinates, ("y", "x")), crs


def _input_cells(cube: Cube, horizontal: xr.Dataset, block_size: int) -> xr.DataArray:
    """The cell of the grid at each place of the input's array; -1 for none."""
    layout = cube.pieces[0].layout
    cell = np.full(math.prod(layout.shape), -1)
    is_coarse = block_size > 1
    cell[layout.stored_at] = (
        cube.grid.block_of_cell(block_size)[0] if is_coarse else np.arange(len(cube.grid))
    )
    placed = xr.DataArray(
        cell.reshape(layout.shape), horizontal.coords, horizontal.attrs["layout_order"]
    )
    if is_coarse:
        placed = _blocks(placed, cube.grid.coarsened(block_size), horizontal.attrs["positions"])
    return placed.transpose(*horizontal.attrs["input_order"])


def _blocks(block: xr.DataArray, coarse: Grid, positions: list[str | None]) -> xr.DataArray:
    """Each block once, in the order of the input, at the middle of its cells."""
    coordinates: dict[Hashable, tuple] = {}
    kept = {}
    for dimension in block.dims:
        # Rows, or columns, of the same blocks have the same highest block.
        key = block.max([other for other in block.dims if other != dimension]).values
        keys, first = np.unique(key, return_index=True)
        kept[dimension] = np.sort(first[keys >= 0])
        for name, axis in block.coords.items():
            if axis.dims == (dimension,) and axis.dtype.kind in "iuf" and block.ndim == 2:
                members = (axis.values[key == key[i]] for i in kept[dimension])
                if name == positions[0]:
                    members = (np.unwrap(lon, period=360) for lon in members)
                coordinates[name] = (dimension, [part.mean() for part in members], axis.attrs)
    once = block.variable.isel(kept)
    centres = {"degrees_east": coarse.lon, "degrees_north": coarse.lat}
    for position, (units, degrees) in zip(positions, centres.items(), strict=True):
        if position and position not in coordinates:
            coordinates[position] = (once.dims, degrees[once.values], {"units": units})
    return xr.DataArray(once, coordinates)
