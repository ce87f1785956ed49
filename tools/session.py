"""QGIS without a window, with this plugin loaded, for the scripts in this folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

from .. import classFactory


@contextmanager
def qgis_with_plugin() -> Iterator[Any]:
    """Gives the provider."""
    # Without a profile, QGIS would leave its databases in the working folder.
    profile = Path(os.environ["QGIS_CUSTOM_CONFIG_PATH"], "profiles", "default")
    application = QgsApplication([], False, str(profile))
    application.initQgis()
    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
    plugin = classFactory(None)
    plugin.initProcessing()
    yield plugin.provider
    plugin.unload()
    application.exitQgis()
