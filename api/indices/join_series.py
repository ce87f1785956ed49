"""`api.join_series`"""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Keywords, TableLike, TableOutput
from ..result import Result, plain_report

if TYPE_CHECKING:
    import pandas as pd


class _Keywords(Keywords):
    """input: A list of series tables, or a dict of them by name. Each has a field named time, date
        or year, and perhaps group and region.
    output: A file for `table`.
    """

    input: "Sequence[TableLike] | Mapping[str, TableLike]" = field(kw_only=False)
    output: TableOutput = True


class JoinSeriesResult(Result):
    """table: A DataFrame with a row per time, group and region, and a column per variable."""

    table: "pd.DataFrame"


@takes(_Keywords)
def join_series(given: _Keywords, job: Job) -> JoinSeriesResult:
    """Gather series tables into one, matching their rows on time, group and region.

    Tables that hold the same variables for the same times, and have no groups, each become a
    group of their own name.
    """
    from ...algorithms.indices.joining import KEYS, join_tables, named_as_groups
    from .series_output import as_series

    if isinstance(given.input, Mapping):
        tables = [replace(job.table_from(table), name=name) for name, table in given.input.items()]
    else:
        tables = job.tables_from(given.input)
    if not tables:
        raise InputError(tr("There is nothing to join. Give series tables in INPUT."))
    series = named_as_groups(as_series(tables, job.progress), job.progress)
    joined = join_tables(series, job.progress)
    values = joined.drop(columns=list(KEYS), errors="ignore")
    if incomplete := values.isna().any(axis=1).sum():
        job.progress.warn(
            tr("{count} of {rows} rows have a gap.", count=incomplete, rows=len(joined))
        )
    job.save(output=joined)
    return JoinSeriesResult(table=joined, log=job.log(plain_report(tr("Join series"))))
