"""The set-up trial: a small job of each kind, run as the Toolbox runs it.

It also leaves the kernels compiled, which spares the user's first runs that wait.
"""

import importlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QEventLoop
from qgis.PyQt.QtWidgets import QApplication

from ..dependencies.requirements import OPTIONAL, REQUIREMENTS
from ..ui.headless import headless_qgis
from .example_jobs import ExampleJob, example_jobs
from .provider import Provider

_SMALLER: dict[str, dict[str, Any]] = {
    "exampledata": {"SIZE": 30},
    "lengthscales": {"VARIABLES": "nitrate"},
    "regions": {"VARIABLES": "nitrate,oxygen"},
    "causaldiscovery": {"FIELDS": ["mixing", "nutrient", "bloom"]},
    "sedimenttrain": {"TREES": 30},
}
_RUNNING = ExitStack()


def run_jobs(folder: Path) -> None:
    """Raises if a job fails. The process is to end afterwards: QGIS is left running."""
    if QgsApplication.instance() is None:
        _RUNNING.enter_context(headless_qgis())
    for window in QApplication.topLevelWidgets():
        window.hide()
    provider = Provider()
    provider.register()
    main = [(key, given | _SMALLER.get(key, {}), made) for key, given, made in example_jobs(folder)]
    for key, inputs, outputs in (*main, *_jobs_for_other_kernels(folder)):
        print(f"Trying: {provider.algorithm(key).displayName()}")
        paths = {name: str(folder / file) for name, file in outputs.items()}
        _run_as_task(provider.algorithm(key), inputs | paths)
        # QGIS loads its own HDF5 only now, and the packages have to work beside it.
        QgsRasterLayer(f'NETCDF:"{folder / "data" / "ocean.nc"}":nitrate')
    for requirement in (*REQUIREMENTS, *(each for each in OPTIONAL if each.location())):
        importlib.import_module(requirement.name)


def _jobs_for_other_kernels(folder: Path) -> list[ExampleJob]:
    data = folder / "data"
    bathymetry = {"INPUT": str(data / "bathymetry.tif")}
    nitrate = {"INPUT": str(data / "ocean.nc"), "VARIABLES": "nitrate"}
    predictors = {"PREDICTORS": [bathymetry["INPUT"]]}
    forest = {"INPUT": str(data / "samples.geojson"), "TARGET": "mud", "METHOD": 1, "TREES": 10}
    jobs: dict[str, tuple[dict[str, Any], str]] = {
        "terrain": (bathymetry, "terrain.tif"),
        "coastdistance": (bathymetry, "coast.tif"),
        "networklengthscales": (nitrate, "network.tif"),
        "covariance": (nitrate, "covariance.tif"),
        "stations": (nitrate | {"COUNT": 2}, "stations.gpkg"),
        "propertytrain": (forest | predictors, "mud.npz"),
        "propertypredict": ({"MODEL": str(folder / "mud.npz")} | predictors, "mud.tif"),
        "habitatpolygons": ({"INPUT": str(folder / "eunis.tif"), "SIMPLIFY": 5000}, "eunis.gpkg"),
    }
    return [(key, inputs, {"OUTPUT": output}) for key, (inputs, output) in jobs.items()]


def _run_as_task(algorithm: Any, parameters: dict[str, Any]) -> None:
    context, feedback, loop = QgsProcessingContext(), QgsProcessingFeedback(), QEventLoop()
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda succeeded, _: loop.exit(0 if succeeded else 1))
    if task.isCanceled():  # It could not be prepared, and would never report.
        raise RuntimeError(feedback.textLog())
    QgsApplication.taskManager().addTask(task)
    if loop.exec():
        raise RuntimeError(feedback.textLog())
