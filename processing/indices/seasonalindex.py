"""`shelfsea:seasonalindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, report_output
from .shared import (
    METHOD_SOURCE,
    MODULES,
    depth_parameters,
    name_parameter,
    region_parameters,
    show_series,
    table_parameters,
    window_parameters,
)

if TYPE_CHECKING:
    from ..run import Run

_STATISTICS = {"mean": tr("Mean"), "max": tr("Maximum"), "min": tr("Minimum")}


class SeasonalIndex(Algorithm):
    key = "seasonalindex"
    function = staticmethod(api.seasonal_index)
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
        found = run.call(api.seasonal_index)
        show_series(run, found, tr("Seasonal index: {name}", name=found.name))
