"""Opens raster files as bands that are read a block at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import rasterio
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from ..errors import InputError
from ..grids.blocks import Band, Block
from ..grids.frame import LON_LAT, Frame
from ..missing import MissingCodes
from ..progress import SILENT, Progress
from ..sediment.places import Places
from ..translation import tr
from .rasters import Raster, blaming, frame_of, open_raster, read_bands, require_place_on_earth
from .rasters.reading import attributes_of, missing_codes
from .rasters.sampling import SampledBand, Sampler


@contextmanager
def open_bands(
    source: str, name: str, crs: str = "", progress: Progress = SILENT
) -> Iterator[list[tuple[str, Band]]]:
    """Every band with its description. `crs`, if given, replaces the file's."""
    with open_raster(source) as dataset:
        frame, bands = frame_of(dataset, crs), []
        for number, description in enumerate(dataset.descriptions, 1):
            label = f"{name}: {description}" if description else name
            codes = missing_codes(dataset, number, label, progress=progress)
            read = partial(_read, dataset, source, number, codes)
            band = Band(name, frame, read, attributes_of(dataset, number, crs))
            bands.append((description or "", band))
        yield bands


@contextmanager
def open_band(
    source: str, name: str, crs: str = "", number: int = 1, progress: Progress = SILENT
) -> Iterator[Band]:
    with open_bands(source, name, crs, progress) as bands:
        yield numbered_band(bands, number, name)


@contextmanager
def open_classes(
    source: str, name: str, crs: str, frame: Frame, progress: Progress = SILENT, number: int = 1
) -> Iterator[Band]:
    """A band on another frame, each cell taking the value under its centre.

    Where one of the two has no CRS, it is taken to be the other's.
    """
    with open_raster(source) as dataset, ExitStack() as stack:
        own = frame_of(dataset, crs)
        crs = own.crs or frame.crs
        view = dataset
        if replace(own, crs=crs) != frame:
            warped = WarpedVRT(
                dataset,
                src_crs=crs or LON_LAT,
                src_transform=own.transform,
                crs=frame.crs or crs or LON_LAT,
                transform=frame.transform,
                height=frame.rows,
                width=frame.columns,
                dtype="float32",
                nodata=np.nan,
                tolerance=0.001,
            )
            view = stack.enter_context(warped)
        codes = missing_codes(dataset, number, name, holds_classes=True, progress=progress)
        yield Band(
            name, frame, partial(_read, view, source, number, codes), attributes_of(dataset, number)
        )


def band_at_points(
    raster: Raster, lon: np.ndarray, lat: np.ndarray, progress: Progress = SILENT
) -> Band:
    """The first band's values under points given in degrees, as a band of one row."""
    with open_raster(raster.source) as dataset:
        frame = frame_of(dataset, raster.crs)
        require_place_on_earth(raster.source, frame.crs)
        first = SampledBand(1, codes=missing_codes(dataset, 1, raster.name, progress=progress))
        values = Sampler(frame, Places(lon, lat, LON_LAT)).read(dataset, [first], progress)
        band = Band.of(values, replace(frame, rows=1, columns=len(lon)), raster.name)
        return replace(band, attributes=attributes_of(dataset, 1, raster.crs))


def numbered_band(bands: list[tuple[str, Band]], number: int, name: str) -> Band:
    if not 1 <= number <= len(bands):
        raise InputError(
            tr(
                "{name} has no band {number}: it has {count}. Choose another band.",
                name=name,
                number=number,
                count=len(bands),
            )
        )
    return bands[number - 1][1]


def _read(
    dataset: rasterio.DatasetReader, source: str, number: int, codes: MissingCodes, block: Block
) -> np.ndarray:
    # Named here, since with several files open the innermost would take the blame.
    with blaming(source):
        return codes.blank(read_bands(dataset, [number], Window.from_slices(*block))[0])
