"""Steps through the bands of the current raster layer, keeping its style."""

from typing import Any

from qgis.core import (
    QgsApplication,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtWidgets import QComboBox, QToolBar

from ..algorithms.translation import tr

_STEPPABLE = (QgsSingleBandPseudoColorRenderer, QgsPalettedRasterRenderer)


class BandStepper:
    """Adds previous, a list of the bands by name, and next to a toolbar."""

    def __init__(self, toolbar: QToolBar) -> None:
        self._layer: Any = None
        icon = QgsApplication.getThemeIcon
        self.previous = toolbar.addAction(icon("/mActionArrowLeft.svg"), tr("Previous Band"))
        self.bands = QComboBox(toolTip=tr("The band that the current layer shows"))
        self.bands.setMinimumContentsLength(18)
        self.bands.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        toolbar.addWidget(self.bands)
        self.next = toolbar.addAction(icon("/mActionArrowRight.svg"), tr("Next Band"))
        self.previous.triggered.connect(lambda: self._show(self.bands.currentIndex() - 1))
        self.next.triggered.connect(lambda: self._show(self.bands.currentIndex() + 1))
        self.bands.activated.connect(self._show)
        self.follow(None)

    def follow(self, layer: Any) -> None:
        is_raster = isinstance(layer, QgsRasterLayer) and layer.bandCount() > 1
        self._layer = layer if is_raster and isinstance(layer.renderer(), _STEPPABLE) else None
        self.bands.clear()
        if self._layer:
            self.bands.addItems([band_name(layer, band + 1) for band in range(layer.bandCount())])
            self.bands.setCurrentIndex(layer.renderer().inputBand() - 1)
        for control in (self.previous, self.bands, self.next):
            control.setEnabled(self._layer is not None)

    def _show(self, index: int) -> None:
        if isinstance(self._layer.renderer(), _STEPPABLE):
            show_band(self._layer, index % self.bands.count() + 1)
        self.follow(self._layer)


def band_name(layer: QgsRasterLayer, band: int) -> str:
    return layer.dataProvider().bandDescription(band) or layer.bandName(band)


def show_band(layer: Any, band: int) -> None:
    """The layer's name follows the band. So do the ramp's limits, if they came from the data."""
    from .styles.rasters import restretch

    renderer = layer.renderer().clone()
    before, after = (f": {band_name(layer, number)}" for number in (renderer.inputBand(), band))
    renderer.setInputBand(band)
    if isinstance(renderer, QgsSingleBandPseudoColorRenderer):  # Its clone forgets these.
        renderer.setClassificationMin(layer.renderer().classificationMin())
        renderer.setClassificationMax(layer.renderer().classificationMax())
    layer.setRenderer(renderer)
    restretch(layer)
    layer.setName(layer.name().replace(before, after))
    layer.triggerRepaint()
