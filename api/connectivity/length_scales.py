"""`api.length_scales`"""

from functools import partial
from typing import TYPE_CHECKING

from ...algorithms.legend import MapClass
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ...reports.palettes import UNREACHED
from ..function import takes
from ..job import Job
from ..keywords import ClusterKeywords, RasterOutput, TableOutput
from ..result import Result
from .keywords import AnomalyKeywords, CircleKeywords

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import xarray as xr

    from ...algorithms.grids.grid import Grid
    from ...algorithms.networks.circles import LengthScales
    from ...reports.layout import Report

_NOT_SEA = 255


class _Keywords(ClusterKeywords, CircleKeywords, AnomalyKeywords):
    """output: A GeoTIFF of `lengths`, with a band per variable and threshold.
    output_unreached: A GeoTIFF of `unreached`, with the same bands.
    output_table: A file for `table`.
    """

    output: RasterOutput = True
    output_unreached: RasterOutput = True
    output_table: TableOutput = True


class LengthScalesResult(Result):
    """lengths: A DataArray in km, by variable and threshold, on the input's cells. It is NaN on
        land, and where the threshold is never reached.
    unreached: A DataArray of the same shape, True where the threshold is never reached.
    table: A DataFrame with the mean and the median of each variable at each threshold.
    time_scale: The variations that the lengths describe, such as "1 day to 10 days".
    """

    lengths: "xr.DataArray"
    unreached: "xr.DataArray"
    table: "pd.DataFrame"
    time_scale: str


@takes(_Keywords)
def length_scales(given: _Keywords, job: Job) -> LengthScalesResult:
    """Map how far from each sea cell the anomalies of a variable stay correlated."""
    import numpy as np
    import pandas as pd

    from ...algorithms.networks import circles
    from .anomaly_input import AnomalyInput

    opening, working, writing = job.progress.split(1, 18, 1)
    settings = circles.Circles(given.thresholds, given.measure, given.max_radius)
    cluster = job.cluster(given.scheduler)
    source = AnomalyInput(given, job, opening)
    analysis = partial(circles.length_scales, circles=settings)
    found = list(source.variables(working, cluster).analyse(analysis))
    for variable in found:
        _tell(variable, job.progress)
    writing.update(0)

    grid = source.grid
    lengths = np.array([grid.scatter(each.cells, each.length_km) for each in found])
    is_unreached = np.isinf(lengths)
    lengths[is_unreached] = np.nan
    names = [band_name(each.name, threshold) for each in found for threshold in each.thresholds]
    _write_maps(job, grid, names, lengths, is_unreached)
    table = pd.DataFrame([row for each in found for row in each.summaries()])
    job.save(output_table=table)

    axes = {"variable": [each.name for each in found], "threshold": list(given.thresholds)}

    def report() -> "Report":
        from ...reports.lengthscales import length_report

        return source.with_removed(source.with_time_scale(length_report(grid, found, table)))

    return LengthScalesResult(
        lengths=source.labelled("length", lengths, axes, "km"),
        unreached=source.labelled("unreached", is_unreached, axes),
        table=table,
        time_scale=source.time_scale(),
        log=job.log(report),
    )


def band_name(variable: str, threshold: float) -> str:
    return f"{variable} r={threshold:g}"


def unreached_classes() -> list[MapClass]:
    return [MapClass(1, tr("Never reaches the threshold"), UNREACHED)]


def _write_maps(
    job: Job, grid: "Grid", names: list[str], lengths: "np.ndarray", is_unreached: "np.ndarray"
) -> None:
    import numpy as np

    flags = np.where(np.isnan(lengths) & ~is_unreached, _NOT_SEA, is_unreached).astype(np.uint8)
    job.write_cells("output", grid, names, lengths, "km")
    job.write_cells("output_unreached", grid, names, flags, "", unreached_classes(), _NOT_SEA)


def _tell(found: "LengthScales", progress: Progress) -> None:
    step, largest = found.radii_km[[1, -1]]
    progress.inform(
        tr("Circles grow by {step:.3g} km, up to {largest:.0f} km.", step=step, largest=largest)
    )
    if left_out := (~found.is_counted).sum():
        progress.inform(
            tr(
                "{name}: the table leaves out {count} cells by the coast or the domain's edge.",
                name=found.name,
                count=left_out,
            )
        )
    for row in found.summaries():
        if row.unreached_share:
            progress.warn(
                tr(
                    "{name}: {share:.1%} of the table's cells never fall to {threshold:g} within "
                    "{largest:.0f} km. They have no length, and the mean omits them.",
                    name=row.variable,
                    share=row.unreached_share,
                    threshold=row.threshold,
                    largest=largest,
                )
            )
