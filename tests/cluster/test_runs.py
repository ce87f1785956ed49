"""Runs on two workers that have no QGIS."""

import os
import threading
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.cluster.executor import Cluster
from shelfsea.algorithms.io import sediment_maps
from shelfsea.algorithms.parallel import map_pieces
from shelfsea.algorithms.translation import use_language
from shelfsea.tests.cluster.processes import wait_until
from shelfsea.tests.support import GRAIN_FIELDS, bands_of, table_of
from shelfsea.ui.recipe import Recipe


@pytest.fixture
def cluster(processes):
    processes.add_workers(2 - len(processes.workers))
    return processes


@pytest.fixture(scope="module")
def cases(run, example, sea, tmp_path_factory):
    """By algorithm: the inputs, and the outputs to compare beside OUTPUT."""
    rasters = [example / "bathymetry.tif", example / "bed_stress.tif"]
    model = run(
        "sedimenttrain",
        INPUT=example / "samples.geojson",
        **GRAIN_FIELDS,
        PREDICTORS=rasters,
        TREES=10,
        OUTPUT=tmp_path_factory.mktemp("model") / "model.npz",
    )["OUTPUT"]
    fields = pd.read_csv(example / "models.csv").columns[-3:].tolist()
    series = {"INPUT": example / "models.csv", "FIELDS": fields, "TAU_MAX": 2}
    cells = {"TARGET": "a", "VARIABLES": "b", "TAU_MAX": 1, "ANOMALY": 4}
    return {
        "lengthscales": ({"INPUT": sea}, "UNREACHED TABLE"),
        "networklengthscales": ({"INPUT": sea, "COARSEN": 2}, "LENGTHS SCALED LINKS"),
        "regions": ({"INPUT": sea, "CLUSTERS": 3}, "BOUNDARIES REGIONS"),
        "covariance": ({"INPUT": sea}, "NOISE TABLE"),
        "stations": ({"INPUT": sea, "COUNT": 3}, "EXPLAINED CURVE"),
        "causaldiscovery": (series | {"BOOTSTRAP": 20}, "PATHS"),
        "causalmap": ({"INPUT": sea, **cells}, "LAG DOMINANT"),
        "sedimentpredict": (
            {"MODEL": model, "PREDICTORS": rasters},
            "INTERVALS EUNIS FOLK PROBABILITIES APPLICABILITY",
        ),
    }


def content_of(output):
    """The bands of a raster file, or the columns of a layer, by their names."""
    return bands_of(output) if isinstance(output, str) else dict(table_of(output).items())


@pytest.fixture
def outcome(run, cases, monkeypatch):
    """`outcome(algorithm)` gives the content of each output, and the lines of the log."""
    # So that the small example has several blocks.
    monkeypatch.setattr(sediment_maps, "_BLOCK_SIZE", 64)

    def outcome(algorithm, feedback=None, **more):
        inputs, names = cases[algorithm]
        outputs = {f"OUTPUT_{name}": "TEMPORARY_OUTPUT" for name in names.split()}
        feedback = feedback or QgsProcessingFeedback()
        results = run(algorithm, feedback, **inputs, **outputs, **more)
        contents = {name: content_of(results[name]) for name in ("OUTPUT", *outputs)}
        return contents, {line for line in feedback.textLog().splitlines() if "OUTPUT" not in line}

    return outcome


def assert_same(found, expected, is_exact=True):
    for output, columns in expected.items():
        assert any(len(values) for values in columns.values()), f"{output} is empty"
        assert found[output].keys() == columns.keys()
        for name, values in columns.items():
            pd.testing.assert_series_equal(
                pd.Series(np.ravel(found[output][name])),
                pd.Series(np.ravel(values)),
                check_exact=is_exact,
                **({} if is_exact else {"rtol": 1e-3, "atol": 1e-3}),
                obj=f"{output} {name}",
            )


def pieces_done(cluster):
    return np.array(cluster.on_workers(lambda worker: worker.state.executed_count))


@pytest.mark.parametrize(
    "algorithm",
    [
        "lengthscales",
        "networklengthscales",
        "regions",
        "covariance",
        "stations",
        "causaldiscovery",
        "causalmap",
        "sedimentpredict",
    ],
)
def test_results_and_log_are_those_of_a_local_run(cluster, outcome, algorithm):
    expected, local_log = outcome(algorithm)
    before = pieces_done(cluster)
    found, log = outcome(algorithm, SCHEDULER=cluster.address)
    assert (pieces_done(cluster) > before).all()
    # The fit uses fastmath, whose rounding depends on which process compiled the kernel.
    assert_same(found, expected, is_exact=algorithm != "covariance")
    assert log ^ local_log == {"Workers in the cluster: 2. Threads in all: 2."}


