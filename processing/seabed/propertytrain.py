"""`shelfsea:propertytrain`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from .shared import METHOD_SOURCE, MODULES
from .training import (
    ENSEMBLE_HELP,
    VALIDATION_HELP,
    right_or_wrong,
    samples_parameter,
    show_training,
    target_parameter,
    training_parameters,
)

if TYPE_CHECKING:
    from ..run import Run


class PropertyTrain(Algorithm):
    key = "propertytrain"
    function = staticmethod(api.property_train)
    title = tr("Train a model of a seabed property")
    section = SEABED
    keywords = tr("regression, classification, random forest, kriging, carbon, species, hardness")
    needs = MODULES
    manual = (
        tr("Learns one number or class from samples and predictors, and validates the result."),
        tr(
            "The target can be a number, such as median grain size, carbon or a count of species. "
            "It is a class if it holds words, such as hard and soft, or only two whole numbers, or "
            'is named among the categorical predictors. Give the model to "Map a seabed property".'
        ),
        ENSEMBLE_HELP,
        VALIDATION_HELP,
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield samples_parameter()
        yield target_parameter(tr("Field to learn"))
        yield from training_parameters(has_fractions=False)

    def execute(self, run: "Run") -> None:
        found = run.call(api.property_train)
        if "is_right" in found.points:
            style = right_or_wrong("is_right", tr("Class right"), tr("Class wrong"))
        else:
            style = right_or_wrong("is_covered", tr("Inside its interval"), tr("Outside it"))
        show_training(run, found, tr("Metrics: {name}", name=found.model.target.name), style)
