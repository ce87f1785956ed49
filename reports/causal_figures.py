"""Figures that compare the causal graphs of several groups."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ..algorithms.causal.comparison import Comparison
from ..algorithms.translation import tr
from .maps import colormap, panels
from .palettes import MAGMA_REVERSED

# Grey in the middle, where the maps' ramp is white, so that weak links show on paper.
STRENGTH_COLOURS = colormap(
    ("#053061", "#2166ac", "#7fb0d3", "#c8c8c8", "#e89a7c", "#b2182b", "#67001f")
)
_MARKERS = "osD^vP<>Xp"
_MOST_NAMED = 60
_MOST_NUMBERED = 10
_BLUE, _ORANGE, _GREEN = "#0072b2", "#d55e00", "#009e73"
_CONSENSUS_COLOURS = {"present": "#bfe7dc", "absent": "#f7dcc8", "mixed": "#e8e8e8"}


def shortened(name: str, most: int) -> str:
    """Without its middle if it is long, since names often differ only at one end."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-(most // 2 - 1) :]}"


def draw_matrix(comparison: Comparison, canvas: Canvas) -> None:
    """The dissimilarity of all pairs, beside the dendrogram that orders them."""
    heat, tree = canvas.subplots(1, 2, width_ratios=[3, 1.1])
    branches = _branches(comparison)
    order = branches["leaves"]
    names = [comparison.groups[index] for index in order]
    shown = _draw_heat(heat, comparison.dissimilarity[np.ix_(order, order)], names, 7)
    heat.set_aspect("auto")
    for across, heights in zip(branches["icoord"], branches["dcoord"], strict=True):
        tree.plot(heights, (np.array(across) - 5) / 10, color="0.2", linewidth=0.8)
    tree.set(ylim=heat.get_ylim(), yticks=[], xlim=(0, None), xlabel=tr("Mean dissimilarity"))
    tree.spines["left"].set_visible(False)
    canvas.colorbar(shown, ax=heat, location="top", label=tr("Dissimilarity"), shrink=0.6)


def draw_variables(comparison: Comparison, variables: Sequence[int], canvas: Canvas) -> None:
    order = _branches(comparison)["leaves"]
    names = [comparison.groups[index] for index in order] if len(order) <= 14 else []
    largest = np.nan_to_num(comparison.by_variable).max()
    grid = panels(canvas, len(variables), 3)
    for axes, variable in zip(grid, variables, strict=True):
        values = comparison.by_variable[:, :, variable][np.ix_(order, order)]
        shown = _draw_heat(axes, values, names, 5.5, largest, most_numbered=6)
        axes.set_title(shortened(comparison.variables[variable], 28))
    canvas.colorbar(shown, ax=grid, label=tr("Dissimilarity"), shrink=0.7)


def draw_nearest(nearest: pd.DataFrame, canvas: Canvas) -> None:
    """A panel per group of a `nearest_table`, with a row per variable and run."""
    groups = nearest.groupby("group", sort=False)
    largest = nearest.farthest_dissimilarity.max() or 1
    columns = min(2, len(groups))
    grid = canvas.subplots(math.ceil(len(groups) / columns), columns, squeeze=False).ravel()
    for axes in grid[len(groups) :]:
        axes.remove()
    for axes, (group, rows) in zip(grid, groups, strict=False):
        rows = rows.iloc[np.argsort(pd.factorize(rows.variable)[0], kind="stable")]
        for side, offset, colour in (("nearest", -0.21, _BLUE), ("farthest", 0.21, _ORANGE)):
            lengths = rows[f"{side}_dissimilarity"]
            bars = axes.barh(np.arange(len(rows)) + offset, lengths, 0.38, color=colour)
            names = [shortened(name, 26) for name in rows[side]]
            axes.bar_label(bars, names, padding=2, size=6.5, color=colour, in_layout=False)
        labels = [_in_run(*row) for row in zip(rows.variable, rows.run, strict=True)]
        axes.set_yticks(range(len(rows)), labels)
        axes.set(title=shortened(group, 40), xlim=(0, 1.6 * largest), ylim=(len(rows) - 0.4, -0.6))
    keys = [Patch(color=_BLUE, label=tr("Nearest")), Patch(color=_ORANGE, label=tr("Farthest"))]
    canvas.legend(handles=keys, loc="outside upper center", ncols=2)
    canvas.supxlabel(tr("Dissimilarity"), size=8.5)


def draw_ranking(ranking: pd.DataFrame, canvas: Canvas) -> None:
    distance, score = canvas.subplots(1, 2, sharey=True)
    rows = np.arange(len(ranking))
    distance.barh(rows, ranking.dissimilarity, 0.7, color=_BLUE)
    if ranking.noise.notna().any():
        distance.plot(
            ranking.noise, rows, "D", color="k", mfc="w", ms=4, label=tr("Sampling noise")
        )
        canvas.legend(loc="outside upper center")
    score.barh(rows, ranking.f1, 0.7, color=_GREEN)
    distance.set_yticks(rows, [shortened(name, 32) for name in ranking.group], size=7.5)
    distance.set(xlabel=tr("Dissimilarity (lower is closer)"), ylim=(len(rows) - 0.4, -0.6))
    score.set(xlabel=tr("F1 score (higher is closer)"), xlim=(0, 1))


