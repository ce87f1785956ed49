"""Tells the kinds of table file apart. It loads no library, so dialogs can ask it."""

from pathlib import Path
from typing import Literal

Format = Literal["text", "workbook", "netcdf"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "text": (
        *(".csv", ".tsv", ".psv", ".txt", ".tab", ".dat", ""),
        *(".data", ".ascii", ".table", ".indices"),  # NOAA's climate indices.
    ),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "netcdf": (".nc", ".nc4", ".cdf"),
}


def table_format(path: Path) -> Format | None:
    """None for what GDAL reads as it is, such as a GeoPackage, and for what is no file."""
    suffix = path.suffix.lower()
    try:
        if not path.is_file() or (suffix == ".tab" and _is_mapinfo(path)):
            return None
    except OSError:  # A layer's source may be too long for a path.
        return None
    if suffix == ".csv" and path.with_suffix(".csvt").exists():  # It declares the fields' types.
        return None
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def split_layer_name(source: str) -> tuple[Path, str]:
    """The file, and the sheet or layer that is named as in QGIS.

    >>> split_layer_name("book.xlsx|layername=Grabs")[1]
    'Grabs'
    """
    file, _, layer = source.partition("|layername=")
    return Path(file), layer


def _is_mapinfo(path: Path) -> bool:
    with path.open("rb") as file:
        return b"!table" in file.read(20).lower()
