"""Loads the checkout as the package `shelfsea`, and as a plugin in a real QGIS."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]

# QGIS speaks the system's language, and the tests read English.
os.environ.pop("LANGUAGE", None)
os.environ["LC_ALL"] = "C.UTF-8"
# Else a change of CRS could fetch a grid, and depend on the connection.
os.environ["PROJ_NETWORK"] = "OFF"

# With the root on the path, its processing/ would hide QGIS's own.
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]
_spec = importlib.util.spec_from_file_location(
    "shelfsea", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
)
sys.modules["shelfsea"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["shelfsea"])

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is other people's and so is not in the repository."""
    from shelfsea.validity.trial import DATA

    if not DATA.is_dir():
        pytest.skip("the real data are absent; set SHELFSEA_DATA to their folder")
    return DATA


@pytest.fixture(scope="session")
def provider():
    from qgis.core import QgsApplication
    from qgis.testing import start_app

    start_app()
    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = sys.modules["shelfsea"].classFactory(None)
    plugin.initProcessing()
    yield plugin.provider
    plugin.unload()


@pytest.fixture(scope="session")
def run(provider):
    """`run("regions", INPUT=...)` through `processing.run`. OUTPUT is temporary by default."""
    import processing

    from shelfsea.tests.support import as_parameters

    def run(algorithm, feedback=None, **parameters):
        parameters = as_parameters({"OUTPUT": "TEMPORARY_OUTPUT", **parameters})
        return processing.run(f"shelfsea:{algorithm}", parameters, feedback=feedback)

    return run


@pytest.fixture
def project(provider):
    """QGIS's project, which is empty before and after the test."""
    from qgis.core import QgsProject

    QgsProject.instance().clear()
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def load(project):
    """As `run`, but outputs are loaded as the Toolbox does it. Gives the project's layers."""
    import processing

    from shelfsea.tests.support import as_parameters

    def load(algorithm, **parameters):
        parameters = as_parameters({"OUTPUT": "TEMPORARY_OUTPUT", **parameters})
        processing.runAndLoadResults(f"shelfsea:{algorithm}", parameters)
        return {layer.name(): layer for layer in project.mapLayers().values()}

    return load


@pytest.fixture(scope="session")
def example(run, tmp_path_factory):
    """The folder of the example sea, at a small size."""
    return Path(run("exampledata", SIZE=60, OUTPUT=tmp_path_factory.mktemp("example"))["OUTPUT"])