def draw_agreement(rows: pd.DataFrame, groups: Sequence[str], canvas: Canvas) -> None:
    """A box for each `label` among rows of an `agreement_table`, with a mark per group."""
    axes = canvas.subplots()
    place, labels = pd.factorize(rows.label)
    links = rows.groupby(place)
    quartiles = links.strength.quantile([0.25, 0.5, 0.75]).unstack().to_numpy().T
    colours = links.consensus.first().map(_CONSENSUS_COLOURS).tolist()
    heights = np.arange(len(labels))
    axes.barh(heights, 4, 0.9, -2, color=colours, alpha=0.55)
    axes.axvline(0, color="0.4", linewidth=0.6)
    low, median, high = quartiles
    axes.barh(heights, high - low, 0.7, low, color="white", edgecolor="0.3", linewidth=0.6)
    axes.vlines(median, heights - 0.35, heights + 0.35, color="0.1", linewidth=1)

    has_shapes = len(groups) <= len(_MARKERS)
    shapes = dict(zip(groups, cycle(_MARKERS if has_shapes else "o"), strict=False))
    spread = dict(zip(groups, np.linspace(-0.26, 0.26, len(groups)), strict=True))
    marks = rows.assign(height=place + rows.group.map(spread), shape=rows.group.map(shapes))
    for (shape, significant), part in marks.groupby(["shape", "significant"]):
        colour, fill = (_GREEN, _GREEN) if significant else (_ORANGE, "none")
        size = 3.8 if has_shapes else 2.2
        axes.plot(part.strength, part.height, shape, color=colour, mfc=fill, ms=size, mew=0.7)
    axes.set_yticks(heights, labels, size=7.5)
    limits = min(rows.strength.min(), 0) - 0.05, max(rows.strength.max(), 0) + 0.05
    axes.set(xlabel=tr("Strength"), xlim=limits, ylim=(len(labels) - 0.5, -0.5))

    def key(label: str, marker: str, colour: str, fill: str) -> Line2D:
        return Line2D([], [], ls="", marker=marker, color=colour, mfc=fill, ms=4, label=label)

    keys = [
        key(tr("Significant"), "o", _GREEN, _GREEN),
        key(tr("Not significant"), "o", _ORANGE, "none"),
        Patch(color=_CONSENSUS_COLOURS["present"], label=tr("In all groups")),
        Patch(color=_CONSENSUS_COLOURS["absent"], label=tr("In none")),
        Patch(color=_CONSENSUS_COLOURS["mixed"], label=tr("Groups disagree")),
        *(key(shortened(g, 22), shapes[g], "0.3", "0.3") for g in groups if has_shapes),
    ]
    canvas.legend(handles=keys, loc="outside right upper", fontsize=7.5)


def link_label(source: str, target: str, lag: int, is_directed: bool, run: str) -> str:
    pair = f"{shortened(source, 20)} {'→' if is_directed else '–'} {shortened(target, 20)}"
    label = tr("{pair}, lag {lag}", pair=pair, lag=lag) if lag else pair
    return f"{label} ({run})" if run else label


def _in_run(variable: str, run: str) -> str:
    return f"{shortened(variable, 20)} ({run})" if run else shortened(variable, 20)


def _branches(comparison: Comparison) -> dict:
    """Average linkage. Groups that share no variable count as the farthest apart."""
    distances = squareform(comparison.dissimilarity, checks=False)
    distances = np.nan_to_num(distances, nan=np.nanmax(distances))
    return hierarchy.dendrogram(hierarchy.linkage(distances, "average"), no_plot=True)


def _draw_heat(
    axes: Axes,
    values: np.ndarray,
    names: Sequence[str],
    text_size: float,
    largest: float | None = None,
    most_numbered: int = _MOST_NUMBERED,
) -> AxesImage:
    largest = largest or np.nan_to_num(values).max() or 1
    shown = axes.imshow(
        values, colormap(MAGMA_REVERSED), vmin=0, vmax=largest, interpolation="nearest"
    )
    labels = [shortened(name, 28) for name in names] if len(names) <= _MOST_NAMED else []
    size = 7.5 if len(labels) <= 25 else 5.5
    axes.set_xticks(range(len(labels)), labels, rotation=90, size=size)
    axes.set_yticks(range(len(labels)), labels, size=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if len(values) <= most_numbered:
        for (row, column), value in np.ndenumerate(values):
            if row != column and not np.isnan(value):
                ink = "white" if value > 0.45 * largest else "black"
                place = {"ha": "center", "va": "center", "in_layout": False}
                axes.text(column, row, f"{value:.2f}", place, color=ink, size=text_size)
    return shown
