"""The set-up check's logic, with real pip on made-up wheels. tests/install has real systems."""

import socket
import sys
import tomllib
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsApplication, QgsProcessingException

from shelfsea.dependencies import systems
from shelfsea.dependencies.check import check_setup
from shelfsea.dependencies.crashes import forget_crash, has_crashed, record_crash
from shelfsea.dependencies.failures import Cause, Failure
from shelfsea.dependencies.folder import is_loaded_from
from shelfsea.dependencies.install import install
from shelfsea.dependencies.requirements import OPTIONAL, Requirement
from shelfsea.dependencies.systems import APT, CONDA, OSGEO4W
from shelfsea.dependencies.trial import run_trial
from shelfsea.tests.support import ROOT
from shelfsea.ui.setup.advice import OPTIONAL_USES, explain

WANTED = [Requirement("shelfsea_test_kernels", "1")]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """`publish(name, version, *needs)` puts a wheel in the only place where pip looks."""
    (index := tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))

    def publish(name, version, *needs):
        with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            about = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
            record = f"{name}-{version}.dist-info"
            wheel.writestr(f"{record}/METADATA", "\nRequires-Dist: ".join([*about, *needs]))
            wheel.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{record}/RECORD", "")
            wheel.writestr(f"{name}.py", "")

    return publish


@pytest.fixture
def lacking(monkeypatch, tmp_path):
    """The check of a QGIS with this manager, and without these packages."""

    def lacking(manager, *names):
        for name in names:
            monkeypatch.setitem(sys.modules, name, None)
        return check_setup(tmp_path, manager)

    return lacking


def failure_of(action, *arguments):
    """As the window gets it from the installer's process."""
    with pytest.raises(Failure) as caught:
        action(*arguments)
    return Failure.from_line(caught.value.as_line())


def test_a_package_of_unknown_version_is_accepted_and_kept(publish, tmp_path, monkeypatch):
    (record := tmp_path / "system" / "shelfsea_test_shapes-0+unknown.dist-info").mkdir(parents=True)
    about = "Metadata-Version: 2.1\nName: shelfsea_test_shapes\nVersion: 0+unknown"
    (record / "METADATA").write_text(about)
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.setenv("PYTHONPATH", str(record.parent))
    shapes = Requirement("shelfsea_test_shapes", "2")
    assert shapes.accepts(shapes.found_version())
    publish(shapes.name, "2.1")
    publish(WANTED[0].name, "1.0", str(shapes))
    install(tmp_path / "packages", WANTED, lambda _: None)
    assert [path.stem for path in (tmp_path / "packages").glob("*.py")] == [WANTED[0].name]


def test_a_conflict_is_named(publish, tmp_path):
    publish(WANTED[0].name, "1.0", "numpy<1.10")
    publish(WANTED[0].name, "1.1", "numpy<1.20")
    failure = failure_of(install, tmp_path / "packages", WANTED, None)
    assert failure.cause is Cause.CONFLICT
    assert failure.package.replace("-", "_") == WANTED[0].name
    assert (failure.needs, failure.has) == ("numpy<1.20", f"numpy {np.__version__}")


def test_no_build_is_told_from_no_connection(publish, tmp_path, monkeypatch):
    assert failure_of(install, tmp_path / "packages", WANTED, None).cause is Cause.NO_BUILD
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_FIND_LINKS", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        monkeypatch.setenv("PIP_RETRIES", "1")
        assert failure_of(install, tmp_path / "packages", WANTED, None).cause is Cause.NO_INDEX


@pytest.mark.parametrize(
    ("manager", "remedy"),
    [(APT, " python3-numba"), (None, "--name shelfsea")],
)
def test_where_no_numba_fits_there_is_a_remedy(lacking, manager, remedy):
    failure = Failure(Cause.CONFLICT, "numba", "numpy<2.3", "numpy 2.4.1")
    text, command = explain(failure, lacking(manager, "numba"))
    assert "the newest needs numpy<2.3, and QGIS has numpy 2.4.1" in text
    assert remedy in command


def test_a_distribution_supplies_pip_and_the_shared_libraries_in_one_command(lacking):
    check = lacking(APT, "pip", "rasterio", "xarray", "h5py")
    assert check.system_command().endswith(" python3-pip python3-h5py python3-rasterio")
    assert [each.name for each in check.installable()] == ["xarray"]


def test_on_windows_a_click_installs_all_and_the_command_is_a_choice(lacking, monkeypatch):
    check = lacking(OSGEO4W, "rasterio", "xarray")
    monkeypatch.setenv("OSGEO4W_ROOT", "C:/Program Files/QGIS 3.40")
    monkeypatch.setattr(sys, "platform", "win32")
    assert check.first_from_system() == []
    assert [each.name for each in check.installable()] == ["rasterio", "xarray"]
    expected = '"C:/Program Files/QGIS 3.40/bin/setup.bat" -q -k -P python3-rasterio'
    assert check.system_command() == expected


@pytest.mark.parametrize(
    ("program", "python"),
    [("MacOS/QGIS", "MacOS/python"), ("bin/qgis-ltr-bin.exe", "prefix/python.exe")],
)
def test_python_is_found_where_the_running_program_is_qgis(tmp_path, monkeypatch, program, python):
    (tmp_path / python).parent.mkdir()
    (tmp_path / python).touch()
    monkeypatch.setattr(sys, "executable", str(tmp_path / program))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "prefix"))
    assert systems.qgis_python() == tmp_path / python


@pytest.mark.parametrize(
    ("numba", "cause"),
    [
        ("import ctypes; ctypes.string_at(0)", Cause.CRASH),
        (
            "raise ImportError('mapping process and mapped file have different Team IDs')",
            Cause.TRIAL,
        ),
    ],
    ids=["crashes once QGIS has started", "is refused by macOS"],
)
def test_the_trial_catches_a_numba_that(publish, lacking, tmp_path, monkeypatch, numba, cause):
    (tmp_path / "numba.py").write_text(numba)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    publish(WANTED[0].name, "1.0")
    (folder := tmp_path / "profile" / "packages").mkdir(parents=True)
    (folder / "earlier.py").touch()
    failure = failure_of(install, folder, WANTED, partial(run_trial, qgis=None))
    assert failure.cause is cause
    assert [path.name for path in folder.parent.rglob("*")] == ["packages", "earlier.py"]
    assert "QGIS from conda-forge" in explain(failure, lacking(None, "numba"))[0]
    assert "--freeze-installed" in explain(failure, lacking(CONDA, "numba"))[1]


def test_after_a_crash_no_algorithm_runs_until_the_packages_change(run, monkeypatch):
    profile = Path(QgsApplication.qgisSettingsDirPath())
    record_crash(profile)
    try:
        with pytest.raises(QgsProcessingException, match=r"crashed .* Check Set-up"):
            run("exampledata")
        monkeypatch.setitem(sys.modules, "gsw", None)
        assert not has_crashed(profile)
    finally:
        forget_crash(profile)


def test_a_restart_is_needed_only_if_a_package_was_loaded(tmp_path):
    assert is_loaded_from(Path(np.__file__).parents[1])
    assert not is_loaded_from(tmp_path)


def test_the_window_offers_the_wheels_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = project["project"]["optional-dependencies"].values()
    assert set(map(str, OPTIONAL)) == {each for extra in extras for each in extra}
    assert {each.name for each in OPTIONAL} == OPTIONAL_USES.keys()
