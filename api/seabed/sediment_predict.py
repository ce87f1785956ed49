"""`api.sediment_predict`"""

from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.errors import InputError
from ...algorithms.sediment.schemes import (
    DEFAULT_TRACE_PERCENT,
)
from ...algorithms.translation import tr
from ..classes.keywords import SCHEME_NAMED
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterOutput
from ..result import Lazy
from .keywords import MapKeywords
from .results import MapResult

if TYPE_CHECKING:
    import xarray as xr


class _Keywords(MapKeywords):
    """estimator: "expected" fractions are unbiased. "log_ratio" back-transforms the mean
        log-ratios, as Stephens and Diesing (2015) do.
    folk_scheme: The classes of `folk`. "folk_11" is simplified Folk.
    trace: In Folk 15, a sediment is slightly gravelly from this percentage of gravel upwards.
    output: A GeoTIFF of `fractions`.
    output_eunis: A GeoTIFF of `eunis`, or False to skip it.
    output_folk: A GeoTIFF of `folk`, or False to skip it.
    """

    estimator: Literal["expected", "log_ratio"] = "expected"
    folk_scheme: Literal["folk_11", "folk_15", "folk_7", "folk_5"] = "folk_11"
    trace: Annotated[float, Limits(0, 5)] = DEFAULT_TRACE_PERCENT
    output: RasterOutput = True
    output_eunis: RasterOutput = True
    output_folk: RasterOutput = True


class SedimentMaps(MapResult):
    """fractions: A DataArray with the bands mud, sand and gravel, in percent.
    eunis: A DataArray: 1 mud and sandy mud, 2 sand and muddy sand, 3 coarse, 4 mixed, 5 rock.
    folk: A DataArray of the Folk classes. Its attribute `class_names` names the codes.
    """

    fractions: "Lazy[xr.DataArray]" = Lazy()
    eunis: "Lazy[xr.DataArray | None]" = Lazy()
    folk: "Lazy[xr.DataArray | None]" = Lazy()


@takes(_Keywords)
def sediment_predict(given: _Keywords, job: Job) -> SedimentMaps:
    """Map mud, sand and gravel, their classes and their uncertainty from a trained model."""
    from ...algorithms.sediment.estimates import Estimator
    from ...algorithms.sediment.mapping import Mapper
    from ...algorithms.sediment.targets import Fractions
    from .mapping import make_maps, model_from

    model = model_from(given.model, job)
    if not isinstance(model.target, Fractions):
        raise InputError(
            tr(
                'This is a model of {name}, and not of the three fractions. Use "Map a seabed '
                'property" (propertypredict).',
                name=model.target.name,
            )
        )
    folk = SCHEME_NAMED[given.folk_scheme]
    mapper = Mapper(model, (), Estimator(given.estimator), folk, given.trace)
    attributes = {"fractions": "output", "eunis": "output_eunis", "folk": "output_folk"}
    return SedimentMaps(**make_maps(given, mapper, job, attributes))
