"""The Folk triangle: gravel at the top, mud on the left and sand on the right."""

from itertools import pairwise

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch, Polygon
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from ..algorithms.sediment.schemes import DEFAULT_TRACE_PERCENT, Scheme, SedimentClass
from ..algorithms.translation import tr
from .layout import Figure

_HEIGHT = np.sqrt(3) / 2
_MOST_POINTS = 60_000
_INK = "#1c2833"
_RATIO_LABELS = {0.1: "1:9", 0.5: "1:1", 0.8: "4:1", 0.9: "9:1"}
_FIELD_OPACITY = 0.7


def ternary_figure(
    caption: str,
    scheme: Scheme,
    percent: np.ndarray,
    trace_percent: float = DEFAULT_TRACE_PERCENT,
) -> Figure:
    """A report figure of samples, (rows, 3) as mud, sand and gravel, with the classes' legend."""

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        draw_ternary(axes, scheme, percent, trace_percent)
        patches = [
            Patch(facecolor=entry.colour, alpha=_FIELD_OPACITY, label=entry.label)
            for entry in reversed(scheme.classes)
        ]
        axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(0.92, 1), fontsize=7.5)

    return Figure(caption, draw, height_inches=4.5)


def draw_ternary(
    axes: Axes,
    scheme: Scheme,
    percent: np.ndarray,
    trace_percent: float = DEFAULT_TRACE_PERCENT,
) -> None:
    """The fields of a scheme, to scale, under samples given as (rows, 3). NaN rows are skipped."""
    for entry, field in _class_fields(scheme, trace_percent).items():
        corners = shapely.get_coordinates(field)
        axes.add_patch(Polygon(corners, facecolor=entry.colour, alpha=_FIELD_OPACITY, linewidth=0))
        axes.plot(*corners.T, color=_INK, linewidth=0.5)
        # A sliver has no room for its symbol; the legend names it.
        if np.ptp(corners[:, 1]) > 0.025:
            halo = [withStroke(linewidth=1.8, foreground="white")]
            place = field.centroid.x, field.centroid.y
            axes.text(*place, entry.symbol, ha="center", va="center", size=7, path_effects=halo)
    _label_sides(axes, scheme, trace_percent)

    shown = percent[np.isfinite(percent).all(axis=1)]
    shown = shown[:: len(shown) // _MOST_POINTS + 1]
    crowding = np.clip(np.sqrt(600 / max(len(shown), 1)), 0.12, 1)
    axes.plot(
        *ternary_xy(*shown.T),
        "o",
        color=_INK,
        markersize=1 + 2 * crowding,
        markeredgewidth=0,
        alpha=0.2 + 0.6 * crowding,
    )
    axes.set(xlim=(-0.08, 1.08), ylim=(-0.1, _HEIGHT + 0.06), aspect="equal")
    axes.set_axis_off()


def ternary_xy(mud: ArrayLike, sand: ArrayLike, gravel: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Where compositions, in any one unit, lie on the axes of `draw_ternary`."""
    parts = np.array(np.broadcast_arrays(mud, sand, gravel), float)
    shares = parts / parts.sum(axis=0)
    return shares[1] + shares[2] / 2, _HEIGHT * shares[2]


def _class_fields(scheme: Scheme, trace_percent: float) -> dict[SedimentClass, shapely.Polygon]:
    # Pieces are joined as boxes of sand and gravel, where their edges meet exactly.
    boxes: dict[SedimentClass, list[shapely.Polygon]] = {}
    for entry, (low, high), (left, right) in scheme.fields(trace_percent):
        if high > low:
            boxes.setdefault(entry, []).append(shapely.box(left, low, right, high))

    def into_triangle(corners: np.ndarray) -> np.ndarray:
        sand, gravel = corners.T
        return np.column_stack(ternary_xy((1 - sand) * (1 - gravel), sand * (1 - gravel), gravel))

    return {
        entry: shapely.transform(shapely.union_all(pieces), into_triangle)
        for entry, pieces in boxes.items()
    }


def _label_sides(axes: Axes, scheme: Scheme, trace_percent: float) -> None:
    """Only the lines that part two classes of this scheme get a label."""
    pieces = list(scheme.fields(trace_percent))
    left_side = [(entry, gravel[0]) for entry, gravel, sand in pieces if sand[0] == 0]
    ratio_lines = {
        sand[0]
        for (left, _, _), (right, _, sand) in pairwise(pieces)
        if left != right and sand[0] > 0
    }
    for (below, _), (above, gravel) in pairwise(left_side):
        if above != below:
            x, y = ternary_xy(1 - gravel, 0, gravel)
            axes.text(
                float(x) - 0.015, float(y), f"{100 * gravel:g}%", ha="right", va="center", size=7
            )
    for sand in ratio_lines:
        axes.text(sand, -0.015, _RATIO_LABELS[round(sand, 1)], ha="center", va="top", size=7)
    axes.text(0.5, _HEIGHT + 0.015, tr("Gravel"), ha="center", weight="bold")
    axes.text(-0.02, -0.03, tr("Mud"), ha="center", va="top", weight="bold")
    axes.text(1.02, -0.03, tr("Sand"), ha="center", va="top", weight="bold")
    axes.text(0.5, -0.065, tr("Ratio of sand to mud"), ha="center", va="top", size=7.5)
    axes.text(0.19, 0.47, tr("Share of gravel"), ha="center", va="center", rotation=60, size=7.5)
