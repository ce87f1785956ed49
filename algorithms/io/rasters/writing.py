"""Writes every raster that Shelf Sea makes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol
from xml.etree.ElementTree import Element, ElementTree, SubElement  # nosec B405

import numpy as np
import rasterio
from numpy.typing import DTypeLike
from rasterio._err import CPLE_BaseError
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.windows import Window

from ...grids.frame import Frame
from ...legend import MapClass
from ..staging import unwritten

_LARGEST_SIDE_WITHOUT_OVERVIEWS = 2048
_SMALLEST_OVERVIEW_SIDE = 256
_MOST_FLOATS_FOR_LZW = 1_000_000


class WriteBlock(Protocol):
    def __call__(self, values: np.ndarray, row: int, column: int, first_band: int = 1) -> None:
        """Takes values, (bands, rows, columns), and the place of their upper left pixel."""


@contextmanager
def raster_writer(
    path: Path,
    frame: Frame,
    band_names: Sequence[str],
    dtype: DTypeLike = np.float32,
    unit: str | Sequence[str] = "",
    classes: Sequence[MapClass] = (),
    nodata: float | None = None,
    tags: Sequence[Mapping[str, str]] = (),
) -> Iterator[WriteBlock]:
    """Create a GeoTIFF, to be written block by block.

    `unit` is that of all bands, or of each. Nodata is NaN for floats and 0 for whole numbers,
    unless it is given. `tags` holds the attributes of each band.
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
        compress=_compression(is_float, frame),
        num_threads="all_cpus",
        sparse_ok=True,  # Tiles of nodata take no time and no room.
    ) as dataset:
        dataset.descriptions = tuple(band_names)
        dataset.units = (unit,) * len(band_names) if isinstance(unit, str) else tuple(unit)
        for number, attributes in enumerate(tags, 1):
            dataset.update_tags(number, **attributes)
        if classes and len(band_names) == 1:
            dataset.write_colormap(1, {c.code: tuple(bytes.fromhex(c.colour[1:])) for c in classes})

        written = 0

        def write(values: np.ndarray, row: int, column: int, first_band: int = 1) -> None:
            nonlocal written
            written += values.size
            window = Window(column, row, values.shape[2], values.shape[1])
            bands = list(range(first_band, first_band + len(values)))
            try:
                dataset.write(values.astype(dtype, copy=False), bands, window=window)
            except RasterioError as error:  # Else an input that is open would take the blame.
                raise unwritten(Path(path).name, error.__cause__ or error) from error

        yield write
        # Overviews of a mostly empty raster would take longer than all the rest.
        is_mostly_empty = 4 * written < len(band_names) * frame.rows * frame.columns
        if max(frame.shape) > _LARGEST_SIDE_WITHOUT_OVERVIEWS and not is_mostly_empty:
            _add_overviews(dataset)
    if classes:
        _write_class_names(path, len(band_names), classes)


def write_raster(
    path: Path,
    frame: Frame,
    bands: Mapping[str, np.ndarray],
    unit: str | Sequence[str] = "",
    classes: Sequence[MapClass] = (),
    nodata: float | None = None,
) -> None:
    """Write named images as one GeoTIFF. Floats are stored as float32."""
    dtype = np.result_type(*{image.dtype for image in bands.values()})
    stored = np.float32 if np.issubdtype(dtype, np.floating) else dtype
    with raster_writer(path, frame, list(bands), stored, unit, classes, nodata) as write:
        for row in range(0, frame.rows, 256):
            write(np.stack([image[row : row + 256] for image in bands.values()]), row, 0)


def _compression(is_float: bool, frame: Frame) -> str:
    """A compression that every GIS reads. Some QGIS builds lack ZSTD, and DEFLATE can crash.

    LZW is slow on floats and gains nothing, except on the padding of a small map's tiles.
    """
    return "packbits" if is_float and frame.rows * frame.columns > _MOST_FLOATS_FOR_LZW else "lzw"


def _add_overviews(dataset: rasterio.io.DatasetWriter) -> None:
    """From a quarter of the size, since a level at half would make the file a quarter larger."""
    halvings = (max(dataset.shape) // _SMALLEST_OVERVIEW_SIDE).bit_length()
    try:
        # Not a mean, which would be wrong for classes and for directions.
        dataset.build_overviews([2**level for level in range(2, halvings)], Resampling.nearest)
    except (RasterioError, CPLE_BaseError) as error:
        raise unwritten(Path(dataset.name).name, error) from error


def _write_class_names(path: Path, bands: int, classes: Sequence[MapClass]) -> None:
    """A GeoTIFF has no place for class names; GDAL reads them from a file beside it."""
    labels = {entry.code: entry.label for entry in classes}
    root = Element("PAMDataset")
    for band in range(1, bands + 1):
        names = SubElement(SubElement(root, "PAMRasterBand", band=str(band)), "CategoryNames")
        for code in range(max(labels) + 1):
            SubElement(names, "Category").text = labels.get(code, "")
    ElementTree(root).write(f"{path}.aux.xml", encoding="utf-8")
