"""`shelfsea:causaldiscovery`"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import CAUSAL, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..cube_input import ANOMALIES
from ..parameters import (
    SourceType,
    advanced,
    features,
    fields,
    file_output,
    number,
    report_output,
    seed,
    table_output,
    text,
)
from . import discovery_input, region_maps

if TYPE_CHECKING:
    from ...algorithms.causal.discovery import Settings
    from ...algorithms.causal.series import Series
    from ..run import Run

_LEAST_REPEATS = 20


class CausalDiscovery(Algorithm):
    key = "causaldiscovery"
    title = tr("Causal discovery")
    section = CAUSAL
    keywords = tr("causal, pcmci, tigramite, graph, time series, lag, driver, teleconnection")
    needs = (*discovery_input.MODULES, "networkx", "pyproj", "shapely")
    manual = (
        tr("Finds which variables of a series table drive which, how strongly and at what lag."),
        tr(
            "PCMCI+ keeps a link only if no other variable, now or earlier, explains it. Each "
            "group, such as a model, gets its own graph. Rows may come in any order, and blanks "
            "and missing steps count as gaps. A driver that is not in the table can make a link "
            "appear between its effects, so include all that matter, and no more."
        ),
        tr(
            "The links table has a row for every pair and lag. Its link is --> for a cause and "
            "its effect, o-o where the direction within one step cannot be told, x-x where the "
            "evidence on it conflicts, and empty where there is no link. Compare causal graphs "
            "takes this table."
        ),
        tr(
            "Give regions to see the result on the map: arrows if the variables are named after "
            "them, and polygons if the groups are."
        ),
        discovery_input.METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("A row per time step and a column per variable.")
        yield features("INPUT", tr("Series table"), tooltip, SourceType.Vector)
        yield fields("FIELDS", tr("Variables"), tr("Two or more fields of numbers."))
        yield discovery_input.time_parameter("INPUT")
        tooltip = tr(
            "Fields that tell the models, members or regions apart. Empty means the fields named "
            "group and region, if there are any."
        )
        yield fields("GROUP_FIELD", tr("Groups"), tooltip, optional=True)
        yield from discovery_input.method_parameters(discovery_input.TESTS)
        tooltip = tr("Such as the nutrient. Groups are later compared within each run.")
        yield text("RUN", tr("Label of this run"), tooltip)
        tooltip = tr(
            "Repeats on resampled blocks of the record, such as 100. They give each link a "
            "frequency and an interval, and the comparison its sampling noise. 0 means none."
        )
        yield number("BOOTSTRAP", tr("Bootstrap repeats"), tooltip, 0, 0, 5000)
        tooltip = tr("Chains of up to this many links are listed as indirect paths.")
        yield advanced(number("PATH_LINKS", tr("Longest path (links)"), tooltip, 4, 2, 6))
        yield seed()
        yield scheduler_parameter()
        yield from region_maps.input_parameters()
        tooltip = tr("A row for every pair of variables at every lag, in each group.")
        yield table_output("OUTPUT", tr("Links"), tooltip)
        tooltip = tr("Chains of links, each with its total lag and the product of its strengths.")
        yield table_output("OUTPUT_PATHS", tr("Indirect paths"), tooltip)
        yield from region_maps.output_parameters()
        tooltip = tr("The graphs for network software such as Gephi or networkx.")
        graphml = tr("GraphML files (*.graphml)")
        yield file_output("OUTPUT_GRAPHML", tr("GraphML"), tooltip, graphml, by_default=False)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.causal.bootstrap import with_bootstrap
        from ...algorithms.causal.discovery import discover_all
        from ...algorithms.causal.paths import indirect_paths
        from ...algorithms.io.links import links_table

        executor = run.cluster(run.text("SCHEDULER")) or run.executor
        groups = discovery_input.read_groups(run, "INPUT", "FIELDS", run.fields("GROUP_FIELD"))
        settings = discovery_input.read_settings(run, groups[0].variables, discovery_input.TESTS)
        settings = replace(settings, seed=run.integer("SEED"))
        repeats = _bootstrap_repeats(run, settings)
        groups = [_prepared(run, series, settings) for series in groups]
        regions = region_maps.read_regions(run, groups)

        finding, resampling, writing = run.progress.split(3, 3 * repeats, 1)
        graphs = discover_all(groups, settings, finding, executor)
        if repeats:
            graphs = [
                with_bootstrap(graph, series, settings, repeats, part, executor)
                for graph, (series, part) in zip(graphs, resampling.each(groups), strict=True)
            ]
        graphs = [replace(graph, run=run.text("RUN")) for graph in graphs]

        writing.update(0)
        region_maps.write_maps(run, graphs, regions)
        links = links_table(graphs)
        run.outputs.table("OUTPUT", links, tr("Causal links"))
        if run.outputs.wants("OUTPUT_GRAPHML"):
            from ...algorithms.io.graphml import causal_network, write_graphml

            write_graphml(run.outputs.path("OUTPUT_GRAPHML"), causal_network(graphs))
        if run.outputs.wants("OUTPUT_PATHS", "OUTPUT_REPORT"):
            paths = indirect_paths(graphs, run.integer("PATH_LINKS"), writing)
            run.outputs.table("OUTPUT_PATHS", paths, tr("Indirect paths"))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.causaldiscovery import discovery_report

            run.write_report(discovery_report(groups, graphs, links, paths, settings))


def _bootstrap_repeats(run: "Run", settings: "Settings") -> int:
    repeats = run.integer("BOOTSTRAP")
    if repeats and settings.test == "neighbours":
        raise InputError(
            tr(
                "The bootstrap repeats steps, which the nearest-neighbour test would take for "
                "links. Set BOOTSTRAP to 0, or choose another TEST."
            )
        )
    if 0 < repeats < _LEAST_REPEATS:
        raise InputError(
            tr("An interval needs {least} repeats or more. Raise BOOTSTRAP.", least=_LEAST_REPEATS)
        )
    return repeats


def _prepared(run: "Run", series: "Series", settings: "Settings") -> "Series":
    from ...algorithms.causal.discovery import require_length, require_overlap
    from ...algorithms.causal.series import prepared

    run.progress.check()
    steps = series.time.slots[-1] + 1
    require_length(series.name, steps, len(series.variables), settings.max_lag)
    series = prepared(series, run.choice("ANOMALY", ANOMALIES), run.progress)
    require_overlap(series, settings)
    return series
