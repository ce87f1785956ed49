"""The `shelfsea` provider in the Processing Toolbox."""

from typing import Any

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..ui import ICON_PATH
from . import causal, classes, connectivity, delivery, indices, seabed, terrain
from .exampledata import ExampleData
from .models import MODELS
from .table_formats import table_extensions

ALGORITHMS = (
    *connectivity.ALGORITHMS,
    *indices.ALGORITHMS,
    *causal.ALGORITHMS,
    *terrain.ALGORITHMS,
    *seabed.ALGORITHMS,
    *classes.ALGORITHMS,
    *delivery.ALGORITHMS,
    ExampleData,
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "shelfsea"

    def name(self) -> str:
        return "Shelf Sea"

    def icon(self) -> QIcon:
        return QIcon(ICON_PATH)

    def svgIconPath(self) -> str:
        return ICON_PATH

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[Any]:
        """QGIS 4 asks this, and would offer COG. Its pairs are tuples, or later objects."""
        pairs = super().supportedOutputRasterLayerFormatAndExtensions()  # type: ignore[misc]
        return [p for p in pairs if (p[0] if isinstance(p, tuple) else p.format) == "GTiff"]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return table_extensions()

    def register(self) -> None:
        QgsApplication.processingRegistry().addProvider(self)
        self._add_models()
        self.algorithmsLoaded.emit()

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        self._add_models()

    def _add_models(self) -> None:
        """Models find their steps in the registry, which lacks this provider at its first load."""
        if QgsApplication.processingRegistry().providerById(self.id()) is self:
            for model in MODELS:
                self.addAlgorithm(model())
