"""Styles for rasters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from qgis.core import (
    Qgis,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

from ...algorithms.legend import MapClass
from ..palettes import VIRIDIS, Palette, stretch


@dataclass(frozen=True)
class Ramp:
    """One band in continuous colour, with the unit in the legend."""

    low: float
    high: float
    palette: Palette = VIRIDIS
    unit: str = ""
    band: int = 1

    @classmethod
    def over(
        cls, values: np.ndarray, palette: Palette = VIRIDIS, unit: str = "", band: int = 1
    ) -> "Ramp":
        return cls(*stretch(values), palette, unit, band)

    def apply(self, layer: QgsRasterLayer) -> None:
        colours = [QColor(colour) for colour in self.palette]
        shares = np.linspace(0, 1, len(colours)).tolist()
        stops = [QgsGradientStop(*stop) for stop in zip(shares, colours, strict=True)]
        gradient = QgsGradientColorRamp(colours[0], colours[-1], False, stops[1:-1])
        ramp = QgsColorRampShader(
            self.low, self.high, gradient, Qgis.ShaderInterpolationMethod.Linear
        )
        values = np.linspace(self.low, self.high, len(colours)).tolist()
        ramp.setColorRampItemList(
            [
                QgsColorRampShader.ColorRampItem(value, colour, self._label(value))
                for value, colour in zip(values, colours, strict=True)
            ]
        )
        legend = QgsColorRampLegendNodeSettings()
        legend.setSuffix(f" {self.unit}".rstrip())
        ramp.setLegendSettings(legend)
        shader = QgsRasterShader(self.low, self.high)
        shader.setRasterShaderFunction(ramp)
        renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), self.band, shader)
        renderer.setClassificationMin(self.low)
        renderer.setClassificationMax(self.high)
        layer.setRenderer(renderer)

    def _label(self, value: float) -> str:
        return f"{value:.4g} {self.unit}".rstrip()


@dataclass(frozen=True)
class Classes:
    """One band of class codes, with a labelled legend. Other codes are not drawn."""

    classes: Sequence[MapClass]
    band: int = 1

    def apply(self, layer: QgsRasterLayer) -> None:
        entries = [
            QgsPalettedRasterRenderer.Class(code, QColor(colour), label)
            for code, label, colour in self.classes
        ]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), self.band, entries))
