"""The spatial pattern of network lengths that the variables share: f(x), and its direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..grids.grid import Grid
from ..grids.masks import is_near, shore_of
from ..grids.shapes import ellipse, line
from ..grids.sphere import distance_km
from ..weighted import weighted_correlations, weighted_mean
from .footprints import Footprints

_MOST_ELLIPSES = 400


@dataclass(frozen=True, eq=False)
class Pattern:
    """`mean_km` is M(x). `similarity` correlates the variables' maps, with M(x) as the last."""

    grid: Grid
    variables: Sequence[Footprints]
    mean_km: np.ndarray
    similarity: np.ndarray
    shape: np.ndarray

    @classmethod
    def of(cls, grid: Grid, variables: Sequence[Footprints]) -> "Pattern":
        lengths = np.array([variable.length_km for variable in variables])
        present = np.isfinite(lengths).sum(axis=0)
        with np.errstate(invalid="ignore"):
            mean_km = np.nansum(lengths, axis=0) / present
            shape = sum(np.nan_to_num(v.shape) for v in variables) / present[:, None, None]
        similarity = weighted_correlations(np.vstack([lengths, mean_km]), grid.area_km2)
        return cls(grid, variables, mean_km, similarity, shape)

    @property
    def factor(self) -> np.ndarray:
        """f(x)."""
        return self.mean_km / weighted_mean(self.mean_km, self.grid.area_km2)

    def axes(self) -> dict[str, np.ndarray]:
        """Half-axes of the ellipse with radius M(x), and its bearing: 0 to 180° from north."""
        east, mixed, north = self.shape[:, 0, 0], self.shape[:, 0, 1], self.shape[:, 1, 1]
        middle, half_range = (east + north) / 2, np.hypot((east - north) / 2, mixed)
        stretch = ((middle + half_range) / (middle - half_range)) ** 0.25
        return {
            "major_km": self.mean_km * stretch,
            "minor_km": self.mean_km / stretch,
            "bearing": np.degrees(np.arctan2(2 * mixed, north - east) / 2) % 180,
        }

    @cached_property
    def ellipses(self) -> pd.DataFrame:
        """Ellipses at nodes that are far enough apart for few to overlap."""
        grid, axes = self.grid, self.axes()
        free = np.flatnonzero(np.isfinite(self.mean_km))
        sea_km2 = grid.area_km2[free].sum()
        apart_km = max(2.2 * np.nanmedian(self.mean_km), np.sqrt(sea_km2 / _MOST_ELLIPSES))
        # Only in open water, if there is enough: the coast and the rim cut linked areas off.
        limits = np.concatenate([shore_of(grid, free), np.flatnonzero(grid.rim)])
        is_cut = is_near(grid, free, limits, apart_km / 2.5)
        free, cells = free if is_cut.mean() > 0.8 else free[~is_cut], []
        while free.size:
            cells.append(free[0])
            free = free[distance_km(grid.positions[free], grid.positions[free[0]]) > apart_km]
        table = pd.DataFrame({"longitude": grid.lon, "latitude": grid.lat, **axes}).iloc[cells]
        outline = partial(ellipse, middle=grid.middle_longitude)
        return table.assign(geometry=[outline(*row) for row in table.to_numpy()])

    def strongest_links(self) -> pd.DataFrame:
        grid, tables = self.grid, []
        for variable in self.variables:
            links = variable.strongest
            columns = {
                "variable": variable.name,
                "correlation": links.strength.astype(float),
                "distance_km": distance_km(
                    grid.positions[links.first], grid.positions[links.second]
                ),
                "geometry": [
                    line(grid.lon[ends], grid.lat[ends], grid.middle_longitude)
                    for ends in np.column_stack([links.first, links.second])
                ],
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def by_variable(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "variable": variable.name,
                "mean_km": weighted_mean(variable.length_km, self.grid.area_km2),
                "correlation_with_mean": with_mean,
                "nodes": np.isfinite(variable.length_km).sum(),
                "links": variable.links,
                "weakest_link": variable.weakest,
            }
            for variable, with_mean in zip(self.variables, self.similarity[-1], strict=False)
        )

    def by_pair(self) -> pd.DataFrame:
        names = np.array([variable.name for variable in self.variables])
        first, second = np.triu_indices(len(names), 1)
        columns = names[first], names[second], self.similarity[first, second]
        return pd.DataFrame(
            dict(zip(["variable_a", "variable_b", "correlation"], columns, strict=True))
        )
