"""Writes a table for a script. In QGIS, the Processing layer writes through QGIS's own sinks."""

from pathlib import Path

import pandas as pd

from ..staging import unwritten
from .formulas import with_apostrophe


def write_table(path: Path, table: pd.DataFrame) -> None:
    """As CSV without any geometries, or as the layer of a GeoPackage that has the file's name."""
    if path.suffix.lower() == ".csv":
        fields = pd.DataFrame(table.drop(columns="geometry", errors="ignore"))
        flags = fields.select_dtypes(bool).astype(int)
        texts = fields.select_dtypes([object, "string"]).map(
            lambda value: with_apostrophe(value) if isinstance(value, str) else value
        )
        fields = fields.assign(**flags, **texts)
        fields.rename(columns=with_apostrophe).to_csv(path, index=False)
        return
    import pyogrio

    try:
        pyogrio.write_dataframe(table, path, layer=path.stem)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise unwritten(path.name, error) from error
