"""The pixels of a raster."""

from dataclasses import dataclass, replace

import numpy as np
from affine import Affine

LON_LAT = "EPSG:4326"


@dataclass(frozen=True)
class Frame:
    """`crs` is WKT or an authority code, and empty if unknown."""

    transform: Affine
    crs: str
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east, north."""
        corners = np.array([[0, self.columns] * 2, [0, 0, self.rows, self.rows]])
        x, y = self.locate(*corners)
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """x and y of every pixel, each (rows, columns)."""
        rows, columns = np.indices(self.shape) + 0.5
        return self.locate(columns, rows)

    # The products are spelled out, since their operator differs between versions of affine.
    def locate(self, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """x and y of places given in pixels from the upper left corner."""
        a, b, c, d, e, f = self.transform[:6]
        return a * columns + b * rows + c, d * columns + e * rows + f

    def in_pixels(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Columns and rows: the inverse of `locate`."""
        return replace(self, transform=~self.transform).locate(x, y)

    def rescaled(self, factor: float, shape: tuple[int, ...]) -> "Frame":
        """A frame from the same corner, with pixels `factor` times as wide and high."""
        a, b, c, d, e, f = self.transform[:6]
        return Frame(Affine(a * factor, b * factor, c, d * factor, e * factor, f), self.crs, *shape)
