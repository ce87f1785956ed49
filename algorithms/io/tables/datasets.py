"""Tables from a NetCDF file or an xarray object whose variables run along one dimension."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError, listing
from ...missing import MissingCodes
from ...progress import Progress
from ...translation import tr
from ..cubes.arrays import as_datasets
from ..cubes.cf_flags import is_flag
from ..cubes.cf_time import find_time
from ..cubes.cf_values import packing_of, values_of
from ..cubes.netcdf_source import open_dataset
from ..cubes.piece import NotACube
from .frames import table_of_frame
from .table import Table


def read_netcdf(path: Path, name: str, progress: Progress) -> Table:
    with open_dataset(str(path)) as dataset:
        return replace(_table(dataset, name, progress), path=str(path))


def table_of_array(given: xr.Dataset | xr.DataArray, name: str, progress: Progress) -> Table:
    return _table(as_datasets([given])[0], name, progress)


def _table(dataset: xr.Dataset, name: str, progress: Progress) -> Table:
    """A field for each variable. Dimensions of one value, such as a buoy's place, are dropped."""
    bounds = {variable.attrs.get("bounds") for variable in dataset.variables.values()}
    variables = {
        str(key): variable
        for key, variable in dataset.variables.items()
        if key not in bounds and not is_flag(key, variable)
    }
    along = _dimension((v for key, v in variables.items() if key not in dataset.dims), name)
    series = {key: v for key, v in variables.items() if _long_dimensions(v) == (along,)}
    times = [key for key, v in series.items() if " since " in str(v.attrs.get("units"))]
    try:
        axis, dimension = find_time(dataset, next(iter(series.values())), [along])
        dates = axis.labels() if axis.is_dated and dimension == along else None
    except NotACube as reason:
        if times:
            message = tr("{table} cannot be used: {reason}.", table=name, reason=reason)
            raise InputError(message) from reason
        dates = None
    columns: dict[str, object] = {} if dates is None else {"time": dates}
    for key in series:
        if dates is None or key not in (along, "time", *times):
            columns[key] = _values(dataset, key, progress)
    return table_of_frame(pd.DataFrame(columns), name)


def _long_dimensions(variable: xr.Variable) -> tuple[Hashable, ...]:
    return tuple(dimension for dimension, size in variable.sizes.items() if size > 1)


def _dimension(variables: Iterable[xr.Variable], name: str) -> Hashable:
    shapes = Counter(filter(None, map(_long_dimensions, variables)))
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


def _values(dataset: xr.Dataset, name: str, progress: Progress) -> np.ndarray:
    variable = dataset.variables[name]
    if variable.dtype.kind == "S":
        return np.char.decode(variable.values.ravel(), errors="replace")
    if variable.dtype.kind not in "iuf":
        return variable.values.ravel()
    values = values_of(dataset, name).values.ravel()
    # Missing-value codes are removed here, since finding them needs the units and the packing.
    units, packings = str(variable.attrs.get("units", "")), [packing_of(variable)]
    codes = MissingCodes(name, 1, lambda _: values, progress.warn, units=units, packings=packings)
    codes.blank(values)
    return values if np.isnan(values).any() else variable.values.ravel()
