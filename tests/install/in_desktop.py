"""Runs inside the desktop, as a new user: installs the ZIP, then the packages, then runs a job.

It leaves pictures and seen.json in the working folder.
"""

import json
import os
import time
import traceback
from pathlib import Path

import processing
import pyplugin_installer
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QEventLoop, QTimer
from qgis.utils import iface

seen = {}


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()


def picture(widget, name):
    wait_until(lambda: False, 1)
    widget.grab().save(f"{name}.png")


def run_from_toolbox(name, **parameters):
    dialog = processing.createAlgorithmDialog(f"shelfsea:{name}", parameters)
    dialog.show()
    ended = []
    dialog.algorithmFinished.connect(lambda succeeded, _: ended.append(succeeded))
    dialog.runAlgorithm()
    wait_until(lambda: ended, 200)
    picture(dialog, name)
    dialog.close()
    return ended == [True]


def as_a_new_user():
    pyplugin_installer.instance().installFromZipFile(str(next(Path.cwd().glob("*.zip"))))
    from shelfsea.ui.setup.dialog import show_setup_check

    algorithm = QgsApplication.processingRegistry().algorithmById("shelfsea:lengthscales")
    seen["before"] = algorithm.canExecute()
    dialog = show_setup_check(iface.mainWindow())
    picture(dialog, "missing")
    seen["command"] = dialog.system_command.text.toPlainText()

    dialog.install_button.click()
    wait_until(dialog.log.toPlainText)
    dialog.cancel_button.click()
    wait_until(lambda: not dialog.installation.is_running)
    seen["cancelled"] = dialog.outcome.text()

    for stage, is_all in (("rest", False), ("all", True)):
        dialog.all_from_pypi.setChecked(is_all)
        dialog.install_button.click()
        wait_until(dialog.log.toPlainText)
        picture(dialog, f"installing_{stage}")
        wait_until(lambda: not dialog.installation.is_running)
        picture(dialog, f"installed_{stage}")
        seen[f"missing_after_{stage}"] = [each.name for each in dialog.check.missing]
        seen[f"log_{stage}"] = dialog.log.toPlainText()
    dialog.close()

    sea = Path.cwd() / "sea"
    seen["ran"] = run_from_toolbox("exampledata", SIZE=40, OUTPUT=str(sea)) and run_from_toolbox(
        "lengthscales", INPUT=[str(sea / "ocean.nc")], OUTPUT=str(sea / "desktop.tif")
    )
    seen["layers"] = [layer.name() for layer in QgsProject.instance().mapLayers().values()]
    iface.mapCanvas().zoomToFullExtent()
    picture(iface.mainWindow(), "canvas")


def main():
    try:
        as_a_new_user()
    except Exception:
        seen["error"] = traceback.format_exc()
    Path("seen.json").write_text(json.dumps(seen, indent=1))
    os._exit(0)


QTimer.singleShot(2000, main)
