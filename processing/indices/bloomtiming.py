"""`shelfsea:bloomtiming`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import advanced, choice, number, raster_output, report_output, variable
from .shared import (
    METHOD_SOURCE,
    MODULES,
    depth_parameters,
    layer_name,
    missing_parameter,
    region_parameters,
    show_series,
    table_parameters,
)

if TYPE_CHECKING:
    from ..run import Run

_MEDIANS = {"year": tr("That year's"), "run": tr("The whole run's")}


class BloomTiming(Algorithm):
    key = "bloomtiming"
    function = staticmethod(api.bloom_timing)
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
        yield number("YEAR_START", tr("First month of the year"), tooltip)
        tooltip = tr("With the run's median, a poor year starts late or has no bloom.")
        yield choice("MEDIAN", tr("Median"), tooltip, _MEDIANS)
        tooltip = tr("The bloom starts when the median times this is passed.")
        yield advanced(number("THRESHOLD", tr("Threshold"), tooltip))
        yield from map(advanced, depth_parameters())
        yield missing_parameter()
        yield from cube_input.extent_parameters()
        yield from table_parameters()
        tooltip = tr("Each cell's mean start, peak month and peak value, and its share of blooms.")
        yield raster_output("OUTPUT_MAP", tr("Bloom maps"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.bloom_timing)
        show_series(run, found, self.title)
        if found.maps is not None:
            title = layer_name(found, tr("Mean month of the bloom's start"))
            run.show_raster("OUTPUT_MAP", title, Ramp.over(found.maps["bloom_start"].to_numpy()))
