"""`shelfsea:anomalies`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import file_output, report_output
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters

if TYPE_CHECKING:
    from ..run import Run


class Anomalies(Algorithm):
    key = "anomalies"
    title = tr("Anomalies")
    section = CONNECTIVITY
    keywords = tr("anomaly, detrend, deseasonalise, climatology, standardise, filter, netcdf")
    needs = MODULES
    manual = (
        tr("Removes the seasons and the trend from gridded series, and saves the rest as NetCDF."),
        tr(
            "Running scores standardise each value by the mean and the standard deviation of the "
            "window around it, and drop half a window at each end. The climatology removes each "
            "calendar month's mean and the linear trend, and keeps the variable's unit."
        ),
        tr(
            "The other connectivity algorithms do this by themselves. If you give them this "
            "file, set their anomalies to None."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        tooltip = tr("Each variable under its own name, on the cells of the input's grid.")
        yield file_output("OUTPUT", tr("Anomalies"), tooltip, tr("NetCDF files (*.nc)"))
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.anomalies import describe
        from ...algorithms.io.cubes.writer import CubeWriter
        from ...reports.anomalies import Example, anomalies_report
        from ...ui.styles.rasters import Ramp

        opening, working = run.progress.split(1, 19)
        source = AnomalyInput(run, opening)
        examples = []
        with CubeWriter(run.outputs.path("OUTPUT"), source.grid, "Anomalies") as writer:
            for cube, part in working.each(source.cubes):
                reading, removing, writing = part.split(1, 1, 1)
                if (raw := source.sea_matrix(cube, reading)) is None:
                    continue
                matrix, method = source.anomalies(raw, removing), source.method_for(raw)
                unit = "1" if method == "running" else cube.units
                attributes = {"long_name": cube.long_name, "units": unit, "anomaly": method}
                writer.write(matrix, attributes, writing)
                examples.append(Example.of(raw, matrix, cube.units, describe(method)))
                del raw, matrix

        if run.outputs.wants("OUTPUT_REPORT"):
            run.write_report(anomalies_report(examples))
        # QGIS can place a NetCDF raster only if its cells are the pixels of a map.
        if source.grid.view.is_cell_for_cell:
            shown = examples[0]
            title = tr("Anomalies: {name}", name=shown.name)
            run.outputs.variable("OUTPUT", shown.name, title, Ramp.about_zero(shown.anomalies))
