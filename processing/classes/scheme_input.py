"""The parameters that choose a class scheme."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.sediment.schemes import DEFAULT_TRACE_PERCENT, SCHEMES, Scheme
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import advanced, choice, number

if TYPE_CHECKING:
    from ..run import Run

SCHEMES_HELP = tr(
    "All five schemes cut the Folk triangle by the share of gravel and the ratio of sand to mud. "
    "A value on a line goes to the coarser or sandier side. EUNIS parts sand from mud at 4:1, "
    "and the EMODnet schemes at 9:1."
)


def scheme_parameters() -> Iterator[Definition]:
    tooltip = tr("EUNIS has 4 classes of sediment, and simplified Folk has 11.")
    yield choice("SCHEME", tr("Class scheme"), tooltip, SCHEMES)
    tooltip = tr("In Folk 15, where slightly gravelly begins. 0 means any gravel at all.")
    label = tr("Trace of gravel (%)")
    yield advanced(number("TRACE", label, tooltip, DEFAULT_TRACE_PERCENT, 0.0, 5.0))


def read_scheme(run: "Run") -> tuple[Scheme, float]:
    """The scheme, and the trace of gravel in percent."""
    return run.choice("SCHEME", SCHEMES), run.number("TRACE")
