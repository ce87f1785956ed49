"""`api.seasonal_index`"""

from typing import TYPE_CHECKING, Literal

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from .keywords import (
    DepthRangeKeywords,
    NameKeywords,
    RegionKeywords,
    SeasonKeywords,
    SeriesKeywords,
    SeriesResult,
)

if TYPE_CHECKING:
    from ...reports.layout import Report


class _Keywords(SeriesKeywords, NameKeywords, DepthRangeKeywords, SeasonKeywords, RegionKeywords):
    """variable: Its name in the input. It is not needed if that holds only one series.
    statistic: The "mean", "max" or "min" through time of each region's mean.
    """

    variable: str = ""
    statistic: Literal["mean", "max", "min"] = "mean"


class SeasonalIndexResult(SeriesResult):
    """name: The column of `table` that holds the index."""

    name: str


@takes(_Keywords)
def seasonal_index(given: _Keywords, job: Job) -> SeasonalIndexResult:
    """Reduce a variable to one value a year: its mean, maximum or minimum in a season.

    The season is the whole year by default.
    """
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.means import regional_means
    from ..cube_input import read_cube
    from .period_input import read_period
    from .region_input import read_regions
    from .series_output import SeriesOutput
    from .slab_input import read_slab

    opening, working, _ = job.progress.split(1, 18, 1)
    output = SeriesOutput(given, job)
    cube = read_cube(given, job, given.variable, opening)
    name = output.column(given.name or cube.name)
    regions = read_regions(given, job, cube.grid)
    period = read_period(given, output, cube, regions.names)
    slab = read_slab(given, cube.at_steps(period.steps), regions.cells, job.progress)
    index = regional_means(slab, regions, period.use, working)
    series = period.table(name, index.values, given.statistic)
    title = tr("Seasonal index: {name}", name=name)
    table = output.save(series, title)

    def report() -> "Report":
        from ...reports.indices import means_report

        cropped = CroppedMap(cube.grid, regions.cells)
        return means_report(title, series, {name: (cube, cropped, index.mean_map)})

    return SeasonalIndexResult(table=table, group=output.group, name=name, log=job.log(report))
