"""Starts the real desktop under Xvfb, which then runs the tests in inside/ in its own process."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from shelfsea.tools.profile import make_profile

HERE = Path(__file__).parent


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="the desktop tests need xvfb-run")
def test_the_desktop(tmp_path):
    make_profile(tmp_path)
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1400x900x24", "timeout", "900"]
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
