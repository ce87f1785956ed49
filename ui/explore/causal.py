"""A region of a causal result: its own graph, or its place in the graph between the regions."""

import math
from functools import partial
from typing import Any

from qgis.core import QgsPointXY

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..recipe import Recipe
from . import Answer, Question

_MOST_GRAPHS = 6
_MOST_LINKS = 8


def question(layer: Any, recipe: Recipe, place: QgsPointXY) -> Question | None:
    if "regions" not in recipe.values or not layer.isSpatial():
        return None
    return partial(_answer, recipe, layer.crs().toWkt(), place.x(), place.y())


def _answer(recipe: Recipe, crs: str, lon: float, lat: float, progress: Progress) -> Answer:
    import pandas as pd
    import shapely
    from pyproj import CRS, Transformer

    from ...algorithms.causal.graph import DIRECTED, all_variables
    from ...algorithms.causal.regions import region_of
    from ...algorithms.io.links import read_links
    from ...reports.causal_graphs import draw_graphs
    from ...reports.layout import Figure, png

    regions = {name: shapely.from_wkt(wkt) for name, wkt in recipe.values["regions"].items()}
    x, y = Transformer.from_crs("EPSG:4326", crs or "EPSG:4326", always_xy=True).transform(lon, lat)
    # Regions across the date line have longitudes past 180°.
    xs = [x - 360, x, x + 360] if CRS(crs or "EPSG:4326").is_geographic else [x]
    around = [name for name, shape in regions.items() if shapely.intersects_xy(shape, xs, y).any()]
    if not around:
        raise InputError(tr("There is no region here."))
    region = min(around, key=lambda name: regions[name].area)

    graphs = read_links([("", pd.DataFrame(recipe.values["links"]))])
    own = [graph for graph in graphs if region_of(graph.group, regions) == region]
    graphs = (own or graphs)[:_MOST_GRAPHS]
    links = [
        (graph, link)
        for graph in graphs
        for link in graph.links()
        if link.source != link.target
        and (own or region in (region_of(link.source, regions), region_of(link.target, regions)))
    ]
    links.sort(key=lambda found: -abs(found[1].strength))
    lines = [
        (f"{graph.group}: " if len(graphs) > 1 else "")
        + tr(
            "{source} {arrow} {target} at lag {lag}, strength {strength:.2f}",
            arrow="→" if link.mark == DIRECTED else "–",
            **link._asdict(),
        )
        for graph, link in links[:_MOST_LINKS]
    ]
    heading = tr("The strongest links of region {name}:", name=region)
    caption = "\n".join([heading, *(lines or [tr("None was found.")])])
    columns = min(2, len(graphs))
    draw = partial(draw_graphs, graphs, all_variables(graphs), columns)
    figure = Figure("", draw, 2.9 * math.ceil(len(graphs) / columns) + 0.6, 3.5 * columns)
    return Answer(caption, png(figure, 130), [regions[region].boundary], crs)
