"""One cell's correlation with all others (Higgs et al., Fig. 2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from ..errors import InputError
from ..grids.grid import Grid
from ..grids.shapes import ellipse
from ..grids.sphere import distance_km, positions_km
from ..parallel import single_threaded_blas
from ..translation import tr
from .circles import Circles, decay_curve
from .correlation import Ranks

_FARTHEST_CELLS = 2


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Of the row `node` of some ranks.

    `correlation` covers the grid. `length_km` is infinite at a threshold that is never reached.
    """

    name: str
    node: int
    lon: float
    lat: float
    correlation: np.ndarray
    radii_km: np.ndarray
    mean_correlation: np.ndarray
    length_km: np.ndarray
    thresholds: Sequence[float]
    middle_longitude: float

    def circle(self, radius_km: float) -> shapely.MultiLineString:
        return ellipse(self.lon, self.lat, radius_km, radius_km, 0, self.middle_longitude)

    def circles(self) -> pd.DataFrame:
        """A row with a `geometry` for each threshold that is reached."""
        columns = {"variable": self.name, "threshold": self.thresholds, "length_km": self.length_km}
        table = pd.DataFrame(columns).assign(longitude=self.lon, latitude=self.lat)
        table = table[np.isfinite(table.length_km)]
        return table.assign(geometry=[self.circle(radius) for radius in table.length_km])


def circles_of(neighbourhoods: Sequence[Neighbourhood]) -> pd.DataFrame:
    """The circles of all neighbourhoods in one table. An empty one still has its columns."""
    if neighbourhoods:
        return pd.concat([each.circles() for each in neighbourhoods])
    numbers = dict.fromkeys(("threshold", "length_km", "longitude", "latitude"), np.empty(0))
    return pd.DataFrame({"variable": pd.Series(dtype=str), **numbers, "geometry": []})


def nearest_sea(grid: Grid, cells: np.ndarray, lon: float, lat: float) -> tuple[int, float, bool]:
    """Which of `cells` is nearest to a point, how far it is, and whether it is near enough."""
    distances = distance_km(grid.positions[cells], positions_km(lon, lat))
    node = int(distances.argmin())
    is_near = distances[node] <= _FARTHEST_CELLS * np.sqrt(grid.area_km2[cells[node]])
    return node, float(distances[node]), bool(is_near)


def nearest_node(name: str, grid: Grid, cells: np.ndarray, lon: float, lat: float) -> int:
    """Which of the sea `cells` is nearest to a point, which must be on it or just ashore."""
    node, distance, is_near = nearest_sea(grid, cells, lon, lat)
    if not is_near:
        raise InputError(
            tr(
                "The point, at longitude {lon:.3f} and latitude {lat:.3f}, is {distance:.0f} km "
                "from the nearest sea cell of {name}, at {cell_lon:.3f}, {cell_lat:.3f}. Choose a "
                "point at sea, and check its CRS.",
                lon=lon,
                lat=lat,
                distance=distance,
                name=name,
                cell_lon=grid.lon[cells[node]],
                cell_lat=grid.lat[cells[node]],
            )
        )
    return node


def neighbourhood(ranks: Ranks, lon: float, lat: float, circles: Circles) -> Neighbourhood:
    """Around the sea cell nearest to a point."""
    grid, node = ranks.grid, nearest_node(ranks.name, ranks.grid, ranks.cells, lon, lat)
    cell = ranks.cells[node]
    with single_threaded_blas():
        correlation = ranks.with_all(np.array([node]))[0].clip(-1, 1)
    return Neighbourhood(
        ranks.name,
        node,
        float(grid.lon[cell]),
        float(grid.lat[cell]),
        grid.scatter(ranks.cells, correlation),
        *decay_curve(ranks, node, correlation, circles),
        circles.thresholds,
        grid.middle_longitude,
    )
