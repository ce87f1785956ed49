"""What runs inside QGIS. It imports nothing heavy, so that the plugin's own start can be timed."""

import sys
import time
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

_RUNNING: list[object] = []
"""QGIS and the plugin, which must outlive the functions that start them."""


def start() -> float:
    """Start QGIS. Gives the seconds that the plugin adds to that."""
    application = QgsApplication([], False)
    application.initQgis()
    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
    from processing.core.Processing import Processing

    Processing.initialize()
    started = time.perf_counter()
    from shelfsea import classFactory

    plugin = classFactory(None)
    plugin.initProcessing()
    _RUNNING.extend([application, plugin])
    return time.perf_counter() - started


def default_outputs(algorithm: str, folder: Path) -> dict[str, str]:
    """A file in `folder` for each output that the dialog makes unless it is told not to."""
    found: Any = QgsApplication.processingRegistry()
    return {
        output.name(): str(folder / f"{output.name()}.{output.defaultFileExtension()}")
        for output in found.algorithmById(algorithm).destinationParameterDefinitions()
        if output.createByDefault()
    }


def run(algorithm: str, parameters: dict[str, Any]) -> None:
    import processing

    processing.run(algorithm, parameters)


if __name__ == "__main__":
    print(start())
