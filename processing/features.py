"""Between QGIS features and pandas tables, whose `geometry` column holds Shapely geometries."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingFeatureSource,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime, QVariant

from ..algorithms.io.table_formats import table_format
from ..algorithms.io.tables import Table
from ..algorithms.io.tables.cells import under_true_header
from ..algorithms.io.tables.formulas import with_apostrophe, without_apostrophe
from ..algorithms.io.tables.table import field_names, require_room
from ..algorithms.io.tables.workbooks import with_true_dates
from ..algorithms.progress import Progress
from .layers import FeatureInput

GEOMETRY = "geometry"

_FIELD_TYPES = {
    "f": QMetaType.Type.Double,
    "i": QMetaType.Type.LongLong,
    "u": QMetaType.Type.LongLong,
    # As 0 and 1, which every format stores and reads back alike.
    "b": QMetaType.Type.Int,
}
_KEPT_TYPES = (
    *_FIELD_TYPES.values(),
    *(QMetaType.Type.Bool, QMetaType.Type.QDate, QMetaType.Type.QDateTime, QMetaType.Type.QTime),
)


def table_of(given: FeatureInput, progress: Progress) -> Table:
    table = given.file.read(progress, given.name) if given.file else _read_features(given, progress)
    # A dialog offered QGIS's names for the columns, or the aliases that the user gave them.
    offered = given.layer_fields.toList() if len(given.layer_fields) == len(table.fields) else []
    aliases = {
        alias: name
        for field, name in zip(offered, table.fields, strict=False)
        for alias in filter(None, (field.alias(), field.name()))
    }
    return replace(table, aliases={**aliases, **table.aliases}, path=given.path)


def _read_features(given: FeatureInput, progress: Progress) -> Table:
    names = field_names(given.layer_fields.names())
    require_room(given.name, given.rows, len(names))
    request = QgsFeatureRequest()
    if not given.is_spatial:
        request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    if isinstance(given.source, QgsProcessingFeatureSource):
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        features = given.source.getFeatures(request, unchecked)
    else:
        features = given.source.getFeatures(request)
    cells, shapes = [], []
    for count, feature in enumerate(features):
        if count % 1000 == 0:
            progress.check()
        cells.append([_plain(value) for value in feature.attributes()])
        if given.is_spatial:
            shapes.append(_well_known_binary(feature.geometry()))
    rows, kind = pd.DataFrame(cells, columns=names), table_format(Path(given.path))
    if kind == "workbook":
        for name, field in zip(names, given.layer_fields.toList(), strict=True):
            if field.type() in (QMetaType.Type.QDate, QMetaType.Type.QDateTime):
                rows[name] = pd.to_datetime(rows[name], format="ISO8601")
        rows = with_true_dates(rows, Path(given.path))
    if given.is_spatial:
        import shapely

        geometry = shapely.from_wkb(np.array(shapes, object), on_invalid="ignore")
        return Table(given.name, rows, geometry, given.crs.toWkt())
    if kind in ("text", "workbook"):
        return under_true_header(rows, given.name, progress)
    return Table(given.name, rows)


def fields_of(
    frame: pd.DataFrame, for_spreadsheet: bool, for_package: bool, originals: QgsFields
) -> QgsFields:
    """A column that came from one of `originals` gets back the type that pandas lost.

    A name gets _1 added if the format would confuse it with another, or with one of its own.
    """
    kept = {
        field.name(): field.type() for field in originals.toList() if field.type() in _KEPT_TYPES
    }
    fields, taken = QgsFields(), {"geom"} if for_package else set()
    for name, column in frame.items():
        if name != GEOMETRY:
            label = with_apostrophe(str(name)) if for_spreadsheet else str(name)
            kind = kept.get(name, _field_type(column))
            is_false_key = for_package and kind not in (QMetaType.Type.Int, QMetaType.Type.LongLong)
            while label.lower() in taken or (label.lower() == "fid" and is_false_key):
                label += "_1"
            taken.add(label.lower())
            fields.append(QgsField(label, kind))
    return fields


def _field_type(column: pd.Series) -> QMetaType.Type:
    if column.dtype.kind == "M":
        return QMetaType.Type.QDate if _are_days(column) else QMetaType.Type.QDateTime
    return _FIELD_TYPES.get(column.dtype.kind, QMetaType.Type.QString)


def _are_days(times: pd.Series) -> bool:
    return times.dt.tz is None and times.equals(times.dt.normalize())


def features_of(frame: pd.DataFrame, for_spreadsheet: bool) -> Iterator[QgsFeature]:
    columns = [_cells(frame[name], for_spreadsheet) for name in frame if name != GEOMETRY]
    shapes = frame[GEOMETRY] if GEOMETRY in frame else [None] * len(frame)
    for shape, *attributes in zip(shapes, *columns, strict=True):
        feature = QgsFeature()
        feature.setAttributes(attributes)
        if shape is not None:
            geometry = QgsGeometry()
            geometry.fromWkb(shape.wkb)
            feature.setGeometry(geometry)
        yield feature


def _cells(column: pd.Series, for_spreadsheet: bool) -> list[Any]:
    kind = column.dtype.kind
    if kind == "b":
        column = column.astype("Int64")
    values = column.astype(object).where(column.notna(), None).tolist()
    if kind in _FIELD_TYPES:
        return values
    if kind == "M":
        length = len("2001-06-30") if _are_days(column) else None
        return [None if value is None else value.isoformat()[:length] for value in values]
    texts = [None if value is None else str(value) for value in values]
    return [text and with_apostrophe(text) for text in texts] if for_spreadsheet else texts


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return without_apostrophe(value)
    if kind in (QDate, QDateTime, QTime):
        return value.toString(Qt.DateFormat.ISODate) or None
    return None if kind is QVariant else value


def _well_known_binary(geometry: QgsGeometry) -> bytes | None:
    if geometry.isEmpty():
        return None
    geometry.convertToStraightSegment()
    return geometry.asWkb().data()
