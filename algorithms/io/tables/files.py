"""Chooses the reader of a file."""

from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...progress import Progress
from ...translation import tr
from .frames import table_of_frame
from .table import Table


def read_file(source: str, progress: Progress) -> Table:
    """`source` is a path, which may end in `|layername=Grabs` as in QGIS."""
    import pyogrio

    file, _, layer = source.partition("|layername=")
    path = Path(file).expanduser()
    try:
        frame = pyogrio.read_dataframe(path, layer=layer or 0)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(
            tr("{path} cannot be read as a table: {reason}", path=source, reason=error)
        ) from error
    return replace(table_of_frame(frame, layer or path.stem), path=str(path))
