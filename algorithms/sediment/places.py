"""Points in any CRS, and where they lie on a raster and on the ground."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pyproj import CRS, Proj, Transformer
from pyproj.exceptions import ProjError

from ..errors import InputError
from ..grids.frame import LON_LAT, Frame
from ..grids.spacing import is_on_earth, metres_per_map_unit
from ..grids.sphere import EARTH_RADIUS_KM, lon_lat, positions_km
from ..translation import tr

_CELLS_BETWEEN_KNOTS = 8


@dataclass(frozen=True, eq=False)
class Places:
    """Without a `crs`, coordinates are those of whatever raster they meet, and count as metres."""

    x: np.ndarray
    y: np.ndarray
    crs: str

    def chosen(self, index: np.ndarray) -> "Places":
        return Places(self.x[index], self.y[index], self.crs)

    def on_earth(self) -> "Places":
        """The places, with NaN for impossible ones, such as a latitude of -99."""
        if not is_on_earth(self.crs):
            return self
        there = self.to(LON_LAT)
        is_real = (np.abs(there.x) <= 360) & (np.abs(there.y) <= 90)
        return Places(
            np.where(is_real, self.x, np.nan), np.where(is_real, self.y, np.nan), self.crs
        )

    def to(self, crs: str) -> "Places":
        if crs == self.crs or not (crs and self.crs):
            return self
        x, y = _transformer(self.crs, crs).transform(self.x, self.y)
        is_lost = ~np.isfinite(x + y)
        return Places(np.where(is_lost, np.nan, x), np.where(is_lost, np.nan, y), crs)

    def in_pixels(self, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        """Rows and columns from the upper left corner; NaN off the raster."""
        there = self.to(frame.crs)
        x = there.x
        if frame.crs and _is_geographic(frame.crs):
            x = x - 360 * np.floor((x - frame.bounds[0]) / 360)
        # Rounded, so that a cell's centre comes back as exactly that.
        columns, rows = np.round(frame.in_pixels(x, there.y), 5)
        is_on = (rows >= 0) & (rows < frame.rows) & (columns >= 0) & (columns < frame.columns)
        return np.where(is_on, rows, np.nan), np.where(is_on, columns, np.nan)

    def snapped(self, frame: Frame) -> "Places":
        """The centres of the cells under these places."""
        return cell_centres(frame, *np.floor(self.in_pixels(frame)))

    def in_space_km(self) -> np.ndarray:
        """(places, 3)"""
        if not is_on_earth(self.crs):
            km_per_unit = metres_per_map_unit(self.crs) / 1000
            return np.column_stack([self.x, self.y, np.zeros(len(self.x))]) * km_per_unit
        there = self.to(LON_LAT)
        return positions_km(there.x, there.y)

    def on_plane_km(self) -> np.ndarray:
        """East and north, (places, 2), on a map that keeps distances from their middle."""
        return Plane.around(self).km(self)


@dataclass(frozen=True)
class Plane:
    """The flat map on which a model measures distances: azimuthal equidistant, around `x` and `y`.

    Those are degrees. For samples that are not placed on the Earth, they are metres.
    """

    is_on_earth: bool
    x: float
    y: float

    @classmethod
    def around(cls, places: Places) -> "Plane":
        if not is_on_earth(places.crs):
            return cls(False, *(1000 * places.in_space_km()[:, :2].mean(axis=0)).tolist())
        return cls(True, *map(float, lon_lat(places.in_space_km().mean(axis=0))))

    def km(self, places: Places) -> np.ndarray:
        """East and north, (places, 2)."""
        if not self.is_on_earth:
            unit = 1 if is_on_earth(places.crs) else metres_per_map_unit(places.crs)
            return (np.column_stack([places.x, places.y]) * unit - [self.x, self.y]) / 1000
        if not is_on_earth(places.crs):
            raise InputError(
                tr(
                    "The model uses position, but the rasters have no CRS that places them on the "
                    "Earth. Assign their projection."
                )
            )
        there = places.to(LON_LAT)
        found = np.column_stack(self._projection(there.x, there.y)) / 1000
        # What cannot be projected lies at the far side of the Earth.
        return np.where(np.isfinite(found), found, np.pi * EARTH_RADIUS_KM)

    def places(self, plane_km: np.ndarray) -> Places:
        """The inverse of `km`: in longitude and latitude, or else in metres without a CRS."""
        east, north = 1000 * plane_km.T
        if not self.is_on_earth:
            return Places(east + self.x, north + self.y, "")
        return Places(*self._projection(east, north, inverse=True), LON_LAT)

    def cells_km(self, grid: Frame, rows: slice, columns: slice) -> np.ndarray:
        """East and north of a block's cells, (2, rows, columns).

        Projecting every cell would be slow, so most are interpolated.
        """
        # Slow to import, and every reader of rasters imports this module.
        from scipy.interpolate import make_interp_spline

        step, axes = _CELLS_BETWEEN_KNOTS, ((rows, grid.rows), (columns, grid.columns))
        knots = [
            np.unique(
                np.arange(span.start // step * step, span.stop + step, step).clip(max=size - 1)
            )
            for span, size in axes
        ]
        centres = cell_centres(grid, *(axis.ravel() for axis in np.meshgrid(*knots, indexing="ij")))
        found = self.km(centres).T.reshape(2, len(knots[0]), len(knots[1]))
        for axis, (span, _) in enumerate(axes):
            if len(knots[axis]) > 1:
                line = make_interp_spline(knots[axis], found, k=1, axis=axis + 1)
                found = line(np.arange(span.start, span.stop))
        return found

    @property
    def _projection(self) -> Proj:
        return Proj(proj="aeqd", lon_0=self.x, lat_0=self.y, R=1000 * EARTH_RADIUS_KM)


def cell_centres(frame: Frame, rows: np.ndarray, columns: np.ndarray) -> Places:
    return Places(*frame.locate(columns + 0.5, rows + 0.5), frame.crs)


@lru_cache(maxsize=32)
def _is_geographic(crs: str) -> bool:
    return CRS(crs).is_geographic


@lru_cache(maxsize=32)
def _transformer(source: str, target: str) -> Transformer:
    try:
        return Transformer.from_crs(source, target, always_xy=True)
    except ProjError as error:
        raise InputError(
            tr(
                "Coordinates cannot be converted from {source} to {target}. Assign each layer a "
                "CRS that is tied to the Earth.",
                source=CRS(source).name,
                target=CRS(target).name,
            )
        ) from error
