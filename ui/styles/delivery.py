"""Styles for grain-size samples, habitat polygons and proposed samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsGraduatedSymbolRenderer,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...algorithms.legend import MapClass
from ...algorithms.translation import tr
from ...reports.palettes import VIRIDIS


@dataclass(frozen=True)
class Ranges:
    """Entries are (highest value, legend label, #rrggbb), in ascending order from 0."""

    field: str
    entries: Sequence[tuple[float, str, str]]

    def apply(self, layer: QgsVectorLayer) -> None:
        ranges, lowest = [], 0.0
        for highest, label, colour in self.entries:
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            if symbol is None:  # Saved in a format without geometry.
                return
            symbol.setColor(QColor(colour))
            ranges.append(QgsRendererRange(lowest, highest, symbol, label))
            lowest = highest
        layer.setRenderer(QgsGraduatedSymbolRenderer(self.field, ranges))


_WENTWORTH_UM = {
    62.5: tr("D50: mud"),
    125.0: tr("D50: very fine sand"),
    250.0: tr("D50: fine sand"),
    500.0: tr("D50: medium sand"),
    1000.0: tr("D50: coarse sand"),
    2000.0: tr("D50: very coarse sand"),
    1e7: tr("D50: gravel"),
}
MEDIAN_SIZE = Ranges(
    "coalesce(d50_um, 0)",
    [
        (0.0, tr("D50 is not known"), "#c8c8c8"),
        *zip(_WENTWORTH_UM, _WENTWORTH_UM.values(), VIRIDIS, strict=True),
    ],
)


@dataclass(frozen=True)
class Habitats:
    """Outlines are a shade of the fill, since black ones would bury small polygons."""

    classes: Sequence[MapClass]

    def apply(self, layer: QgsVectorLayer) -> None:
        categories = []
        for code, label, colour in self.classes:
            outline = {"outline_color": QColor(colour).darker(125).name(), "outline_width": "0.1"}
            symbol = QgsFillSymbol.createSimple({"color": colour, **outline})
            categories.append(QgsRendererCategory(code, symbol, label))
        if layer.isSpatial():
            layer.setRenderer(QgsCategorizedSymbolRenderer("class_code", categories))
