"""What is kept of maps too large to hold: a small copy of each, and the area of each class."""

import numpy as np
from scipy.spatial import KDTree

from ..grids.blocks import Overview
from ..grids.frame import Frame
from ..grids.spacing import cell_size, is_on_earth
from ..learning.folds import MAP_POINTS
from ..legend import MapClass
from ..translation import tr
from .mapping import Mapper, Maps, Product
from .places import cell_centres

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
        cell_areas = cell_size(self.grid).area_km2[rows]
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
    def applicable_share(self) -> float | None:
        """Of the mapped area, the part inside the area of applicability, if that was mapped."""
        if Product.APPLICABILITY not in self.areas_km2:
            return None
        outside, inside = self.areas_km2[Product.APPLICABILITY][:2]
        return float(inside / (outside + inside))

    @property
    def distance_km(self) -> float | None:
        """From a mapped cell to the nearest sample: the median, if the two can be compared."""
        model = self.mapper.model
        if model.plane is None or (model.plane.is_on_earth and not is_on_earth(self.grid.crs)):
            return None
        product = (
            Product.APPLICABILITY if self.applicable_share is not None else next(iter(self.maps))
        )
        image = self.maps[product][0]
        cells = np.argwhere((image != product.blank) & ~np.isnan(image))
        if not len(cells):
            return None
        centres = cell_centres(self.frame, *cells[:: len(cells) // MAP_POINTS + 1].T)
        return float(np.median(KDTree(model.plane_km).query(model.plane.km(centres))[0]))
