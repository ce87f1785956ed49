"""The styled layers that a map sheet draws."""

import math
from typing import NamedTuple

import numpy as np
from pyproj import CRS
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsRasterLayer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from ...algorithms.grids.frame import Frame
from ...algorithms.grids.spacing import is_on_earth
from ...algorithms.map_sheet import MapSheet, Panel, View
from ...algorithms.sediment.places import Places
from ...algorithms.translation import tr
from ...reports.printlayout import ramp_of
from ..styles import KEEPS_STYLE
from ..styles.rasters import Classes, Ramp

_RADIUS_M = 6378137


class SheetLayers(NamedTuple):
    samples: QgsVectorLayer | None
    main: QgsRasterLayer
    inset: QgsRasterLayer | None

    @classmethod
    def of(cls, sheet: MapSheet) -> "SheetLayers":
        return cls(
            _points(sheet.samples, sheet.view.crs) if sheet.samples else None,
            _raster(sheet.main, sheet.view),
            _raster(sheet.inset, sheet.view) if sheet.inset else None,
        )

    @property
    def all(self) -> list[QgsMapLayer]:
        return [layer for layer in self if layer is not None]


def _raster(panel: Panel, view: View) -> QgsRasterLayer:
    options = QgsRasterLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    layer = QgsRasterLayer(panel.raster.source, panel.heading, "gdal", options)
    frame = panel.overview.frame
    layer.setCrs(QgsCoordinateReferenceSystem(frame.crs) if view.is_in_degrees else _crs_of(frame))
    layer.setCustomProperty(KEEPS_STYLE, True)  # The sheet's legend is fixed text.
    if panel.classes:
        Classes(panel.classes, panel.band).apply(layer)
    else:
        palette, limits = ramp_of(panel)
        Ramp(*limits, palette, band=panel.band).apply(layer)
    return layer


def _crs_of(frame: Frame) -> QgsCoordinateReferenceSystem:
    """QGIS clips degrees at 180°. Across it, this is a projection whose unit is one degree."""
    west, _, east, _ = frame.bounds
    if is_on_earth(frame.crs) and CRS(frame.crs).is_geographic and max(-west, east) > 180.5:
        middle, degree_m = (west + east) / 2, math.radians(_RADIUS_M)
        origin = f"+lon_0={middle} +x_0={middle * degree_m}"
        return QgsCoordinateReferenceSystem.fromProj(
            f"+proj=eqc {origin} +R={_RADIUS_M} +to_meter={degree_m}"
        )
    return QgsCoordinateReferenceSystem(frame.crs)


def _points(places: Places, crs: str) -> QgsVectorLayer:
    """The layer's source holds the points, as GeoJSON. Those of a memory layer would not be saved.

    A virtual layer reads the project from any thread that opens SQLite at that moment.
    """
    shown = places.to(crs)
    points = ",".join(f"[{x:.10g},{y:.10g}]" for x, y in zip(shown.x, shown.y, strict=True))
    source = f'{{"type":"MultiPoint","coordinates":[{points}]}}'
    options = QgsVectorLayer.LayerOptions(False)
    options.skipCrsValidation = options.forceReadOnly = True
    layer = QgsVectorLayer(source, tr("Samples"), "ogr", options)
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    # Thousands of full-sized dots would hide the map.
    size_mm = float(np.clip(35 / len(shown.x) ** 0.5, 0.7, 1.7))
    marker = {"color": "black", "outline_color": "white", "outline_width": str(size_mm / 12)}
    symbol = QgsMarkerSymbol.createSimple(marker | {"size": str(size_mm)})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return layer
