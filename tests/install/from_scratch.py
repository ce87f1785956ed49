"""Each way of installing, for real and away from the checkout: `make test-install`.

It needs the network, Xvfb and minutes, so its name keeps it out of `make test`.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

from shelfsea.tests.support import TOOLS_RUN, bands_of
from shelfsea.tools.make_zip import make_zip
from shelfsea.tools.profile import make_profile

ROOT = TOOLS_RUN.parents[1]
API_JOB = """
import importlib.util, pathlib
import numpy as np
import shelfsea
from shelfsea.algorithms.io.cubes.search import find_sources, open_cubes
from shelfsea.algorithms.io.example import write_example
from shelfsea.algorithms.networks.circles import Circles, length_scales
from shelfsea.algorithms.networks.correlation import Ranks

assert importlib.util.find_spec("qgis") is None
assert "site-packages" in shelfsea.__file__
write_example(pathlib.Path.cwd(), 40)
cube = open_cubes(find_sources(["ocean.nc"]))[0]
lengths = length_scales(Ranks.of(cube.sea_matrix()), Circles([0.99])).length_km
print(np.isfinite(lengths).mean())
"""


def outside(*command, cwd, **variables):
    """Run a command with nothing of the project's environment."""
    prefix = sys.prefix
    environment = {
        name: value
        for name, value in os.environ.items()
        if prefix not in value and not name.startswith(("QGIS", "PYTHON", "QT_", "CONDA_PREFIX"))
    }
    path = [entry for entry in os.environ["PATH"].split(os.pathsep) if prefix not in entry]
    environment |= {"PATH": os.pathsep.join(path), "PYTHONNOUSERSITE": "1", **variables}
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class BareQgis:
    """QGIS as conda-forge ships it, with a clean profile."""

    def __init__(self, home):
        self.home, self.prefix = home, home / "qgis"
        self.tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        packages = ("python=3.11", "qgis=3.44", "sqlite>=3.50", "pip")
        create = ("create", "--yes", "--prefix", self.prefix, "--channel", "conda-forge")
        outside(self.tool, *create, *packages, cwd=home)
        self.profile = make_profile(home)

    def run(self, *command, **variables):
        variables["QGIS_CUSTOM_CONFIG_PATH"] = str(self.home)
        return outside(self.tool, "run", "-p", self.prefix, *command, cwd=self.home, **variables)

    def process(self, algorithm, *arguments, **variables):
        command = ("qgis_process", "run", f"shelfsea:{algorithm}", "--", *arguments)
        return self.run(*command, QT_QPA_PLATFORM="offscreen", **variables)

    def own_packages(self):
        return packages_in(self.prefix / "lib" / "python3.11" / "site-packages")


def packages_in(folder):
    return {d.name.lower(): d.version for d in metadata.distributions(path=[str(folder)])}


@pytest.fixture(scope="module")
def qgis(tmp_path_factory):
    """After a new user's first visit to the desktop."""
    qgis = BareQgis(tmp_path_factory.mktemp("bare"))
    qgis.shipped = qgis.own_packages()
    make_zip(ROOT, qgis.home)
    script = Path(__file__).with_name("in_desktop.py")
    screen = ("xvfb-run", "-a", "-s", "-screen 0 1400x1000x24")
    qgis.run(*screen, "qgis", "--noversioncheck", "--nologo", "--code", script)
    qgis.seen = json.loads((qgis.home / "seen.json").read_text())
    assert "error" not in qgis.seen, qgis.seen["error"]
    return qgis


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # Built from a clone, since setuptools leaves its build folder among the sources.
    outside(sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{ROOT.as_uri()}", cwd=folder)
    return next(folder.glob("*.whl"))


def test_before_installing_an_algorithm_points_to_the_check(qgis):
    can_execute, reason = qgis.seen["before"]
    assert not can_execute
    assert "numba" in reason
    assert "Check Set-up" in reason
    assert f"--prefix {qgis.prefix}" in qgis.seen["command"]


def test_shared_libraries_come_from_pypi_only_on_request(qgis):
    assert qgis.seen["cancelled"] == "Cancelled. Nothing was installed."
    assert qgis.seen["missing_after_rest"] == ["h5py", "rasterio", "shapely"]
    assert qgis.seen["missing_after_all"] == [], qgis.seen["log_all"]


def test_nothing_of_qgis_is_replaced_or_doubled(qgis):
    (folder,) = (qgis.profile / "python" / "shelfsea-packages").iterdir()
    assert "numpy" in qgis.shipped
    assert qgis.own_packages() == qgis.shipped
    assert "numba" in packages_in(folder)
    assert packages_in(folder).keys() & qgis.shipped.keys() == set()


def assert_as_in_the_checkout(qgis, run, name):
    expected = bands_of(run("lengthscales", INPUT=[qgis.home / "sea" / "ocean.nc"])["OUTPUT"])
    found = bands_of(qgis.home / "sea" / name)
    assert found.keys() == expected.keys()
    # Another BLAS rounds the float32 correlations differently.
    np.testing.assert_allclose(list(found.values()), list(expected.values()), rtol=1e-2)


def test_the_zip_runs_a_job_in_the_desktop(qgis, run):
    assert qgis.seen["ran"]
    assert any(name.startswith("Length-scale") for name in qgis.seen["layers"])
    assert_as_in_the_checkout(qgis, run, "desktop.tif")


def test_the_zip_runs_a_job_in_qgis_process(qgis, run):
    qgis.process("lengthscales", "INPUT=sea/ocean.nc", "OUTPUT=sea/zip.tif")
    assert_as_in_the_checkout(qgis, run, "zip.tif")


def test_the_wheel_is_a_plugin_too(qgis, run, wheel):
    shutil.rmtree(qgis.profile / "python" / "plugins" / "shelfsea")
    qgis.run("python", "-m", "pip", "install", "--no-deps", "--target", "wheel", wheel)
    arguments = ("INPUT=sea/ocean.nc", "OUTPUT=sea/wheel.tif")
    qgis.process("lengthscales", *arguments, QGIS_PLUGINPATH=str(qgis.home / "wheel"))
    assert_as_in_the_checkout(qgis, run, "wheel.tif")


def test_the_api_runs_without_qgis_from_git_and_from_the_wheel(wheel, tmp_path):
    outside(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    python = tmp_path / "venv" / "bin" / "python"
    for source in ([f"git+{ROOT.as_uri()}"], ["--force-reinstall", "--no-deps", wheel]):
        outside(python, "-m", "pip", "install", "--no-compile", *source, cwd=tmp_path)
        assert float(outside(python, "-c", API_JOB, cwd=tmp_path)) > 0.5
