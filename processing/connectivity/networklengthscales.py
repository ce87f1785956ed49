"""`shelfsea:networklengthscales`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.rasters import Ramp
from ...ui.styles.vectors import Plain
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    number,
    raster_output,
    report_output,
    scheduler_parameter,
    table_output,
)
from .shared import (
    METHOD_SOURCE,
    MODULES,
    anomaly_parameters,
    network_parameters,
    time_scale_note,
)

if TYPE_CHECKING:
    from ..run import Run


class NetworkLengthScales(Algorithm):
    key = "networklengthscales"
    function = staticmethod(api.network_length_scales)
    title = tr("Network length-scales")
    section = CONNECTIVITY
    keywords = tr("network, length, scale, degree, anisotropy, ellipse, links, assimilation")
    needs = MODULES
    manual = (
        tr(
            "Maps where correlation reaches farther or less far than usual, and in which direction."
        ),
        tr(
            "Every variable gets a network with the same number of links. A node's length is the "
            "radius of a circle as large as its own and its linked area. The map f(x) is the mean "
            "length over variables, divided by its mean over the sea: 1 is usual."
        ),
        tr(
            "These lengths depend on the link density, so compare places with them, not "
            "variables. For lengths in their own right, ask for the scaled length-scales: f(x) "
            "times each variable's median length by growing circles."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield from network_parameters()
        tooltip = tr("The growing circles of the scaled length-scales stop at this correlation.")
        yield advanced(number("THRESHOLD", tr("Threshold for scaling"), tooltip))
        tooltip = tr("The layer of links holds this many of each variable's strongest.")
        yield advanced(number("LINKS", tr("Links to draw"), tooltip))
        yield scheduler_parameter()
        yield raster_output("OUTPUT", tr("Length pattern f(x)"), tr("Its mean over the sea is 1."))
        tooltip = tr("In km, a band per variable.")
        yield raster_output("OUTPUT_LENGTHS", tr("Network lengths"), tooltip)
        tooltip = tr("The number of links of each node, a band per variable.")
        yield raster_output("OUTPUT_DEGREE", tr("Degree"), tooltip)
        tooltip = tr("In km: f(x) times each variable's median length by growing circles.")
        yield raster_output("OUTPUT_SCALED", tr("Scaled length-scales"), tooltip)
        tooltip = tr("Half-axes in km, and bearing from north, of the mean linked area.")
        yield raster_output("OUTPUT_AXES", tr("Axes and bearing"), tooltip)
        tooltip = tr("The mean linked area at true size, around nodes far enough apart to read.")
        yield table_output("OUTPUT_ELLIPSES", tr("Ellipses"), tooltip, SourceType.VectorLine)
        tooltip = tr("Lines between the most strongly correlated nodes.")
        yield table_output("OUTPUT_LINKS", tr("Strongest links"), tooltip, SourceType.VectorLine)
        tooltip = tr("Each variable's mean length, and its map's correlation with f(x).")
        yield table_output("OUTPUT_TABLE", tr("Table by variable"), tooltip)
        tooltip = tr("The Pearson correlation between the length maps of each pair of variables.")
        yield table_output("OUTPUT_PAIRS", tr("Table by pair"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.network_length_scales)
        run.note(tr("Time scale"), found.time_scale)
        lines, first = Qgis.WkbType.MultiLineString, found.table.variable[0]
        style = Plain("#1c1c1c", 0.3)
        run.show_features("OUTPUT_ELLIPSES", found.ellipses, tr("Linked areas"), style, lines)
        style = Plain("#5e3c99", 0.2, only=("variable", first))
        title = tr("Strongest links: {name}", name=first)
        run.show_features("OUTPUT_LINKS", found.links, title, style, lines)
        ramp = Ramp.over(found.pattern.to_numpy()).noted(time_scale_note(found.time_scale))
        run.show_raster("OUTPUT", tr("Length pattern f(x)"), ramp)
        for output, title, maps, unit in (
            ("OUTPUT_LENGTHS", tr("Network length"), found.lengths, "km"),
            ("OUTPUT_DEGREE", tr("Degree"), found.degree, ""),
            ("OUTPUT_SCALED", tr("Scaled length-scale"), found.scaled, "km"),
        ):
            if maps is not None:
                ramp = Ramp.over(maps[0].to_numpy(), unit=unit).noted(
                    time_scale_note(found.time_scale)
                )
                run.show_raster(output, f"{title}: {first}", ramp)
        ramp = Ramp.over(found.axes.major_km.to_numpy())
        run.show_raster("OUTPUT_AXES", f"{tr('Linked area')}: major_km", ramp)
        run.outputs.table("OUTPUT_TABLE", found.table, tr("Network lengths by variable"))
        run.outputs.table("OUTPUT_PAIRS", found.pairs, tr("Similarity of length maps"))
