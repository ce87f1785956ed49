"""`api.nutrient_inflow`"""

from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import TableLike
from .keywords import (
    BELOW_SURFACE,
    NameKeywords,
    PeriodKeywords,
    RegionKeywords,
    SeriesKeywords,
    SeriesResult,
    ZerosKeywords,
)

if TYPE_CHECKING:
    from ...algorithms.io.cubes import Cube
    from ...reports.layout import Report


class _Keywords(SeriesKeywords, NameKeywords, ZerosKeywords, PeriodKeywords, RegionKeywords):
    """regions: Polygons in any CRS. The flux is summed along the edge of each.
    nutrient: Any 3-D concentration. By default nitrate, or the only other 3-D variable.
    u: The transport or velocity eastwards, or along the model's x axis. By default it is found by
        its usual names.
    v: The same northwards, or along the y axis.
    mixed_layer: The mixed-layer depth, to which the flux is summed. It is found likewise.
    depth_max: A fixed depth in metres, in place of that.
    flux: Only the "inflow", or the "net" flux, which is inflow minus outflow.
    """

    regions: "TableLike" = field()
    nutrient: str = ""
    u: str = ""
    v: str = ""
    mixed_layer: str = ""
    depth_max: Annotated[float | None, BELOW_SURFACE] = None
    flux: Literal["inflow", "net"] = "inflow"


class NutrientInflowResult(SeriesResult):
    """nutrient: The name of the variable that was taken as the nutrient."""

    nutrient: str


@takes(_Keywords)
def nutrient_inflow(given: _Keywords, job: Job) -> NutrientInflowResult:
    """Sum the nutrient that currents carry into each region, within the mixed layer.

    The unit is the nutrient's times m³/s. By default there is a row for every month.
    """
    from ...algorithms.indices import inflow as method
    from ...algorithms.indices.flow import Flow
    from .period_input import read_period
    from .region_input import read_regions
    from .series_output import SeriesOutput

    opening, working, _ = job.progress.split(1, 18, 1)
    output = SeriesOutput(given, job)
    name, is_net = output.column(given.name or "inflow"), given.flux == "net"
    cubes = _read_cubes(given, job, opening)
    regions = read_regions(given, job, cubes[0].grid)
    period = read_period(given, output, cubes[0], regions.names, "monthly")
    nutrient, x_flow, y_flow, *mixed_layer = (cube.at_steps(period.steps) for cube in cubes)
    flows, depth = [Flow.of(x_flow), Flow.of(y_flow)], given.depth_max or mixed_layer[0]
    inflow = method.nutrient_inflow(nutrient, flows, depth, regions, is_net, given.zeros, working)
    series = period.table(name, inflow.values)
    table = output.save(series, tr("Inflow of {name}", name=nutrient.name))

    def report() -> "Report":
        from ...reports.indices import inflow_report

        return inflow_report(series, nutrient, inflow, is_net)

    return NutrientInflowResult(
        table=table, group=output.group, nutrient=nutrient.name, log=job.log(report)
    )


def _read_cubes(given: _Keywords, job: Job, progress: Progress) -> "list[Cube]":
    """The nutrient, the two flows, and the mixed layer unless the depth is fixed."""
    from ...algorithms.indices import variables
    from ...algorithms.indices.fields import at_common_steps
    from .variable_input import CubesByRole

    roles = {"u": variables.X_FLOW, "v": variables.Y_FLOW}
    if given.depth_max is None:
        roles["mixed_layer"] = variables.MIXED_LAYER
    elif given.mixed_layer:
        job.progress.warn(tr("DEPTH_MAX is set, so the mixed layer is not used."))
    found = CubesByRole(given, job, {"nutrient": variables.NUTRIENT, **roles}, progress)
    physics = [found.require(keyword, []) for keyword in roles]
    taken = {cube.name for cube in physics}
    others = [cube for cube in found.cubes if cube.name not in taken and cube.levels.count > 1]
    return at_common_steps([found.require("nutrient", others), *physics], progress)