def test_the_client_leaves_nothing_behind(cluster, run, sea):
    def has_thread():
        return any(thread.name == "shelfsea-cluster" for thread in threading.enumerate())

    feedback, defaults, had_thread = QgsProcessingFeedback(), [], []
    feedback.progressChanged.connect(
        lambda _: defaults.append(distributed.client._get_global_client())
    )
    feedback.progressChanged.connect(lambda _: had_thread.append(has_thread()))
    run("lengthscales", feedback, INPUT=sea, SCHEDULER=cluster.address)
    assert set(defaults) == {None}
    assert any(had_thread)
    wait_until(lambda: not has_thread())

    def leftovers(dask_scheduler):
        return [*dask_scheduler.tasks, *(c for c in dask_scheduler.clients if "shelfsea" in c)]

    wait_until(lambda: not cluster.observer.run_on_scheduler(leftovers))


def test_no_output_holds_the_address(cluster, load, sea, tmp_path):
    outputs = {
        "OUTPUT": tmp_path / "lengths.tif",
        "OUTPUT_TABLE": tmp_path / "table.gpkg",
        "OUTPUT_REPORT": tmp_path / "report.html",
    }
    inputs = {"INPUT": sea, "VARIABLES": "a", "THRESHOLDS": "0.515"}
    layers = load("lengthscales", **inputs, **outputs, SCHEDULER=cluster.address)
    recipes = [Recipe.of(layer).values for layer in layers.values()]
    assert [("THRESHOLDS" in values, "SCHEDULER" in values) for values in recipes] == [
        (True, False)
    ] * 2
    written = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"0.515" in written
    assert b"127.0.0.1" not in written


def test_a_worker_speaks_the_language_of_the_user(cluster, run, sea, tmp_path):
    catalogue = Catalog("fr")
    catalogue.add("running scores", "scores glissants")
    catalogue.add(
        "MAX_RADIUS is {radius:g} km, less than the cells' spacing of {step:.3g} km. "
        "Raise it, or leave it empty.",
        "Le rayon de {radius:g} km est trop petit.",
    )
    (tmp_path / "fr" / "LC_MESSAGES").mkdir(parents=True)
    with (tmp_path / "fr" / "LC_MESSAGES" / "shelfsea.mo").open("wb") as file:
        write_mo(file, catalogue)
    feedback = QgsProcessingFeedback()
    refused = partial(run, "lengthscales", INPUT=sea, MAX_RADIUS=1, SCHEDULER=cluster.address)
    use_language("fr", tmp_path)
    try:
        with pytest.raises(QgsProcessingException, match=r"Le rayon de 1 km est trop petit\."):
            refused(feedback=feedback)
    finally:
        use_language("en")
    assert "scores glissants" in feedback.textLog()
    with pytest.raises(QgsProcessingException, match="MAX_RADIUS is 1 km"):
        refused()


def test_shared_work_is_sent_once_and_pieces_are_made_as_needed(cluster, tmp_path):
    class Model:
        """Leaves a line in a file of the process each time that it is unpacked."""

        def __init__(self):
            self.trees = np.ones(2_000_000)

        def __setstate__(self, state):
            self.__dict__ = state
            with Path(tmp_path, str(os.getpid())).open("a") as file:
                file.write("unpacked\n")

        def __call__(self, piece):
            return piece.sum() + self.trees[0]

    made = []

    def pieces():
        for number in range(40):
            made.append(number)
            # The first is large enough for the client to wait until it has arrived.
            yield np.full(10 if number else 1_000_000, number)

    with Cluster(cluster.address) as executor:
        for number, result in enumerate(map_pieces(Model(), pieces(), executor=executor)):
            assert result == 10 * number + 1
            assert min(40, number + 4) <= len(made) <= number + 10
    assert number == 39
    unpacked = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert unpacked == {str(worker.pid): "unpacked\n" for worker in cluster.workers}


def test_cancel_stops_the_run_and_the_workers(cluster, run, tmp_path):
    """The one piece would take hours."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 30))).add_prefix("v")
    table.to_csv(tmp_path / "long.csv", index=False)
    feedback = QgsProcessingFeedback()

    def is_busy():
        return any(cluster.on_workers(lambda w: any("call" in t.key for t in w.state.executing)))

    canceller = threading.Thread(target=lambda: (wait_until(is_busy), feedback.cancel()))
    canceller.start()
    inputs = {"INPUT": tmp_path / "long.csv", "FIELDS": list(table), "TEST": 2, "TAU_MAX": 20}
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("causaldiscovery", feedback, **inputs, SCHEDULER=cluster.address)
    canceller.join()
    wait_until(lambda: not is_busy())


@pytest.mark.parametrize("algorithm", ["sedimentpredict", "causaldiscovery"])
def test_a_worker_can_die_midway(cluster, outcome, algorithm):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(
        lambda percent: 15 < percent < 60 and len(cluster.workers) == 2 and cluster.kill_worker()
    )
    found, _ = outcome(algorithm, feedback, SCHEDULER=cluster.address)
    assert len(cluster.workers) == 1
    assert_same(found, outcome(algorithm)[0])
