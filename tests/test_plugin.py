"""What holds for the plugin as a whole, and for every algorithm in it."""

import ast
import doctest
import importlib
import shutil
import subprocess
import sys

import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from qgis.core import QgsProcessingException

from shelfsea.algorithms.translation import tr, use_language
from shelfsea.tests.support import ROOT, TOOLS_RUN

SOURCES = [
    p
    for top in ("algorithms", "api", "dependencies", "processing", "reports", "ui")
    for p in sorted((ROOT / top).rglob("*.py"))
]


def test_a_missing_package_is_named_with_the_remedy(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(QgsProcessingException, match=r"does not have: xarray\. .* Check Set-up"):
        run("exampledata")


@pytest.mark.parametrize(
    ("key", "absent", "can_run"),
    [
        ("joinseries", "xarray", False),
        ("causalcompare", "pyproj", False),
        ("regions", "sklearn", True),
    ],
)
def test_an_algorithm_asks_for_the_packages_that_it_imports(
    provider, monkeypatch, key, absent, can_run
):
    monkeypatch.setitem(sys.modules, absent, None)
    assert provider.algorithm(key).canExecute()[0] == can_run


def test_a_package_that_only_one_setting_needs_is_named_too(run, example, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    for module in ("shelfsea.algorithms.causal.neighbours", "tigramite.independence_tests.cmiknn"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(QgsProcessingException, match=r"does not have: numba\. .* Check Set-up"):
        run("causaldiscovery", INPUT=example / "models.csv", FIELDS="nao,gyre", TEST=2)


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_loading_the_plugin_imports_no_heavy_library(tmp_path):
    modules = imported_by(
        "from qgis.core import QgsApplication\n"
        f"app = QgsApplication([], False, {str(tmp_path)!r})\n"
        "import shelfsea\n"
        "shelfsea.classFactory(None).initProcessing()"
    )
    assert "shelfsea.processing.provider" in modules
    heavy = {"scipy", "pandas", "xarray", "numba", "sklearn", "matplotlib", "rasterio", "tigramite"}
    assert modules & {*heavy, "geopandas", "pyproj"} == set()


def module_name(path):
    return ".".join(["shelfsea", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(
        ".__init__"
    )


def test_methods_and_reports_need_no_qgis():
    names = [
        module_name(p)
        for p in SOURCES
        if {"algorithms", "api", "reports"} & set(p.relative_to(ROOT).parts)
    ]
    modules = imported_by("\n".join(f"import {name}" for name in names))
    assert modules >= set(names)
    assert modules & {"qgis", "PyQt5", "netCDF4", "matplotlib.pyplot"} == set()


@pytest.mark.parametrize(
    "name", [module_name(path) for path in SOURCES if ">>>" in path.read_text(encoding="utf-8")]
)
def test_examples_in_docstrings(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def test_only_literal_text_is_translated():
    """Anything else would be missed when the strings are gathered."""
    computed = [
        f"{path.name}:{node.lineno}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "tr"
        and not isinstance(node.args[0], ast.Constant)
    ]
    assert computed == []


def test_a_catalogue_translates_messages(tmp_path):
    catalogue = Catalog("fr")
    catalogue.add("{name} is empty.", "{name} est vide.")
    (tmp_path / "fr" / "LC_MESSAGES").mkdir(parents=True)
    with (tmp_path / "fr" / "LC_MESSAGES" / "shelfsea.mo").open("wb") as file:
        write_mo(file, catalogue)
    try:
        use_language("fr_FR", tmp_path)
        assert tr("{name} is empty.", name="{sst}") == "{sst} est vide."
    finally:
        use_language("en")


def test_without_conda_the_runner_says_how_to_get_it(tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "dirname", "cksum", "cut"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path / "bin"), "SHELFSEA_HOME": str(tmp_path / "home")}
    done = subprocess.run([TOOLS_RUN, "true"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs micromamba, mamba or conda" in done.stderr
