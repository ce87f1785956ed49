"""Puts labels, maps, legends and scale bars on a page."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from qgis.core import (
    Qgis,
    QgsColorRampLegendNodeSettings,
    QgsCoordinateReferenceSystem,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayer,
    QgsMapLayerLegendUtils,
    QgsPrintLayout,
    QgsRectangle,
    QgsTextFormat,
    QgsUnitTypes,
)
from qgis.PyQt.QtCore import QSizeF, Qt
from qgis.PyQt.QtGui import QColor, QFont

from ...algorithms.map_sheet import View

Item = TypeVar("Item", bound=QgsLayoutItem)

INK, FAINT_INK = "#1a1a1a", "#555555"

_NO_DATA = "#efede8"
_MM_PER_POINT = 25.4 / 72
_LINE_SPACING = 1.25
_LETTER_WIDTH = 0.53
"""On average, as a share of the font's size."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Key(NamedTuple):
    """A layer in a legend, with the labels of its symbols, or else of its ramp's two ends."""

    layer: Any
    labels: list[str]
    is_ramp: bool = False


def literal(text: str) -> str:
    """Text that a label or a legend shows as it is, and does not take for an expression."""
    return text.replace("[%", "[% '[' %]%").replace("$CURRENT_DATE", "[% '$' %]CURRENT_DATE")


def lines_of(text: str, points: float, width_mm: float) -> list[str]:
    """About as they will be wrapped."""
    letters = max(8, int(width_mm / (points * _MM_PER_POINT * _LETTER_WIDTH)))
    return [line for part in text.splitlines() for line in textwrap.wrap(part, letters) or [""]]


def text_height(text: str, points: float, width_mm: float) -> float:
    return len(lines_of(text, points, width_mm)) * points * _MM_PER_POINT * _LINE_SPACING


def round_step(most: float) -> float:
    """The largest of 1, 2 and 5, times a power of ten, that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(step * power for step in (1, 2, 5) if step * power <= most * 1.000001)


class Page:
    """Sizes are given as on A4, and are multiplied by `zoom`."""

    def __init__(self, layout: QgsPrintLayout, zoom: float) -> None:
        self.layout, self.zoom = layout, zoom

    def font(self, points: float, is_bold: bool = False, colour: str = INK) -> QgsTextFormat:
        text, font = QgsTextFormat(), QFont()
        font.setFamilies(["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"])
        font.setBold(is_bold)
        text.setFont(font)
        text.setForcedBold(is_bold)
        text.setSize(points * self.zoom)
        text.setColor(QColor(colour))
        return text

    def label(self, name: str, text: str, box: Box, font: QgsTextFormat) -> QgsLayoutItemLabel:
        label = QgsLayoutItemLabel(self.layout)
        label.setText(literal(text))
        label.setTextFormat(font)
        label.setMargin(0)
        label.setHAlign(Qt.AlignmentFlag.AlignLeft)
        return self._placed(label, name, box)

    def map(
        self, name: str, layers: Sequence[QgsMapLayer], view: View, box: Box
    ) -> QgsLayoutItemMap:
        item = self._placed(QgsLayoutItemMap(self.layout), name, box)
        item.setCrs(QgsCoordinateReferenceSystem(view.crs))
        item.setLayers(layers)
        item.setKeepLayerSet(True)
        item.zoomToExtent(QgsRectangle(*view.bounds))
        item.setBackgroundColor(QColor(_NO_DATA))
        item.setFrameEnabled(True)
        item.setFrameStrokeColor(QColor(INK))
        item.setFrameStrokeWidth(QgsLayoutMeasurement(0.25 * self.zoom))
        return item

    def legend(
        self, name: str, keys: Sequence[Key], box: Box, shrink: float = 1
    ) -> QgsLayoutItemLegend:
        legend, points, size = QgsLayoutItemLegend(self.layout), 8 * shrink, self.zoom * shrink
        legend.setAutoUpdateModel(False)
        model = legend.model()
        model.rootGroup().clear()
        for layer, labels, is_ramp in keys:
            node = model.rootGroup().addLayer(layer)
            QgsLegendRenderer.setNodeLegendStyle(node, QgsLegendStyle.Style.Hidden)
            # A raster's first entry is the name of its band.
            first = int(layer.type() == Qgis.LayerType.Raster)
            for number, label in enumerate([] if is_ramp else labels, first):
                wrapped = "\n".join(lines_of(label, points, box.width - 8))
                QgsMapLayerLegendUtils.setLegendNodeUserLabel(node, number, literal(wrapped))
            if is_ramp:
                ramp = QgsColorRampLegendNodeSettings()
                ramp.setOrientation(Qt.Orientation.Horizontal)
                ramp.setMinimumLabel(labels[0])
                ramp.setMaximumLabel(labels[1])
                ramp.setTextFormat(self.font(points))
                QgsMapLayerLegendUtils.setLegendNodeColorRampSettings(node, first, ramp)
                bar = QSizeF(min(box.width - 22, 40) * self.zoom, 3.2 * size)
                QgsMapLayerLegendUtils.setLegendNodeSymbolSize(node, first, bar)
            QgsMapLayerLegendUtils.setLegendNodeOrder(
                node, list(range(first, first + (1 if is_ramp else len(labels))))
            )
            model.refreshLayerLegend(node)
        legend.rstyle(QgsLegendStyle.Style.SymbolLabel).setTextFormat(self.font(points))
        legend.rstyle(QgsLegendStyle.Style.Symbol).setMargin(QgsLegendStyle.Side.Top, 1.2 * size)
        legend.setSymbolWidth(6 * size)
        legend.setSymbolHeight(3.3 * size)
        legend.setRasterStrokeWidth(0.1)
        legend.setBoxSpace(0)
        legend.setBackgroundEnabled(False)
        legend.rstyle(QgsLegendStyle.Style.Title).setMargin(0)
        return self._placed(legend, name, box)

    def scale_bar(self, item: QgsLayoutItemMap, box: Box) -> None:
        """Of a round length, which is at most the width of `box`."""
        unit = item.crs().mapUnits()
        per_unit = QgsUnitTypes.fromUnitToUnitFactor(unit, Qgis.DistanceUnit.Meters)
        most_m = item.extent().width() * per_unit * box.width * self.zoom / item.rect().width()
        step_m = round_step(most_m / 2)
        bar = QgsLayoutItemScaleBar(self.layout)
        bar.setLinkedMap(item)
        bar.setStyle("Single Box")
        bar.setMethod(Qgis.ScaleCalculationMethod.HorizontalMiddle)
        bar.setUnits(
            Qgis.DistanceUnit.Meters if item.crs().isValid() else Qgis.DistanceUnit.Unknown
        )
        bar.setMapUnitsPerScaleBarUnit(1000 if step_m >= 1000 else 1)
        bar.setUnitLabel("km" if step_m >= 1000 else "m")
        bar.setUnitsPerSegment(step_m)
        bar.setNumberOfSegments(2)
        bar.setNumberOfSegmentsLeft(0)
        bar.setHeight(1.4 * self.zoom)
        bar.setLabelBarSpace(0.8 * self.zoom)
        bar.setBoxContentSpace(0)
        bar.setTextFormat(self.font(7))
        self._placed(bar, "scale bar", box).resizeToMinimumWidth()

    def _placed(self, item: Item, name: str, box: Box) -> Item:
        left, top, width, height = (self.zoom * side for side in box)
        item.setId(name)
        self.layout.addLayoutItem(item)
        item.attemptResize(QgsLayoutSize(width, height))
        item.attemptMove(QgsLayoutPoint(left, top))
        return item
