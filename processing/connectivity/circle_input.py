"""The parameters of the growing circles."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import advanced, choice, number, text

if TYPE_CHECKING:
    from ...algorithms.networks.circles import Circles, LengthScales, Measure
    from ..run import Run
    from .variable_queue import VariableQueue

_MEASURES: "dict[Measure, str]" = {
    "disc": tr("Disc (mean inside the circle)"),
    "ring": tr("Ring (mean at the circle)"),
}


def circle_parameters() -> Iterator[Definition]:
    tooltip = tr("The correlations at which the circles stop growing, separated by commas.")
    yield text("THRESHOLDS", tr("Correlation thresholds"), tooltip, "0.5,0.6,0.7")
    tooltip = tr(
        "Disc is the paper's measure. Ring gives the distance at which correlation itself falls "
        "to the threshold, as data assimilation wants. The disc length is about 1.5 times that."
    )
    yield choice("MEASURE", tr("Measure"), tooltip, _MEASURES)
    tooltip = tr("The circles stop here. Empty means 40 times the spacing of the cells.")
    yield advanced(number("MAX_RADIUS", tr("Largest radius (km)"), tooltip, None, 0.0, 20000))


def read_circles(run: "Run") -> "Circles":
    from ...algorithms.networks.circles import Circles

    return Circles(
        run.numbers("THRESHOLDS"),
        run.choice("MEASURE", _MEASURES),
        run.optional_number("MAX_RADIUS"),
    )


def grow_circles(variables: "VariableQueue", circles: "Circles") -> "list[LengthScales]":
    from ...algorithms.networks.circles import length_scales

    return list(variables.analyse(partial(length_scales, circles=circles)))
