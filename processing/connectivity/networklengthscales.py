"""`shelfsea:networklengthscales`"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..algorithm import CONNECTIVITY, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..parameters import SourceType, advanced, number, raster_output, report_output, table_output
from .anomaly_input import METHOD_SOURCE, MODULES, AnomalyInput, anomaly_parameters
from .circle_input import grow_circles
from .network_input import NetworkInput, network_parameters

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.networks.circles import LengthScales
    from ...algorithms.networks.pattern import Pattern
    from ..run import Run


class NetworkLengthScales(Algorithm):
    key = "networklengthscales"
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
            "times each variable's mean length by growing circles."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from anomaly_parameters()
        yield from network_parameters()
        tooltip = tr("The growing circles of the scaled length-scales stop at this correlation.")
        yield advanced(number("THRESHOLD", tr("Threshold for scaling"), tooltip, 0.5, 0.01, 0.99))
        tooltip = tr("The layer of links holds this many of each variable's strongest.")
        yield advanced(number("LINKS", tr("Links to draw"), tooltip, 2000, 1, 1_000_000))
        yield scheduler_parameter()
        yield raster_output("OUTPUT", tr("Length pattern f(x)"), tr("Its mean over the sea is 1."))
        tooltip = tr("In km, a band per variable.")
        yield raster_output("OUTPUT_LENGTHS", tr("Network lengths"), tooltip, False)
        tooltip = tr("The number of links of each node, a band per variable.")
        yield raster_output("OUTPUT_DEGREE", tr("Degree"), tooltip, False)
        tooltip = tr("In km: f(x) times each variable's mean length by growing circles.")
        yield raster_output("OUTPUT_SCALED", tr("Scaled length-scales"), tooltip, False)
        tooltip = tr("Half-axes in km, and bearing from north, of the mean linked area.")
        yield raster_output("OUTPUT_AXES", tr("Axes and bearing"), tooltip, False)
        tooltip = tr("The mean linked area at true size, around nodes far enough apart to read.")
        yield table_output("OUTPUT_ELLIPSES", tr("Ellipses"), tooltip, SourceType.VectorLine)
        tooltip = tr("Lines between the most strongly correlated nodes.")
        yield table_output(
            "OUTPUT_LINKS", tr("Strongest links"), tooltip, SourceType.VectorLine, False
        )
        tooltip = tr("Each variable's mean length, and its map's correlation with f(x).")
        yield table_output("OUTPUT_TABLE", tr("Table by variable"), tooltip)
        tooltip = tr("The Pearson correlation between the length maps of each pair of variables.")
        yield table_output("OUTPUT_PAIRS", tr("Table by pair"), tooltip, by_default=False)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.networks.analyses import footprints_of
        from ...algorithms.networks.circles import Circles
        from ...algorithms.networks.pattern import Pattern

        scaling_weight = 18 if run.outputs.wants("OUTPUT_SCALED") else 0
        opening, working, scaling, writing = run.progress.split(1, 18, scaling_weight, 1)
        cluster = run.cluster()
        source = AnomalyInput(run, opening)
        network = NetworkInput(run, source.grid)
        variables = source.variables(working, cluster, network.coarsen)
        linking, shown = network.linking(variables.first_ranks()), run.integer("LINKS")
        footprints = variables.analyse(partial(footprints_of, linking, shown))
        pattern = Pattern.of(network.grid, list(footprints))
        means = {}
        if scaling_weight:
            circles = Circles([run.number("THRESHOLD")])
            for lengths in grow_circles(source.variables(scaling, cluster), circles):
                means[lengths.name] = _mean_length(lengths, scaling)
        writing.update(0)
        _write_lines(run, pattern)
        _write_rasters(run, pattern, means)
        run.outputs.table("OUTPUT_TABLE", pattern.by_variable(), tr("Network lengths by variable"))
        run.outputs.table("OUTPUT_PAIRS", pattern.by_pair(), tr("Similarity of length maps"))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.networklengthscales import pattern_report

            run.write_report(pattern_report(pattern))


def _mean_length(lengths: "LengthScales", progress: Progress) -> float:
    """NaN where most cells never reach the threshold, since the mean of the rest would mislead."""
    (summary,) = lengths.summaries()
    if summary.unreached_share < 0.5:
        return summary.mean_km
    progress.warn(
        tr(
            "{name} has no scaled length-scales: most cells never fall to THRESHOLD. Raise it.",
            name=lengths.name,
        )
    )
    return float("nan")


def _write_lines(run: "Run", pattern: "Pattern") -> None:
    from ...algorithms.grids.frame import LON_LAT
    from ...ui.styles.vectors import Plain

    kind, first = Qgis.WkbType.MultiLineString, pattern.variables[0].name
    if run.outputs.wants("OUTPUT_ELLIPSES"):
        style = Plain("#1c1c1c", 0.3)
        run.outputs.table(
            "OUTPUT_ELLIPSES", pattern.ellipses(), tr("Linked areas"), style, kind, LON_LAT
        )
    if run.outputs.wants("OUTPUT_LINKS"):
        title, style = (
            tr("Strongest links: {name}", name=first),
            Plain("#5e3c99", 0.2, only=("variable", first)),
        )
        run.outputs.table("OUTPUT_LINKS", pattern.strongest_links(), title, style, kind, LON_LAT)


def _write_rasters(run: "Run", pattern: "Pattern", mean_km: dict[str, float]) -> None:
    from ...algorithms.io.rasters import write_raster
    from ...ui.styles.rasters import Ramp

    def write(name: str, title: str, bands: "dict[str, np.ndarray]", unit: str = "") -> None:
        if run.outputs.wants(name):
            band, shown = next(iter(bands.items()))
            title = title if name == "OUTPUT" else f"{title}: {band}"
            path = run.outputs.raster(name, title, Ramp.over(shown, unit=unit))
            images = {band: pattern.grid.to_map(values) for band, values in bands.items()}
            write_raster(path, pattern.grid.view.frame, images, unit)

    write("OUTPUT", tr("Length pattern f(x)"), {"f": pattern.factor})
    write(
        "OUTPUT_LENGTHS",
        tr("Network length"),
        {v.name: v.length_km for v in pattern.variables},
        "km",
    )
    write("OUTPUT_DEGREE", tr("Degree"), {v.name: v.degree for v in pattern.variables})
    scaled = {name: mean * pattern.factor for name, mean in mean_km.items()}
    write("OUTPUT_SCALED", tr("Scaled length-scale"), scaled, "km")
    write("OUTPUT_AXES", tr("Linked area"), pattern.axes())
