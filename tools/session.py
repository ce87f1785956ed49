"""QGIS without a screen, with this plugin loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import classFactory
from ..ui.headless import headless_qgis


@contextmanager
def qgis_with_processing() -> Iterator[None]:
    with headless_qgis():
        from processing.core.Processing import Processing

        Processing.initialize()
        yield


@contextmanager
def loaded_plugin() -> Iterator[Any]:
    """Gives the provider."""
    plugin = classFactory(None)
    plugin.initProcessing()
    yield plugin.provider
    plugin.unload()


@contextmanager
def qgis_with_plugin() -> Iterator[Any]:
    """Gives the provider."""
    with qgis_with_processing(), loaded_plugin() as provider:
        yield provider
