"""Styles for points, lines and polygons."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsExpression,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...algorithms.translation import tr
from ...reports.palettes import EXISTING_STATION, NEW_STATION


@dataclass(frozen=True)
class Plain:
    """One colour. `size_mm` is a point's or a line's width; a polygon given one is hollow."""

    colour: str
    size_mm: float = 0.0
    label_field: str = ""
    only: tuple[str, str] | None = None
    """A field and a value: its other values are in the legend, switched off."""

    def apply(self, layer: QgsVectorLayer) -> None:
        size, kind = str(self.size_mm), layer.geometryType()
        symbol: QgsSymbol | None
        if kind == Qgis.GeometryType.Point:
            marker = {"color": self.colour, "size": size, "outline_style": "no"}
            symbol = QgsMarkerSymbol.createSimple(marker)
        elif kind == Qgis.GeometryType.Line:
            symbol = QgsLineSymbol.createSimple({"color": self.colour, "width": size})
        elif self.size_mm:
            outline = {"style": "no", "outline_color": self.colour, "outline_width": size}
            symbol = QgsFillSymbol.createSimple(outline)
        else:
            symbol = QgsFillSymbol.createSimple({"color": self.colour, "outline_color": "#8a8372"})
        if self.only:
            field, shown = self.only
            values = sorted(layer.uniqueValues(layer.fields().lookupField(field)), key=str)
            categories = [
                QgsRendererCategory(v, symbol.clone(), str(v), v == shown) for v in values
            ]
            layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
        else:
            layer.setRenderer(QgsSingleSymbolRenderer(symbol))
        if self.label_field:
            label_with(layer, self.label_field)


@dataclass(frozen=True)
class Categories:
    """A colour for each value of `field`. Entries are (value, legend label, #rrggbb)."""

    field: str
    entries: Sequence[tuple[object, str, str]]
    label_field: str = ""
    opacity: float = 1.0

    def apply(self, layer: QgsVectorLayer) -> None:
        categories = []
        for value, label, colour in self.entries:
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            if symbol is None:  # Saved in a format without geometry.
                return
            symbol.setColor(QColor(colour))
            symbol.setOpacity(self.opacity)
            categories.append(QgsRendererCategory(value, symbol, label))
        field = QgsExpression.quotedColumnRef(self.field)
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
        if self.label_field:
            label_with(layer, self.label_field)


@dataclass(frozen=True)
class Stations:
    """Circles for new stations and squares for existing ones, labelled with their `rank`."""

    def apply(self, layer: QgsVectorLayer) -> None:
        if layer.geometryType() != Qgis.GeometryType.Point:  # Saved in a format without geometry.
            return
        categories = []
        for value, label, shape, colour in (
            (0, tr("New"), "circle", NEW_STATION),
            (1, tr("Existing"), "square", EXISTING_STATION),
        ):
            marker = {"name": shape, "color": colour, "size": "3.2", "outline_color": "white"}
            symbol = QgsMarkerSymbol.createSimple(marker | {"outline_width": "0.4"})
            categories.append(QgsRendererCategory(value, symbol, label))
        layer.setRenderer(QgsCategorizedSymbolRenderer('if("existing", 1, 0)', categories))
        label_with(layer, "rank")


def label_with(layer: QgsVectorLayer, field: str) -> None:
    """Label each feature with a field's text, haloed so that it reads on any colour."""
    text = QgsTextFormat()
    text.setSize(11)
    text.setForcedBold(True)
    halo = text.buffer()
    halo.setEnabled(True)
    halo.setSize(0.8)
    text.setBuffer(halo)
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.setFormat(text)
    if layer.geometryType() == Qgis.GeometryType.Line:
        settings.placement = Qgis.LabelPlacement.Curved
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)
