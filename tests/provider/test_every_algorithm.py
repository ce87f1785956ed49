"""What holds for every algorithm. A new one is covered as soon as the provider lists it."""

import re
import shutil
from pathlib import Path

import numpy as np
import processing
import pytest
from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback

from shelfsea.processing.provider import ALGORITHMS
from shelfsea.tests.provider.runs import assert_same, destinations
from shelfsea.tests.support import CancelAt, as_parameters, contents, files_no_larger_than

pytestmark = pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])

EARLIER = b"an earlier output"


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "résultats d’été 1").mkdir()
    return path


def with_earlier_files(outputs):
    for path in outputs.values():
        if path.suffix:
            path.write_bytes(EARLIER)
    return outputs


def own_contents(folder):
    """Without the statistics that QGIS leaves beside any raster that it opens."""
    return {name: data for name, data in contents(folder).items() if not name.endswith(".aux.xml")}


def test_it_explains_itself(provider, definitions, key):
    algorithm = provider.algorithm(key)
    assert len(algorithm.shortHelpString()) > 200
    assert algorithm.canExecute() == (True, "")
    assert [name for name, definition in definitions.items() if not definition.help()] == []
    outputs = algorithm.destinationParameterDefinitions()
    assert [d.name() for d in outputs if not d.flags() & d.FlagOptional] == ["OUTPUT"]


def test_defaults_suffice_and_empty_strings_mean_them(run, inputs, definitions, sea, key):
    before = own_contents(sea)
    alone = run(key, **inputs(key))
    unset = dict.fromkeys(definitions.keys() - {"OUTPUT"}, "")
    from_batch = run(key, **unset | inputs(key))
    assert [name for name in alone if name.startswith("OUTPUT")] == ["OUTPUT"]
    assert alone.keys() == from_batch.keys()
    for name in alone:
        assert_same(alone[name], from_batch[name])
    assert own_contents(sea) == before


def test_outputs_are_the_same_in_any_format_and_thread_count(run, quick, definitions, folder, key):
    temporary = dict.fromkeys(destinations(definitions, folder, reports=False), "TEMPORARY_OUTPUT")
    (one_thread := QgsProcessingContext()).setMaximumThreads(1)
    expected = processing.run(
        f"shelfsea:{key}", as_parameters(quick | temporary), context=one_thread
    )
    has_tables = any(definition.type() == "sink" for definition in definitions.values())
    for tables in ["csv", "gpkg"] if has_tables else ["csv"]:
        outputs = destinations(definitions, folder, tables, reports=tables == "csv")
        feedback = QgsProcessingFeedback()
        results = run(key, feedback, **quick, **with_earlier_files(outputs))
        for name in expected:
            assert_same(expected[name], results[name])
        for name in outputs.keys() & results.keys():
            assert results[name] == str(outputs[name])
            assert outputs[name].is_dir() or outputs[name].read_bytes() != EARLIER
        if "OUTPUT_REPORT" in outputs:
            assert "<b>&" not in outputs["OUTPUT_REPORT"].read_text("utf-8")
        assert results.keys() >= outputs.keys() & {"OUTPUT", "OUTPUT_REPORT"}
    assert [path.name for path in folder.glob(".*")] == []


def test_cancel_leaves_earlier_outputs_as_they_were(run, quick, definitions, folder, key):
    outputs = with_earlier_files(destinations(definitions, folder, reports=False))
    before = own_contents(folder)
    for percent in (0, 50, 100):
        feedback = CancelAt(percent)
        if percent == 0:
            feedback.cancel()
        with pytest.raises(QgsProcessingException, match=r"^Cancelled\. Nothing was written\.$"):
            run(key, feedback, **quick, **outputs)
        assert own_contents(folder) == before


def test_an_output_that_cannot_be_made_is_refused_at_once(run, quick, definitions, folder, key):
    outputs = with_earlier_files(destinations(definitions, folder))
    (folder / "a file").write_bytes(EARLIER)
    before = own_contents(folder)
    for name, path in outputs.items():
        feedback = QgsProcessingFeedback()
        with pytest.raises(QgsProcessingException, match=r"^\S.*a file.* cannot be written"):
            run(key, feedback, **quick, **outputs | {name: folder / "a file" / path.name})
        assert feedback.progress() == 0
    assert own_contents(folder) == before


@pytest.mark.usefixtures("capsys")  # Else the log goes to a file, which is full too.
def test_a_full_disk_leaves_earlier_outputs_as_they_were(run, quick, definitions, folder, key):
    path = destinations(definitions, folder)["OUTPUT"]
    run(key, **quick, OUTPUT=path)
    before = own_contents(folder)
    size = max(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    with (
        pytest.raises(QgsProcessingException, match=r"^[^\n]*could not be") as failure,
        files_no_larger_than(size - 20),
    ):
        run(key, **quick, OUTPUT=path)
    assert "Traceback" not in str(failure.value)
    assert own_contents(folder) == before


def test_an_output_never_replaces_an_input(run, inputs, definitions, sea, tmp_path, key):
    """Each input file is offered to each output that could be a file of its kind."""
    folder = Path(shutil.copytree(sea, tmp_path / "sea", ignore=shutil.ignore_patterns("ocean.nc")))
    given, before = inputs(key, folder), own_contents(folder)
    paths = [p for v in given.values() for p in np.ravel([v]) if isinstance(p, Path)]
    files = [next(path.iterdir()) if path.is_dir() else path for path in paths]
    fits = {"sink": (".csv", ".geojson"), "rasterDestination": (".tif",)}
    offers = [
        {name: file}
        for name, definition in definitions.items()
        for file in files
        if definition.isDestination() and file.suffix in fits.get(definition.type(), [file.suffix])
    ]
    assert offers or key == "exampledata"
    for output in offers:
        with pytest.raises(QgsProcessingException, match="which is an input"):
            run(key, **given, **output)
    assert own_contents(folder) == before


def test_a_file_of_another_kind_is_named_with_the_cause(run, inputs, definitions, tmp_path, key):
    kinds = {name: definition.type() for name, definition in definitions.items()}
    file_kinds = ("multilayer", "layer", "source", "raster", "file")
    names = [name for name, kind in kinds.items() if kind in file_kinds]
    assert names or key == "exampledata"
    (path := tmp_path / "download.bin").write_text("<html>404</html>")
    for name in names:
        with pytest.raises(QgsProcessingException) as failure:
            run(key, **inputs(key) | {name: [path] if kinds[name] == "multilayer" else path})
        assert re.search(r"download\.bin.* cut off or damaged", str(failure.value)), name
        assert "Traceback" not in str(failure.value)
