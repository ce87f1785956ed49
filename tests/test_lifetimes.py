"""A run leaves nothing of QGIS's to the garbage collector, which may work on any thread."""

import gc
import weakref

import pytest
from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from shelfsea.tests.support import GRAIN_FIELDS, TEMPORARY


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.usefixtures("no_collector")
@pytest.mark.parametrize(
    ("key", "file", "more", "succeeds"),
    [
        ("classifysamples", "samples.geojson", GRAIN_FIELDS, True),
        ("terrain", "bathymetry.tif", {}, True),
        ("terrain", "bathymetry.tif", {"BAND": 9}, False),
    ],
)
def test_the_context_does_not_wait_for_the_collector(provider, example, key, file, more, succeeds):
    parameters = {"INPUT": str(example / file), "OUTPUT": TEMPORARY, **more}
    context = QgsProcessingContext()
    assert provider.algorithm(key).run(parameters, context, QgsProcessingFeedback())[1] == succeeds
    reference = weakref.ref(context)
    del context
    is_freed = reference() is None
    gc.collect()
    # QGIS itself keeps the traceback of a failure, and so the context, for good.
    assert is_freed or (not succeeds and reference() is not None)
