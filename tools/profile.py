"""A QGIS profile for tests, with the plugin enabled and nothing that reaches for the network."""

import shutil
from pathlib import Path


def make_profile(home: Path) -> Path:
    """The default profile of a QGIS whose QGIS_CUSTOM_CONFIG_PATH is `home`."""
    profile = home / "profiles" / "default"
    (profile / "QGIS").mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("QGIS3.ini"), profile / "QGIS")
    return profile
