"""The dates of workbooks that count their days from 1904, which GDAL reads as if from 1900."""

import re
import zipfile
from pathlib import Path

import pandas as pd

_DECLARES_1904 = re.compile(rb"""date1904\s*=\s*["'](1|true)["']""")
_FROM_1900_TO_1904 = pd.Timedelta(days=1462)
# How GDAL writes a date in a column that also holds text.
_DATE_AS_TEXT = r"^(\d{4})/(\d\d)/(\d\d)(?=$| \d\d:\d\d:\d\d)"


def with_true_dates(rows: pd.DataFrame, path: Path) -> pd.DataFrame:
    if not _counts_from_1904(path):
        return rows
    return pd.DataFrame({name: _later(column) for name, column in rows.items()})


def _counts_from_1904(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return _DECLARES_1904.search(package.read("xl/workbook.xml")) is not None
    except (zipfile.BadZipFile, KeyError):  # An .xls or .ods file, whose dates GDAL reads right.
        return False


def _later(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return column + _FROM_1900_TO_1904
    if pd.api.types.infer_dtype(column) == "string":
        return column.str.replace(_DATE_AS_TEXT, _later_text, regex=True)
    return column


def _later_text(date: re.Match[str]) -> str:
    return f"{pd.Timestamp('-'.join(date.groups())) + _FROM_1900_TO_1904:%Y/%m/%d}"
