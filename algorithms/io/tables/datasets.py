"""Tables from a NetCDF file or an xarray object whose variables run along one dimension."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError, listing
from ...translation import tr
from ..cubes.cf_time import find_time
from ..cubes.netcdf import _dataset_of, _open
from ..cubes.piece import NotACube
from .frames import table_of_frame
from .table import Table


def read_netcdf(path: Path, name: str) -> Table:
    with _open(str(path)) as store:
        dataset = _dataset_of(store, list(store.ds.variables))
        return replace(table_of_dataset(dataset, name), path=str(path))


def table_of_dataset(given: xr.Dataset | xr.DataArray, name: str) -> Table:
    """A field for each variable. Dimensions of one value, such as a buoy's place, are dropped."""
    if isinstance(given, xr.DataArray):
        given = given.to_dataset(name=name if given.name is None else given.name)
    helpers = {
        word
        for variable in given.variables.values()
        for link in ("bounds", "climatology", "ancillary_variables")
        for word in str(variable.attrs.get(link, "")).split()
    }
    variables = {
        key: variable
        for key, variable in given.variables.items()
        if key not in helpers and not {"flag_values", "flag_masks"} & set(variable.attrs)
    }
    along = _dimension({k: v for k, v in variables.items() if k not in given.dims}, name)
    series = {k: v.squeeze() for k, v in variables.items() if _long_dimensions(v) == (along,)}
    columns = _time_column(given, series, along, name)
    for key, variable in series.items():
        if not (columns.keys() & {"time"} and (key in (along, "time") or _is_time(variable))):
            columns[key] = _values(variable)
    return table_of_frame(pd.DataFrame(columns), name)


def _long_dimensions(variable: xr.Variable) -> tuple[Hashable, ...]:
    return tuple(dimension for dimension, size in variable.sizes.items() if size > 1)


def _dimension(variables: dict[Hashable, xr.Variable], name: str) -> Hashable:
    shapes = Counter(filter(None, map(_long_dimensions, variables.values())))
    commonest = max(shapes, key=lambda shape: (shapes[shape], len(shape)), default=())
    if len(commonest) != 1:
        raise InputError(
            tr(
                "{table} is not a table: its variables must run along one dimension, and have "
                "({dimensions}). Choose one place and depth, or make series of a gridded file "
                "with regionseries.",
                table=name,
                dimensions=listing(commonest),
            )
        )
    return commonest[0]


def _is_time(variable: xr.Variable) -> bool:
    is_cftime = variable.dtype == object and hasattr(variable.values.flat[0], "calendar")
    is_encoded = " since " in str(variable.attrs.get("units"))
    return variable.dtype.kind == "M" or is_cftime or is_encoded


def _time_column(
    dataset: xr.Dataset, series: dict[Hashable, xr.Variable], along: Hashable, name: str
) -> dict[Hashable, object]:
    """Nothing if the rows have no dates."""
    times = [variable for variable in series.values() if _is_time(variable)]
    if decoded := [variable for variable in times if variable.dtype.kind in "MO"]:
        return {"time": decoded[0].values}
    try:
        axis, dimension = find_time(dataset, next(iter(series.values())), [along])
    except NotACube as reason:
        if not times:
            return {}
        raise InputError(
            tr("{table} cannot be used: {reason}.", table=name, reason=reason)
        ) from reason
    return {"time": axis.labels()} if axis.is_dated and dimension == along else {}


def _values(variable: xr.Variable) -> np.ndarray:
    values = variable.values
    return np.char.decode(values, errors="replace") if values.dtype.kind == "S" else values
