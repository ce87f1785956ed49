import sys

import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProject
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface

from shelfsea.tests.desktop.user import dialog_of, pause, start


def pytest_collection_modifyitems(items):
    """After a reload, the classes that the other tests imported are no longer the plugin's."""
    items.sort(key=lambda item: "reloads" in item.name)


@pytest.fixture(scope="session", autouse=True)
def window():
    iface.mainWindow().setGeometry(0, 0, 1380, 820)
    for name in ("Browser", "Browser2"):
        iface.mainWindow().findChild(QDockWidget, name).close()


@pytest.fixture(autouse=True)
def no_error_dialog(monkeypatch):
    """An exception in a slot would open a dialog, and fail nothing."""
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    yield
    pause(0.05)
    QgsProject.instance().clear()
    if errors:
        raise errors[0]


@pytest.fixture(scope="session")
def sea(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sea", numbered=False)
    start(dialog_of("exampledata", OUTPUT=str(folder)))()
    QgsProject.instance().clear()
    return folder


@pytest.fixture
def land(sea):
    layer = iface.addVectorLayer(str(sea / "land.geojson"), "Land", "ogr")
    pause(0.2)
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    return layer
