"""What is kept of maps too large to hold: a small copy of each, and the area of each class."""

import numpy as np

from ..grids.blocks import Overview
from ..grids.frame import Frame
from ..legend import MapClass
from ..translation import tr
from .mapping import Mapper, Maps, Product
from .places import cell_areas_km2

_MOST_PIXELS_ACROSS = 800


class MapOverview:
    def __init__(self, mapper: Mapper, grid: Frame, has_rock: bool) -> None:
        self.mapper, self.grid, self._has_rock = mapper, grid, has_rock
        self._bands = {
            product: [Overview(grid, _MOST_PIXELS_ACROSS) for _ in mapper.band_names(product)]
            for product in mapper.products
        }
        self.frame = Overview(grid, _MOST_PIXELS_ACROSS).frame
        self.areas_km2 = {p: np.zeros(256) for p in self._bands if p.blank.dtype == np.uint8}
        """By class code."""

    @property
    def maps(self) -> dict[Product, list[np.ndarray]]:
        return {product: [band.image for band in bands] for product, bands in self._bands.items()}

    def add(self, maps: Maps, rows: slice, columns: slice) -> None:
        for product, bands in self._bands.items():
            for band, image in zip(bands, maps[product], strict=True):
                band.add((rows, columns), image)
        middle = (columns.start + columns.stop) // 2
        cell_areas = cell_areas_km2(self.grid, np.arange(rows.start, rows.stop), middle)
        weights = np.repeat(np.nan_to_num(cell_areas), columns.stop - columns.start)
        for product, areas in self.areas_km2.items():
            areas += np.bincount(maps[product].ravel(), weights, len(areas))

    def legend(self, product: Product) -> list[MapClass]:
        """Empty for a product that has no classes."""
        if product is Product.APPLICABILITY:
            return [
                MapClass(0, tr("Outside the area of applicability"), "#4d4d4d"),
                MapClass(1, tr("Inside"), "#d6ebf5"),
            ]
        scheme = self.mapper.schemes.get(product)
        return scheme.legend(self._has_rock) if scheme else []

    @property
    def outside_share(self) -> float:
        """Of the mapped area, the part outside the area of applicability."""
        outside, inside = self.areas_km2[Product.APPLICABILITY][:2]
        return outside / (outside + inside)
