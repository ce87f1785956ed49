"""Runs inside the desktop, as a new user who does only what the set-up window says.

It leaves pictures and seen.json in the working folder. With TAKES_COMMAND set, the user takes a
command that the window only offers, and closes QGIS to run it.
"""

import json
import os
import runpy
import subprocess
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

import pyplugin_installer
import qgis.utils
from qgis.core import Qgis, QgsApplication, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication

user = SimpleNamespace(**runpy.run_path("user.py"))
seen, started = {"version": Qgis.version(), "seconds": {}}, time.monotonic()


def note(widget, stage):
    seen["seconds"][stage] = round(time.monotonic() - started)
    user.pause(0.3)
    widget.grab().save(f"{stage}.png")


def set_up(dialog):
    """Whether it got as far as to install."""
    note(dialog, "opened")
    install = user.button(dialog, "Install")
    if os.environ.get("TAKES_COMMAND") or not install.isEnabled():
        user.button(dialog, "Copy").click()
        seen["command"] = QApplication.clipboard().text()
        if install.isEnabled():
            return False
        subprocess.run(seen["command"], shell=True, input=b"y\n", check=True)
        user.button(dialog, "Check Again").click()
        note(dialog, "command_run")
    for name in os.environ.get("EXTRAS", "").split():
        dialog.extras[name].click()
    install.click()
    user.wait_for(lambda: "Trying" in dialog.log.toPlainText() or dialog.outcome.isVisible(), 900)
    note(dialog, "downloaded")
    user.wait_for(dialog.outcome.isVisible, 1500)
    note(dialog, "installed")
    seen.update(outcome=dialog.outcome.text(), summary=dialog.summary.text())
    assert "ready to use" in seen["outcome"], seen["outcome"] + dialog.log.toPlainText()[-3000:]
    return True


def run_jobs():
    sea = Path.cwd() / "sea"
    ocean = {"INPUT": [str(sea / "ocean.nc")]}
    samples = {"INPUT": str(sea / "samples.geojson"), "BATHYMETRY": str(sea / "bathymetry.tif")}
    jobs = {
        "exampledata": {"OUTPUT": str(sea)},
        "lengthscales": {**ocean, "OUTPUT": str(sea / "desktop.tif")},
        "regions": ocean,
        "causalstudy": {
            "INPUT": str(sea / "models.csv"),
            "FIELDS": ["mixing", "nutrient", "bloom"],
        },
        "sedimentmap": {**samples, "MUD": ["mud"], "SAND": ["sand"], "GRAVEL": ["gravel"]},
    }
    for key, parameters in jobs.items():
        user.start(user.dialog_of(key, **parameters))(seconds=900)
        qgis.utils.iface.mapCanvas().zoomToFullExtent()
        qgis.utils.iface.mapCanvas().waitWhileRendering()
        note(qgis.utils.iface.mainWindow(), key)
    seen["layers"] = [layer.name() for layer in QgsProject.instance().mapLayers().values()]


def main():
    try:
        if "shelfsea" not in qgis.utils.plugins:
            pyplugin_installer.instance().installFromZipFile(str(next(Path.cwd().glob("*.zip"))))
        algorithm = QgsApplication.processingRegistry().algorithmById("shelfsea:lengthscales")
        seen["before"] = algorithm.canExecute()
        if user.from_menu("Check Set-up…", set_up):
            run_jobs()
    except Exception:
        seen["error"] = traceback.format_exc()
    Path("seen.json").write_text(json.dumps(seen, indent=1))
    os._exit(0)


QTimer.singleShot(2000, main)
