"""The parameters that choose a class scheme."""

from collections.abc import Iterator

from ...algorithms.translation import tr
from ...api.classes.keywords import SCHEME_NAMED
from ..algorithm import Definition
from ..parameters import advanced, choice, number

SCHEMES_HELP = tr(
    "All five schemes cut the Folk triangle by the share of gravel and the ratio of sand to mud. "
    "A value on a line goes to the coarser or sandier side. EUNIS parts sand from mud at 4:1, "
    "and the EMODnet schemes at 9:1."
)


def scheme_parameters() -> Iterator[Definition]:
    tooltip = tr("EUNIS has 4 classes of sediment, and simplified Folk has 11.")
    titles = {name: scheme.title for name, scheme in SCHEME_NAMED.items()}
    yield choice("SCHEME", tr("Class scheme"), tooltip, titles)
    tooltip = tr("In Folk 15, where slightly gravelly begins. 0 means any gravel at all.")
    label = tr("Trace of gravel (%)")
    yield advanced(number("TRACE", label, tooltip))
