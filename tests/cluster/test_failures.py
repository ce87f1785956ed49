"""Each thing that can be wrong with a cluster is named, with its remedy."""

import shutil
import socket
import sys
import threading

import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.cluster import checks, executor
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.parallel import map_pieces
from shelfsea.tests.cluster.processes import ROOT, wait_until


@pytest.fixture
def refused(run, sea):
    def refused(address, message, feedback=None):
        with pytest.raises(QgsProcessingException, match=message):
            run("lengthscales", feedback, INPUT=sea, SCHEDULER=address)

    return refused


@pytest.fixture
def reserved():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port


@pytest.fixture
def empty(processes):
    while processes.workers:
        processes.kill_worker()
    return processes


def address_of(port):
    return f"tcp://127.0.0.1:{port.getsockname()[1]}"


def test_only_a_cluster_needs_distributed(run, sea, refused, reserved, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setitem(sys.modules, executor.__name__, None)
    assert run("lengthscales", INPUT=sea, SCHEDULER=" ")["OUTPUT"]
    refused(address_of(reserved), "needs the Python package distributed")


@pytest.mark.parametrize("is_silent", [False, True])
def test_an_unreachable_scheduler(refused, reserved, monkeypatch, is_silent):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.3)
    if is_silent:
        reserved.listen()
    refused(address_of(reserved), f"No Dask scheduler answers at {address_of(reserved)}")


def test_an_address_without_a_port_number(refused):
    refused("tcp://127.0.0.1:port", "No Dask scheduler answers .* such as tcp://host:8786")


def test_connecting_can_be_cancelled(refused, reserved, monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 60)
    feedback = QgsProcessingFeedback()
    reserved.listen()
    accepted = []
    threading.Thread(target=lambda: (accepted.append(reserved.accept()), feedback.cancel())).start()
    refused(address_of(reserved), "Cancelled", feedback)
    accepted[0][0].close()


def test_a_cluster_without_workers(empty, refused, monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 2)
    refused(empty.address, "has no workers. Start some with `dask worker tcp://")


def test_a_worker_without_shelf_sea_or_with_another_python(empty, refused, monkeypatch):
    empty.add_workers(package=None)
    refused(empty.address, "lacks the package shelfsea")
    monkeypatch.setattr(checks.platform, "python_version", lambda: "3.99.1")
    refused(empty.address, "runs Python 3.* and this machine runs Python 3.99, distributed")
    monkeypatch.undo()
    monkeypatch.setattr(checks.np, "__version__", "9.1.0")
    refused(empty.address, "NumPy [12], and this machine runs .* NumPy 9")


def test_a_worker_with_another_version_that_joins_late_or_is_there_already(
    empty, refused, tmp_path
):
    shutil.copytree(ROOT / "algorithms", tmp_path / "algorithms")
    with (tmp_path / "algorithms" / "networks" / "circles.py").open("a") as source:
        source.write("DEFAULT_RINGS = 30\n")
    empty.add_workers()
    with executor.Cluster(empty.address) as cluster:
        empty.add_workers(package=tmp_path)
        wait_until(lambda: len(cluster.threads) == 2)
        with pytest.raises(InputError, match="another version of Shelf Sea"):
            list(map_pieces(abs, range(200), executor=cluster))
    refused(empty.address, "another version of Shelf Sea")


def test_losing_every_worker_and_then_the_scheduler(empty, refused, monkeypatch):
    """It ends the scheduler, so it comes last."""

    def once_connected(action):
        feedback, pending = QgsProcessingFeedback(), [action]
        feedback.progressChanged.connect(lambda _: pending and pending.pop()())
        return feedback

    def kill_worker():
        monkeypatch.setattr(executor, "RECOVERY_SECONDS", 1)
        empty.kill_worker()

    empty.add_workers()
    refused(empty.address, "has no workers", once_connected(kill_worker))
    monkeypatch.undo()
    empty.add_workers()
    empty.observer.close()
    refused(empty.address, "connection .* was lost", once_connected(empty.scheduler.kill))
