"""`api.bloom_timing`"""

from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import Limits, RasterOutput
from .keywords import (
    DepthRangeKeywords,
    MissingMonthsKeywords,
    RegionKeywords,
    SeriesKeywords,
    SeriesResult,
)

if TYPE_CHECKING:
    import xarray as xr

    from ...reports.layout import Report


class _Keywords(SeriesKeywords, MissingMonthsKeywords, DepthRangeKeywords, RegionKeywords):
    """variable: Production or chlorophyll. By default it is found by its usual names.
    year_start: The first month of the year. Choose one well before the bloom, such as 7 in the
        southern hemisphere.
    median: That of each "year", or of the whole "run".
    threshold: The bloom starts in the first month above the median times this.
    output_map: A GeoTIFF of `maps`. They are skipped if this and `output_report` are False.
    """

    variable: str = ""
    year_start: Annotated[int, Limits(1, 12)] = 1
    median: Literal["year", "run"] = "year"
    threshold: Annotated[float, Limits(1, 100)] = 1.05
    output_map: RasterOutput = True


class BloomTimingResult(SeriesResult):
    """maps: A Dataset of each cell's mean `bloom_start`, `bloom_peak_month` and
    `bloom_peak_value`, and of `bloom_share`, the share of its years that have a bloom. Or None.
    """

    maps: "xr.Dataset | None"


@takes(_Keywords)
def bloom_timing(given: _Keywords, job: Job) -> BloomTimingResult:
    """Find the start, the peak month and the peak value of each year's bloom."""
    import xarray as xr

    from ...algorithms.indices import bloom
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.periods import require_months
    from ...algorithms.indices.variables import PRODUCTION
    from .map_output import on_input_grid, write_map
    from .region_input import read_regions
    from .series_output import SeriesOutput
    from .slab_input import read_slab
    from .variable_input import CubesByRole

    opening, working, _ = job.progress.split(1, 18, 1)
    output = SeriesOutput(given, job)
    cube = CubesByRole(given, job, {"variable": PRODUCTION}, opening).require("variable")
    require_months(cube.time, cube.name)
    rule = bloom.BloomRule(
        given.threshold, given.median == "run", given.year_start, given.max_missing
    )
    regions = read_regions(given, job, cube.grid)
    years = rule.years(cube.time, regions.names)
    output.column(bloom.START)
    output.checked(years, cube)
    with_maps = job.wants("output_map", "output_report")
    slab = read_slab(given, cube, regions.cells, job.progress)
    blooms = bloom.bloom_timing(slab, regions, years, rule, with_maps, working)
    table = output.save(
        blooms.table,
        tr("Bloom timing"),
        tr("So is a year without a bloom. MAX_MISSING admits missing months."),
    )

    cropped = CroppedMap(cube.grid, regions.cells)
    write_map(job, "output_map", cropped, blooms.maps)
    units = {bloom.PEAK_VALUE: cube.units}
    maps = {
        name: on_input_grid(cube, regions.cells, values, name, units.get(name, "1"))
        for name, values in blooms.maps.items()
    }

    def report() -> "Report":
        from ...reports.indices import bloom_report

        return bloom_report(blooms, years, cube, cropped)

    return BloomTimingResult(
        table=table, group=output.group, maps=xr.Dataset(maps) or None, log=job.log(report)
    )
