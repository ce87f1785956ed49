"""Draws causal graphs, for the report and the explorer."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure as Canvas

from ..algorithms.causal.arcs import link_arcs
from ..algorithms.causal.graph import CONFLICTING, DIRECTED, CausalGraph
from ..algorithms.translation import tr
from .causal_figures import STRENGTH_COLOURS, shortened

_NODE_RADIUS = 0.11


def draw_graphs(
    graphs: Sequence[CausalGraph], variables: Sequence[str], columns: int, canvas: Canvas
) -> None:
    # Placed by hand, since the layout engine would draw every panel twice.
    canvas.set_layout_engine("none")
    footer, rows = 0.6 / canvas.get_figheight(), math.ceil(len(graphs) / columns)
    height = (1 - footer) / rows
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(variables)) / len(variables)
    places = dict(zip(variables, np.exp(1j * angles), strict=True))
    for index, graph in enumerate(graphs):
        row, column = divmod(index, columns)
        axes = canvas.add_axes((column / columns, 1 - (row + 1) * height, 1 / columns, height))
        axes.set(xlim=(-1.5, 1.5), ylim=(-1.45, 1.7), aspect="equal")
        axes.set_axis_off()
        axes.text(0, 1.52, shortened(graph.group, 45), ha="center", va="center", weight="bold")
        radius = min(_NODE_RADIUS, 2.4 / len(variables))
        _draw_links(axes, graph, places, radius)
        _draw_variables(axes, graph, places, radius)
    scale = ScalarMappable(Normalize(-1, 1), STRENGTH_COLOURS)
    bar = canvas.add_axes((0.33, 0.72 * footer, 0.34, 0.16 * footer))
    canvas.colorbar(scale, bar, orientation="horizontal", label=tr("Strength"))


def _draw_links(axes: Axes, graph: CausalGraph, places: dict[str, complex], radius: float) -> None:
    arcs = list(link_arcs(graph, places, points=81))
    strokes, tips = [], []
    for link, arc in arcs:
        colour, size = STRENGTH_COLOURS((link.strength + 1) / 2), min(abs(link.strength), 1)
        head = (0.1 + 0.1 * size) * (radius / _NODE_RADIUS) ** 0.5 * (link.mark == DIRECTED)
        end, clear = arc[-1], 1.25 * radius
        line = arc[(np.abs(arc - arc[0]) > clear) & (np.abs(arc - end) > clear + 0.85 * head)]
        if len(line) < 2:
            line = arc[30:50]
        dashes = "-" if link.mark == DIRECTED else ":" if link.mark == CONFLICTING else "--"
        strokes.append((_xy(line), colour, 0.6 + 3.4 * size, dashes))
        if head:
            heading = (end - line[-1]) / abs(end - line[-1])
            corners = line[-1] + head * heading * np.array([0.9, -0.1 + 0.4j, -0.1 - 0.4j])
            tips.append((_xy(corners), colour))
        if link.lag:
            spot = _clear_spot(line, [other for _, other in arcs if other is not arc])
            paper = {"boxstyle": "circle,pad=0.1", "facecolor": "white", "linewidth": 0}
            axes.text(
                spot.real, spot.imag, str(link.lag), size=7, ha="center", va="center", bbox=paper
            )
    if strokes:
        lines, colours, widths, styles = map(list, zip(*strokes, strict=True))
        axes.add_collection(LineCollection(lines, colors=colours, lw=widths, ls=styles), False)
    if tips:
        outlines, colours = map(list, zip(*tips, strict=True))
        axes.add_collection(PolyCollection(outlines, facecolors=colours, linewidths=0), False)


def _clear_spot(line: np.ndarray, others: Sequence[np.ndarray]) -> complex:
    """A point near the middle of a line where a label cannot be taken for another line's."""
    spots = line[(len(line) * np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8])).astype(int)]
    room = np.abs(spots[:, None] - np.ravel(others)).min(axis=1, initial=0.15)
    return spots[room.argmax()]


def _draw_variables(
    axes: Axes, graph: CausalGraph, places: dict[str, complex], radius: float
) -> None:
    own_past = graph.weights.diagonal()
    memory = np.take_along_axis(own_past, np.abs(own_past).argmax(axis=0)[None], axis=0)[0]
    ring = radius * np.exp(2j * np.pi * np.arange(40) / 40)
    fills = np.where(memory[:, None] == 0, 1, STRENGTH_COLOURS((memory + 1) / 2))
    discs = [_xy(places[name] + ring) for name in graph.variables]
    axes.add_collection(PolyCollection(discs, facecolors=fills, edgecolors="0.2", linewidths=0.7))
    for name in graph.variables:
        place = places[name]
        side = "left" if place.real > 0.01 else "right" if place.real < -0.01 else "center"
        level = "center" if side != "center" else "bottom" if place.imag > 0 else "top"
        label = shortened(name, 14 if side != "center" else 30)
        spot = place * (1.05 + radius)
        axes.text(spot.real, spot.imag, label, ha=side, va=level, size=8)


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([np.real(points), np.imag(points)], axis=-1)
