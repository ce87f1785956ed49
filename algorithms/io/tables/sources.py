"""Makes a table of whatever a script may give."""

import os
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...progress import SILENT, Progress
from ...translation import tr
from .files import read_file
from .frames import table_of_frame
from .table import Table


def as_table(given: Any, progress: Progress = SILENT) -> Table:
    """From a path, a pandas or GeoPandas object, a 1-D xarray object or a Shapely geometry.

    A geometry is in longitude and latitude.

    >>> as_table(pd.DataFrame({2: [1.5]}, pd.Index([2001], name="year"))).fields
    ['year', '2']
    """
    if isinstance(given, Table):
        return given
    if isinstance(given, str | os.PathLike):
        return read_file(os.fspath(given), progress)
    name = tr("table")
    if isinstance(given, pd.DataFrame | pd.Series):
        return table_of_frame(given, name)
    # By module, so that no library is loaded only to learn that the object is not one of its own.
    library = type(given).__module__.partition(".")[0]
    if library == "xarray":
        from .datasets import table_of_array

        return table_of_array(given, name, progress)
    if library == "shapely":
        from pyproj import CRS

        geometry = np.array([given], object)
        return Table(name, pd.DataFrame(index=range(1)), geometry, CRS(4326).to_wkt())
    raise InputError(
        tr(
            "A {kind} is not a table. Give a path, a DataFrame or a GeoDataFrame.",
            kind=type(given).__name__,
        )
    )
