"""`shelfsea:gyreindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    number,
    raster_output,
    report_output,
    switch,
    table_output,
    variable,
)
from .period_input import period_parameter, read_period, window_parameters
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .variable_input import METHOD_SOURCE, MODULES, CubesByRole

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.grids.grid import Grid
    from ...algorithms.indices.cropped_map import CroppedMap
    from ...algorithms.indices.regions import Regions
    from ...algorithms.io.cubes import Cube
    from ..run import Run


class GyreIndex(Algorithm):
    key = "gyreindex"
    title = tr("Gyre strength")
    section = INDICES
    keywords = tr("subpolar, circulation, stream function, barotropic, transport, sverdrup")
    needs = MODULES
    manual = (
        tr("Measures a cyclonic gyre, such as the subpolar gyre, by its stream function."),
        tr(
            "The flow across each row of the model's grid is summed over the top 2000 m, and then "
            "westwards from the coast. The strength, in Sv, is the area-weighted mean where the "
            "cyclonic circulation passes 7.5 Sv. A step at which no cell passes it is a gap."
        ),
        tr(
            "Give the transport or the velocity along the model's y axis, in files that reach the "
            "coast east of the gyre; or a ready stream function. Transports are best, as they "
            "allow for cells that the sea bed cuts."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr(
            "Northward, or along the model's y axis; the units tell which kind it is. Empty finds "
            "it by its usual names, such as vmo or vo."
        )
        yield variable("V", tr("Northward transport or velocity"), tooltip)
        tooltip = tr("Needed only for true east and north on a grid whose rows do not run east.")
        yield advanced(variable("U", tr("Eastward velocity"), tooltip))
        tooltip = tr("In place of the flow: in Sv, m³/s or kg/s, such as msftbarot.")
        yield variable("STREAM_FUNCTION", tr("Stream function"), tooltip)
        tooltip = tr("For a ready stream function that is positive in an anticlockwise gyre.")
        yield advanced(switch("REVERSE", tr("Reverse its sign"), tooltip, False))
        yield from region_parameters(
            tr("Empty means the whole grid, or on a global one the subpolar North Atlantic.")
        )
        tooltip = tr("The gyre is where the cyclonic circulation passes this.")
        yield number("THRESHOLD", tr("Threshold (Sv)"), tooltip, 7.5, 0.0, 1000)
        tooltip = tr("The flow is summed from the surface to this depth.")
        yield number("DEPTH_MAX", tr("Depth (m)"), tooltip, 2000, 0.1, 12000)
        yield period_parameter(tr("Otherwise it is every month."))
        yield from window_parameters()
        yield from cube_input.extent_parameters()
        yield name_parameter("gyre")
        yield from table_parameters()
        tooltip = tr("In Sv, negative if anticlockwise: the mean over the months of the series.")
        yield raster_output("OUTPUT_STREAM", tr("Mean stream function"), tooltip)
        tooltip = tr("Where the mean stream function passes the threshold.")
        yield table_output("OUTPUT_OUTLINE", tr("Gyre outline"), tooltip, SourceType.VectorPolygon)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.indices import gyre
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.flow import Flow

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        name, threshold = output.column("gyre"), run.number("THRESHOLD")
        is_ready, cubes = _read_flow(run, opening)
        grid = cubes[0].grid
        regions = _read_regions(run, grid)
        period = read_period(run, output, cubes[0], regions.names, "monthly")
        cubes = [cube.at_steps(period.steps) for cube in cubes]
        if is_ready:
            maps = gyre.stored_stream(cubes[0], regions.cells, run.switch("REVERSE"), working)
        else:
            flows = [Flow.of(cube) for cube in cubes]
            maps = gyre.summed_stream(flows, regions.cells, run.number("DEPTH_MAX"), working)
        index = gyre.gyre_strength(maps, regions, grid.lat[regions.cells], threshold, period.use)
        series = period.table(name, index.values)

        cropped = CroppedMap(grid, regions.cells)
        inside = gyre.cyclonic(index.mean_map, grid.lat[regions.cells]) > threshold
        _write_maps(run, output, cropped, index.mean_map, inside)
        why_gaps = tr("So is one at which the cyclonic circulation nowhere passes THRESHOLD.")
        if is_ready:
            why_gaps += " " + tr("Check the sign of the stream function, and REVERSE.")
        output.write(series, self.title, why_gaps)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import gyre_report

            run.write_report(gyre_report(series, threshold, cropped, index.mean_map, inside))


def _read_flow(run: "Run", progress: Progress) -> "tuple[bool, list[Cube]]":
    """Whether it is a ready stream function; and that, or the y flow and perhaps the x flow."""
    from ...algorithms.indices import variables
    from ...algorithms.indices.fields import at_common_steps
    from ...algorithms.indices.gyre import needs_eastward

    ready = "STREAM_FUNCTION"
    roles = {"V": variables.Y_FLOW, "U": variables.X_FLOW, ready: variables.STREAM_FUNCTION}
    found = CubesByRole(run, roles, progress, bool(run.text(ready) or run.text("V")))
    if run.text(ready) or (found.find("V") is None and found.find(ready)):
        return True, [found.require(ready)]
    cubes = [found.require("V", [])]
    if needs_eastward(cubes[0], found.find("U")):
        if found.find("U") is None:
            raise InputError(
                tr(
                    "{name} points north, and the rows of its grid do not run east. Give the "
                    "files of the eastward velocity too, and name it in U.",
                    name=cubes[0].name,
                )
            )
        cubes.append(found.require("U"))
    return False, at_common_steps(cubes, progress)


def _read_regions(run: "Run", grid: "Grid") -> "Regions":
    from ...algorithms.indices.gyre import SUBPOLAR_BOX, is_global
    from ...algorithms.indices.regions import Regions, cells_in_box

    if run.tables("REGIONS") or run.tables("MASK") or not is_global(grid):
        return read_regions(run, grid)
    run.progress.inform(tr("The gyre is sought from 70°W to 0°, and from 45 to 67°N."))
    return Regions.of(grid, {"": cells_in_box(grid, SUBPOLAR_BOX)})


def _write_maps(
    run: "Run",
    output: SeriesOutput,
    cropped: "CroppedMap",
    stream: "np.ndarray",
    inside: "np.ndarray",
) -> None:
    import pandas as pd

    from ...algorithms.io.rasters import write_raster
    from ...reports.indices import about_zero
    from ...reports.palettes import BLUE_TO_RED
    from ...ui.styles.rasters import Ramp
    from ...ui.styles.vectors import Plain

    if run.outputs.wants("OUTPUT_OUTLINE"):
        row = {
            "threshold_sv": run.number("THRESHOLD"),
            "area_km2": cropped.grid.area_km2[cropped.cells[inside]].sum(),
            "geometry": cropped.outline(inside),
        }
        run.outputs.table(
            "OUTPUT_OUTLINE",
            pd.DataFrame([row]).dropna(),
            output.titled(tr("Gyre outline")),
            Plain("#000000", 0.5),
            Qgis.WkbType.MultiPolygon,
            cropped.frame.crs,
        )
    if run.outputs.wants("OUTPUT_STREAM"):
        style = Ramp(*about_zero(stream), BLUE_TO_RED, "Sv")
        path = run.outputs.raster("OUTPUT_STREAM", output.titled(tr("Stream function")), style)
        write_raster(path, cropped.frame, {"stream_function": cropped.image(stream)}, "Sv")
