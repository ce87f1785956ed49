"""Rasters of any size, taken a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from affine import Affine

from .frame import Frame

Block = tuple[slice, slice]
"""Rows and columns."""


@dataclass(frozen=True)
class BandAttributes:
    """What a file declares of a band's values."""

    names: tuple[str, ...] = ()
    """Its description, its NetCDF variable and its long name, as far as it has them."""
    units: str = ""
    standard_name: str = ""
    positive: str = ""
    crs_positive: str = ""
    """The direction of the vertical CRS, "up" or "down", if there is one."""
    crs_metres_per_unit: float | None = None
    file_name: str = ""


@dataclass(frozen=True)
class Band:
    """One band. `read` gives a block as new floats, NaN for nodata, and is for one thread only."""

    name: str
    frame: Frame
    read: Callable[[Block], np.ndarray]
    attributes: BandAttributes = field(default_factory=BandAttributes)
    may_have_data: Callable[[Block], bool] = lambda _: True
    """False for a block that is known to be all nodata, and so need not be read."""

    @classmethod
    def of(cls, values: np.ndarray, frame: Frame, name: str = "") -> "Band":
        """A band that is already in memory."""
        return cls(name, frame, lambda block: values[block].astype(np.float32))


def blocks(frame: Frame, size: int = 1024) -> list[Block]:
    """Squares that cover the frame. A multiple of 256 fills whole tiles of a written GeoTIFF."""
    return squares((slice(0, frame.rows), slice(0, frame.columns)), size)


def squares(block: Block, size: int) -> list[Block]:
    rows, columns = (
        [slice(start, min(start + size, side.stop)) for start in range(side.start, side.stop, size)]
        for side in block
    )
    return list(product(rows, columns))


def cut(frame: Frame, block: Block) -> Frame:
    """The frame of a block."""
    rows, columns = block
    a, b, _, d, e, _ = frame.transform[:6]
    x, y = frame.locate(np.array(columns.start), np.array(rows.start))
    shape = rows.stop - rows.start, columns.stop - columns.start
    return Frame(Affine(a, b, float(x), d, e, float(y)), frame.crs, *shape)


def widened(block: Block, frame: Frame, rows: int, columns: int) -> Block:
    """With a margin on every side, as far as the frame goes."""
    return (
        slice(max(block[0].start - rows, 0), min(block[0].stop + rows, frame.rows)),
        slice(max(block[1].start - columns, 0), min(block[1].stop + columns, frame.columns)),
    )


def within(block: Block, outer: Block) -> Block:
    """The same cells, counted from the corner of `outer`."""
    top, left = outer[0].start, outer[1].start
    rows, columns = block
    return slice(rows.start - top, rows.stop - top), slice(
        columns.start - left, columns.stop - left
    )


class Overview:
    """Every nth cell of a raster that passes by in blocks: enough for a style or a figure."""

    def __init__(self, frame: Frame, most_across: int = 1000) -> None:
        self._step = -(-max(frame.shape) // most_across)
        shape = tuple(-(-length // self._step) for length in frame.shape)
        self.image = np.full(shape, np.nan, np.float32)
        self.frame = frame.rescaled(self._step, shape)

    def add(self, block: Block, values: np.ndarray) -> None:
        step = self._step
        rows, columns = (slice(-(-side.start // step), -(-side.stop // step)) for side in block)
        self.image[rows, columns] = values[
            -block[0].start % step :: step, -block[1].start % step :: step
        ]
