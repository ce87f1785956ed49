"""`api.grain_size`"""

from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, ReportKeywords, TableLike, TableOutput
from ..result import Result, as_features

if TYPE_CHECKING:
    import pandas as pd

    from ...algorithms.io.tables import Table
    from ...reports.layout import Report

_IS_CUMULATIVE = {"automatic": None, "amounts": False, "cumulative": True}


class _Keywords(ReportKeywords):
    """input: A sieve or laser-sizer table, or points, with a field for each size class.
    fields: The size classes. By default, every field that is headed by a size, and the pan.
    unit: Of the sizes in the headings. "automatic" stops if their range leaves doubt.
    group_field: Rows with the same values in these fields are repeat runs, and are averaged.
    bound: Which bound of its class a heading gives. A sieve's aperture is the lower one.
    values: The amount in each class, in any unit, or cumulative percentages.
    smallest: The size in µm at which the pan ends. Without it, a statistic that depends on the
        sizes in the pan is left empty.
    largest: Likewise, the size in µm at which an open coarsest class ends.
    output: A file for `samples`.
    """

    input: TableLike = field(kw_only=False)
    fields: Sequence[str] = ()
    unit: Literal["automatic", "um", "mm", "phi"] = "automatic"
    group_field: Sequence[str] = ()
    bound: Literal["lower", "upper"] = "lower"
    values: Literal["automatic", "amounts", "cumulative"] = "automatic"
    smallest: Annotated[float, Limits(0.001, 1e6)] | None = None
    largest: Annotated[float, Limits(1, 1e7)] | None = None
    output: TableOutput = True


class GrainSizeResult(Result):
    """samples: The other fields, with `mud`, `sand`, `gravel`, `d10_um`, `d50_um`, `d90_um`,
        `mean_phi`, `sorting_phi`, `skewness`, `kurtosis`, and a `note` where any is empty. It is a
        GeoDataFrame if the input has geometries.
    new_fields: The names of the fields that were added.
    """

    samples: "pd.DataFrame"
    new_fields: list[str]


@takes(_Keywords)
def grain_size(given: _Keywords, job: Job) -> GrainSizeResult:
    """Turn a sieve or laser-sizer table into fractions, percentiles and Folk and Ward measures."""
    from ...algorithms.grain_size.distributions import read_distributions
    from ...algorithms.grain_size.headings import size_classes
    from ...algorithms.grain_size.statistics import Curves, statistics
    from ...algorithms.io.tables.cells import with_numbers_as_header
    from ...algorithms.sediment.classifying import with_new_fields

    table = with_numbers_as_header(job.table_from(given.input), job.progress)
    is_upper = given.bound == "upper"
    chosen = [table.field(name) for name in given.fields]
    unit = "" if given.unit == "automatic" else given.unit
    classes = size_classes(table.fields, chosen, unit, is_upper, table.name, job.progress)
    is_cumulative, (reading, _) = _IS_CUMULATIVE[given.values], job.progress.split(9, 1)
    found = read_distributions(table.rows, classes, is_upper, is_cumulative, table.name, reading)
    others = table.rows.drop(columns=classes.fields)
    if table.geometry is not None:
        others = others.assign(geometry=table.geometry)
    runs = {}
    if given.group_field:
        sample_of_row = _samples(table, given.group_field, job)
        runs["runs"] = np.bincount(sample_of_row, found.reasons == "").astype(int)
        found, others = found.averaged(sample_of_row), others.groupby(sample_of_row).first()

    curves = Curves.of(found, given.smallest, given.largest)
    measures = statistics(curves)
    added = measures.assign(**runs, note=_notes(measures, found.reasons, job))
    samples = with_new_fields(others, added, job.progress)
    if table.geometry is not None:
        samples = as_features(samples, table.crs)
    job.save(output=samples)

    def report() -> "Report":
        from ...reports.grainsize import grain_size_report

        return grain_size_report(curves, measures)

    return GrainSizeResult(samples=samples, new_fields=list(added), log=job.log(report))


def _samples(table: "Table", fields: Sequence[str], job: Job) -> np.ndarray:
    """A number for each row, in order of appearance. A row without a name is a sample alone."""
    import pandas as pd

    from ...algorithms.columns import labels

    names = labels(table.columns(fields), fields, job.progress)
    numbers = pd.factorize(np.where(names == "", np.arange(len(names)), names))[0]
    job.progress.inform(
        tr(
            "{rows} runs are averaged into {samples} samples. Other fields keep their first value.",
            rows=len(numbers),
            samples=numbers.max() + 1,
        )
    )
    return numbers


def _notes(measures: "pd.DataFrame", reasons: np.ndarray, job: Job) -> np.ndarray:
    is_open = measures.isna().any(axis=1).to_numpy() & (reasons == "")
    if is_open.any():
        job.progress.warn(
            tr(
                "{count} of {samples} samples have so much in the pan, or in the coarsest class, "
                "that some statistics are not known and are left empty. To estimate them, give "
                "the sizes at which those classes end, as SMALLEST and LARGEST.",
                count=is_open.sum(),
                samples=len(reasons),
            )
        )
    notes = np.where(is_open, tr("too much in a class that has only one bound"), reasons)
    return np.where(notes == "", np.array(None), notes)
