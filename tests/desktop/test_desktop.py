"""Starts the real desktop under Xvfb, which then runs the tests in inside/ in its own process."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="the desktop tests need xvfb-run")
def test_the_desktop(tmp_path):
    settings = Path("profiles", "default", "QGIS", "QGIS3.ini")
    (tmp_path / settings).parent.mkdir(parents=True)
    shutil.copy(HERE / "QGIS3.ini", tmp_path / settings)
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1400x900x24", "timeout", "240"]
    desktop = ["qgis", "--noversioncheck", "--nologo", "--code", HERE / "start_inside.py"]
    done = subprocess.run(
        [*screen, *desktop],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    print(done.stdout, done.stderr[:5000])
    assert done.returncode == 0
    assert " passed" in done.stdout
