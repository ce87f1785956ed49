"""`shelfsea:regionseries`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import choice, report_output
from .region_input import read_regions, region_parameters
from .series_output import (
    SeriesOutput,
    name_parameter,
    table_parameters,
)
from .slab_input import depth_parameters, read_slab
from .variable_input import MODULES

if TYPE_CHECKING:
    from ..run import Run

_LAYOUTS = {"rows": tr("As rows"), "columns": tr("As columns")}
_STEPS: dict[Any, str] = {
    "second": tr("As in the files"),
    "month": tr("Monthly means"),
    "year": tr("Yearly means"),
}


class RegionSeries(Algorithm):
    key = "regionseries"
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
        from ...algorithms.indices import periods
        from ...algorithms.indices.cropped_map import CroppedMap
        from ...algorithms.indices.joining import SeriesTable, join_tables
        from ...algorithms.indices.means import regional_means
        from ...algorithms.io.series import regions_as_columns

        opening, working, _ = run.progress.split(1, 18, 1)
        output = SeriesOutput(run)
        cubes = cube_input.read_cubes(run, run.words("VARIABLES"), opening)
        if len(cubes) > 1 and run.text("NAME"):
            raise InputError(tr("NAME is for a single variable. Clear it, or set VARIABLES."))
        resolution = periods.common_resolution(cubes, run.choice("STEP", _STEPS), run.progress)
        regions_of = {grid: read_regions(run, grid) for grid in {cube.grid for cube in cubes}}
        jobs = []
        for cube in cubes:
            period = periods.means_by(cube.time, regions_of[cube.grid].names, resolution)
            name = output.column(cube.name)
            output.checked(period, cube)
            slab = read_slab(run, cube.at_steps(period.steps))
            jobs.append((name, period, slab))

        tables, means = [], {}
        for (name, period, slab), part in working.each(jobs):
            regions = regions_of[slab.cube.grid]
            index = regional_means(slab, regions, None, part)
            tables.append(SeriesTable(name, period.table(name, index.values)))
            means[name] = slab.cube, CroppedMap(slab.cube.grid, regions.cells), index.mean_map
        series = join_tables(tables, run.progress)
        as_columns = run.choice("LAYOUT", _LAYOUTS) == "columns" and "region" in series
        output.write(regions_as_columns(series) if as_columns else series, self.title)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.indices import means_report

            run.write_report(means_report(self.title, series, means))
