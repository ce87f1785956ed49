"""Which packages the plugin imports, and what it says when one is missing."""

import subprocess
import sys

import pytest
from qgis.core import QgsProcessingException

from shelfsea.tests.sources import module_name, sources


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


def test_methods_and_reports_need_no_qgis():
    names = [module_name(path) for path in sources(["algorithms", "api", "reports"])]
    modules = imported_by("\n".join(f"import {name}" for name in names))
    assert modules >= set(names)
    assert modules & {"qgis", "PyQt5", "netCDF4", "matplotlib.pyplot"} == set()
