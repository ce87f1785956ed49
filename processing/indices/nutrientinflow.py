"""`shelfsea:nutrientinflow`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, number, report_output, variable
from .shared import (
    METHOD_SOURCE,
    MODULES,
    name_parameter,
    period_parameter,
    region_parameters,
    show_series,
    table_parameters,
    window_parameters,
    zeros_parameter,
)

if TYPE_CHECKING:
    from ..run import Run

_FLUXES = {"inflow": tr("Inflow only"), "net": tr("Net (inflow minus outflow)")}


class NutrientInflow(Algorithm):
    key = "nutrientinflow"
    function = staticmethod(api.nutrient_inflow)
    title = tr("Nutrient inflow")
    section = INDICES
    keywords = tr("transport, advection, flux, nitrate, supply, boundary, section, current")
    needs = MODULES
    manual = (
        tr("Sums the nutrient that currents carry into each region, within the mixed layer."),
        tr(
            "At every cell face along a region's edge, the concentration is multiplied by the "
            "inward volume flux, from the surface to the mixed-layer depth. The result is in the "
            "nutrient's unit times m³/s: mol/s for mol/m³."
        ),
        tr(
            "Give the files of all four variables together, on the model's own grid. The flow may "
            "be velocities or transports, at the cells' faces (C grid), corners or centres."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("Any 3-D concentration. Empty means nitrate, or the only other variable.")
        yield variable("NUTRIENT", tr("Nutrient"), tooltip)
        tooltip = tr("Eastward, or along the model's x axis. Empty finds umo, uo or the like.")
        yield variable("U", tr("Eastward transport or velocity"), tooltip)
        tooltip = tr("Northward, or along the model's y axis. Empty finds vmo, vo or the like.")
        yield variable("V", tr("Northward transport or velocity"), tooltip)
        tooltip = tr("Empty finds it by its usual names, such as mlotst.")
        yield variable("MIXED_LAYER", tr("Mixed-layer depth"), tooltip)
        tooltip = tr("Sum down to this depth, in place of the mixed layer's.")
        yield number("DEPTH_MAX", tr("Fixed depth (m)"), tooltip)
        yield from region_parameters(required=True)
        tooltip = tr("Inflow counts each face and level only while its water flows in.")
        yield choice("FLUX", tr("Flux"), tooltip, _FLUXES)
        yield period_parameter(tr("Otherwise it is every month."))
        yield from window_parameters()
        yield zeros_parameter()
        yield from cube_input.extent_parameters()
        yield name_parameter("inflow")
        yield from table_parameters()
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.nutrient_inflow)
        show_series(run, found, tr("Inflow of {name}", name=found.nutrient))
