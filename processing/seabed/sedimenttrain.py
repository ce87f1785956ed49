"""`shelfsea:sedimenttrain`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import grain_fields
from .shared import METHOD_SOURCE, MODULES
from .training import (
    ENSEMBLE_HELP,
    VALIDATION_HELP,
    right_or_wrong,
    samples_parameter,
    show_training,
    training_parameters,
)

if TYPE_CHECKING:
    from ..run import Run


class SedimentTrain(Algorithm):
    key = "sedimenttrain"
    function = staticmethod(api.sediment_train)
    title = tr("Train a sediment model")
    section = SEABED
    keywords = tr("sediment, substrate, random forest, grab, grain size, validation, habitat")
    needs = MODULES
    manual = (
        tr("Learns mud, sand and gravel from samples and predictors, and validates the result."),
        tr(
            'Give the model file and the same rasters to "Map sediment". A raster is known by its '
            "file's name, so their order does not matter."
        ),
        ENSEMBLE_HELP,
        VALIDATION_HELP,
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield samples_parameter()
        yield from grain_fields()
        yield from training_parameters(has_fractions=True)

    def execute(self, run: "Run") -> None:
        style = right_or_wrong("is_right", tr("EUNIS class right"), tr("EUNIS class wrong"))
        show_training(run, run.call(api.sediment_train), tr("Sediment model metrics"), style)
