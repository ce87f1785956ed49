"""Styles for rasters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from ...reports.palettes import BLUE_TO_RED, VIRIDIS, Palette, about_zero, stretch

_FOLLOWS_BAND = "shelfsea/palette"
_AS_APPLIED = "shelfsea/stops"
_NOTE = "shelfsea/note"


@dataclass(frozen=True)
class Ramp:
    """One band in continuous colour, with the unit in the legend."""

    low: float
    high: float
    palette: Palette = VIRIDIS
    unit: str = ""
    band: int = 1
    follows_band: bool = False
    """Whether the limits came from this band's values, so that another band needs its own."""
    note: str = ""
    """Stands in the legend, beside the highest value."""

    def noted(self, note: str) -> "Ramp":
        return replace(self, note=note)

    @classmethod
    def over(
        cls, values: np.ndarray, palette: Palette = VIRIDIS, unit: str = "", band: int = 1
    ) -> "Ramp":
        limits = about_zero(values) if palette == BLUE_TO_RED else stretch(values)
        return cls(*limits, palette, unit, band, follows_band=True)

    @classmethod
    def about_zero(cls, values: np.ndarray, unit: str = "") -> "Ramp":
        """Blue below 0 and red above, reaching equally far. The limits stay for every band."""
        return cls(*about_zero(values), BLUE_TO_RED, unit)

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
        if self.note:
            legend.setMaximumLabel(f"{self._label(self.high)} ({self.note})")
        ramp.setLegendSettings(legend)
        shader = QgsRasterShader(self.low, self.high)
        shader.setRasterShaderFunction(ramp)
        renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), self.band, shader)
        renderer.setClassificationMin(self.low)
        renderer.setClassificationMax(self.high)
        layer.setRenderer(renderer)
        layer.setCustomProperty(_FOLLOWS_BAND, ",".join(self.palette) if self.follows_band else "")
        layer.setCustomProperty(_AS_APPLIED, _stops_of(renderer))
        layer.setCustomProperty(_NOTE, self.note)

    def _label(self, value: float) -> str:
        return f"{value:.4g} {self.unit}".rstrip()


def _stops_of(renderer: Any) -> str:
    """These change when the user picks other colours or limits."""
    stops = renderer.shader().rasterShaderFunction().colorRampItemList()
    return " ".join(f"{stop.value:.5g}{stop.color.name()}" for stop in stops)


def restretch(layer: QgsRasterLayer) -> None:
    """Fit a `Ramp.over` to the band that the layer now shows. Any other style is left alone."""
    palette, renderer = layer.customProperty(_FOLLOWS_BAND), layer.renderer()
    is_ramp = isinstance(renderer, QgsSingleBandPseudoColorRenderer)
    if palette and is_ramp and layer.customProperty(_AS_APPLIED) == _stops_of(renderer):
        from ...algorithms.io.rasters import open_raster

        band = renderer.inputBand()
        with open_raster(layer.source()) as dataset:
            values = dataset.read(band, out_shape=tuple(min(size, 500) for size in dataset.shape))
            unit = dataset.units[band - 1] or ""
        ramp = Ramp.over(values, tuple(palette.split(",")), unit, band)
        ramp.noted(layer.customProperty(_NOTE) or "").apply(layer)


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
