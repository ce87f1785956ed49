"""Chooses the reader of a file."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...errors import InputError, listing
from ...progress import Progress
from ...translation import tr
from ..table_formats import split_layer_name, table_format
from .cells import under_true_header
from .formulas import without_apostrophe
from .frames import table_of_frame
from .table import Table
from .text import read_text
from .workbooks import with_true_dates


def read_file(source: str, progress: Progress, name: str = "", encoding: str = "") -> Table:
    """`source` may end in `|layername=Grabs`. `encoding` is one that the user has set."""
    path, layer = split_layer_name(source)
    path = path.expanduser()
    if not path.exists():
        raise InputError(tr("{path} is not found. Check its name and its folder.", path=path))
    name, kind = name or path.stem, table_format(path)
    if kind == "text":
        return _with_wkt(read_text(path, name, progress, encoding))
    if kind == "netcdf":
        from .datasets import read_netcdf

        return read_netcdf(path, name, progress)
    table = table_of_frame(_read_with_gdal(path, layer), name)
    table = replace(table, rows=_without_apostrophes(table.rows))
    if kind == "workbook":
        table = under_true_header(with_true_dates(table.rows, path), name, progress)
    return replace(table, path=str(path))


def _read_with_gdal(path: Path, layer: str) -> pd.DataFrame:
    import pyogrio

    try:
        layers = [name for name, _ in pyogrio.list_layers(path)]
        if layer and layer not in layers:
            raise InputError(
                tr(
                    "{path} has no sheet or layer {name}. Choose from: {names}.",
                    path=path,
                    name=layer,
                    names=listing(layers),
                )
            )
        has_fid = path.suffix.lower() == ".gpkg"  # QGIS shows it as a field.
        frame = pyogrio.read_dataframe(path, layer=layer or 0, fid_as_index=has_fid)
        if path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
            # pyogrio leaves out a column of clock times, unless it reads every column as text.
            texts = pyogrio.read_dataframe(path, layer=layer or 0, FIELD_TYPES="STRING")
            return pd.DataFrame(dict(texts.items()) | dict(frame.items()))
        return frame
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(
            tr(
                "{path} cannot be read as a table: it is another kind of file, empty, cut off or "
                "damaged.",
                path=path,
            )
        ) from error


def _without_apostrophes(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.copy()
    for name in rows.select_dtypes(["object", "string"]):
        rows[name] = rows[name].map(without_apostrophe)
    return rows


def _with_wkt(table: Table) -> Table:
    """As in GDAL, a field named WKT holds geometries, and a .prj file beside it their CRS."""
    if "WKT" not in map(str.upper, table.fields):
        return table
    import shapely

    texts = table.rows[table.field("WKT")].to_numpy(object, na_value=None)
    projection = Path(table.path).with_suffix(".prj")
    crs = projection.read_text("utf-8") if projection.exists() else ""
    return replace(table, geometry=shapely.from_wkt(texts, on_invalid="ignore"), crs=crs)
