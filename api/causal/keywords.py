"""The keywords that the functions built on PCMCI+ share."""

from collections.abc import Sequence
from typing import Annotated

from ..cube_keywords import Anomaly
from ..keywords import Limits, ReportKeywords


class SearchKeywords(ReportKeywords):
    """tau_max: The longest delay between a cause and its effect that is sought, in time steps.
    alpha: The significance level. A link is kept if its p-value is at most this.
    """

    tau_max: Annotated[int, Limits(0, 400)] = 5
    alpha: Annotated[float, Limits(1e-6, 0.5)] = 0.01


class SeriesKeywords(SearchKeywords):
    """time_field: The table's column of dates, years or step numbers, or several such as year and
        month. By default, the column named time or date, or else year, month and day.
    anomaly: What is removed from each series first. "automatic" is "smooth": a curved trend and
        any seasons. "running" cannot be used.
    """

    time_field: Sequence[str] = ()
    anomaly: Anomaly = "automatic"


class GroupKeywords(SeriesKeywords):
    """group_field: Columns that tell the models or regions apart. Each group is analysed alone. By
        default, the columns named group and region, if there are any.
    member_field: Columns that tell several runs of one model apart. They make one graph together.
        By default, the column named member, unless it is in `group_field`.
    """

    group_field: Sequence[str] = ()
    member_field: Sequence[str] = ()


class AssumptionKeywords(SeriesKeywords):
    """months: Numbers from 1 to 12. Only effects in these months count. By default, all do.
    forbidden: Links that cannot exist at any lag, such as ["bloom -> mixing", "* -> nao"]. A star
        stands for every other variable.
    directions: The direction that a link within one step has if it exists, such as
        ["mixing -> nitrate"].
    """

    months: Sequence[float] = ()
    forbidden: Sequence[str] = ()
    directions: Sequence[str] = ()
