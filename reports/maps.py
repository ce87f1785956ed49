"""Maps in report figures."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import FuncFormatter, MaxNLocator
from pyproj import CRS, Transformer

from ..algorithms.grids.frame import LON_LAT, Frame
from ..algorithms.grids.spacing import metres_per_map_unit
from ..algorithms.grids.sphere import wrap_longitude
from ..algorithms.legend import MapClass
from .palettes import VIRIDIS, Palette, stretch

_NO_DATA = "#e4e1da"
_MOST_PIXELS_ACROSS = 1400


def colormap(palette: Palette) -> Colormap:
    return LinearSegmentedColormap.from_list("", palette).with_extremes(bad=_NO_DATA)


def draw_values(
    axes: Axes,
    frame: Frame,
    image: np.ndarray,
    palette: Palette = VIRIDIS,
    limits: tuple[float, float] | None = None,
) -> AxesImage:
    """A map in continuous colour. The result is for `colorbar`."""
    low, high = limits or stretch(image)
    return _draw(axes, frame, image, cmap=colormap(palette), vmin=low, vmax=high)


def draw_classes(axes: Axes, frame: Frame, image: np.ndarray, classes: Sequence[MapClass]) -> None:
    """A map of class codes; any other code shows as no data, and NaN is clear."""
    # By place, since codes may be negative or in the millions.
    ordered = sorted(classes, key=lambda entry: entry.code)
    codes = np.array([entry.code for entry in ordered])
    places = np.where(np.isin(image, codes), np.searchsorted(codes, image), len(codes))
    colours = ListedColormap([*(entry.colour for entry in ordered), _NO_DATA])
    shown = np.ma.masked_where(np.isnan(image), places)
    _draw(axes, frame, shown, cmap=colours, vmin=-0.5, vmax=colours.N - 0.5)


def draw_lines(axes: Axes, frame: Frame, lines: Iterable[shapely.Geometry], **style: Any) -> None:
    """Lon/lat lines over a map, which keeps its extent."""
    to_map = Transformer.from_crs(LON_LAT, frame.crs, always_xy=True)
    paths = [np.column_stack(to_map.transform(*part.xy)) for part in shapely.get_parts(list(lines))]
    axes.add_collection(LineCollection(paths, **style), autolim=False)


def panels(figure: Figure, count: int, columns: int) -> list[Axes]:
    """`count` axes for maps of one area, with tick labels on the outer ones only."""
    columns = min(count, columns)
    grid = figure.subplots(math.ceil(count / columns), columns, squeeze=False).ravel().tolist()
    for index, axes in enumerate(grid):
        axes.tick_params(labelleft=index % columns == 0, labelbottom=index + columns >= count)
        if index >= count:
            axes.remove()
    return grid[:count]


def panels_height(frame: Frame, count: int = 1, columns: int = 1) -> float:
    """The height in inches at which `panels` fill the width of the page."""
    west, south, east, north = frame.bounds
    columns = min(count, columns)
    height = 5.7 / columns * (north - south) / (east - west) * _aspect(frame)
    return math.ceil(count / columns) * (min(max(height, 0.7), 4.6) + 0.3) + 0.3


def _aspect(frame: Frame) -> float:
    if not (frame.crs and CRS(frame.crs).is_geographic):
        return 1.0
    _, south, _, north = frame.bounds
    return 1 / math.cos(math.radians(min(abs(south + north) / 2, 70)))


def _draw(axes: Axes, frame: Frame, image: np.ndarray, **colours: Any) -> AxesImage:
    west, south, east, north = frame.bounds
    stride = math.ceil(max(image.shape) / _MOST_PIXELS_ACROSS)
    shown = axes.imshow(
        image[::stride, ::stride],
        extent=(west, east, south, north),
        aspect=_aspect(frame),
        interpolation="nearest",
        **colours,
    )
    in_degrees = bool(frame.crs) and CRS(frame.crs).is_geographic
    for axis, sides in ((axes.xaxis, "WE"), (axes.yaxis, "SN")):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_degrees(sides) if in_degrees else _kilometres(frame.crs))
    axes.spines[:].set_visible(True)
    axes.tick_params(labelsize=7, length=2)
    return shown


def _degrees(sides: str) -> FuncFormatter:
    def label(value: float, _: int) -> str:
        degrees = round(float(wrap_longitude(value)), 8)
        return f"{abs(degrees):g}°{sides[int(degrees > 0)] if degrees % 180 else ''}"

    return FuncFormatter(label)


def _kilometres(crs: str) -> FuncFormatter:
    km_per_unit = metres_per_map_unit(crs) / 1000
    return FuncFormatter(lambda value, _: f"{value * km_per_unit:g} km")
