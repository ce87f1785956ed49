"""`api.property_predict`"""

from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import RasterOutput
from ..result import Lazy
from .keywords import MapKeywords
from .results import MapResult

if TYPE_CHECKING:
    import xarray as xr


class _Keywords(MapKeywords):
    """output: A GeoTIFF of `values`."""

    output: RasterOutput = True


class PropertyMaps(MapResult):
    """values: A DataArray of the expected number, or of the most probable class. Classes have the
    codes 1, 2, ..., which the attribute `class_names` names.
    """

    values: "Lazy[xr.DataArray]" = Lazy()


@takes(_Keywords)
def property_predict(given: _Keywords, job: Job) -> PropertyMaps:
    """Map a number with its intervals, or a class with its probabilities, from a trained model."""
    from ...algorithms.sediment.mapping import Mapper
    from ...algorithms.sediment.targets import ClassTarget, Fractions
    from .mapping import make_maps, model_from

    model = model_from(given.model, job)
    if isinstance(model.target, Fractions):
        raise InputError(
            tr('This is a model of mud, sand and gravel. Use "Map sediment" (sedimentpredict).')
        )
    if isinstance(model.target, ClassTarget):
        if job.staged("output_intervals"):
            job.progress.inform(tr("A class has no intervals. See its confidence instead."))
    elif job.staged("output_confidence") or job.staged("output_probabilities"):
        job.progress.inform(tr("A number has no confidence or probabilities. See its intervals."))
    return PropertyMaps(**make_maps(given, Mapper(model), job, {"values": "output"}))
