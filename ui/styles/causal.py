"""The style of causal links on the map."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSymbolLayer,
    QgsVectorLayer,
)

from ...algorithms.translation import tr
from ...reports.palettes import BLUE_TO_RED
from .vectors import label_with

_WIDTH_MM = '0.3 + 2 * abs("strength")'


@dataclass(frozen=True)
class Arrows:
    """Red raises and blue lowers; width is strength. Of several groups, the first is ticked."""

    groups: Sequence[str]

    def apply(self, layer: QgsVectorLayer) -> None:
        if layer.geometryType() != Qgis.GeometryType.Line:  # Saved in a format without geometry.
            return
        root = QgsRuleBasedRenderer.Rule(None)
        for group in self.groups:
            parent = root
            if len(self.groups) > 1:
                is_member = QgsExpression.createFieldEqualityExpression("group", group)
                parent = QgsRuleBasedRenderer.Rule(None, filterExp=is_member, label=group)
                parent.setActive(group == self.groups[0])
                root.appendChild(parent)
            for rule in _rules():
                parent.appendChild(rule)
        layer.setRenderer(QgsRuleBasedRenderer(root))
        label_with(layer, "lag")
        settings = layer.labeling().settings()
        settings.placement = Qgis.LabelPlacement.Horizontal
        layer.labeling().setSettings(settings)


def _rules() -> list[QgsRuleBasedRenderer.Rule]:
    blue, red = BLUE_TO_RED[0], BLUE_TO_RED[-1]
    kinds = (
        (tr("Raises (the number is the lag)"), ">=", red, True),
        (tr("Lowers"), "<", blue, True),
        (tr("Positive, direction unknown"), ">=", red, False),
        (tr("Negative, direction unknown"), "<", blue, False),
    )
    return [
        QgsRuleBasedRenderer.Rule(
            _line(colour, is_directed),
            filterExp=f""""strength" {sign} 0 AND "link" {"=" if is_directed else "<>"} '-->'""",
            label=label,
        )
        for label, sign, colour, is_directed in kinds
    ]


def _line(colour: str, is_directed: bool) -> QgsLineSymbol | None:
    dashes = "solid" if is_directed else "dash"
    line = QgsLineSymbol.createSimple(
        {"color": colour, "width": "0.8", "line_style": dashes, "capstyle": "flat"}
    )
    line.symbolLayer(0).setDataDefinedProperty(
        QgsSymbolLayer.Property.StrokeWidth, QgsProperty.fromExpression(_WIDTH_MM)
    )
    if is_directed:
        head = QgsMarkerSymbol.createSimple(
            {"name": "triangle", "angle": "90", "color": colour, "outline_style": "no", "size": "3"}
        )
        head.setDataDefinedSize(QgsProperty.fromExpression(f"2 + 1.6 * ({_WIDTH_MM})"))
        tip = QgsMarkerLineSymbolLayer()
        tip.setPlacements(Qgis.MarkerLinePlacement.LastVertex)
        tip.setSubSymbol(head)
        line.appendSymbolLayer(tip)
    return line
