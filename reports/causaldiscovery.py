"""The report on causal discovery."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure as Canvas

from ..algorithms.causal.arcs import link_arcs
from ..algorithms.causal.discovery import Settings
from ..algorithms.causal.graph import CONFLICTING, DIRECTED, CausalGraph, all_variables
from ..algorithms.causal.series import Series
from ..algorithms.translation import tr
from .causal_figures import STRENGTH_COLOURS, shortened
from .citations import BENARD
from .layout import Figure, Report, Section, Table

_MOST_GRAPHS = 60
_NODE_RADIUS = 0.11


def discovery_report(
    groups: Sequence[Series],
    graphs: Sequence[CausalGraph],
    links: pd.DataFrame,
    paths: pd.DataFrame,
    settings: Settings,
) -> Report:
    found = links[links.significant]
    order = np.lexsort([-found.strength.abs(), pd.factorize(found.group)[0]])
    found = found.iloc[order]
    sections = [
        Section(tr("Graphs"), [*_explanations(links, settings), *_graph_figures(graphs)]),
        Section(tr("Links"), [_links_table(found)] if len(found) else [tr("None was found.")]),
        Section(
            tr("Indirect paths"), [_paths_table(paths) if len(paths) else tr("There are none.")]
        ),
        Section(tr("Series"), [_series_table(groups)]),
    ]
    return Report(tr("Causal discovery"), _summary(found), sections, BENARD)


def _summary(found: pd.DataFrame) -> str:
    between = found[found.source != found.target]
    if between.empty:
        return tr("No link between different variables was found.")
    top = between.loc[between.strength.abs().idxmax()]
    return tr(
        "Links between different variables number {count}. The strongest is {source} {arrow} "
        "{target} at lag {lag} in {group}, with a strength of {strength:.2f}.",
        count=len(between),
        arrow="→" if top.link == DIRECTED else "–",
        **top,
    )


def _explanations(links: pd.DataFrame, settings: Settings) -> list[str]:
    if settings.test == "neighbours":
        strength = tr("A strength is the information that two variables share, and has no sign.")
    else:
        strength = tr(
            "A strength is a partial correlation, from −1 to 1: what is left of the relation of "
            "two variables once their other causes are allowed for."
        )
    return [
        strength,
        tr(
            "An arrow (-->) leads from a cause to its effect. Within one time step, the order in "
            "time cannot tell which is which. The mark o-o means that two variables are linked "
            "but the data fit both directions; x-x means that they are linked but the evidence "
            "points both ways, as when a common driver is missing or the record is short."
        ),
        tr(
            "Each graph tests about {pairs} pairs and lags at the level {alpha:g}, so up to about "
            "{chance} of its weakest links may be there by chance. A missing link may only be "
            "too weak to show.",
            pairs=(pairs := round(links.p_value.count() / links.group.nunique())),
            alpha=settings.alpha,
            chance=math.ceil(pairs * settings.alpha),
        ),
    ]


def _graph_figures(graphs: Sequence[CausalGraph]) -> list[str | Figure]:
    variables = all_variables(graphs)
    columns = 1 if len(variables) > 12 or len(graphs) == 1 else 2
    row_inches = 2.55 if columns == 2 else 3.6 if len(variables) <= 12 else 5.4
    size = 6 if columns == 2 else 1
    shown = graphs[: _MOST_GRAPHS if columns == 2 else 12]
    caption = tr(
        "Causal graphs. Colour and width show a link's strength, and a number its lag in steps; "
        "a link without one acts within the step. Dashed links are o-o and dotted ones x-x. A "
        "variable's colour is its strongest link from its own past."
    )
    figures: list[str | Figure] = [
        Figure(
            tr("Causal graphs, continued.") if start else caption,
            partial(draw_graphs, shown[start : start + size], variables, columns),
            row_inches * math.ceil(len(shown[start : start + size]) / columns) + 0.6,
        )
        for start in range(0, len(shown), size)
    ]
    if len(shown) < len(graphs):
        figures.append(tr("The links table holds the graphs of the other groups."))
    return figures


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


def _links_table(found: pd.DataFrame) -> Table:
    headings = {
        "group": tr("Group"),
        "source": tr("Source"),
        "link": tr("Link"),
        "target": tr("Target"),
        "lag": tr("Lag"),
        "strength": tr("Strength"),
        "p_value": tr("p-value"),
    }
    caption = tr("The significant links of each group, strongest first.")
    if "frequency" in found:
        headings |= {
            "frequency": tr("Frequency"),
            "strength_low": tr("From"),
            "strength_high": tr("To"),
        }
        caption += " " + tr(
            "Frequency is the share of bootstrap repeats with the link; 95% of their strengths "
            "lie in the range given."
        )
    p_values = found.p_value.map(lambda p: "< 0.0001" if p < 1e-4 else f"{p:.4f}")
    return Table(caption, found.assign(p_value=p_values)[list(headings)].rename(columns=headings))


def _paths_table(paths: pd.DataFrame) -> Table:
    headings = {
        "group": tr("Group"),
        "path": tr("Path"),
        "lag": tr("Total lag"),
        "strength": tr("Product of strengths"),
    }
    caption = tr(
        "The strongest chains of directed links in each group, ten at most. The product gives the "
        "sign and the rough size of the indirect effect."
    )
    return Table(caption, paths.groupby("group").head(10)[list(headings)].rename(columns=headings))


def _series_table(groups: Sequence[Series]) -> Table:
    rows = []
    for series in groups:
        steps = int(series.time.slots[-1]) + 1
        gaps = 1 - (~np.isnan(series.values)).sum() / (steps * len(series.variables))
        rows.append((series.name, *series.time.span(), steps, round(100 * gaps)))
    headings = [tr("Group"), tr("From"), tr("To"), tr("Steps"), tr("Gaps (%)")]
    return Table(tr("The record of each group."), pd.DataFrame(rows, columns=headings))
