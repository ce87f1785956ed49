"""Places a NetCDF variable that has axes in degrees and no grid mapping."""

import numpy as np
from affine import Affine

from .axes import edge_and_step, is_in_degrees


def transform_in_degrees(path: str, variable: str, name: str) -> Affine | None:
    """From GDAL's columns and rows to longitude and latitude; None if the axes are others.

    GDAL misses axes in a parent group, and takes the last dimension for x whatever it is.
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
            letters = [letter for letter in "xy" if is_in_degrees(letter, dimension, axis.attrs)]
            axes.append(("".join(letters), axis.values.astype(float), group != own))
    (down, rows, is_inherited), (across, columns, _) = axes
    if {down, across} != {"x", "y"}:
        return None
    # GDAL turns the rows over, unless it can see that they already descend.
    if is_inherited or rows[0] < rows[-1]:
        rows = rows[::-1]
    lon, lat = (columns, rows) if across == "x" else (rows, columns)
    lon = np.unwrap(lon, period=360)
    west, width = edge_and_step(lon - 360 * (lon.min() > 180), name)
    north, height = edge_and_step(lat, name)
    if across == "x":
        return Affine(width, 0, west, 0, height, north)
    return Affine(0, width, west, height, 0, north)
