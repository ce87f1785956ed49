"""`shelfsea:gyreindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ...ui.styles.vectors import Plain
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


class GyreIndex(Algorithm):
    key = "gyreindex"
    function = staticmethod(api.gyre_index)
    title = tr("Gyre strength")
    section = INDICES
    keywords = tr("subpolar, circulation, stream function, barotropic, transport, sverdrup")
    needs = (*MODULES, "geopandas")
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
        yield advanced(switch("REVERSE", tr("Reverse its sign"), tooltip))
        yield from region_parameters(
            tr("Empty means the whole grid, or on a global one the subpolar North Atlantic.")
        )
        tooltip = tr("The gyre is where the cyclonic circulation passes this.")
        yield number("THRESHOLD", tr("Threshold (Sv)"), tooltip)
        tooltip = tr("The flow is summed from the surface to this depth.")
        yield number("DEPTH_MAX", tr("Depth (m)"), tooltip)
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
        found = run.call(api.gyre_index)
        run.show_features(
            "OUTPUT_OUTLINE",
            found.outline,
            layer_name(found, tr("Gyre outline")),
            Plain("#000000", 0.5),
            Qgis.WkbType.MultiPolygon,
        )
        style = Ramp.about_zero(found.stream_function.to_numpy(), found.stream_function.units)
        run.show_raster("OUTPUT_STREAM", layer_name(found, tr("Stream function")), style)
        show_series(run, found, self.title)
