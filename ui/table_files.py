"""Decides when a table is read from its file, and not through QGIS.

QGIS takes the first row for the header whatever it holds, reads only UTF-8 unless told, and
cannot open some files at all. But only it knows a layer's filter, edits and joins.
"""

import codecs
from typing import TYPE_CHECKING, Any, NamedTuple

from qgis.core import Qgis, QgsProviderRegistry, QgsVectorLayer

from ..algorithms.io.table_formats import split_layer_name, table_format
from ..algorithms.progress import Progress

if TYPE_CHECKING:
    from ..algorithms.io.tables import Table


class TableFile(NamedTuple):
    source: str
    """A path, which may end in `|layername=Grabs`."""
    encoding: str = ""
    """One that the user has set on the layer."""

    def read(self, progress: Progress, name: str = "") -> "Table":
        from ..algorithms.io.tables.files import read_file

        return read_file(self.source, progress, name, self.encoding)


def table_file(layer: QgsVectorLayer | None, given: Any = None) -> TableFile | None:
    """The file that holds all there is to know of `layer`, which QGIS made of the value `given`."""
    if layer is None:
        is_table = isinstance(given, str) and table_format(split_layer_name(given)[0])
        return TableFile(given) if is_table else None
    if layer.providerType() != "ogr" or _differs_from_its_file(layer):
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    path = parts.get("path") or ""
    kind = table_format(split_layer_name(path)[0])
    # GDAL makes points of a buoy's NetCDF file, and leaves its time undecoded.
    is_series = kind == "netcdf" and layer.fields().lookupField("time") >= 0
    if not kind or parts.get("openOptions") or parts.get("layerId"):
        return None
    if layer.isSpatial() and not is_series:
        return None
    if kind == "workbook" and parts.get("layerName"):
        return TableFile(f"{path}|layername={parts['layerName']}")
    encoding = layer.dataProvider().encoding()
    if kind != "text" or encoding in ("", "System", "UTF-8"):
        return TableFile(path)
    try:
        return TableFile(path, codecs.lookup(encoding).name)
    except LookupError:
        return None


def _differs_from_its_file(layer: QgsVectorLayer) -> bool:
    fields = layer.fields()
    has_added_fields = any(
        fields.fieldOrigin(index) != Qgis.FieldOrigin.Provider for index in range(len(fields))
    )
    return bool(layer.subsetString()) or layer.isModified() or has_added_fields
