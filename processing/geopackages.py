"""Layers in files that hold several, where the others must come to no harm."""

import re
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsDataSourceUri, QgsProviderRegistry

from ..algorithms.errors import InputError, listing
from ..algorithms.io.staging import unwritten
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
        """From a path, `path|layername=layer` or `ogr:dbname='path' table="layer"`."""
        if text.startswith("ogr:"):
            uri = QgsDataSourceUri(text.removeprefix("ogr:"))
            return cls(Path(uri.database() or text.removeprefix("ogr:")).absolute(), uri.table())
        if parts := _NAMED_LAYER.fullmatch(text):
            return cls(Path(parts[1]).absolute(), parts[2])
        return cls(Path(text).absolute())

    def __str__(self) -> str:
        return f"{self.path}|layername={self.layer}" if self.layer else str(self.path)

    @property
    def is_in_package(self) -> bool:
        return bool(self.layer) and self.path.suffix.lower() in _PACKAGE_SUFFIXES

    @property
    def is_whole_file(self) -> bool:
        """Whether writing it makes a file anew, and does not add to one."""
        return self.layer in ("", self.path.stem) and not (self.layer and _is_database(self.path))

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


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def _layer_names(path: Path) -> list[str]:
    reader = QgsProviderRegistry.instance().providerMetadata("ogr")
    return [found.name() for found in reader.querySublayers(str(path))] if path.is_file() else []
