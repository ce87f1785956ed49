"""`shelfsea:regionseries`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, report_output
from .shared import (
    MODULES,
    depth_parameters,
    name_parameter,
    region_parameters,
    show_series,
    table_parameters,
)

if TYPE_CHECKING:
    from ..run import Run

_LAYOUTS = {"rows": tr("As rows"), "columns": tr("As columns")}
_STEPS = {
    "original": tr("As in the files"),
    "month": tr("Monthly means"),
    "year": tr("Yearly means"),
}


class RegionSeries(Algorithm):
    key = "regionseries"
    function = staticmethod(api.region_series)
    title = tr("Series by region")
    section = INDICES
    keywords = tr("zonal, mean, time series, average, polygon, area-weighted, netcdf")
    needs = MODULES
    manual = (
        tr("Makes a time series of each variable's area-weighted mean in each region."),
        tr(
            "Means are taken on the data's own grid, at one level or over a range of depths, from "
            "the cells that have a value. Variables may differ in grid and period. If they differ "
            "in frequency, all are averaged to the coarsest."
        ),
        tr(
            "With regions as rows, causal discovery finds a graph for each region. With regions "
            "as columns, it finds the links between the regions."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        yield cube_input.variables_parameter()
        yield from region_parameters()
        tooltip = tr("A column is named after its region, with the variable in front if several.")
        yield choice("LAYOUT", tr("Regions in the table"), tooltip, _LAYOUTS)
        tooltip = tr("Yearly means are made of whole calendar years only.")
        yield choice("STEP", tr("Time step"), tooltip, _STEPS)
        yield from depth_parameters()
        yield from cube_input.extent_parameters()
        yield name_parameter(tr("the variable's name; it applies to a single variable"))
        yield from table_parameters()
        yield report_output()

    def execute(self, run: "Run") -> None:
        show_series(run, run.call(api.region_series), self.title)
