"""The grid on which two rasters meet."""

from dataclasses import replace
from math import prod

import numpy as np
from pyproj import CRS, Transformer

from ..errors import InputError
from ..progress import SILENT, Progress
from ..translation import tr
from .blocks import Band, cut
from .frame import Frame
from .spacing import ground_spacing, is_on_earth


def shared_frame(
    first: Band, second: Band, chosen: int | None = None, progress: Progress = SILENT
) -> Frame:
    """The cells of band `chosen` (0 or 1), or of the finer, cut down to the other's extent."""
    bands = [first, second]
    crs = first.frame.crs or second.frame.crs
    for band in bands:
        if crs and not band.frame.crs:
            progress.warn(tr("{name} has no CRS, so the other's is assumed.", name=band.name))
    frames = [replace(band.frame, crs=band.frame.crs or crs) for band in bands]
    if frames[0] == frames[1]:
        return frames[0]
    is_one_crs = not crs or CRS(frames[0].crs) == CRS(frames[1].crs)
    if not (is_one_crs or all(is_on_earth(frame.crs) for frame in frames)):
        raise no_overlap(first.name, second.name)
    cell_areas = [
        abs(frame.transform.determinant)
        if is_one_crs
        else ground_spacing(frame, band.name).typical_area_km2
        for frame, band in zip(frames, bands, strict=True)
    ]
    if chosen is None:
        chosen = int(cell_areas[1] < cell_areas[0])
    frame, other = frames[chosen], frames[1 - chosen]
    progress.inform(tr("The maps are compared on the cells of {name}.", name=bands[chosen].name))

    box = other.bounds
    if not is_one_crs:
        # A larger map would cut off little, and its outline may not fit this projection.
        if cell_areas[1 - chosen] * prod(other.shape) > cell_areas[chosen] * prod(frame.shape):
            return frame
        box = Transformer.from_crs(other.crs, frame.crs, always_xy=True).transform_bounds(*box)
    west, south, east, north = box
    is_turned = crs and CRS(frame.crs).is_geographic and max(east, frame.bounds[2]) > 180
    if is_turned or east < west or not np.isfinite(box).all():
        return frame
    columns, rows = frame.in_pixels(
        np.array([west, east] * 2), np.array([south, south, north, north])
    )
    down, across = (
        slice(max(int(np.floor(side.min())), 0), min(int(np.ceil(side.max())), length))
        for side, length in zip((rows, columns), frame.shape, strict=True)
    )
    if down.start >= down.stop or across.start >= across.stop:
        raise no_overlap(first.name, second.name)
    return cut(frame, (down, across))


def no_overlap(first: str, second: str) -> InputError:
    return InputError(
        tr(
            "{first} and {second} have values in no common cell. Check their CRS and extent.",
            first=first,
            second=second,
        )
    )
