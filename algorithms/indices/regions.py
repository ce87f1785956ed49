"""Named parts of a grid, and area-weighted means over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.sparse import csc_array

from ..grids.grid import Grid
from ..grids.masks import cells_inside

# With up to this many regions, a dense product is faster than a sparse one.
_MOST_DENSE = 4


@dataclass(frozen=True, eq=False)
class Regions:
    """Regions may overlap. `cells` is their union, and `area_km2` is (cells, regions)."""

    names: tuple[str, ...]
    members: tuple[np.ndarray, ...]
    cells: np.ndarray
    area_km2: Any

    @classmethod
    def of(cls, grid: Grid, members: Mapping[str, np.ndarray] | None = None) -> "Regions":
        """`members` has the cells of each region. By default the grid is one unnamed region."""
        members = members or {"": np.flatnonzero(np.isfinite(grid.lon))}
        listed = np.concatenate(list(members.values()))
        cells, rows = np.unique(listed, return_inverse=True)
        columns = np.repeat(np.arange(len(members)), [len(part) for part in members.values()])
        area = csc_array((grid.area_km2[listed], (rows, columns)))
        weights = area.toarray() if len(members) <= _MOST_DENSE else area
        return cls(tuple(members), tuple(members.values()), cells, weights)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Area-weighted means, (steps, regions), of the values (steps, cells) that are present."""
        present = ~np.isnan(values)
        return ratio(np.where(present, values, 0) @ self.area_km2, present @ self.area_km2)

    def at_cells(self, chosen: np.ndarray) -> np.ndarray:
        """Whether any region of each cell is chosen: from (steps, regions) to (steps, cells)."""
        if chosen.shape[1] != len(self.names) or len(self.names) == 1:
            return np.any(chosen, axis=1, keepdims=True)
        return chosen @ self.area_km2.T > 0


class MeanMap:
    """The mean through time of every cell, gathered batch by batch."""

    def __init__(self, cells: int) -> None:
        self.total, self.count = np.zeros(cells), np.zeros(cells, int)

    def add(self, values: np.ndarray, counted: np.ndarray | bool = True) -> None:
        """`values` is (steps, cells)."""
        present = ~np.isnan(values) & counted
        self.total += np.where(present, values, 0).sum(axis=0, dtype=float)
        self.count += present.sum(axis=0)

    @property
    def mean(self) -> np.ndarray:
        return ratio(self.total, self.count)


@dataclass(frozen=True, eq=False)
class Index:
    """An index, (steps, regions), and the mean map behind it, at the regions' cells."""

    values: np.ndarray
    mean_map: np.ndarray


def cells_in_box(grid: Grid, box: tuple[float, float, float, float]) -> np.ndarray:
    """The cells in a box of west, south, east and north, with those exactly on its sides."""
    return cells_inside(grid, shapely.box(*np.add(box, [-1e-4, -1e-4, 1e-4, 1e-4])))


def ratio(total: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """`total` divided by `weight`, and NaN where there is no weight."""
    return total / np.where(weight > 0, weight, np.nan)
