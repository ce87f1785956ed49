"""Each way of installing, for real and away from the checkout: `make test-install`.

It needs the network, Xvfb and minutes, so its name keeps it out of `make test`.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from shelfsea.tests.install.stock import CondaQgis, DebianQgis, outside, packages_in
from shelfsea.tests.support import ROOT, bands_of
from shelfsea.tools.make_zip import make_zip


def visit(qgis, **variables):
    """What a new user saw in the desktop."""
    make_zip(ROOT, qgis.home)
    for script in ("install/in_desktop.py", "desktop/user.py"):
        shutil.copy(ROOT / "tests" / script, qgis.home)
    qgis.on_screen("qgis", "--noversioncheck", "--nologo", "--code", "in_desktop.py", **variables)
    seen = json.loads((qgis.home / "seen.json").read_text())
    assert "error" not in seen, seen["error"]
    print(f"\nQGIS {seen['version']}, seconds from the ZIP: {seen['seconds']}")
    return seen


@pytest.fixture(scope="module")
def qgis(tmp_path_factory):
    """conda-forge's QGIS 3.44, after a visit by a user who only clicks."""
    qgis = CondaQgis(tmp_path_factory.mktemp("clicks"), "3.44")
    qgis.shipped = qgis.own_packages()
    qgis.seen = visit(qgis)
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


def assert_all_jobs_ran(qgis, seen, run):
    assert seen["summary"] == "Shelf Sea has all that it needs."
    for start in ("Length-scale", "Robust regions", "Dissimilarity", "EUNIS substrate"):
        assert any(name.startswith(start) for name in seen["layers"]), start
    assert_as_in_the_checkout(qgis, run, "desktop.tif")


def test_clicks_alone_lead_to_every_map_on_conda_forge(qgis, run):
    assert_all_jobs_ran(qgis, qgis.seen, run)


def test_the_command_for_conda_forge_leads_to_every_map_on_qgis_3_40(tmp_path, run):
    qgis = CondaQgis(tmp_path, "3.40")
    command, started = visit(qgis, TAKES_COMMAND="yes")["command"], time.monotonic()
    outside("sh", "-c", command, cwd=tmp_path)
    print(f"The command took {time.monotonic() - started:.0f} s.")
    assert_all_jobs_ran(qgis, visit(qgis, EXTRAS="distributed zarr"), run)
    (folder,) = (qgis.profile / "python" / "shelfsea-packages").iterdir()
    assert {"tigramite", "distributed", "zarr"} <= packages_in(folder).keys()
    assert not {"numba", "rasterio"} & packages_in(folder).keys()


@pytest.mark.parametrize("suite", ["trixie", "forky"])
def test_one_command_and_one_click_lead_to_every_map_on_debian(tmp_path, run, suite):
    qgis = DebianQgis(tmp_path, suite)
    seen = visit(qgis)
    assert "python3-pip" in seen["command"]
    assert_all_jobs_ran(qgis, seen, run)


def test_on_debian_the_trial_refuses_copies_of_qgis_libraries_from_pypi(tmp_path):
    """This is why the window does not offer them there."""
    qgis = DebianQgis(tmp_path, "trixie")
    shutil.unpack_archive(make_zip(ROOT, tmp_path), tmp_path)
    qgis.run("apt-get", "install", "--no-install-recommends", "python3-pip")
    without_apt = (
        "import shelfsea.dependencies.__main__ as m; m.system_manager = lambda: None; m.main()"
    )
    arguments = (qgis.profile, "--qgis", "/usr/bin/qgis.bin")
    said = qgis.on_screen("python3", "-c", without_apt, *arguments, succeeds=False)
    print(said[-3000:])
    assert "The trial has started." in said
    assert list((qgis.profile / "python" / "shelfsea-packages").iterdir()) == []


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
    sources = {"git": [f"git+{ROOT.as_uri()}"], "wheel": ["--force-reinstall", "--no-deps", wheel]}
    for name, source in sources.items():
        outside(python, "-m", "pip", "install", "--no-compile", *source, cwd=tmp_path)
        (folder := tmp_path / f"from_{name}").mkdir()
        outside(python, Path(__file__).with_name("api_jobs.py"), cwd=folder)
