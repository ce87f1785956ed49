"""A raster's values at points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import rasterio
from rasterio.windows import Window

from ...grids.frame import LON_LAT, Frame
from ...missing import MissingCodes
from ...progress import SILENT, Progress
from ...sediment.places import Places
from .reading import frame_of, open_raster, read_bands, require_place_on_earth

_CHUNK_SIDE = 512
_BANDS_AT_ONCE = 16


@dataclass(frozen=True)
class SampledBand:
    """A band, numbered from 1, and how it is read. Our own outputs need no `codes`."""

    number: int
    is_interpolated: bool = False
    codes: MissingCodes | None = None


@dataclass(frozen=True, eq=False)
class _Chunk:
    """Points near each other, with their positions in cells from the corner of `window`."""

    points: np.ndarray
    window: Window
    rows: np.ndarray
    columns: np.ndarray

    def nearest(self, image: np.ndarray) -> np.ndarray:
        return image[self.rows.astype(int), self.columns.astype(int)]

    def bilinear(self, image: np.ndarray) -> np.ndarray:
        under = self.nearest(image)
        top, down = np.divmod(self.rows + 0.5, 1)
        left, across = np.divmod(self.columns + 0.5, 1)
        if not (down.any() or across.any()):
            return under
        image = np.pad(image, 1, constant_values=np.nan)
        width = image.shape[1]
        corner = (top * width + left).astype(int)
        total, weight = np.zeros((2, len(under)))
        for step, share in (
            (0, (1 - down) * (1 - across)),
            (1, (1 - down) * across),
            (width, down * (1 - across)),
            (width + 1, down * across),
        ):
            neighbour = image.take(corner + step)
            is_known = ~np.isnan(neighbour)
            total += np.where(is_known, share * neighbour, 0)
            weight += share * is_known
        return total / np.where(np.isnan(under), np.nan, weight)


class Sampler:
    """Reads rasters that share a frame at the same points.

    It reads small windows, so that scattered points never need a whole raster in memory.
    """

    def __init__(self, frame: Frame, places: Places) -> None:
        rows, columns = places.in_pixels(frame)
        inside = np.flatnonzero(~np.isnan(rows))
        down, across = (axis[inside].astype(int) // _CHUNK_SIDE for axis in (rows, columns))
        keys = down * frame.columns + across
        order = np.argsort(keys, kind="stable")
        groups = np.split(inside[order], np.flatnonzero(np.diff(keys[order])) + 1)
        self._count = len(rows)
        self._chunks = []
        for chosen in filter(len, groups):
            (top, bottom), (left, right) = (
                (max(int(axis[chosen].min()) - 1, 0), min(int(axis[chosen].max()) + 2, size))
                for axis, size in ((rows, frame.rows), (columns, frame.columns))
            )
            window = Window(left, top, right - left, bottom - top)
            self._chunks.append(_Chunk(chosen, window, rows[chosen] - top, columns[chosen] - left))

    def read(
        self,
        dataset: rasterio.DatasetReader,
        bands: Sequence[SampledBand],
        progress: Progress = SILENT,
    ) -> np.ndarray:
        """(bands, points), as float32. A point has a value if the cell under it has one.

        An interpolated value is bilinear among those of the four nearest cells that have a value.
        """
        values = np.full((len(bands), self._count), np.nan, np.float32)
        for chunk in self._chunks:
            for first in range(0, len(bands), _BANDS_AT_ONCE):
                progress.check()
                batch = bands[first : first + _BANDS_AT_ONCE]
                images = read_bands(dataset, [band.number for band in batch], chunk.window)
                for found, band, image in zip(values[first:], batch, images, strict=False):
                    if band.codes:
                        band.codes.blank(image)
                    pick = chunk.bilinear if band.is_interpolated else chunk.nearest
                    found[chunk.points] = pick(image)
        return values


def values_at(
    path: str, crs: str, lon: np.ndarray, lat: np.ndarray, bands: Sequence[int] = (1,)
) -> np.ndarray:
    """(bands, points) of one of our own maps, from the cells under points given in degrees."""
    with open_raster(path) as dataset:
        frame = frame_of(dataset, crs)
        require_place_on_earth(path, frame.crs)
        sampler = Sampler(frame, Places(lon, lat, LON_LAT))
        return sampler.read(dataset, [SampledBand(number) for number in bands])
