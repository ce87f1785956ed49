"""The regions of causal discovery, and the arrows and polygons that are drawn on them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterField

from ...algorithms.errors import InputError, listing
from ...algorithms.legend import distinct_colour
from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import SourceType, advanced, explained, features, table_output

if TYPE_CHECKING:
    from ...algorithms.causal.graph import CausalGraph
    from ...algorithms.causal.regions import Regions
    from ...algorithms.causal.series import Series
    from ..run import Run


def input_parameters() -> Iterator[Definition]:
    tooltip = tr("Polygons after which the variables or the groups are named, for the map.")
    yield features("REGIONS", tr("Regions"), tooltip, SourceType.VectorPolygon, optional=True)
    field = QgsProcessingParameterField(
        "REGION_FIELD", tr("Name of the regions"), parentLayerParameterName="REGIONS", optional=True
    )
    yield advanced(explained(field, tr("Empty means the field that matches most names.")))


def output_parameters() -> Iterator[Definition]:
    tooltip = tr("A curved line per link. Made only if the variables are named after regions.")
    yield table_output(
        "OUTPUT_ARROWS", tr("Arrows between regions"), tooltip, SourceType.VectorLine
    )
    tooltip = tr("Each polygon with its links. Made only if the groups are named after regions.")
    yield table_output("OUTPUT_REGIONS", tr("Links by region"), tooltip, SourceType.VectorPolygon)


def read_regions(run: "Run", groups: "list[Series]") -> "Regions":
    """The polygons by name, in their layer's CRS; none if REGIONS is not set."""
    if not run.tables("REGIONS"):
        return {}

    from ...algorithms.causal.regions import region_of
    from ...algorithms.io.tables import labels
    from ..features import GEOMETRY, dissolved

    layer = run.tables("REGIONS")[0]
    table = run.read(layer, run.fields("REGION_FIELD") or None, crs="").dropna(subset=GEOMETRY)
    names = list(dict.fromkeys(name for s in groups for name in (*s.variables, s.name)))
    matches = {}
    for field in table.columns.drop(GEOMETRY):
        known = set(labels(table, [field])) - {""}
        matches[field] = {region_of(name, known) for name in names} - {None}
    # A GeoPackage's row numbers may match by chance, so they lose a tie.
    field = max(matches, key=lambda name: (len(matches[name]), name != "fid"), default="")
    if not matches.get(field):
        raise InputError(
            tr(
                "No region of {layer} has the name of a variable or a group ({names}). Check "
                "REGION_FIELD, or leave REGIONS empty.",
                layer=layer.name,
                names=listing(names),
            )
        )
    run.progress.inform(tr("Regions are named by the field {field}.", field=field))
    return {
        # The buffer drops the stray lines that repairing a polygon can leave.
        name: dissolved(parts).buffer(0)
        for name, parts in table[GEOMETRY].groupby(labels(table, [field]))
        if name in matches[field]
    }


def write_maps(run: "Run", graphs: "list[CausalGraph]", regions: "Regions") -> None:
    if not regions:
        return
    from ...algorithms.causal.graph import all_variables
    from ...algorithms.causal.regions import arrows, region_results
    from ...ui.styles.causal import Arrows
    from ...ui.styles.vectors import Categories

    _remember(run, graphs, regions)
    crs = run.tables("REGIONS")[0].crs.toWkt()
    if _placed(run, all_variables(graphs), regions, least=2):
        style = Arrows([graph.group for graph in graphs])
        lines, kind = arrows(graphs, regions), Qgis.WkbType.LineString
        run.outputs.table("OUTPUT_ARROWS", lines, tr("Causal arrows"), style, kind, crs)
    if _placed(run, tuple(graph.group for graph in graphs), regions, least=1):
        polygons = region_results(graphs, regions)
        strongest = polygons.strongest.value_counts().index
        entries = [(name, name, distinct_colour(index)) for index, name in enumerate(strongest)]
        colours = Categories("strongest", [*entries, (None, tr("No link"), "#dddddd")], "region")
        title, kind = tr("Strongest link by region"), Qgis.WkbType.MultiPolygon
        run.outputs.table("OUTPUT_REGIONS", polygons, title, colours, kind, crs)


def _remember(run: "Run", graphs: "list[CausalGraph]", regions: "Regions") -> None:
    """What a click on the map needs: the links table may be temporary, or not be loaded."""
    from ...algorithms.io.links import links_table

    links = links_table(graphs)
    # The pairs at lag 0 keep the variables that have no link.
    links = links[links.significant | (links.lag == 0)]
    columns = ["group", "source", "target", "lag", "strength", "link"]
    run.recipe.values["links"] = links[columns].fillna(0).round(3).to_dict("list")
    run.recipe.values["regions"] = {
        name: shape.simplify(shape.area**0.5 / 200).wkt for name, shape in regions.items()
    }


def _placed(run: "Run", names: tuple[str, ...], regions: "Regions", least: int) -> bool:
    """Whether the names lie in at least `least` regions. If so, the log has those in none."""
    from ...algorithms.causal.regions import region_of

    found = {name: region_of(name, regions) for name in names}
    if len(set(found.values()) - {None}) < least:
        return False
    if unplaced := [name for name in names if not found[name]]:
        run.progress.warn(tr("Not on the map, having no region: {names}.", names=listing(unplaced)))
    return True
