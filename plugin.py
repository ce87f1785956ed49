"""Connects the Processing provider to QGIS."""

from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingProvider

from .algorithms.translation import use_language
from .dependencies.folder import activate_packages


class ShelfSeaPlugin:
    def __init__(self) -> None:
        self.provider: QgsProcessingProvider | None = None

    def initProcessing(self) -> None:
        if self.provider is not None:
            return
        activate_packages(Path(QgsApplication.qgisSettingsDirPath()))
        use_language(QgsApplication.locale())
        # Imported only now: its modules translate their titles as they load.
        from .processing.provider import Provider

        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
