"""The oldest QGIS that metadata.txt admits, and the lowest versions in requirements.txt."""

import os
import sys
from pathlib import Path

import pytest

from shelfsea.dependencies.requirements import REQUIREMENTS
from shelfsea.dependencies.systems import SHARED_LIBRARIES
from shelfsea.tests.install.stock import outside
from shelfsea.tests.support import ROOT

LOWEST = {each.name: f"{each.name}=={each.lowest}" for each in REQUIREMENTS}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Of what is committed, with QGIS 3.40 in its environment."""
    clone = tmp_path_factory.mktemp("oldest") / "shelfsea"
    outside("git", "clone", ROOT, clone, cwd=clone.parent)
    environment = clone / "environment.yml"
    environment.write_text(environment.read_text().replace("qgis=3.44", "qgis=3.40"))
    assert "QGIS 3.40" in outside("tools/run", "qgis_process", "--version", cwd=clone)
    return clone


def test_the_demo_runs_on_qgis_3_40(clone):
    outside("make", "demo", cwd=clone)
    assert (clone / "demo" / "eunis.png").is_file()


def test_the_tests_pass_on_qgis_3_40_with_the_lowest_versions(clone, tmp_path):
    """Those that share QGIS's libraries stay as they are, and have the next test."""
    pins = [pin for name, pin in LOWEST.items() if name not in SHARED_LIBRARIES]
    pins += ["llvmlite==0.43.*", "contourpy==1.2.*"]  # They must match numba and numpy.
    pins += ["zarr==2.18.0", "numcodecs==0.13.*", "asciitree", "fasteners"]
    install = ("pip", "install", "--no-deps", "--prefer-binary", "--target", tmp_path, *pins)
    outside("tools/run", *install, cwd=clone)
    data = os.environ.get("SHELFSEA_DATA", str(ROOT.parent / "shared" / "data"))
    variables = {"PYTHONPATH": str(tmp_path), "SHELFSEA_DATA": data}
    # The newer zarr that the environment has would load its pytest plugin from the older one.
    outside("make", "test", cwd=clone, PYTEST_ADDOPTS="-p no:zarr", **variables)


def test_the_main_jobs_run_with_the_lowest_version_of_every_package(tmp_path):
    outside(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    python = tmp_path / "venv" / "bin" / "python"
    install = (python, "-m", "pip", "install", "--no-compile")
    outside(*install, "--only-binary=:all:", *LOWEST.values(), cwd=tmp_path)
    outside(*install, "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    outside(python, Path(__file__).with_name("api_jobs.py"), cwd=tmp_path)
