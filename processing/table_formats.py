"""The file formats in which tables and features are written, and the check that one is whole."""

from pathlib import Path

from qgis.core import Qgis, QgsVectorFileWriter

from ..algorithms.io.staging import unwritten
from ..algorithms.translation import tr

# QGIS lists more. Those take no fields of ours, as DXF and GPX, or are not one plain file.
_EXTENSIONS = {
    *("gpkg", "sqlite", "shp", "tab", "fgb", "geojson", "geojsonl", "geojsons", "gml", "kml"),
    *("csv", "xlsx", "ods", "parquet", "arrow", "sql"),
}
if Qgis.versionInt() >= 34400:  # QGIS 3.40 renames these, or puts them in a folder.
    _EXTENSIONS |= {"arrows", "feather", "ipc", "xml"}
# Lines are only ever added to these, so a file that can still grow is whole.
_WRITTEN_LINE_BY_LINE = (".csv", ".sql")


def table_extensions() -> list[str]:
    """The table formats that this QGIS can write, in its own order."""
    return [each for each in QgsVectorFileWriter.supportedFormatExtensions() if each in _EXTENSIONS]


def require_rows(path: Path, rows: int, name: object) -> None:
    """Read a new file back. Many formats are put together as they close, and fail in silence."""
    from osgeo import gdal, ogr

    if path.suffix.lower() in _WRITTEN_LINE_BY_LINE:
        return
    try:
        with (
            gdal.ExceptionMgr(),
            ogr.ExceptionMgr(),
            gdal.OpenEx(str(path), gdal.OF_VECTOR) as dataset,
        ):
            found = 0
            for index in range(dataset.GetLayerCount()):
                layer = dataset.GetLayer(index)
                # With a filter, GDAL reads each row and does not trust the header's count.
                layer.SetAttributeFilter("1 = 1")
                found += layer.GetFeatureCount()
    except RuntimeError as error:
        raise unwritten(name, error) from error
    if found != rows:
        raise unwritten(name, tr("rows are missing"))
