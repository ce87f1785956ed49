"""Between QGIS features and pandas tables, whose `geometry` column holds Shapely geometries."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime, QVariant

from ..algorithms.errors import InputError, listing
from ..algorithms.io.tables import Table
from ..algorithms.io.tables import dissolved as dissolved
from ..algorithms.memory import require_memory
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .layers import FeatureInput

GEOMETRY = "geometry"

# As a Python object, in pandas, and in a layer that is written.
_BYTES_PER_CELL = 150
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
# What a spreadsheet would run. In a CSV file such text gets an apostrophe, which reading removes.
_FORMULA = r"(?=[=@]|[+-].*[(|!])"
_FORMULA_START, _ESCAPED_FORMULA_START = re.compile(f"^{_FORMULA}"), re.compile(f"^'{_FORMULA}")


def table_of(given: FeatureInput, context: QgsProcessingContext, progress: Progress) -> Table:
    rows = read_features(given, None, "" if given.is_spatial else None, context, progress)
    geometry = rows.pop(GEOMETRY).to_numpy(object, copy=True) if given.is_spatial else None
    aliases = {f.alias(): name for f, name in zip(given.fields, rows, strict=True) if f.alias()}
    return Table(given.name, rows, geometry, given.crs.toWkt(), given.path, aliases)


def read_features(
    table: FeatureInput,
    columns: Sequence[str] | None,
    crs: str | None,
    context: QgsProcessingContext,
    progress: Progress,
) -> pd.DataFrame:
    """The fields `columns`, or all. With a `crs`, geometries too: in it, or as stored if ""."""
    names = list(dict.fromkeys(table.fields.names() if columns is None else columns))
    indices = [field_index(table, name) for name in names]
    require_memory(
        _BYTES_PER_CELL * table.rows * (len(names) + 2),
        tr("{table}, with {rows} rows,", table=table.name, rows=table.rows),
        tr("Select or filter fewer rows, or remove fields that are not needed."),
    )
    request = QgsFeatureRequest().setSubsetOfAttributes(indices)
    if crs is None:
        request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    elif crs and table.crs.isValid():
        request.setDestinationCrs(QgsCoordinateReferenceSystem(crs), context.transformContext())
    if isinstance(table.source, QgsProcessingFeatureSource):
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        features = table.source.getFeatures(request, unchecked)
    else:
        features = table.source.getFeatures(request)

    if table.title_rows:
        progress.inform(
            tr(
                "{table}: {count} rows above the header are skipped.",
                table=table.name,
                count=table.title_rows,
            )
        )
    rows, shapes = [], []
    for count, feature in enumerate(features):
        if count % 1000 == 0:
            progress.check()
        attributes = feature.attributes()
        rows.append([_plain(attributes[index]) for index in indices])
        if crs is not None:
            shapes.append(_well_known_binary(feature.geometry()))
    frame = pd.DataFrame(rows, columns=names)
    if columns is None:  # Tables exported from GeoPandas or R have a text field of this name.
        frame = frame.rename(columns={GEOMETRY: f"{GEOMETRY}_1"})
    if crs is not None:
        import shapely

        frame[GEOMETRY] = shapely.from_wkb(np.array(shapes, object), on_invalid="ignore")
    return frame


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
    for name, dtype in frame.dtypes.items():
        if name != GEOMETRY:
            label = _FORMULA_START.sub("'", str(name)) if for_spreadsheet else str(name)
            kind = kept.get(name, _FIELD_TYPES.get(dtype.kind, QMetaType.Type.QString))
            is_false_key = for_package and kind not in (QMetaType.Type.Int, QMetaType.Type.LongLong)
            while label.lower() in taken or (label.lower() == "fid" and is_false_key):
                label += "_1"
            taken.add(label.lower())
            fields.append(QgsField(label, kind))
    return fields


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
    mark = "'" if for_spreadsheet else ""
    return [None if value is None else _FORMULA_START.sub(mark, str(value)) for value in values]


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return _ESCAPED_FORMULA_START.sub("", value) if value[:1] == "'" else value
    if kind in (QDate, QDateTime, QTime):
        return value.toString(Qt.DateFormat.ISODate) or None
    return None if kind is QVariant else value


def _well_known_binary(geometry: QgsGeometry) -> bytes | None:
    if geometry.isEmpty():
        return None
    geometry.convertToStraightSegment()
    return geometry.asWkb().data()


def field_index(table: FeatureInput, name: str) -> int:
    index = table.fields.lookupField(name)
    if index < 0:
        raise InputError(
            tr(
                "{table} has no field {name}. Choose from: {fields}.",
                table=table.name,
                name=name,
                fields=listing(table.fields.names(), most=60),
            )
        )
    return index
