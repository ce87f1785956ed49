"""What runs inside QGIS. It imports nothing heavy, so that the plugin's own start can be timed."""

import time
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication

from ...tools.session import loaded_plugin, qgis_with_processing


def seconds_to_load_plugin() -> float:
    with qgis_with_processing():
        started = time.perf_counter()
        with loaded_plugin():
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
    print(seconds_to_load_plugin())
