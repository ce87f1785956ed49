"""`shelfsea:seasonalindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, report_output
from .period_input import read_period, window_parameters
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .slab_input import depth_parameters, read_slab
from .variable_input import METHOD_SOURCE, MODULES

if TYPE_CHECKING:
    from ..run import Run

_STATISTICS: dict[Any, str] = {"mean": tr("Mean"), "max": tr("Maximum"), "min": tr("Minimum")}


class SeasonalIndex(Algorithm):
    key = "seasonalindex"
    title = tr("Seasonal index")
    section = INDICES
    keywords = tr("winter, yearly, annual, nutrient, nitrate, mixed layer, maximum, mean, season")
    needs = MODULES
    manual = (
        tr("Reduces a variable to one value a year: its mean, maximum or minimum in a season."),
        tr(
            "The area-weighted mean of each region is taken at every step, at one level or over a "
            "range of depths. The statistic is then taken over a season, which may cross the new "
            "year, or from the start to the peak of each year's bloom."
        ),
        tr(
            "For winter mixing, take the maximum of the mixed-layer depth from month 11 to 4. For "
            "the nutrient stock before the bloom, take the maximum over 0 to 100 m from month 12 "
            "to 5."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        yield cube_input.variable_parameter()
        yield from region_parameters()
        tooltip = tr("Taken through time, of the region's mean.")
        yield choice("STATISTIC", tr("Statistic"), tooltip, _STATISTICS)
        yield from window_parameters()
        yield from depth_parameters()
        yield from cube_input.extent_parameters()
        yield name_parameter(tr("the variable's name"))
        yield from table_parameters()
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.means import regional_means

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        cube = cube_input.read_cube(run, opening)
        name, statistic = output.column(cube.name), run.choice("STATISTIC", _STATISTICS)
        regions = read_regions(run, cube.grid)
        period = read_period(run, output, cube, regions.names)
        slab = read_slab(run, cube.at_steps(period.steps))
        index = regional_means(slab, regions, period.use, working)
        series = period.table(name, index.values, statistic)
        title = tr("Seasonal index: {name}", name=name)
        output.write(series, title)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import means_report

            means = {name: (cube, CroppedMap(cube.grid, regions.cells), index.mean_map)}
            run.write_report(means_report(title, series, means))
