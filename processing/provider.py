"""The `shelfsea` provider in the Processing Toolbox."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..ui import ICON_PATH
from . import causal, classes, connectivity, indices, seabed, terrain
from .exampledata import ExampleData

ALGORITHMS = (
    *connectivity.ALGORITHMS,
    *indices.ALGORITHMS,
    *causal.ALGORITHMS,
    *terrain.ALGORITHMS,
    *seabed.ALGORITHMS,
    *classes.ALGORITHMS,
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

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
