"""Puts graphs on the map, where the variables or the groups are named after regions."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import translate

from ..grids.sphere import wrap_longitude
from .arcs import link_arcs
from .graph import DIRECTED, CausalGraph, Link, all_variables

Regions = Mapping[str, shapely.Geometry]


def region_of(name: str, regions: Collection[str]) -> str | None:
    """The region that is the name, or failing that its end or its start.

    >>> region_of("sst_North Sea", ["Sea", "North Sea"]), region_of("CESM2/11", ["1", "2"])
    ('North Sea', None)
    """
    for form in ("^{}$", r"[/_ :]{}$", r"^{}[/_ :]", "/{}/"):
        found = [r for r in regions if r in name and re.search(form.format(re.escape(r)), name)]
        if found:
            return max(found, key=len)
    return None


def in_one_piece(regions: Regions) -> Regions:
    """Regions in degrees that lie on both sides of 180°, moved to run on past it."""
    parts = {name: shapely.get_parts(shape) for name, shape in regions.items()}
    west, _, east, _ = shapely.bounds(np.concatenate(list(parts.values()))).T
    if not len(west):
        return regions
    # Find the gap west of each part. Start the map after the widest, if that makes it narrower.
    starts = wrap_longitude(west)
    order = np.argsort(starts)
    reach = np.maximum.accumulate((starts + east - west)[order])
    gaps = starts[order] - np.append(reach[-1] - 360, np.maximum(reach[:-1], reach[-1] - 360))
    if gaps.max() <= max(0, 360 - (east.max() - west.min())) + 1e-6:
        return regions
    start = starts[order][gaps.argmax()]

    def moved(part: shapely.Geometry) -> shapely.Geometry:
        return translate(part, -360 * np.floor((part.bounds[0] - start + 1e-6) / 360))

    return {name: shapely.union_all([*map(moved, own)]) for name, own in parts.items()}


def arrows(graphs: Sequence[CausalGraph], regions: Regions) -> pd.DataFrame:
    """A curved line for each link between variables of two different regions."""
    places = {
        name: _middle(regions[region])
        for name in all_variables(graphs)
        if (region := region_of(name, regions))
    }
    rows = [
        # Short of both ends, so that the heads of arrows into one region stay apart.
        (graph.run, graph.group, *link, shapely.LineString(np.c_[arc.real, arc.imag][2:-2]))
        for graph in graphs
        for link, arc in link_arcs(graph, places)
        if arc[0] != arc[-1]
    ]
    columns = ["run", "group", "source", "target", "lag", "strength", "link", "geometry"]
    return pd.DataFrame(rows, columns=columns).astype({"lag": int, "strength": float})


def region_results(graphs: Sequence[CausalGraph], regions: Regions) -> pd.DataFrame:
    """Each group's polygon with its strongest link, and a column of strengths per linked pair."""
    rows, strengths = [], []
    for graph in graphs:
        if not (region := region_of(graph.group, regions)):
            continue
        links = [link for link in graph.links() if link.source != link.target]
        links.sort(key=lambda link: abs(link.strength))
        # Of several lags, the strongest comes last and stays.
        strengths.append({_pair_name(link): link.strength for link in links})
        top = (_pair_name(links[-1]), links[-1].strength, links[-1].lag) if links else [None] * 3
        shape = shapely.multipolygons(shapely.get_parts(regions[region]))
        rows.append((graph.run, graph.group, region, len(links), *top, shape))
    columns = ["run", "group", "region", "links", "strongest", "strength", "lag", "geometry"]
    table = pd.DataFrame(rows, columns=columns).astype({"strength": float, "lag": "Int64"})
    return table.join(pd.DataFrame(strengths).fillna(0.0))


def _pair_name(link: Link) -> str:
    return f"{link.source} {'→' if link.mark == DIRECTED else '–'} {link.target}"


def _middle(region: shapely.Geometry) -> complex:
    point = region.centroid if region.contains(region.centroid) else region.point_on_surface()
    return complex(point.x, point.y)
