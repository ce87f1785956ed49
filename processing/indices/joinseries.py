"""`shelfsea:joinseries`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import INDICES, Algorithm, Definition
from ..cube_input import CUBE_MODULES
from ..parameters import SourceType, layers
from .shared import (
    output_parameter,
)

if TYPE_CHECKING:
    from ..run import Run


class JoinSeries(Algorithm):
    key = "joinseries"
    function = staticmethod(api.join_series)
    title = tr("Join series")
    section = INDICES
    keywords = tr("merge, gather, combine, batch, table, time series")
    needs = CUBE_MODULES
    manual = (
        tr("Gathers series tables, such as those of a batch run, into one."),
        tr(
            "Rows are matched on time, group and region. A table without groups or regions, such "
            "as an observed NAO, holds for each of them. Monthly series match whichever day of "
            "the month they are stamped with. Times that a table lacks are gaps."
        ),
        tr(
            "Tables that hold the same variables for the same times, and have no groups, each "
            "become a group of their own name. Any other two values for one place are an error."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("Each has a field named time, date or year, and perhaps group and region.")
        yield layers("INPUT", tr("Series tables"), tooltip, SourceType.Vector)
        yield output_parameter()

    def execute(self, run: "Run") -> None:
        run.outputs.table("OUTPUT", run.call(api.join_series).table, tr("Joined series"))
