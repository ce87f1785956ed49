"""`shelfsea:covariance`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...reports.palettes import CYCLIC, MAGMA_REVERSED
from ...ui.styles.rasters import Ramp
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import (
    advanced,
    choice,
    file_output,
    number,
    raster_output,
    report_output,
    scheduler_parameter,
    table_output,
)
from .shared import MODULES, anomaly_parameters, point_parameter, time_scale_note

if TYPE_CHECKING:
    from ..run import Run

_FUNCTIONS = {
    "gaussian": tr("Gaussian"),
    "soar": tr("SOAR"),
    "exponential": tr("Exponential"),
    "gaspari_cohn": tr("Gaspari-Cohn"),
}


class Covariance(Algorithm):
    key = "covariance"
    function = staticmethod(api.covariance)
    title = tr("Covariance model")
    section = CONNECTIVITY
    keywords = tr("covariance, assimilation, background error, length, nugget, anisotropy, netcdf")
    needs = MODULES
    manual = (
        tr("Fits a correlation function in every sea cell, for data assimilation."),
        tr(
            "Each cell gets a length L in km, the share of its variance that is uncorrelated "
            "noise, and an ellipse whose two lengths have L as their geometric mean. A length may "
            "be larger than the domain. The report sets the four functions side by side, and says "
            "which fits."
        ),
        tr(
            "Correlation is Pearson's, of anomalies that keep the variable's unit, as the standard "
            "deviation does. A cell has no length if it correlates with its neighbours no more "
            "than chance gives, or if its correlation does not fall with distance."
        ),
        tr("One NetCDF file holds all of it on the model's own cells, with the formula."),
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        tooltip = tr(
            "With z = distance / L, Gaussian is exp(-z² / 2), SOAR is (1 + z) exp(-z), and "
            "exponential is exp(-z). Gaspari-Cohn reaches 0 at z = 2."
        )
        yield choice("FUNCTION", tr("Correlation function"), tooltip, _FUNCTIONS)
        tooltip = tr("Farther cells are not used. Empty means as far as the fit needs.")
        yield advanced(number("MAX_RADIUS", tr("Largest radius (km)"), tooltip))
        tooltip = tr("The report shows the fit of this cell. Empty means a typical cell.")
        yield advanced(point_parameter(tooltip))
        yield scheduler_parameter()
        yield raster_output("OUTPUT", tr("Covariance length"), tr("L in km, a band per variable."))
        tooltip = tr("The share of the variance, from 0 to 1, that no neighbour shares.")
        yield raster_output("OUTPUT_NOISE", tr("Noise share"), tooltip)
        tooltip = tr("Of the anomalies with their noise, in each variable's unit.")
        yield raster_output("OUTPUT_DEVIATION", tr("Standard deviation"), tooltip)
        yield raster_output("OUTPUT_MAJOR", tr("Major length"), tr("Along the ellipse, in km."))
        yield raster_output("OUTPUT_MINOR", tr("Minor length"), tr("Across the ellipse, in km."))
        tooltip = tr("Of the major length, in degrees clockwise from north, from 0 to 180.")
        yield raster_output("OUTPUT_BEARING", tr("Bearing"), tooltip)
        tooltip = tr("The root mean square error of the fitted correlation.")
        yield raster_output("OUTPUT_MISFIT", tr("Misfit"), tooltip)
        tooltip = tr("All the maps on the input's own cells, with the formula in the attributes.")
        label = tr("Covariance model")
        yield file_output("OUTPUT_NETCDF", label, tooltip, tr("NetCDF files (*.nc)"))
        tooltip = tr("The median length, noise and misfit of each function, for each variable.")
        yield table_output("OUTPUT_TABLE", tr("Table of functions"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.covariance)
        if found.dataset is None or found.table is None:
            return
        run.note(tr("Time scale"), found.time_scale)
        dataset, name = found.dataset, found.cell_fits[0].name

        def ramp(quantity: str) -> Ramp:
            values = next(v for key, v in dataset.items() if str(key).endswith(f"_{quantity}"))
            unit = values.attrs.get("units", "1")
            style = Ramp.over(values.to_numpy(), unit="" if unit == "1" else unit)
            return style.noted(time_scale_note(found.time_scale)) if unit == "km" else style

        for output, title, style in (
            ("OUTPUT_MISFIT", tr("Misfit: {name}"), ramp("misfit")),
            ("OUTPUT_BEARING", tr("Bearing: {name}"), Ramp(0, 180, CYCLIC, "°")),
            ("OUTPUT_MINOR", tr("Minor length: {name}"), ramp("minor")),
            ("OUTPUT_MAJOR", tr("Major length: {name}"), ramp("major")),
            ("OUTPUT_DEVIATION", tr("Standard deviation: {name}"), ramp("deviation")),
            ("OUTPUT_NOISE", tr("Noise share: {name}"), Ramp(0, 1, MAGMA_REVERSED)),
            ("OUTPUT", tr("Covariance length: {name}"), ramp("length")),
        ):
            run.show_raster(output, title.format(name=name), style)
        run.outputs.table("OUTPUT_TABLE", found.table, tr("Correlation functions compared"))
