"""The series in one raster file, whose bands are its steps."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from ...grids.frame import Frame
from ...timeaxis import TimeAxis
from ..rasters import frame_of, open_raster, read_bands, require_place_on_earth
from .layout import from_frame
from .piece import Layout, NotACube, Piece, ReadBox

_DATE = re.compile(
    r"(?<!\d)([12]\d{3})([-_./]?)(0[1-9]|1[0-2])"
    r"(?:\2([0-3]\d)(?:[T ]([0-2]\d):?([0-5]\d)(?::?\d\d)?)?)?(?!\d)"
)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_TRAILING_NUMBER = re.compile(r"\d+$")


def scan_raster(
    path: str, crs: str, layouts: dict[Frame, Layout]
) -> dict[str, Piece | NotACube | None]:
    """The variable is the file's name, less any date, so that a series of files joins.

    Dates come from the bands' descriptions, or for a single band from the file's name. Single
    bands without dates are ordered by the number that ends their name.
    """
    with open_raster(path) as dataset:
        frame, descriptions, unit = frame_of(dataset), dataset.descriptions, dataset.units[0]
    frame = replace(frame, crs=crs or frame.crs)
    require_place_on_earth(path, frame.crs)
    stem = Path(path).stem
    name = _YEAR.sub("", _DATE.sub("", stem))
    if len(descriptions) == 1 and name == stem:
        name = _TRAILING_NUMBER.sub("", name)
    name = name.strip("-_. ") or "raster"
    try:
        if frame not in layouts:
            layouts[frame] = from_frame(frame)
    except NotACube as reason:
        return {name: reason}
    found = [_date(text or "") for text in descriptions]
    dates = [date for date in ([_date(stem)] if found == [None] else found) if date]
    time = TimeAxis.from_dates(dates) if len(dates) == len(found) else TimeAxis.undated(len(found))
    attributes = {"units": unit or ""}
    return {
        name: Piece(path, name, layouts[frame], time, partial(_reader, path), attributes=attributes)
    }


def _date(text: str) -> datetime | None:
    if not (match := _DATE.search(text)):
        return None
    year, _, month, day, hour, minute = match.groups()
    try:
        return datetime(int(year), int(month), int(day or 15), int(hour or 0), int(minute or 0))
    except ValueError:
        return None


@contextmanager
def _reader(path: str) -> Iterator[ReadBox]:
    with open_raster(path) as dataset:

        def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
            bands = range(steps.start + 1, steps.stop + 1)
            return read_bands(dataset, bands, Window.from_slices(*box))[:, None]

        yield read
