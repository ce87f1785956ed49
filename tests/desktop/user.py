"""What a user does in the desktop."""

import base64
import gc
import os
import re
import time
from concurrent.futures import Future
from pathlib import Path

import processing
import qgis.utils
from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsPointXY, QgsProject
from qgis.gui import QgsAbstractProcessingParameterWidgetWrapper
from qgis.PyQt.QtCore import QCoreApplication, QEvent, QEventLoop, Qt, QTimer
from qgis.PyQt.QtGui import QImage
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAbstractButton, QApplication, QTextEdit
from qgis.utils import iface


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()
    # As the main loop would, to which these tests never return.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        pause(0.02)
    return answer


def desktop():
    return qgis.utils.plugins["shelfsea"].desktop


def open_windows():
    windows = QApplication.topLevelWidgets()
    return [each for each in windows if each.isVisible() and each is not iface.mainWindow()]


def from_menu(label, use, menu=None):
    """Choose a menu entry, collect the garbage, `use` the one window that opens, and close it."""
    action = next(each for each in (menu or desktop().menu).actions() if each.text() == label)
    before, outcome = open_windows(), Future()

    def visit():
        gc.collect()
        opened = [window for window in open_windows() if window not in before]
        try:
            (window,) = opened
            outcome.set_result(use(window))
        except BaseException as error:
            outcome.set_exception(error)
        for window in opened:
            window.close()

    # From a timer, since an algorithm's dialog keeps `trigger` waiting until it closes.
    QTimer.singleShot(0, visit)
    action.trigger()
    wait_for(outcome.done)
    return outcome.result()


def button(window, text):
    buttons = window.findChildren(QAbstractButton)
    return next(
        each for each in buttons if each.text().replace("&", "") == text and each.isVisible()
    )


def picture(widget, name):
    """The manual's pictures, which `make pictures` asks for."""
    if folder := os.environ.get("SHELFSEA_PICTURES"):
        iface.messageBar().clearWidgets()
        pause(1)
        iface.mapCanvas().waitWhileRendering()
        shot = widget.grab()
        # No wider than the manual's window.
        shot.scaledToWidth(
            min(shot.width(), 1100), Qt.TransformationMode.SmoothTransformation
        ).save(str(Path(folder, f"{name}.png")))


def first_figure(report, name):
    """As `picture`, from a report."""
    encoded = re.search(r"base64,([^\"]+)", Path(report).read_text(encoding="utf-8"))[1]
    figure = QImage.fromData(base64.b64decode(encoded))
    if folder := os.environ.get("SHELFSEA_PICTURES"):
        smaller = figure.scaledToWidth(860, Qt.TransformationMode.SmoothTransformation)
        smaller.save(str(Path(folder, f"{name}.png")))


def dialog_of(algorithm, **parameters):
    dialog = processing.createAlgorithmDialog(f"shelfsea:{algorithm}", parameters)
    dialog.show()
    return dialog


def widget_of(dialog, name) -> QgsAbstractProcessingParameterWidgetWrapper:
    return dialog.mainWidget().wrappers[name]


def start(dialog):
    """Press Run. Gives a function that waits for the results, and closes the dialog."""
    ended = []
    dialog.algorithmFinished.connect(lambda succeeded, results: ended.append((succeeded, results)))
    dialog.runButton().click()

    def finish(seconds=90):
        ((succeeded, results),) = wait_for(lambda: ended, seconds)
        assert succeeded, "\n".join(log.toPlainText() for log in dialog.findChildren(QTextEdit))
        dialog.close()
        return results

    return finish


def layer_named(start):
    layers = QgsProject.instance().mapLayers().values()
    return next(layer for layer in layers if layer.name().startswith(start))


def show_only(*layers):
    """With the first as the current layer, and the canvas on the last."""
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.layer() in layers)
        node.setExpanded(node.layer() is layers[0])
    iface.setActiveLayer(layers[0])
    canvas = iface.mapCanvas()
    pause(0.05)
    canvas.setExtent(
        canvas.mapSettings().layerExtentToOutputExtent(layers[-1], layers[-1].extent())
    )
    canvas.refresh()


def explore(lon, lat):
    """Click the canvas with the explorer, and give the caption that answers."""
    desktop().explore.trigger()
    explorer, canvas = desktop().explorer, iface.mapCanvas()
    pause(0.05)
    to_canvas = QgsCoordinateTransform(
        QgsCoordinateReferenceSystem("EPSG:4326"),
        canvas.mapSettings().destinationCrs(),
        QgsProject.instance(),
    )
    pixel = canvas.getCoordinateTransform().transform(to_canvas.transform(QgsPointXY(lon, lat)))
    explorer.caption.clear()
    QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=pixel.toQPointF().toPoint())
    return wait_for(explorer.caption.text)
