"""Every algorithm has one function, with the same keywords, defaults and results."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.api.function import keywords_of
from shelfsea.processing.provider import ALGORITHMS
from shelfsea.tests.provider.runs import assert_same, destinations
from shelfsea.ui.plain_values import keyword_value

pytestmark = pytest.mark.parametrize("key", [algorithm.key for algorithm in ALGORITHMS])


@pytest.fixture
def function(key):
    (found,) = (f for name, f in vars(api).items() if name.replace("_", "") == key and callable(f))
    return found


def test_keywords_and_defaults_are_the_toolboxs(function, definitions):
    parameters = inspect.signature(function).parameters
    assert parameters.keys() - {"progress", "executor", "job"} == {n.lower() for n in definitions}
    for name, definition in definitions.items():
        keyword, default = keywords_of(function)[name.lower()], definition.defaultValue()
        if default is not None:
            same = keyword.checked(keyword_value(keyword, default))
            assert same == keyword.checked(parameters[keyword.name].default)
        if definition.type() == "number":
            assert keyword.limits == (definition.minimum(), definition.maximum())


def test_every_keyword_and_attribute_is_explained(function):
    lines = function.__doc__.splitlines()
    result = inspect.signature(function).return_annotation
    names = [*inspect.signature(function).parameters, *(field.name for field in fields(result))]
    assert [name for name in names if not lines[lines.index(name) + 1].strip()] == []
    assert "\n    \n" not in function.__doc__
    assert lines[0].endswith(".")


def as_keywords(function, parameters):
    keywords = keywords_of(function)
    found = {n.lower(): keyword_value(keywords[n.lower()], v) for n, v in parameters.items()}
    return found | ({"point": (-33, 45)} if "point" in found else {})


def arrays_of(model_file):
    """Without the header, in which QGIS and rasterio spell the same CRS differently."""
    with np.load(model_file) as members:
        return {name: members[name] for name in members if name != "model.json"}


def test_results_are_the_toolboxs(run, quick, function, definitions, tmp_path, key):
    for side in ("toolbox", "script"):
        (tmp_path / side).mkdir()
    expected = run(key, **quick, **destinations(definitions, tmp_path / "toolbox", reports=False))
    outputs = destinations(definitions, tmp_path / "script", reports=False)
    found = function(**as_keywords(function, quick | outputs))

    for name, value in expected.items():
        if name not in outputs:
            own = getattr(found, name.lower())
            if isinstance(value, str) and not isinstance(own, str):  # A list of names.
                own = ",".join(own)
            assert own == pytest.approx(value, nan_ok=True)
        elif value.endswith(".csv"):
            one, other = pd.read_csv(value), pd.read_csv(outputs[name])
            pd.testing.assert_frame_equal(one, other, check_dtype=False)
        elif value.endswith(".npz"):
            np.testing.assert_equal(arrays_of(value), arrays_of(outputs[name]))
        else:
            assert_same(value, outputs[name])
    assert "<h1>" in found.report()
    assert [path.name for path in (tmp_path / "script").glob(".*")] == []


def test_a_result_needs_no_files(quick, function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = function(**as_keywords(function, quick))
    first = getattr(found, fields(found)[1].name)
    assert first is not None
    with pytest.raises(AttributeError):
        found.log = None
    assert list(tmp_path.iterdir()) == []
