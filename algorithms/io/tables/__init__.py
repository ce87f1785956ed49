"""The one reader of tables, points and polygons: from files, or from Python objects."""

from ...columns import labels, measured_values, parse_numbers, require_numbers
from .sources import as_table
from .table import Table, dissolved

__all__ = [
    "Table",
    "as_table",
    "dissolved",
    "labels",
    "measured_values",
    "parse_numbers",
    "require_numbers",
]
