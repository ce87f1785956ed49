"""What the plugin adds to the QGIS desktop: a menu, a toolbar and the parameter widgets."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.gui import QgsGui
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QDialog, QMenu

from ..algorithms.translation import tr
from . import ICON_PATH
from .bands import BandStepper
from .choosers.wrapper import ChooserFactory

_WORKFLOWS = (
    ("lengthscales", tr("Length-scales…"), "/mActionMeasure.svg"),
    ("regions", tr("Regions…"), "/algorithms/mAlgorithmVoronoi.svg"),
    ("causalstudy", tr("Causal Comparison…"), "/algorithms/mAlgorithmNetworkAnalysis.svg"),
    ("sedimentmap", tr("Sediment Map…"), "/algorithms/mAlgorithmRandomPointsWithinPolygon.svg"),
)


class Desktop:
    def __init__(self, iface: Any, models: Sequence[Any]) -> None:
        """`models` are the classes of the shipped Processing models."""
        self._iface = iface
        # Qt alone would keep a window but not its Python half, and its buttons would do nothing.
        self._windows: dict[Callable[[Any], QDialog], QDialog] = {}
        self.explorer: Any = None
        self._choosers = ChooserFactory()
        QgsGui.processingGuiRegistry().addParameterWidgetFactory(self._choosers)
        self.menu = QMenu("Shelf Sea", iface.mainWindow())
        self.menu.setIcon(QIcon(ICON_PATH))
        iface.pluginMenu().addMenu(self.menu)
        self.toolbar = iface.addToolBar("Shelf Sea")
        self.toolbar.setObjectName("ShelfSeaToolbar")

        self._add(tr("Example Data…"), QIcon(ICON_PATH), partial(_open_algorithm, "exampledata"))
        for key, label, icon in _WORKFLOWS:
            self._add(label, QgsApplication.getThemeIcon(icon), partial(_open_algorithm, key))
        self.menu.addSeparator()
        icon_of = QgsApplication.getThemeIcon
        self.explore = self._add(
            tr("Explore a Result"), icon_of("/mActionIdentify.svg"), self._explore
        )
        self.explore.setCheckable(True)
        self.bands = BandStepper(self.toolbar)
        iface.currentLayerChanged.connect(self.bands.follow)
        self.models = self.menu.addMenu(icon_of("/processingModel.svg"), tr("Copy a Model"))
        for model in models:
            self.models.addAction(model.title).triggered.connect(partial(_design, model))
        self.menu.addSeparator()
        self._add(tr("Check Set-up…"), icon_of("/mActionOptions.svg"), self._check_setup)
        self._add(tr("Manual"), icon_of("/mActionHelpContents.svg"), self._open_manual)

    def remove(self) -> None:
        self._iface.currentLayerChanged.disconnect(self.bands.follow)
        if self.explorer:
            self.explorer.remove()
        QgsGui.processingGuiRegistry().removeParameterWidgetFactory(self._choosers)
        self._iface.pluginMenu().removeAction(self.menu.menuAction())
        for widget in (self.menu, self.toolbar, *self._windows.values()):
            widget.setParent(None)
            widget.deleteLater()

    def _add(self, label: str, icon: QIcon, slot: Callable[[], object]) -> Any:
        action = self.menu.addAction(icon, label)
        action.triggered.connect(lambda: slot())
        self.toolbar.addAction(action)
        return action

    def _explore(self) -> None:
        from .explore.dock import Explorer

        self.explorer = self.explorer or Explorer(self._iface, self.explore)
        self.explorer.activate()

    def _check_setup(self) -> None:
        from .setup.dialog import SetupCheck

        self._show(SetupCheck).check_again()

    def _open_manual(self) -> None:
        from .manual import Manual

        self._show(Manual)

    def _show(self, kind: Callable[[Any], QDialog]) -> Any:
        """There is one window of each kind, so that an installation goes on while it is closed."""
        if kind not in self._windows:
            self._windows[kind] = kind(self._iface.mainWindow())
        window = self._windows[kind]
        window.show()
        window.raise_()
        window.activateWindow()
        return window


def _open_algorithm(key: str) -> None:
    import processing

    processing.execAlgorithmDialog(f"shelfsea:{key}")


def _design(model: Any, *_: object) -> None:
    from processing.modeler.ModelerDialog import ModelerDialog

    # A plain copy, which the user can change and save as their own.
    copy = QgsProcessingModelAlgorithm()
    copy.loadVariant(model().toVariant())
    ModelerDialog.create(copy).show()
