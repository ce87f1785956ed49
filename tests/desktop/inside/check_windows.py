"""Every window, as a user gets it: from the menu, after a garbage collection, and twice."""

import gc
import sys

import pytest
from qgis.PyQt.QtCore import QPoint, QUrl
from qgis.PyQt.QtWidgets import QApplication, QDockWidget
from qgis.utils import iface

from shelfsea.tests.desktop.user import button, desktop, from_menu, pause, wait_for

twice = pytest.mark.parametrize("visit", ["first", "second"])


def test_each_entry_is_on_the_toolbar_too():
    entries = [each for each in desktop().menu.actions() if each.text() and not each.menu()]
    assert len(entries) == 8
    assert all(each in desktop().toolbar.actions() and not each.icon().isNull() for each in entries)


@twice
@pytest.mark.parametrize(
    ("label", "title"),
    [
        ("Example Data…", "Example shelf sea"),
        ("Length-scales…", "Correlation length-scales"),
        ("Regions…", "Connected regions"),
        ("Causal Comparison…", "Causal comparison of models"),
        ("Sediment Map…", "Sediment map from samples"),
    ],
)
def test_an_algorithms_dialog(label, title, visit):
    def use(dialog):
        assert title in dialog.windowTitle()
        assert dialog.mainWidget().wrappers["OUTPUT"].wrappedWidget() is not None
        button(dialog, "Close").click()
        assert not dialog.isVisible()

    from_menu(label, use)


@twice
def test_the_manual(visit):
    def use(manual):
        first_page = manual.browser.source()
        for label in ("Back", "Contents"):
            manual.browser.setSource(first_page.resolved(QUrl("installation.md")))
            assert manual.browser.document().documentMargin() == 24
            button(manual, label).click()
            assert manual.browser.source() == first_page
        manual.browser.setSource(first_page.resolved(QUrl("inputs.md#dates")))
        assert manual.browser.cursorForPosition(QPoint(40, 10)).block().text() == "Dates"
        button(manual, "Contents").click()

    from_menu("Manual", use)


@twice
def test_the_set_up_check_copies_and_installs(monkeypatch, visit):
    monkeypatch.setitem(sys.modules, "xarray", None)
    QApplication.clipboard().clear()

    def use(dialog):
        assert "Missing Python packages: 1 of" in dialog.summary.text()
        button(dialog, "Copy").click()
        assert "xarray>=" in QApplication.clipboard().text()
        button(dialog, "Install").click()
        assert dialog.installation.is_running
        wait_for(lambda: "Trying" in dialog.log.toPlainText())
        button(dialog, "Cancel").click()
        wait_for(lambda: not dialog.installation.is_running)
        assert dialog.outcome.text() == "Cancelled. Nothing was installed."
        monkeypatch.undo()
        button(dialog, "Check Again").click()
        assert "Missing" not in dialog.summary.text()

    from_menu("Check Set-up…", use)


@twice
def test_a_model_opens_in_the_modeler(visit):
    menu = desktop().models
    label = next(action.text() for action in menu.actions() if "selection" in action.text())
    assert from_menu(label, lambda designer: len(designer.model().childAlgorithms()), menu) == 8


@twice
def test_the_explorer(visit):
    desktop().explore.trigger()
    pause(0.05)
    (dock,) = iface.mainWindow().findChildren(QDockWidget, "ShelfSeaExplorer")
    gc.collect()
    assert dock.isVisible()
    assert iface.mapCanvas().mapTool().action() is desktop().explore
    dock.close()
    assert not desktop().explore.isChecked()
    assert iface.mapCanvas().mapTool().action() is iface.actionPan()
