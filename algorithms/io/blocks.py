"""Opens raster files as bands that are read a block at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import rasterio
from rasterio.windows import Window

from ..errors import InputError
from ..grids.blocks import Band, Block
from ..translation import tr
from .rasters import blaming, frame_of, open_raster, read_bands


@contextmanager
def open_bands(source: str, name: str, crs: str = "") -> Iterator[list[tuple[str, Band]]]:
    """Every band with its description. `crs`, if given, replaces the file's."""
    with open_raster(source) as dataset:
        frame = frame_of(dataset)
        frame = replace(frame, crs=crs or frame.crs)
        yield [
            (description or "", Band(name, frame, partial(_read, dataset, number)))
            for number, description in zip(dataset.indexes, dataset.descriptions, strict=True)
        ]


@contextmanager
def open_band(source: str, name: str, crs: str = "", number: int = 1) -> Iterator[Band]:
    with open_bands(source, name, crs) as bands:
        yield numbered_band(bands, number, name)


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


def _read(dataset: rasterio.DatasetReader, number: int, block: Block) -> np.ndarray:
    # Named here, since with several files open the innermost would take the blame.
    with blaming(dataset.name):
        return read_bands(dataset, [number], Window.from_slices(*block))[0]
