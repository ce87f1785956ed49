"""Places a NetCDF variable that has axes in degrees and no grid mapping."""

from pathlib import Path

import numpy as np
from affine import Affine

from .axes import edge_and_step, is_in_degrees


def transform_in_degrees(path: str, variable: str, name: str) -> Affine | None:
    """From GDAL's columns and rows to longitude and latitude; None if the axes are others.

    GDAL misses axes in a parent group, and takes the last dimension for x whatever it is.
    """
    import xarray as xr

    with Path(path).open("rb") as file:
        is_classic = file.read(3) == b"CDF"
    with (
        xr.DataTree(xr.open_dataset(path, engine="scipy", decode_times=False))
        if is_classic
        else xr.open_datatree(path, engine="h5netcdf", decode_times=False, phony_dims="access")
    ) as tree:
        group, _, leaf = variable.rpartition("/")
        groups = [tree[f"/{group.strip('/')}"]] if group else tree.subtree
        node = next(node for node in groups if leaf in node.variables)
        array = node[leaf]
        down, across = (array[dimension] for dimension in array.dims[-2:])
        has_values = down.name in array.coords and across.name in array.coords
        order = [
            "".join(letter for letter in "xy" if is_in_degrees(letter, axis.name, axis.attrs))
            for axis in (down, across)
        ]
        if not has_values or sorted(order) != ["x", "y"]:
            return None
        rows, columns = down.values.astype(float), across.values.astype(float)
        is_inherited = down.name not in node.to_dataset(inherit=False)
    # GDAL turns the rows over, unless it can see that they already descend.
    if is_inherited or rows[0] < rows[-1]:
        rows = rows[::-1]
    if order[1] == "x":
        columns = np.unwrap(columns, period=360)
    (top, height), (left, width) = (edge_and_step(axis, name) for axis in (rows, columns))
    if order[1] == "x":
        return Affine(width, 0, left, 0, height, top)
    return Affine(0, height, top, width, 0, left)
