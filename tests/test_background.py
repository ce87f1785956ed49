"""Runs as the desktop makes them: as tasks, on QGIS's own threads."""

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
)
from qgis.PyQt.QtCore import QEventLoop, QTimer

from shelfsea.tests.support import as_parameters, bands_of


def run_as_tasks(provider, key, parameter_sets):
    """All at once. Gives the results of those that succeed."""
    loop, outcomes, alive = QEventLoop(), [], []

    def note(succeeded, results):
        outcomes.append(results if succeeded else None)
        if len(outcomes) == len(parameter_sets):
            loop.quit()

    for parameters in parameter_sets:
        alive.append((QgsProcessingContext(), QgsProcessingFeedback()))
        task = QgsProcessingAlgRunnerTask(
            provider.algorithm(key), as_parameters(parameters), *alive[-1]
        )
        task.executed.connect(note)
        QgsApplication.taskManager().addTask(task)
    QTimer.singleShot(120_000, loop.quit)
    loop.exec()
    return [results for results in outcomes if results]


def test_tasks_in_a_row_and_two_at_once_equal_a_plain_run(provider, run, example):
    parameters = {"INPUT": example / "ocean.nc", "VARIABLES": "nitrate"}
    parameters |= dict.fromkeys(["OUTPUT", "OUTPUT_REPORT", "OUTPUT_TABLE"], "TEMPORARY_OUTPUT")
    expected = bands_of(run("lengthscales", **parameters)["OUTPUT"])["nitrate r=0.6"].tobytes()
    for at_once in (1, 1, 2):
        results = run_as_tasks(provider, "lengthscales", [parameters] * at_once)
        found = [bands_of(result["OUTPUT"])["nitrate r=0.6"].tobytes() for result in results]
        assert found == [expected] * at_once
