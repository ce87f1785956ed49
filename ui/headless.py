"""Starts QGIS without a screen: for the set-up trial, the tools, the benchmarks and the tests."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from qgis.core import QgsApplication


@contextmanager
def headless_qgis() -> Iterator[None]:
    """With a profile that is thrown away, and with QGIS's `processing` ready to be imported."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        application = QgsApplication([], False, profile)
        application.initQgis()
        sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
        yield
        application.exitQgis()
