"""`shelfsea:anomalies`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import file_output, report_output
from .shared import METHOD_SOURCE, MODULES, anomaly_parameters

if TYPE_CHECKING:
    from ..run import Run


class Anomalies(Algorithm):
    key = "anomalies"
    function = staticmethod(api.anomalies)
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
        found = run.call(api.anomalies)
        if found.is_raster:
            name, style = found.variables[0], Ramp.about_zero(found.examples[0].anomalies)
            run.outputs.variable("OUTPUT", name, tr("Anomalies: {name}", name=name), style)
