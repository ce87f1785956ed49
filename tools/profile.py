"""A QGIS profile for tests, with the plugin enabled and nothing that reaches for the network."""

import shutil
from pathlib import Path

from ..dependencies.trial import OFFLINE_SETTINGS


def make_profile(home: Path) -> Path:
    """The default profile of a QGIS whose QGIS_CUSTOM_CONFIG_PATH is `home`."""
    profile = home / "profiles" / "default"
    (profile / "QGIS").mkdir(parents=True, exist_ok=True)
    shutil.copy(OFFLINE_SETTINGS, profile / "QGIS" / "QGIS3.ini")
    return profile
