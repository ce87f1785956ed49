"""Layers in files that hold several, where the others must come to no harm."""

import re
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsDataSourceUri, QgsProviderRegistry

from ..algorithms.errors import InputError, listing
from ..algorithms.io.staging import unwritten
from ..algorithms.progress import Progress
from ..algorithms.raster import split_subdataset
from ..algorithms.translation import tr

_PACKAGE_SUFFIXES = (".gpkg", ".sqlite")
_WORKBOOK_SUFFIXES = (".xlsx", ".ods")
_NAMED_LAYER = re.compile(r"(.+?)\|(?:.*\|)?layername=([^|]+).*")


@dataclass(frozen=True)
class Place:
    """A file, or with a `layer` one layer in it."""

    path: Path
    layer: str = ""

    @classmethod
    def of(cls, text: str) -> "Place":
        """From a path, `path|layername=layer`, `ogr:dbname='path' table="layer"` or
        `NETCDF:"path":variable`."""
        if text.startswith("ogr:"):
            uri = QgsDataSourceUri(text.removeprefix("ogr:"))
            return cls(Path(uri.database() or text.removeprefix("ogr:")).absolute(), uri.table())
        if parts := _NAMED_LAYER.fullmatch(text):
            return cls(Path(parts[1]).absolute(), parts[2])
        path, variable = split_subdataset(text)
        return cls(Path(path).absolute(), variable)

    def __str__(self) -> str:
        return f"{self.path}|layername={self.layer}" if self.layer else str(self.path)

    @property
    def is_in_package(self) -> bool:
        return bool(self.layer) and self.path.suffix.lower() in _PACKAGE_SUFFIXES

    @property
    def is_in_existing_package(self) -> bool:
        return self.is_in_package and _is_database(self.path)

    @property
    def is_whole_file(self) -> bool:
        """Whether writing it makes a file anew, and does not add to one."""
        return self.layer in ("", self.path.stem) and not self.is_in_existing_package

    def overlaps(self, other: "Place") -> bool:
        if self.path.exists() and other.path.exists():
            is_same_file = self.path.samefile(other.path)
        else:
            is_same_file = self.path.resolve() == other.path.resolve()
        are_layers = self.is_in_package and other.is_in_package
        return is_same_file and (not are_layers or self.layer.lower() == other.layer.lower())

    def as_input(self) -> "Place":
        """QGIS opens the first layer of a package if none is named."""
        if self.layer or self.path.suffix.lower() not in _PACKAGE_SUFFIXES:
            return self
        return Place(self.path, next(iter(_layer_names(self.path)), ""))

    def as_output(self) -> "Place":
        """A package without a layer stands for the layer of its own name, and not for all."""
        suffix = self.path.suffix.lower()
        if suffix in _PACKAGE_SUFFIXES and not self.layer:
            return Place(self.path, self.path.stem)
        is_workbook = suffix in _WORKBOOK_SUFFIXES and not self.layer
        if is_workbook and len(sheets := _layer_names(self.path)) > 1:
            raise InputError(
                tr(
                    "{path} holds several sheets ({names}), which would be lost. Choose another "
                    "name.",
                    path=self.path,
                    names=listing(sheets, 5),
                )
            )
        return self


def add_to_package(staged: Path, place: Place) -> None:
    """Copy the layer in one transaction, so that a failure leaves the package as it was."""
    from osgeo import gdal

    try:
        with gdal.ExceptionMgr():
            gdal.VectorTranslate(
                str(place.path),
                str(staged),
                options=["-overwrite", "-ds_transaction", "-gt", "unlimited", "-nln", place.layer],
            ).Close()
    except RuntimeError as error:
        raise unwritten(place, error) from error


def wait_for_lock(place: Place, seconds: float, progress: Progress) -> None:
    """Return once the package can be written; refuse it if it stays locked for this long."""
    deadline = time.monotonic() + seconds
    while error := _error_of(place.path, "begin exclusive"):
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise unwritten(place.path, error)
        if time.monotonic() > deadline:
            raise InputError(
                tr(
                    "{path} is locked by another program. Finish the edit or close the file "
                    "there, or choose another name.",
                    path=place.path,
                )
            )
        progress.check()
        time.sleep(0.1)


def _is_database(path: Path) -> bool:
    """Asked of SQLite: to open and close the file in another way would drop QGIS's locks on it."""
    if not path.is_file() or not path.stat().st_size:
        return False
    error = _error_of(path, "pragma schema_version")
    return error is None or error.sqlite_errorcode != sqlite3.SQLITE_NOTADB


def _error_of(path: Path, statement: str) -> sqlite3.Error | None:
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute(statement)
    except sqlite3.Error as error:
        return error
    return None


def _layer_names(path: Path) -> list[str]:
    reader = QgsProviderRegistry.instance().providerMetadata("ogr")
    return [found.name() for found in reader.querySublayers(str(path))] if path.is_file() else []
