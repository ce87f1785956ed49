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


@dataclass(frozen=True, eq=False)
class Places:
    """Without a `crs`, coordinates are those of whatever raster they meet, and count as metres."""

    x: np.ndarray
    y: np.ndarray
    crs: str

    def chosen(self, index: np.ndarray) -> "Places":
        return Places(self.x[index], self.y[index], self.crs)

    def on_earth(self) -> "Places":
        """With NaN for those that cannot be, such as a latitude of -99."""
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
        a, b, c, d, e, f = (~frame.transform)[:6]
        # Rounded, so that a cell's centre comes back as exactly that.
        columns, rows = np.round([a * x + b * there.y + c, d * x + e * there.y + f], 5)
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
        positions = self.in_space_km()
        if not is_on_earth(self.crs):
            return positions[:, :2]
        lon, lat = map(float, lon_lat(positions.mean(axis=0)))
        plane = Proj(proj="aeqd", lon_0=lon, lat_0=lat, R=1000 * EARTH_RADIUS_KM)
        return np.column_stack(plane(*lon_lat(positions))) / 1000


def cell_centres(frame: Frame, rows: np.ndarray, columns: np.ndarray) -> Places:
    return Places(*frame.locate(columns + 0.5, rows + 0.5), frame.crs)


def cell_areas_km2(frame: Frame, rows: np.ndarray, column: int | None = None) -> np.ndarray:
    """The ground area of a cell in each of `rows`; by default in the middle column."""
    columns = np.full(len(rows), frame.columns // 2 if column is None else column)
    north, south, west, east = (
        cell_centres(frame, rows + down, columns + across).in_space_km()
        for down, across in ((-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5))
    )
    return np.linalg.norm(np.cross(north - south, east - west), axis=1)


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
