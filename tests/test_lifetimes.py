"""A run leaves nothing of QGIS's to the garbage collector, which may work on any thread."""

import gc
import weakref

import pytest
from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback

from shelfsea.tests.support import GRAIN_FIELDS, TEMPORARY


@pytest.fixture(autouse=True)
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(
    ("key", "file", "more"),
    [("classifysamples", "samples.geojson", GRAIN_FIELDS), ("terrain", "bathymetry.tif", {})],
)
def test_the_context_is_freed_at_once_after_a_run(provider, example, key, file, more):
    parameters = {"INPUT": str(example / file), "OUTPUT": TEMPORARY, **more}
    context = QgsProcessingContext()
    _, succeeded = provider.algorithm(key).run(parameters, context, QgsProcessingFeedback())
    assert succeeded
    reference = weakref.ref(context)
    del context
    assert reference() is None


def test_the_context_is_freed_at_once_after_a_failure(provider, example):
    """Not through `run`: there QGIS itself keeps the traceback, and so the context, for good."""
    parameters = {"INPUT": str(example / "bathymetry.tif"), "OUTPUT": TEMPORARY, "BAND": 9}
    algorithm, context = provider.algorithm("terrain").create(), QgsProcessingContext()
    algorithm.prepareAlgorithm(parameters, context, None)
    with pytest.raises(QgsProcessingException, match="no band 9"):
        algorithm.processAlgorithm(parameters, context, None)
    reference = weakref.ref(context)
    del context
    assert reference() is None
