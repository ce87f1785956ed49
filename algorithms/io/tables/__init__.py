"""The one reader of tables, points and polygons: from files, or from Python objects."""

from .sources import as_table
from .table import Table, dissolved

__all__ = ["Table", "as_table", "dissolved"]
