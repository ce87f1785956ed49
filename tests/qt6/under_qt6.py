"""Our widgets on real PyQt6, as in QGIS 4. Run by test_qt6.py, in a process without PyQt5.

No QGIS 4 is at hand, so QGIS's own classes are stand-ins here, and prove nothing.
"""

import ast
import importlib
import sys
from functools import reduce
from pathlib import Path
from unittest.mock import MagicMock

import PyQt6
import pytest
from PyQt6 import QtCore, QtGui, QtWidgets
from PyQt6.QtTest import QTest

ROOT = Path(__file__).resolve().parents[2]


class FilterLineEdit(QtWidgets.QLineEdit):
    setShowSearchIcon = MagicMock()


class DockWidget(QtWidgets.QDockWidget):
    closed = QtCore.pyqtSignal()

    def setUserVisible(self, is_visible):
        self.setVisible(is_visible)


@pytest.fixture(scope="module", autouse=True)
def window(tmp_path_factory):
    application = QtWidgets.QApplication([])
    core, gui = MagicMock(), MagicMock(QgsFilterLineEdit=FilterLineEdit, QgsDockWidget=DockWidget)
    core.QgsApplication.getThemeIcon.return_value = QtGui.QIcon()
    core.QgsApplication.qgisSettingsDirPath.return_value = str(tmp_path_factory.mktemp("profile"))
    for name in ("QgsRasterLayer", "QgsPalettedRasterRenderer", "QgsSingleBandPseudoColorRenderer"):
        setattr(core, name, type(name, (), {}))
    gui.QgsAbstractProcessingParameterWidgetWrapper = QtCore.QObject
    gui.QgsProcessingParameterWidgetFactoryInterface = object
    sys.modules.update({"qgis": MagicMock(), "qgis.core": core, "qgis.gui": gui})
    sys.modules["qgis.PyQt"] = PyQt6
    for module in (QtCore, QtGui, QtWidgets):
        sys.modules[module.__name__.replace("PyQt6", "qgis.PyQt")] = module
    yield QtWidgets.QMainWindow()
    assert application and "PyQt5" not in sys.modules


@pytest.fixture(autouse=True)
def no_error_in_a_slot(monkeypatch):
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    yield
    assert errors == []


@pytest.fixture
def desktop(window):
    from shelfsea.ui.desktop import Desktop

    iface = MagicMock(mainWindow=lambda: window, addToolBar=window.addToolBar)
    desktop = Desktop(iface, [])
    yield desktop
    desktop.remove()


def choose(desktop, label):
    next(action for action in desktop.menu.actions() if action.text() == label).trigger()
    return next(w for w in QtWidgets.QApplication.topLevelWidgets() if w.isVisible())


def press(window, label):
    buttons = window.findChildren(QtWidgets.QAbstractButton)
    next(each for each in buttons if each.text() == label and each.isVisible()).click()


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        QTest.qWait(20)
    pytest.fail("waited in vain")


def test_every_name_that_is_taken_from_qt_exists():
    """PyQt6 moved some classes, and dropped the short forms of enums such as Qt.AlignTop."""
    checked = 0
    for path in (each for top in ("ui", "processing") for each in (ROOT / top).rglob("*.py")):
        nodes, from_qt = list(ast.walk(ast.parse(path.read_text(encoding="utf-8")))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis.PyQt"):
                module = importlib.import_module(node.module.replace("qgis.PyQt", "PyQt6"))
                from_qt |= {each.name: getattr(module, each.name) for each in node.names}
        for node in nodes:
            first, *rest = ast.unparse(node).split(".") if isinstance(node, ast.Attribute) else [""]
            if first in from_qt and all(map(str.isidentifier, rest)):
                reduce(getattr, rest, from_qt[first])
                checked += 1
    assert checked > 30


def test_the_manual(desktop):
    manual = choose(desktop, "Manual")
    manual.browser.setSource(manual.browser.source().resolved(QtCore.QUrl("installation.md")))
    assert "Check Set-up" in manual.browser.toPlainText()
    press(manual, "Contents")
    assert manual.browser.source().fileName() == "index.md"
    press(manual, "Close")


def test_the_set_up_check(desktop, monkeypatch):
    monkeypatch.setitem(sys.modules, "xarray", None)
    fails = (
        "from shelfsea.dependencies.failures import *; print('log'); "
        "exit(Failure(Cause.NO_BUILD, 'numba').as_line())"
    )
    monkeypatch.setattr("shelfsea.ui.setup.installation._arguments", lambda *_: ["-c", fails])
    dialog = choose(desktop, "Check Set-up…")
    press(dialog, "Install")
    wait_for(dialog.outcome.isVisible)
    assert "PyPI has no build of numba" in dialog.outcome.text()
    assert dialog.log.toPlainText() == "log"
    press(dialog, "Copy")
    assert "numba>=" in QtWidgets.QApplication.clipboard().text()
    press(dialog, "Close")


def test_the_picker(window):
    from shelfsea.ui.choosers.picker import Picker

    picker = Picker(window, "Variables", True, ["sst"])
    picker.load(lambda _: (["Name", "Unit"], [("sst", "K"), ("no3", "mmol")]))
    wait_for(picker.list.topLevelItemCount)
    assert picker.chosen() == ["sst"]
    picker.tick(["no3"])
    assert picker.chosen() == ["no3"]


def test_the_explorer(desktop):
    from shelfsea.ui.explore import Answer

    red, png = QtGui.QImage(8, 8, QtGui.QImage.Format.Format_RGB32), QtCore.QBuffer()
    red.fill(QtGui.QColor("red"))
    red.save(png, "PNG")
    desktop.explore.trigger()
    desktop.explorer.background.start(lambda _: Answer("Here", bytes(png.data())))
    wait_for(lambda: desktop.explorer.caption.text() == "Here")
    assert desktop.explorer.picture.grab().toImage().pixelColor(5, 5).name() == "#ff0000"
