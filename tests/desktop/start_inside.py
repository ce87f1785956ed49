"""Run by `qgis --code`. INSIDE="-k name" gives its pytest more options."""

import os
import shlex
import sys
from pathlib import Path

import pytest
from qgis.PyQt.QtCore import QTimer

import shelfsea


def main():
    folder = Path(shelfsea.__file__).resolve().parent / "tests" / "desktop" / "inside"
    os.environ.update(PYTEST_ADDOPTS="", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    options = ["--confcutdir", folder, "-o", "python_files=check_*.py", "-p", "no:cacheprovider"]
    options += ["--basetemp=scratch", "--tb=short", *shlex.split(os.environ.get("INSIDE", ""))]
    status = pytest.main([str(folder), *map(str, options)])
    sys.stdout.flush()
    os._exit(status)


QTimer.singleShot(500, main)
