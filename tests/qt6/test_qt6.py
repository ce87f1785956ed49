"""QGIS 4 runs on PyQt6, which cannot share a process with this QGIS's PyQt5."""

import os
import subprocess
import sys
from pathlib import Path


def test_the_widgets_work_under_pyqt6():
    tests = Path(__file__).with_name("under_qt6.py")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    command = [sys.executable, "-m", "pytest", "--noconftest", "-p", "no:cacheprovider", tests]
    environment |= {"QT_QPA_PLATFORM": "offscreen", "PYTEST_ADDOPTS": "--tb=short"}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
