"""Shelf Sea: a QGIS plugin, and in `shelfsea.api` a Python API that needs no QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """Called by QGIS to create the plugin."""
    from .plugin import ShelfSeaPlugin

    return ShelfSeaPlugin(iface)
