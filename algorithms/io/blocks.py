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
from ..translation import tr
from .rasters import blaming, frame_of, open_raster, read_bands


@contextmanager
def open_bands(source: str, name: str, crs: str = "") -> Iterator[list[tuple[str, Band]]]:
    """Every band with its description. `crs`, if given, replaces the file's."""
    with open_raster(source) as dataset:
        frame = frame_of(dataset)
        frame = replace(frame, crs=crs or frame.crs)
        yield [
            (description or "", Band(name, frame, partial(_read, dataset, source, number)))
            for number, description in zip(dataset.indexes, dataset.descriptions, strict=True)
        ]


@contextmanager
def open_band(source: str, name: str, crs: str = "", number: int = 1) -> Iterator[Band]:
    with open_bands(source, name, crs) as bands:
        yield numbered_band(bands, number, name)


@contextmanager
def open_classes(source: str, name: str, crs: str, frame: Frame) -> Iterator[Band]:
    """The first band on another frame, each cell taking the value under its centre.

    Where one of the two has no CRS, it is taken to be the other's.
    """
    with open_raster(source) as dataset, ExitStack() as stack:
        own = frame_of(dataset)
        crs = crs or own.crs or frame.crs
        view = dataset
        if replace(own, crs=crs) != frame:
            warped = WarpedVRT(
                dataset,
                src_crs=crs or LON_LAT,
                crs=frame.crs or crs or LON_LAT,
                transform=frame.transform,
                height=frame.rows,
                width=frame.columns,
                dtype="float32",
                nodata=np.nan,
                tolerance=0.001,
            )
            view = stack.enter_context(warped)
        yield Band(name, frame, partial(_read, view, source, 1))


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


def _read(dataset: rasterio.DatasetReader, source: str, number: int, block: Block) -> np.ndarray:
    # Named here, since with several files open the innermost would take the blame.
    with blaming(source):
        return read_bands(dataset, [number], Window.from_slices(*block))[0]
