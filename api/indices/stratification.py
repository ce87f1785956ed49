"""`api.stratification`"""

from typing import TYPE_CHECKING, Literal

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..cube_keywords import depth_of
from ..function import takes
from ..job import Job
from ..keywords import RasterOutput
from .keywords import (
    BELOW_SURFACE,
    NameKeywords,
    PeriodKeywords,
    RegionKeywords,
    SeriesKeywords,
    SeriesResult,
)

if TYPE_CHECKING:
    import xarray as xr

    from ...algorithms.io.cubes import Cube
    from ...reports.layout import Report

_UNIT = "kg/m³"
_USUAL_DEPTH_M = 100


class _Keywords(SeriesKeywords, NameKeywords, PeriodKeywords, RegionKeywords):
    """temperature: Potential, conservative or in situ. By default it is found by its usual names.
    salinity: Practical or absolute. It is found likewise.
    density: Potential density, in place of those two. It is found likewise.
    depth: In metres, or "bottom". The density there is compared with that of the shallowest level.
    output_map: A GeoTIFF of `map`.
    """

    temperature: str = ""
    salinity: str = ""
    density: str = ""
    depth: float | str = _USUAL_DEPTH_M
    output_map: RasterOutput = True


class StratificationResult(SeriesResult):
    """map: A DataArray in kg/m³: each cell's mean over the same months as the series.
    depth: The depth that is compared with the surface, in metres, or "bottom".
    """

    map: "xr.DataArray"
    depth: float | Literal["bottom"]


@takes(_Keywords)
def stratification(given: _Keywords, job: Job) -> StratificationResult:
    """Measure stratification as potential density at a depth minus that at the surface.

    By default there is a row for the whole of every year.
    """
    from ...algorithms.indices import stratification as method
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.io.cubes import coarsest_of
    from .map_output import on_input_grid, write_map
    from .period_input import read_period
    from .region_input import read_regions
    from .series_output import SeriesOutput

    opening, working, _ = job.progress.split(1, 18, 1)
    depth = depth_of(given.depth, BELOW_SURFACE.least) or _USUAL_DEPTH_M
    output = SeriesOutput(given, job)
    name = output.column(given.name or "stratification")
    cubes = _read_water(given, job, opening)
    coarsest = coarsest_of(cubes)
    regions = read_regions(given, job, coarsest.grid)
    period = read_period(given, output, cubes[0], regions.names)
    cubes = [cube.at_steps(period.steps) for cube in cubes]
    index = method.stratification(cubes, regions, depth, period.use, working)
    series = period.table(name, index.values)
    table = output.save(series, tr("Stratification"))
    cropped = CroppedMap(coarsest.grid, regions.cells)
    write_map(job, "output_map", cropped, {name: index.mean_map}, _UNIT)

    def report() -> "Report":
        from ...reports.indices import stratification_report

        return stratification_report(series, depth, cropped, index.mean_map)

    return StratificationResult(
        table=table,
        group=output.group,
        map=on_input_grid(coarsest, regions.cells, index.mean_map, name, _UNIT),
        depth=depth,
        log=job.log(report),
    )


def _read_water(given: _Keywords, job: Job, progress: Progress) -> "list[Cube]":
    """Density, or temperature and salinity."""
    from ...algorithms.indices import variables
    from ...algorithms.indices.fields import at_common_steps
    from .variable_input import CubesByRole

    pair = {"temperature": variables.TEMPERATURE, "salinity": variables.SALINITY}
    named_suffice = bool(given.density or (given.temperature and given.salinity))
    found = CubesByRole(given, job, {"density": variables.DENSITY, **pair}, progress, named_suffice)
    is_lone_unknown = len(found.cubes) == 1 and not any(map(found.find, pair))
    has_density = found.find("density") is not None or is_lone_unknown
    if given.density or (has_density and not (given.temperature or given.salinity)):
        return [found.require("density")]
    return at_common_steps([found.require(keyword, []) for keyword in pair], progress)
