"""The keywords that choose a class scheme."""

from typing import Annotated, Literal, get_args

from ...algorithms.sediment.schemes import DEFAULT_TRACE_PERCENT, SCHEMES
from ..keywords import Limits, ReportKeywords

SchemeName = Literal["eunis", "folk_15", "folk_11", "folk_7", "folk_5"]
SCHEME_NAMED = dict(zip(get_args(SchemeName), SCHEMES, strict=True))


class SchemeKeywords(ReportKeywords):
    """scheme: "folk_11" is simplified Folk, and "folk_7" and "folk_5" are EMODnet's schemes.
    trace: The percentage of gravel at which "slightly gravelly" begins, in "folk_15".
    """

    scheme: SchemeName = "eunis"
    trace: Annotated[float, Limits(0, 5)] = DEFAULT_TRACE_PERCENT
