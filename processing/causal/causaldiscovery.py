"""`shelfsea:causaldiscovery`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterField

from ... import api
from ...algorithms.legend import distinct_colour
from ...algorithms.translation import tr
from ...ui.styles.causal import Arrows
from ...ui.styles.vectors import Categories
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    explained,
    features,
    fields,
    file_output,
    number,
    report_output,
    scheduler_parameter,
    seed,
    table_output,
    text,
)
from . import shared

if TYPE_CHECKING:
    from ...api.causal.causal_discovery import CausalDiscoveryResult
    from ..run import Run


class CausalDiscovery(Algorithm):
    key = "causaldiscovery"
    function = staticmethod(api.causal_discovery)
    title = tr("Causal discovery")
    section = CAUSAL
    keywords = tr("causal, pcmci, tigramite, graph, time series, lag, driver, teleconnection")
    needs = (*shared.MODULES, "networkx", "pyproj", "shapely", "geopandas")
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
            "The graph can miss a driver that changes slowly, such as El Niño, because its lags "
            "explain each other away. The effects table tests all of a source's lags together. It "
            "also gives the change in the target for one unit of the source, with an interval."
        ),
        tr(
            "Give regions to see the result on the map: arrows if the variables are named after "
            "them, and polygons if the groups are."
        ),
        shared.METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("A row per time step and a column per variable.")
        yield features("INPUT", tr("Series table"), tooltip, SourceType.Vector)
        yield fields("FIELDS", tr("Variables"), tr("Two or more fields of numbers."))
        yield shared.time_parameter("INPUT")
        yield from shared.group_parameters()
        yield from shared.method_parameters()
        tooltip = tr("Such as the nutrient. Groups are later compared within each run.")
        yield text("RUN", tr("Label of this run"), tooltip)
        tooltip = tr(
            "Repeats on resampled blocks of the record, such as 100. They give each link a "
            "frequency and an interval, and the comparison its sampling noise. 0 means none."
        )
        yield number("BOOTSTRAP", tr("Bootstrap repeats"), tooltip)
        tooltip = tr("Chains of up to this many links are listed as indirect paths.")
        yield advanced(number("PATH_LINKS", tr("Longest path (links)"), tooltip))
        yield seed()
        yield scheduler_parameter()
        tooltip = tr("Polygons after which the variables or the groups are named, for the map.")
        yield features("REGIONS", tr("Regions"), tooltip, SourceType.VectorPolygon)
        field = QgsProcessingParameterField(
            "REGION_FIELD",
            tr("Name of the regions"),
            parentLayerParameterName="REGIONS",
            optional=True,
        )
        yield advanced(explained(field, tr("Empty means the field that matches most names.")))
        tooltip = tr("A row for every pair of variables at every lag, in each group.")
        yield table_output("OUTPUT", tr("Links"), tooltip)
        tooltip = tr("A row per ordered pair: a joint test of all lags, and the effect in units.")
        yield table_output("OUTPUT_EFFECTS", tr("Effects"), tooltip)
        tooltip = tr("Chains of links, each with its total lag and the product of its strengths.")
        yield table_output("OUTPUT_PATHS", tr("Indirect paths"), tooltip)
        tooltip = tr("A curved line per link. Made only if the variables are named after regions.")
        yield table_output(
            "OUTPUT_ARROWS", tr("Arrows between regions"), tooltip, SourceType.VectorLine
        )
        tooltip = tr(
            "Each polygon with its links. Made only if the groups are named after regions."
        )
        yield table_output(
            "OUTPUT_REGIONS", tr("Links by region"), tooltip, SourceType.VectorPolygon
        )
        tooltip = tr("The graphs for network software such as Gephi or networkx.")
        graphml = tr("GraphML files (*.graphml)")
        yield file_output("OUTPUT_GRAPHML", tr("GraphML"), tooltip, graphml)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.causal_discovery)
        if found.outlines:
            _remember(run, found)
        style = Arrows(found.links.group.unique().tolist())
        kind = Qgis.WkbType.LineString
        run.show_features("OUTPUT_ARROWS", found.arrows, tr("Causal arrows"), style, kind)
        if found.regions is not None:
            names = found.regions.strongest.value_counts().index
            entries = [(name, name, distinct_colour(index)) for index, name in enumerate(names)]
            entries.append((None, tr("No link"), "#dddddd"))
            colours = Categories("strongest", entries, "region")
            title, kind = tr("Strongest link by region"), Qgis.WkbType.MultiPolygon
            run.show_features("OUTPUT_REGIONS", found.regions, title, colours, kind)
        run.outputs.table("OUTPUT", found.links, tr("Causal links"))
        run.outputs.table("OUTPUT_EFFECTS", found.effects, tr("Causal effects"))
        run.outputs.table("OUTPUT_PATHS", found.paths, tr("Indirect paths"))


def _remember(run: "Run", found: "CausalDiscoveryResult") -> None:
    """What a click on the map needs: the links table may be temporary, or not be loaded."""
    # The pairs at lag 0 keep the variables that have no link.
    links = found.links[found.links.significant | (found.links.lag == 0)]
    columns = ["group", "source", "target", "lag", "strength", "link"]
    run.recipe.values["links"] = links[columns].fillna(0).round(3).to_dict("list")
    run.recipe.values["regions"] = {
        name: shape.simplify(shape.area**0.5 / 200).wkt for name, shape in found.outlines.items()
    }
