"""Connects the Processing provider, the menu and the map tools to QGIS."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication

from .algorithms.translation import use_language
from .dependencies.folder import activate_packages

if TYPE_CHECKING:
    from .processing.provider import Provider
    from .ui.desktop import Desktop


class ShelfSeaPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self.provider: Provider | None = None
        self.desktop: Desktop | None = None

    def initProcessing(self) -> None:
        if self.provider is not None:
            return
        activate_packages(Path(QgsApplication.qgisSettingsDirPath()))
        # `translation` knows of the desktop's --lang, and is empty outside the desktop.
        use_language(QgsApplication.instance().translation() or QgsApplication.locale())
        # Imported only now: its modules translate their titles as they load.
        from .processing.provider import Provider

        self.provider = Provider()
        self.provider.register()

    def initGui(self) -> None:
        self.initProcessing()
        from .processing.models import MODELS
        from .ui.desktop import Desktop

        self.desktop = Desktop(self._iface, MODELS)

    def unload(self) -> None:
        if self.desktop is not None:
            self.desktop.remove()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.desktop = None
