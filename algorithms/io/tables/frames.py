"""Tables from the objects of pandas and GeoPandas, which are never changed."""

import numpy as np
import pandas as pd

from .table import Table, field_names


def table_of_frame(given: pd.DataFrame | pd.Series, name: str) -> Table:
    """An index becomes a field if it has a name or holds dates."""
    if isinstance(given, pd.Series):
        given = given.to_frame(name if given.name is None else given.name)
    shapes = [label for label, dtype in given.dtypes.items() if dtype.name == "geometry"]
    geometry, crs = None, ""
    if shapes:
        active = getattr(given, "active_geometry_name", None) or shapes[0]
        array = given[active].array
        geometry = np.array(array, object)
        geometry[array.is_empty] = None
        crs = array.crs.to_wkt() if array.crs else ""
    columns = _index_columns(given)
    columns += [(label, column) for label, column in given.items() if label not in shapes]
    names = field_names(_heading(label) for label, _ in columns)
    values = (_plain(pd.Series(column.array)) for _, column in columns)
    rows = pd.DataFrame(dict(zip(names, values, strict=True)), index=range(len(given)))
    return Table(name, rows, geometry, crs)


def _index_columns(frame: pd.DataFrame) -> list[tuple[object, pd.Index | pd.Series]]:
    columns: list[tuple[object, pd.Index | pd.Series]] = []
    for level, label in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if label is None and len(values) and hasattr(values[0], "month"):
            label = "time"
        if label is not None and label not in list(frame.columns):
            columns.append((label, values))
    return columns


def _heading(label: object) -> str:
    """Columns may have several levels, as after a pivot."""
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(str(part) for part in parts if part not in (None, ""))


def _plain(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(object).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    return column
