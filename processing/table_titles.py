"""QGIS takes the first row of a CSV file or a sheet for its header, even if that is a title."""

import re
from itertools import islice
from pathlib import Path

from qgis.core import QgsProcessingUtils, QgsVectorLayer

from ..algorithms.io.headers import (
    TOP_ROWS,
    copy_from_line,
    header_line,
    header_row,
    heads,
    write_rows,
)
from .recipe import file_of

# What GDAL calls the columns of a table in which it finds no header.
_UNNAMED_COLUMN = re.compile(r"(Field|field_)\d+")


def from_its_header(layer: QgsVectorLayer) -> tuple[QgsVectorLayer, int] | None:
    """A temporary copy that starts at the header, and the rows above that.

    None if the layer's own fields are right.
    """
    if layer.providerType() != "ogr" or layer.subsetString() or not layer.fields():
        return None
    path = Path(file_of("ogr", layer.source()))
    if layer.storageType() == "CSV" and path.is_file() and (above := header_line(path)):
        copy_from_line(path, above, copy := _temporary_file())
        return _opened(copy, layer.dataProvider().encoding()), above
    if layer.isSpatial() or not all(map(_UNNAMED_COLUMN.fullmatch, layer.fields().names())):
        return None
    rows = ([_text(cell) for cell in feature.attributes()] for feature in layer.getFeatures())
    top = list(islice(rows, TOP_ROWS))
    header = header_row(top)
    if header is None or not heads(top, header):
        return None
    write_rows(copy := _temporary_file(), [*top[header:], *rows])
    return _opened(copy, "UTF-8"), header


def _text(cell: object) -> str:
    return str(cell) if isinstance(cell, str | int | float) else ""


def _temporary_file() -> Path:
    return Path(QgsProcessingUtils.generateTempFilename("table.csv"))


def _opened(path: Path, encoding: str) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{path}|option:HEADERS=YES")
    layer.setProviderEncoding(encoding)
    return layer
