"""Opens rasters and reads their values."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from pyproj import CRS, Transformer
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ...errors import InputError
from ...grids.frame import LON_LAT, Frame
from ...translation import tr

_LOW_FILL_VALUES = (-9999, -32767, -32768, -99999, -999999)


@contextmanager
def open_raster(path: str | Path) -> Iterator[rasterio.DatasetReader]:
    """Open for reading. A failure, also of a later read, becomes a message that names the file."""
    with blaming(path):
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = rasterio.open(path)
        with dataset:
            yield dataset


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Turn a failure of GDAL into a message that names this file."""
    try:
        yield
    except (RasterioError, UnicodeDecodeError) as error:
        raise InputError(
            tr(
                "{path} cannot be read as a raster: it is another kind of file, cut off or "
                "damaged. GDAL says: {reason}",
                path=path,
                reason=error.__cause__ or error,
            )
        ) from error


def frame_of(dataset: rasterio.DatasetReader) -> Frame:
    return Frame(dataset.transform, dataset.crs.to_wkt() if dataset.crs else "", *dataset.shape)


def read_bands(
    dataset: rasterio.DatasetReader, bands: Sequence[int], window: Window | None = None
) -> np.ndarray:
    """Bands, numbered from 1, as float32 with scale and offset applied and NaN for nodata."""
    stored = dataset.read(list(bands), window=window, masked=True)
    with np.errstate(over="ignore"):
        values = stored.astype(np.float32).filled(np.nan)
    for layer, band in zip(values, bands, strict=True):
        scale, offset = dataset.scales[band - 1], dataset.offsets[band - 1]
        if (scale, offset) != (1, 0):
            layer[:] = layer * np.float64(scale) + offset
    return blank_fill_values(values)


def require_place_on_earth(path: str, crs: str) -> None:
    """A local CRS, which some programs write where they know none, is as good as none."""
    if not crs or CRS(crs).is_engineering:
        raise InputError(
            tr(
                "{path} has no coordinate reference system that places it on the Earth. Give it "
                "one with Raster > Projections > Assign Projection.",
                path=path,
            )
        )


def values_at(
    path: str, crs: str, lon: np.ndarray, lat: np.ndarray, bands: Sequence[int] = (1,)
) -> np.ndarray:
    """(bands, places) at places given in degrees; NaN off the raster."""
    require_place_on_earth(path, crs)
    x, y = Transformer.from_crs(LON_LAT, crs, always_xy=True).transform(lon, lat)
    values = np.full((len(bands), len(lon)), np.nan, np.float32)
    with open_raster(path) as dataset, np.errstate(invalid="ignore"):
        if CRS(crs).is_geographic:
            x = dataset.bounds.left + (x - dataset.bounds.left) % 360
        a, b, c, d, e, f = (~dataset.transform)[:6]
        column, row = np.floor(a * x + b * y + c), np.floor(d * x + e * y + f)
        inside = (column >= 0) & (column < dataset.width) & (row >= 0) & (row < dataset.height)
        # Tile by tile, since a bathymetry may be far larger than memory.
        tile = np.where(inside, row // 1024 * dataset.width + column // 1024, -1)
        for number in np.unique(tile[inside]):
            rows, columns = row[tile == number].astype(int), column[tile == number].astype(int)
            window = Window.from_slices(*((i.min(), i.max() + 1) for i in (rows, columns)))
            block = read_bands(dataset, bands, window)
            values[:, tile == number] = block[:, rows - rows.min(), columns - columns.min()]
    return values


def blank_fill_values(values: np.ndarray) -> np.ndarray:
    """Set to NaN, in place, the fill values that files forget to declare, such as -3.4e38."""
    if values.size:
        lowest = np.fmin.reduce(values, None)
        if max(np.fmax.reduce(values, None), -lowest) >= 1e19:
            values[np.abs(values) >= 1e19] = np.nan
            lowest = np.fmin.reduce(values, None)
        if lowest in _LOW_FILL_VALUES:
            values[values == lowest] = np.nan
    return values
