"""The regions after which variables or groups are named, and the graphs drawn on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
from pyproj import CRS

from ...algorithms.causal.graph import CausalGraph, all_variables
from ...algorithms.causal.regions import Regions, arrows, in_one_piece, region_of, region_results
from ...algorithms.columns import labels
from ...algorithms.errors import InputError, listing
from ...algorithms.io.tables import Table, dissolved
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..result import as_features


@dataclass(frozen=True)
class NamedRegions:
    polygons: Regions
    crs: str
    progress: Progress

    @classmethod
    def matching(
        cls, names: Sequence[str], layer: Table, name_field: str, progress: Progress
    ) -> "NamedRegions":
        """Without a `name_field`, the field that matches most of the names is taken."""
        shapes = pd.Series(layer.geometries_in(layer.crs)).dropna()
        rows = layer.columns([name_field] if name_field else layer.fields).loc[shapes.index]
        matches = {}
        for field in rows.columns:
            known = set(labels(rows, [field])) - {""}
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
        progress.inform(tr("Regions are named by the field {field}.", field=field))
        polygons: Regions = {
            # The buffer drops the stray lines that repairing a polygon can leave.
            name: dissolved(parts).buffer(0)
            for name, parts in shapes.groupby(np.asarray(labels(rows, [field])))
            if name in matches[field]
        }
        if layer.crs and CRS(layer.crs).is_geographic:
            polygons = in_one_piece(polygons)
        return cls(polygons, layer.crs, progress)

    def arrows(self, graphs: Sequence[CausalGraph]) -> gpd.GeoDataFrame | None:
        if not self._are_placed(all_variables(graphs), least_regions=2):
            return None
        return as_features(arrows(graphs, self.polygons), self.crs)

    def links_by_region(self, graphs: Sequence[CausalGraph]) -> gpd.GeoDataFrame | None:
        if not self._are_placed([graph.group for graph in graphs], least_regions=1):
            return None
        return as_features(region_results(graphs, self.polygons), self.crs)

    def _are_placed(self, names: Sequence[str], least_regions: int) -> bool:
        """Whether the names lie in enough regions. If so, the log has those that lie in none."""
        found = {name: region_of(name, self.polygons) for name in names}
        if len(set(found.values()) - {None}) < least_regions:
            return False
        if unplaced := [name for name in names if not found[name]]:
            message = tr("Not on the map, having no region: {names}.", names=listing(unplaced))
            self.progress.warn(message)
        return True
