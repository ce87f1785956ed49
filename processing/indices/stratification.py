"""`shelfsea:stratification`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import number, raster_output, report_output, variable
from .period_input import period_parameter, read_period, window_parameters
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .variable_input import METHOD_SOURCE, MODULES, CubesByRole

if TYPE_CHECKING:
    from ...algorithms.io.cubes import Cube
    from ..run import Run

_UNIT = "kg/m³"


class Stratification(Algorithm):
    key = "stratification"
    title = tr("Stratification")
    section = INDICES
    keywords = tr("density, sigma, temperature, salinity, stability, mixing, teos")
    needs = (*MODULES, "gsw")
    manual = (
        tr("Measures stratification as potential density at 100 m minus that at the surface."),
        tr(
            "Give potential density, or temperature and salinity, from which it is computed by "
            "TEOS-10. Density is interpolated to the depth; cells that are shallower are left "
            "out, so choose a smaller depth in a shallow sea. The difference, in kg/m³, is "
            "averaged over each region, and from the start to the peak of each bloom or over a "
            "season."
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
        yield number("DEPTH", tr("Depth (m)"), tooltip, 100, 0.1, 12000)
        yield period_parameter(tr("Otherwise it is the whole of every year."))
        yield from window_parameters()
        yield from cube_input.extent_parameters()
        yield name_parameter("stratification")
        yield from table_parameters()
        tooltip = tr("In kg/m³: each cell's mean over the same months as the series.")
        yield raster_output("OUTPUT_MAP", tr("Map of stratification"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.stratification import stratification
        from ...algorithms.io.rasters import write_raster
        from ...ui.styles.rasters import Ramp

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        name, depth_m = output.column("stratification"), run.number("DEPTH")
        cubes = _read_water(run, opening)
        regions = read_regions(run, cubes[0].grid)
        period = read_period(run, output, cubes[0], regions.names)
        cubes = [cube.at_steps(period.steps) for cube in cubes]
        index = stratification(cubes, regions, depth_m, period.use, working)
        series = period.table(name, index.values)
        output.write(series, self.title)

        cropped = CroppedMap(cubes[0].grid, regions.cells)
        if run.outputs.wants("OUTPUT_MAP"):
            image = cropped.image(index.mean_map)
            title = output.titled(tr("Stratification to {depth:g} m", depth=depth_m))
            path = run.outputs.raster("OUTPUT_MAP", title, Ramp.over(image, unit=_UNIT))
            write_raster(path, cropped.frame, {name: image}, _UNIT)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import stratification_report

            run.write_report(stratification_report(series, depth_m, cropped, index.mean_map))


def _read_water(run: "Run", progress: Progress) -> "list[Cube]":
    """Density, or temperature and salinity."""
    from ...algorithms.indices import variables
    from ...algorithms.indices.fields import at_common_steps

    pair = {"TEMPERATURE": variables.TEMPERATURE, "SALINITY": variables.SALINITY}
    named = [parameter for parameter in pair if run.text(parameter)]
    enough = bool(run.text("DENSITY")) or len(named) == len(pair)
    found = CubesByRole(run, {"DENSITY": variables.DENSITY, **pair}, progress, enough)
    is_density = len(found.cubes) == 1 and not any(map(found.find, pair))
    if run.text("DENSITY") or (not named and (found.find("DENSITY") or is_density)):
        return [found.require("DENSITY")]
    return at_common_steps([found.require(parameter, []) for parameter in pair], progress)
