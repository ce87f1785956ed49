"""`shelfsea:nutrientinflow`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, number, report_output, variable
from .period_input import period_parameter, read_period, window_parameters
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .slab_input import ZEROS, zeros_parameter
from .variable_input import METHOD_SOURCE, MODULES, CubesByRole

if TYPE_CHECKING:
    from ...algorithms.io.cubes import Cube
    from ..run import Run

_IS_NET = {False: tr("Inflow only"), True: tr("Net (inflow minus outflow)")}


class NutrientInflow(Algorithm):
    key = "nutrientinflow"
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
        yield number("DEPTH_MAX", tr("Fixed depth (m)"), tooltip, None, 0.1, 12000)
        yield from region_parameters(required=True)
        tooltip = tr("Inflow counts each face and level only while its water flows in.")
        yield choice("FLUX", tr("Flux"), tooltip, _IS_NET)
        yield period_parameter(tr("Otherwise it is every month."))
        yield from window_parameters()
        yield zeros_parameter()
        yield from cube_input.extent_parameters()
        yield name_parameter("inflow")
        yield from table_parameters()
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices.flow import Flow
        from ...algorithms.indices.inflow import nutrient_inflow

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        name, is_net = output.column("inflow"), run.choice("FLUX", _IS_NET)
        cubes = _read_cubes(run, opening)
        regions = read_regions(run, cubes[0].grid)
        period = read_period(run, output, cubes[0], regions.names, "monthly")
        nutrient, x_flow, y_flow, *mixed_layer = (cube.at_steps(period.steps) for cube in cubes)
        inflow = nutrient_inflow(
            nutrient,
            [Flow.of(x_flow), Flow.of(y_flow)],
            mixed_layer[0] if mixed_layer else run.number("DEPTH_MAX"),
            regions,
            is_net,
            run.choice("ZEROS", ZEROS),
            working,
        )
        series = period.table(name, inflow.values)
        output.write(series, tr("Inflow of {name}", name=nutrient.name))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import inflow_report

            run.write_report(inflow_report(series, nutrient, inflow, is_net))


def _read_cubes(run: "Run", progress: Progress) -> "list[Cube]":
    """The nutrient, the two flows, and the mixed layer unless the depth is fixed."""
    from ...algorithms.indices import variables
    from ...algorithms.indices.fields import at_common_steps

    roles = {"U": variables.X_FLOW, "V": variables.Y_FLOW}
    if not run.is_set("DEPTH_MAX"):
        roles["MIXED_LAYER"] = variables.MIXED_LAYER
    elif run.text("MIXED_LAYER"):
        run.progress.warn(tr("DEPTH_MAX is set, so the mixed layer is not used."))
    found = CubesByRole(run, {"NUTRIENT": variables.NUTRIENT, **roles}, progress)
    physics = [found.require(parameter, []) for parameter in roles]
    taken = {cube.name for cube in physics}
    others = [cube for cube in found.cubes if cube.name not in taken and cube.levels.count > 1]
    return at_common_steps([found.require("NUTRIENT", others), *physics], progress)
