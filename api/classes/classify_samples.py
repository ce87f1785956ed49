"""`api.classify_samples`"""

from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING

from ...algorithms.legend import MapClass
from ..function import takes
from ..job import Job
from ..keywords import TableLike, TableOutput
from ..result import Result, as_features
from .keywords import SCHEME_NAMED, SchemeKeywords

if TYPE_CHECKING:
    import pandas as pd

    from ...reports.layout import Report


class _Keywords(SchemeKeywords):
    """input: The samples: points, or a table without geometries.
    mud: One or more fields, which are summed. They may hold percent or fractions.
    sand: Likewise.
    gravel: Likewise.
    output: A file for `samples`.
    """

    input: TableLike = field(kw_only=False)
    mud: Sequence[str]
    sand: Sequence[str]
    gravel: Sequence[str]
    output: TableOutput = True


class ClassifySamplesResult(Result):
    """samples: Every row, with its class and closed percentages, or the reason why it is left
        out. It is a GeoDataFrame if the input has geometries.
    classified: The number of rows with a class.
    left_out: The number of rows without one.
    new_fields: The names of the fields that were added.
    legend: The code, the label and the colour of each class.
    scheme_title: The name of the scheme.
    """

    samples: "pd.DataFrame"
    classified: int
    left_out: int
    new_fields: list[str]
    legend: list[MapClass]
    scheme_title: str


@takes(_Keywords)
def classify_samples(given: _Keywords, job: Job) -> ClassifySamplesResult:
    """Give each grain-size sample its EUNIS, Folk or EMODnet class."""
    from ...algorithms.sediment import classifying
    from ...algorithms.sediment.samples import read_compositions, warn_of_left_out

    table, scheme = job.table_from(given.input), SCHEME_NAMED[given.scheme]
    chosen = given.mud, given.sand, given.gravel
    mud, sand, gravel = ([table.field(name) for name in names] for names in chosen)
    parts = read_compositions(table.rows, mud, sand, gravel, table.name, job.progress)
    warn_of_left_out(parts.reasons, job.progress)
    classes = classifying.classify_samples(parts, scheme, given.trace)
    job.progress.update(0.5)

    samples = classifying.with_new_fields(table.rows, classes, job.progress)
    if table.geometry is not None:
        samples = as_features(samples.assign(geometry=table.geometry), table.crs)
    job.save(output=samples)

    def report() -> "Report":
        from ...reports.classes import samples_report

        return samples_report(parts, classes["class_code"], scheme, given.trace)

    classified = int(parts.is_usable.sum())
    return ClassifySamplesResult(
        samples=samples,
        classified=classified,
        left_out=len(samples) - classified,
        new_fields=list(classes),
        legend=scheme.legend(),
        scheme_title=scheme.title,
        log=job.log(report),
    )
