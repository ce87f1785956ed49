"""`shelfsea:stratification`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import raster_output, report_output, variable
from .shared import (
    METHOD_SOURCE,
    MODULES,
    layer_name,
    name_parameter,
    period_parameter,
    region_parameters,
    show_series,
    table_parameters,
    window_parameters,
)

if TYPE_CHECKING:
    from ..run import Run


class Stratification(Algorithm):
    key = "stratification"
    function = staticmethod(api.stratification)
    title = tr("Stratification")
    section = INDICES
    keywords = tr("density, sigma, temperature, salinity, stability, mixing, teos")
    needs = (*MODULES, "gsw")
    manual = (
        tr("Measures stratification as potential density at 100 m minus that at the surface."),
        tr(
            "Give potential density, or temperature and salinity, from which it is computed by "
            "TEOS-10. Density is interpolated to the depth; cells that are shallower are left "
            "out, so choose a smaller depth or the bottom in a shallow sea. The difference, in "
            "kg/m³, is averaged over each region, and from the start to the peak of each bloom or "
            "over a season."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("Potential, conservative or in situ, in °C or K. Empty finds it by its name.")
        yield variable("TEMPERATURE", tr("Temperature"), tooltip)
        tooltip = tr("Practical or absolute. Empty finds it by its name, such as so.")
        yield variable("SALINITY", tr("Salinity"), tooltip)
        tooltip = tr("In place of the two above. Empty finds it by its name, such as rhopoto.")
        yield variable("DENSITY", tr("Potential density"), tooltip)
        yield from region_parameters()
        tooltip = tr("The density at this depth is compared with that of the shallowest level.")
        yield cube_input.depth_parameter(tooltip)
        yield period_parameter(tr("Otherwise it is the whole of every year."))
        yield from window_parameters()
        yield from cube_input.extent_parameters()
        yield name_parameter("stratification")
        yield from table_parameters()
        tooltip = tr("In kg/m³: each cell's mean over the same months as the series.")
        yield raster_output("OUTPUT_MAP", tr("Map of stratification"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.stratification)
        show_series(run, found, self.title)
        if found.depth == "bottom":
            title = layer_name(found, tr("Stratification to the bottom"))
        else:
            title = layer_name(found, tr("Stratification to {depth:g} m", depth=found.depth))
        run.show_raster("OUTPUT_MAP", title, Ramp.over(found.map.to_numpy(), unit=found.map.units))
