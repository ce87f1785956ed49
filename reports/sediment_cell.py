"""One cell of a sediment map, in words and on the Folk triangle.

`percent` is mud, sand and gravel; `bounds` has a row for each, with the ends of its 95% interval.
"""

import numpy as np
import shapely
from matplotlib.figure import Figure as Canvas

from ..algorithms.sediment.schemes import Scheme, SedimentClass
from ..algorithms.translation import tr
from .ternary import draw_ternary, ternary_xy


def describe_cell(
    percent: np.ndarray,
    bounds: np.ndarray | None,
    mapped: SedimentClass | None,
    confidence: float | None,
    is_extrapolated: bool,
) -> str:
    lines = []
    if mapped and confidence is not None:
        words = tr("{name}, with a probability of {p:.0%}.", name=mapped.label, p=confidence)
        lines.append(words)
    elif mapped:
        lines.append(mapped.label)
    for row, name in enumerate((tr("Mud"), tr("Sand"), tr("Gravel"))):
        line = tr("{part}: {percent:.1f}%", part=name, percent=percent[row])
        if bounds is not None:
            low, high = bounds[row]
            line += " " + tr("(95% interval {low:.1f} to {high:.1f})", low=low, high=high)
        lines.append(line)
    return with_caution("\n".join(lines), is_extrapolated)


def with_caution(text: str, is_extrapolated: bool) -> str:
    caution = tr("No sample was taken in a place like this, so trust it less.")
    return f"{text}\n{caution}" if is_extrapolated else text


def draw_cell(
    scheme: Scheme,
    percent: np.ndarray,
    bounds: np.ndarray | None,
    trace_percent: float,
    canvas: Canvas,
) -> None:
    axes = canvas.subplots()
    draw_ternary(axes, scheme, np.empty((0, 3)), trace_percent)
    axes.plot(*ternary_xy(*percent), "ko", mec="white", ms=8, zorder=5, label=tr("This cell"))
    if bounds is not None:
        outline = ternary_xy(*compositions_within(bounds).T)
        label = tr("Within all three\n95% intervals")
        axes.fill(*outline, facecolor=(1, 1, 1, 0.35), edgecolor="black", lw=1.5, label=label)
    axes.legend(loc="upper right", fontsize=7.5)


def compositions_within(bounds: np.ndarray) -> np.ndarray:
    """The corners, (rows, 3), of the compositions that lie in the interval of every part.

    >>> corners = compositions_within(np.array([[20, 40], [20, 40], [25, 55]]))
    >>> corners.min(axis=0).round().tolist(), corners.max(axis=0).round().tolist()
    ([20.0, 20.0, 25.0], [40.0, 40.0, 55.0])
    """
    # A hair wider, so that an interval of no width still leaves an area.
    (mud, sand, gravel) = bounds + np.array([-0.01, 0.01])
    least, most = 100 - gravel[1], 100 - gravel[0]
    strip = shapely.Polygon([(-1, least + 1), (least + 1, -1), (most + 1, -1), (-1, most + 1)])
    corners = shapely.get_coordinates(strip & shapely.box(mud[0], sand[0], mud[1], sand[1]))
    return np.column_stack([corners, 100 - corners.sum(axis=1)])
