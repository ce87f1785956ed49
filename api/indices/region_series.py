"""`api.region_series`"""

from typing import TYPE_CHECKING, Literal

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..cube_keywords import VariablesKeywords
from ..function import takes
from ..job import Job
from .keywords import DepthRangeKeywords, NameKeywords, RegionKeywords, SeriesKeywords, SeriesResult

if TYPE_CHECKING:
    from ...reports.layout import Report


class _Keywords(
    SeriesKeywords, NameKeywords, DepthRangeKeywords, RegionKeywords, VariablesKeywords
):
    """layout: Regions as "rows", for a causal graph of each; or as "columns", for their links.
    step: The "original" steps of the input, or the mean of each "month" or whole "year".
    """

    layout: Literal["rows", "columns"] = "rows"
    step: Literal["original", "month", "year"] = "original"


@takes(_Keywords)
def region_series(given: _Keywords, job: Job) -> SeriesResult:
    """Make a time series of each variable's area-weighted mean in each region."""
    from ...algorithms.indices import periods
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.joining import SeriesTable, join_tables
    from ...algorithms.indices.means import regional_means
    from ...algorithms.io.series import regions_as_columns
    from ..cube_input import read_cubes
    from .region_input import read_regions
    from .series_output import SeriesOutput
    from .slab_input import read_slab

    opening, working, _ = job.progress.split(1, 18, 1)
    output = SeriesOutput(given, job)
    cubes = read_cubes(given, job, given.variables, opening)
    if len(cubes) > 1 and given.name:
        raise InputError(tr("NAME is for a single variable. Clear it, or set VARIABLES."))
    resolution = periods.common_resolution(
        cubes, "second" if given.step == "original" else given.step, job.progress
    )
    regions_of = {grid: read_regions(given, job, grid) for grid in {cube.grid for cube in cubes}}
    planned = []
    for cube in cubes:
        period = periods.means_by(cube.time, regions_of[cube.grid].names, resolution)
        name = output.column(given.name or cube.name)
        output.checked(period, cube)
        cells = regions_of[cube.grid].cells
        slab = read_slab(given, cube.at_steps(period.steps), cells, job.progress)
        planned.append((name, period, slab))

    tables, means = [], {}
    for (name, period, slab), part in working.each(planned):
        regions = regions_of[slab.cube.grid]
        index = regional_means(slab, regions, None, part)
        tables.append(SeriesTable(name, period.table(name, index.values)))
        means[name] = slab.cube, CroppedMap(slab.cube.grid, regions.cells), index.mean_map
    series, title = join_tables(tables, job.progress), tr("Series by region")
    as_columns = given.layout == "columns" and "region" in series
    table = output.save(regions_as_columns(series) if as_columns else series, title)

    def report() -> "Report":
        from ...reports.indices import means_report

        return means_report(title, series, means)

    return SeriesResult(table=table, group=output.group, log=job.log(report))
