"""Many runs, runs at once, runs beside the canvas, and reloading."""

import gc

import psutil
import qgis.utils
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtWidgets import QDockWidget, QToolBar
from qgis.utils import iface

from shelfsea.tests.desktop.user import desktop, dialog_of, pause, show_only, start, wait_for
from shelfsea.tests.support import bands_of


def in_background(key, **parameters):
    """As the Toolbox does. Gives a function that waits for the results."""
    context, feedback, ended = QgsProcessingContext(), QgsProcessingFeedback(), []
    algorithm = QgsApplication.processingRegistry().algorithmById(f"shelfsea:{key}")
    parameters = {"OUTPUT": "TEMPORARY_OUTPUT", **parameters}
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda succeeded, results: ended.append(results))
    QgsApplication.taskManager().addTask(task)

    def finish(_kept=(task, context)):
        (results,) = wait_for(lambda: ended)
        assert results, feedback.textLog()
        return results

    return finish


def memory_mb():
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def test_fifty_runs_two_at_once_while_the_canvas_draws_their_file(sea):
    layer = QgsRasterLayer(f'NETCDF:"{sea / "ocean.nc"}":salinity', "salinity")
    show_only(QgsProject.instance().addMapLayer(layer))
    cube = {"INPUT": [str(sea / "ocean.nc")], "VARIABLES": "salinity", "END": "2001-04"}
    outcomes, memory = set(), []
    for _ in range(25):
        runs = [in_background("lengthscales", **cube), in_background("regions", **cube, COARSEN=3)]
        layer.reload()
        iface.mapCanvas().refreshAllLayers()
        rasters = [bands_of(finish()["OUTPUT"]) for finish in runs]
        outcomes.add(tuple(band.tobytes() for bands in rasters for band in bands.values()))
        memory.append(memory_mb())
    assert len(outcomes) == 1
    # The first runs fill caches and the allocator's pools. One kept cube a run would be 90 MB.
    assert min(memory[-5:]) < max(memory[5:10]) + 30


def test_the_plugin_unloads_and_reloads(sea):
    def traces():
        window = iface.mainWindow()
        return (
            QgsApplication.processingRegistry().providerById("shelfsea") is not None,
            [action.text() for action in iface.pluginMenu().actions()].count("Shelf Sea"),
            len(window.findChildren(QToolBar, "ShelfSeaToolbar")),
            len(window.findChildren(QDockWidget, "ShelfSeaExplorer")),
        )

    desktop().explore.trigger()
    assert traces() == (True, 1, 1, 1)
    assert qgis.utils.unloadPlugin("shelfsea")
    pause(0.1)
    assert traces() == (False, 0, 0, 0)
    assert qgis.utils.loadPlugin("shelfsea")
    assert qgis.utils.startPlugin("shelfsea")
    assert traces() == (True, 1, 1, 0)
    cube = {"INPUT": [str(sea / "ocean.nc")], "VARIABLES": "salinity", "END": "2001-04"}
    assert "salinity r=0.5" in bands_of(start(dialog_of("lengthscales", **cube))()["OUTPUT"])
