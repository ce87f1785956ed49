"""A map of some cells of a grid, cropped to the smallest box that holds them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from affine import Affine

from ..grids.frame import Frame
from ..grids.grid import Grid
from ..grids.outlines import outlines


@dataclass(frozen=True, eq=False)
class CroppedMap:
    """Turns values at `cells` into a raster, and a choice among them into polygons."""

    grid: Grid
    cells: np.ndarray

    @cached_property
    def _place_of_pixel(self) -> tuple[np.ndarray, int, int]:
        """For each pixel its place among `cells`, or -1; and the first row and column."""
        places = self.grid.to_map(self.grid.scatter(self.cells, np.arange(len(self.cells)), -1), -1)
        if places.max() < 0:  # Cells that are smaller than the pixels.
            return places, 0, 0
        rows, columns = (np.flatnonzero((places >= 0).any(axis=axis)) for axis in (1, 0))
        return places[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], rows[0], columns[0]

    @property
    def frame(self) -> Frame:
        whole, (places, row, column) = self.grid.view.frame, self._place_of_pixel
        a, b, _, d, e, _ = whole.transform[:6]
        x, y = whole.locate(np.array(column), np.array(row))
        return Frame(Affine(a, b, float(x), d, e, float(y)), whole.crs, *places.shape)

    def image(self, values: np.ndarray) -> np.ndarray:
        """A raster of one value per cell. Other pixels, whose place is -1, get the added NaN."""
        return np.append(values, np.nan)[self._place_of_pixel[0]]

    def outline(self, chosen: np.ndarray) -> shapely.MultiPolygon | None:
        """Polygons around the `chosen` cells, in the frame's CRS; None if there are none."""
        return outlines(self.frame, self.image(chosen) == 1).get(1)
