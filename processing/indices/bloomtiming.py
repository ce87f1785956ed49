"""`shelfsea:bloomtiming`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import advanced, choice, number, raster_output, report_output, variable
from .period_input import missing_parameter
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    table_parameters,
)
from .slab_input import depth_parameters, read_slab
from .variable_input import METHOD_SOURCE, MODULES, CubesByRole

if TYPE_CHECKING:
    from ..run import Run

_MEDIANS = {False: tr("That year's"), True: tr("The whole run's")}


class BloomTiming(Algorithm):
    key = "bloomtiming"
    title = tr("Bloom timing")
    section = INDICES
    keywords = tr("spring bloom, phenology, production, chlorophyll, phytoplankton, onset, peak")
    needs = MODULES
    manual = (
        tr("Finds the start, the peak month and the peak value of each year's bloom."),
        tr(
            "The bloom starts in the first month whose regional mean passes 1.05 times the "
            "median, and peaks at the year's maximum. A year that never passes it is a gap. "
            "Daily data are averaged by month first. The maps apply the same rule to every cell."
        ),
        tr(
            "Give the table to the other indices as their bloom table, to average them from the "
            "start to the peak of each bloom."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("Empty finds production or chlorophyll by its usual names, such as intpp.")
        yield variable("VARIABLE", tr("Production or chlorophyll"), tooltip)
        yield from region_parameters()
        tooltip = tr(
            "Choose a month well before the bloom, such as 7 in the southern hemisphere. Months "
            "are counted on across the new year: 13 is the next January, and 0 the last December."
        )
        yield number("YEAR_START", tr("First month of the year"), tooltip, 1, 1, 12)
        tooltip = tr("With the run's median, a poor year starts late or has no bloom.")
        yield choice("MEDIAN", tr("Median"), tooltip, _MEDIANS)
        tooltip = tr("The bloom starts when the median times this is passed.")
        yield advanced(number("THRESHOLD", tr("Threshold"), tooltip, 1.05, 1.0, 100))
        yield from map(advanced, depth_parameters())
        yield missing_parameter()
        yield from cube_input.extent_parameters()
        yield from table_parameters()
        tooltip = tr("Each cell's mean start, peak month and peak value, and its share of blooms.")
        yield raster_output("OUTPUT_MAP", tr("Bloom maps"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices.bloom import START, BloomRule, bloom_timing
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.periods import require_months
        from ...algorithms.indices.variables import PRODUCTION
        from ...algorithms.io.rasters import write_raster
        from ...ui.styles.rasters import Ramp

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        cube = CubesByRole(run, {"VARIABLE": PRODUCTION}, opening).require("VARIABLE")
        require_months(cube.time, cube.name)
        rule = BloomRule(
            run.number("THRESHOLD"),
            run.choice("MEDIAN", _MEDIANS),
            run.integer("YEAR_START"),
            run.integer("MAX_MISSING"),
        )
        regions = read_regions(run, cube.grid)
        years = rule.years(cube.time, regions.names)
        output.column(START)
        output.checked(years, cube)
        with_maps = run.outputs.wants("OUTPUT_MAP", "OUTPUT_REPORT")
        slab = read_slab(run, cube)
        blooms = bloom_timing(slab, regions, years, rule, with_maps, working)
        output.write(blooms.table, self.title, tr("So is a year without a bloom."))

        cropped = CroppedMap(cube.grid, regions.cells)
        if run.outputs.wants("OUTPUT_MAP"):
            bands = {name: cropped.image(values) for name, values in blooms.maps.items()}
            title = output.titled(tr("Mean month of the bloom's start"))
            path = run.outputs.raster("OUTPUT_MAP", title, Ramp.over(bands[START]))
            write_raster(path, cropped.frame, bands)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import bloom_report

            run.write_report(bloom_report(blooms, years, cube, cropped))
