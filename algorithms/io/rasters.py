"""Opens rasters, and writes every raster that Shelf Sea makes."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol
from xml.etree.ElementTree import Element, ElementTree, SubElement  # nosec B405

import numpy as np
import rasterio
from numpy.typing import DTypeLike
from pyproj import CRS, Transformer
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ..errors import InputError
from ..grids.frame import LON_LAT, Frame
from ..legend import MapClass
from ..translation import tr
from .staging import unwritten

_LOW_FILL_VALUES = (-9999, -32767, -32768, -99999, -999999)


class WriteBlock(Protocol):
    def __call__(self, values: np.ndarray, row: int, column: int, first_band: int = 1) -> None:
        """Takes values, (bands, rows, columns), and the place of their upper left pixel."""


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


@contextmanager
def raster_writer(
    path: Path,
    frame: Frame,
    band_names: Sequence[str],
    dtype: DTypeLike = np.float32,
    unit: str | Sequence[str] = "",
    classes: Sequence[MapClass] = (),
    nodata: float | None = None,
) -> Iterator[WriteBlock]:
    """Create a GeoTIFF, to be written block by block.

    `unit` is that of all bands, or of each. Nodata is NaN for floats and 0 for whole numbers,
    unless it is given.
    """
    is_float = np.issubdtype(dtype, np.floating)
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        height=frame.rows,
        width=frame.columns,
        count=len(band_names),
        dtype=dtype,
        crs=frame.crs or None,
        transform=frame.transform,
        nodata=(np.nan if is_float else 0) if nodata is None else nodata,
        tiled=True,
        interleave="band",
        photometric="palette" if classes and len(band_names) == 1 else "minisblack",
        bigtiff="if_safer",
        # Not DEFLATE: that aborts the process if pandas was imported before GDAL.
        compress="zstd",
        zstd_level=1,
        num_threads="all_cpus",
    ) as dataset:
        dataset.descriptions = tuple(band_names)
        dataset.units = (unit,) * len(band_names) if isinstance(unit, str) else tuple(unit)
        if classes and len(band_names) == 1:
            dataset.write_colormap(1, {c.code: tuple(bytes.fromhex(c.colour[1:])) for c in classes})

        def write(values: np.ndarray, row: int, column: int, first_band: int = 1) -> None:
            window = Window(column, row, values.shape[2], values.shape[1])
            bands = list(range(first_band, first_band + len(values)))
            try:
                dataset.write(values.astype(dtype, copy=False), bands, window=window)
            except RasterioError as error:  # Else an input that is open would take the blame.
                raise unwritten(Path(path).name, error.__cause__ or error) from error

        yield write
    if classes:
        _write_class_names(path, len(band_names), classes)


def write_raster(
    path: Path,
    frame: Frame,
    bands: Mapping[str, np.ndarray],
    unit: str = "",
    classes: Sequence[MapClass] = (),
    nodata: float | None = None,
) -> None:
    """Write named images as one GeoTIFF. Floats are stored as float32."""
    dtype = np.result_type(*{image.dtype for image in bands.values()})
    stored = np.float32 if np.issubdtype(dtype, np.floating) else dtype
    with raster_writer(path, frame, list(bands), stored, unit, classes, nodata) as write:
        for row in range(0, frame.rows, 256):
            write(np.stack([image[row : row + 256] for image in bands.values()]), row, 0)


def _write_class_names(path: Path, bands: int, classes: Sequence[MapClass]) -> None:
    """A GeoTIFF has no place for class names; GDAL reads them from a file beside it."""
    labels = {entry.code: entry.label for entry in classes}
    root = Element("PAMDataset")
    for band in range(1, bands + 1):
        names = SubElement(SubElement(root, "PAMRasterBand", band=str(band)), "CategoryNames")
        for code in range(max(labels) + 1):
            SubElement(names, "Category").text = labels.get(code, "")
    ElementTree(root).write(f"{path}.aux.xml", encoding="utf-8")
