"""The report on groups of variables."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from scipy.cluster.hierarchy import dendrogram

from ..algorithms.legend import distinct_colour
from ..algorithms.networks.variable_groups import VariableCorrelations
from ..algorithms.translation import tr
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .matrices import draw_matrix, matrix_height
from .palettes import MAGMA_REVERSED, VIRIDIS

_SHOWN_PAIRS = 30


def groups_report(correlations: VariableCorrelations, groups: np.ndarray) -> Report:
    pairs, count = correlations.pairs(), len(correlations.names)
    members = correlations.members(groups).groupby("group").variable.agg(", ".join)
    listed = pd.DataFrame({tr("Group"): members.index, tr("Variables"): members.to_numpy()})
    network = Figure(
        tr(
            "The strongest quarter of all pairs, if they are beyond chance. Thicker lines are "
            "stronger correlations, and variables without a link stand apart, below."
        ),
        partial(_draw_network, correlations.graph(groups)),
        min(2.8 + 0.12 * count, 7),
    )
    means = Figure(
        tr("Mean absolute Spearman correlation at the best lag, in the order of the dendrogram."),
        partial(_draw_means, correlations),
        matrix_height(count) + 0.6,
    )
    variation = Figure(
        tr("How much that correlation varies from point to point: its coefficient of variation."),
        partial(_draw_variation, correlations),
        matrix_height(count),
    )
    headings = {
        "variable_a": tr("First"),
        "variable_b": tr("Second"),
        "mean_correlation": tr("Mean correlation"),
        "chance_level": tr("Chance level"),
        "cv_percent": tr("Variation (%)"),
        "lag": tr("Lag (steps)"),
    }
    strongest = Table(
        tr(
            "The strongest pairs. The largest of many lags is above zero even for unrelated "
            "variables, but stays under the chance level. A positive lag means that the second "
            "follows the first."
        ),
        pairs[list(headings)].head(_SHOWN_PAIRS).rename(columns=headings),
    )
    related = pairs[pairs.mean_correlation > pairs.chance_level]
    if related.empty:
        summary = tr(
            "No two of the {count} variables correlate more than chance allows.", count=count
        )
    else:
        summary = tr(
            "Pairs beyond chance: {related} of {pairs}. Groups: {groups}. The closest pair is "
            "{variable_a} and {variable_b}, with a mean correlation of {mean_correlation:.2f}.",
            related=len(related),
            pairs=len(pairs),
            groups=len(members),
            **related.iloc[0],
        )
    sections = [
        Section(tr("Groups"), [Table(tr("Spectral groups."), listed), network]),
        Section(tr("Pairs"), [means, variation, strongest]),
    ]
    return Report(tr("Variable groups"), summary, sections, HIGGS)


def _draw_means(correlations: VariableCorrelations, canvas: Canvas) -> None:
    order, axes = correlations.order, canvas.subplots()
    names = [correlations.names[index] for index in order]
    shown = draw_matrix(axes, correlations.mean[np.ix_(order, order)], names, VIRIDIS, (0, 1))
    tree = axes.inset_axes((0, 1.01, 1, 0.16))
    dendrogram(correlations.merges, ax=tree, no_labels=True, link_color_func=lambda _: "0.3")
    tree.collections[0].set_linewidth(0.7)
    tree.set_axis_off()
    canvas.colorbar(shown, label=tr("Mean correlation"), shrink=0.8)


def _draw_variation(correlations: VariableCorrelations, canvas: Canvas) -> None:
    order = correlations.order
    values = correlations.variation_percent[np.ix_(order, order)]
    np.fill_diagonal(values, np.nan)
    names = [correlations.names[index] for index in order]
    limits = 0, np.nanmax(values, initial=1)
    shown = draw_matrix(canvas.subplots(), values, names, MAGMA_REVERSED, limits, ".0f")
    canvas.colorbar(shown, label=tr("Coefficient of variation (%)"), shrink=0.8)


def _draw_network(graph: nx.Graph, canvas: Canvas) -> None:
    axes, places = canvas.subplots(), _places(graph)
    for first, second, weight in graph.edges(data="weight"):
        ends = np.transpose([places[first], places[second]])
        axes.plot(*ends, color="0.45", linewidth=0.2 + 2.2 * weight**2, alpha=0.3 + 0.5 * weight)
    for name, group in graph.nodes(data="group"):
        axes.plot(*places[name], "o", color=distinct_colour(group - 1), markersize=10, mec="white")
        x, y = places[name]
        # Names point away from the ring, where there is room for many.
        angle = -90 if graph.degree[name] == 0 else np.degrees(np.arctan2(y, x))
        offset = 8 * np.cos(np.radians(angle)), 8 * np.sin(np.radians(angle))
        is_left = abs(angle) > 90
        axes.annotate(
            name,
            (x, y),
            offset,
            textcoords="offset points",
            rotation=angle + 180 * is_left,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            fontsize=7.5,
        )
    groups = sorted({group for _, group in graph.nodes(data="group")})
    keys = [Patch(color=distinct_colour(group - 1), label=str(group)) for group in groups]
    canvas.legend(handles=keys, title=tr("Group"), loc="outside right upper")
    axes.set_aspect("equal")
    axes.set_axis_off()


def _places(graph: nx.Graph) -> dict[str, np.ndarray]:
    """Linked variables on a ring, group by group; the others in a row under it."""
    by_group = sorted(graph, key=lambda name: graph.nodes[name]["group"])
    apart = [name for name in by_group if graph.degree[name] == 0]
    places = nx.circular_layout([name for name in by_group if name not in apart])
    width = min(1.5, 0.25 * (len(apart) - 1))
    for name, x in zip(apart, np.linspace(-width, width, len(apart)), strict=True):
        places[name] = np.array([x, -1.8])
    return places
