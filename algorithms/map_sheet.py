"""What a printed map shows, whichever program draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyproj import CRS

from .errors import InputError
from .grids.blocks import Band, Overview, blocks
from .grids.frame import LON_LAT, Frame
from .grids.spacing import cell_size, is_on_earth
from .legend import MapClass, are_codes, legend_for
from .progress import Progress
from .raster import Raster
from .sediment.places import Places
from .translation import tr

MOST_CLASSES = 32

_MOST_UNNAMED_CLASSES = 12
_MERCATOR_LIMIT, _WIDEST_CHART = 80, 170
_MARGIN = 0.02

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Panel:
    """One band of a raster. It has `classes`, or else is drawn with a ramp of colours."""

    raster: Raster
    band: int
    heading: str
    overview: Overview
    classes: Sequence[MapClass] = ()
    is_error: bool = False
    """High values are bad, as in the width of an interval."""


@dataclass(frozen=True)
class View:
    """The CRS to draw in, with the map's extent in it, and a sentence that names it."""

    crs: str
    bounds: Bounds
    description: str
    is_in_degrees: bool = False


@dataclass(frozen=True, eq=False)
class MapSheet:
    """`score` and `notes` are plain text, and may be empty."""

    title: str
    main: Panel
    inset: Panel | None
    view: View
    samples: Places | None
    score: str
    notes: str


def read_panel(raster: Raster, band: Band, number: int, heading: str, progress: Progress) -> Panel:
    """A band has classes if they are named, or if it holds only a few whole numbers."""
    overview, found = Overview(band.frame), np.empty(0, np.float32)
    for block, _ in progress.each(blocks(band.frame)):
        overview.add(block, values := band.read(block))
        if len(found) <= MOST_CLASSES:
            found = np.union1d(found, values[~np.isnan(values)])
    if np.isnan(overview.image).all():
        raise InputError(tr("{name} has no values to draw. Choose another map.", name=raster.name))
    legend = raster.legend if number == 1 else ()
    if not are_codes(found) or (len(found) > _MOST_UNNAMED_CLASSES and not legend):
        return Panel(raster, number, heading, overview)
    if len(found) > MOST_CLASSES:
        raise InputError(
            tr(
                "{name} has more than the {most} classes that fit in a legend. Merge some.",
                name=raster.name,
                most=MOST_CLASSES,
            )
        )
    return Panel(raster, number, heading, overview, legend_for(map(int, found), legend))


def view_of(overview: Overview) -> View:
    """Of the cells that have values.

    Degrees, and a projection that is far from true to scale, give way to a Mercator chart that is
    true at the map's middle. A scale bar then holds.
    """
    frame = overview.frame
    x, y = _outline(frame, ~np.isnan(overview.image))
    if not is_on_earth(frame.crs):
        return View(frame.crs, _padded(x, y), tr("The map has no place on the Earth."))
    own = CRS(frame.crs)
    places = Places(x, y, frame.crs)
    degrees = places if own.is_geographic else places.to(LON_LAT)
    south, north = np.nanmin(degrees.y), np.nanmax(degrees.y)
    lon = np.unwrap(degrees.x[~np.isnan(degrees.x)], period=360)
    fits_chart = max(-south, north) <= _MERCATOR_LIMIT and np.ptp(lon) < _WIDEST_CHART
    if own.is_geographic and not fits_chart:
        description = tr("Longitude and latitude are not projected, so there is no single scale.")
        return View(frame.crs, _padded(x, y), description, is_in_degrees=True)
    if not (fits_chart and (own.is_geographic or cell_size(frame).distortion)):
        return View(frame.crs, _padded(x, y), tr("Projection: {name}.", name=own.name))
    middle, latitude = (lon.min() + lon.max()) / 2, round((south + north) / 2, 1)
    chart = CRS(f"+proj=merc +lon_0={middle:.4f} +lat_ts={latitude} +datum=WGS84").to_wkt()
    corners = Places(np.array([lon.min(), lon.max()]), np.array([south, north]), LON_LAT).to(chart)
    description = tr(
        "Projection: Mercator. The scale is true at {latitude}.",
        latitude=f"{abs(latitude):g}°{'N' if latitude >= 0 else 'S'}",
    )
    return View(chart, _padded(corners.x, corners.y), description)


def _outline(frame: Frame, has_value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points round the smallest block that holds all these cells."""
    (top, bottom), (left, right) = (
        np.flatnonzero(has_value.any(axis=axis))[[0, -1]] + [0, 1] for axis in (1, 0)
    )
    steps = np.linspace(0, 4, 81)
    columns = np.interp(steps, range(5), [left, right, right, left, left])
    return frame.locate(columns, np.interp(steps, range(5), [top, top, bottom, bottom, top]))


def _padded(x: np.ndarray, y: np.ndarray) -> Bounds:
    across, up = _MARGIN * np.ptp(x), _MARGIN * np.ptp(y)
    return float(min(x) - across), float(min(y) - up), float(max(x) + across), float(max(y) + up)
