"""The report on length-scales from networks."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..algorithms.networks.pattern import Pattern
from ..algorithms.translation import tr
from ..algorithms.weighted import weighted_quantiles
from . import maps
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .matrices import draw_matrix, matrix_height
from .palettes import BLUE_TO_RED, MAGMA_REVERSED, stretch


def pattern_report(pattern: Pattern) -> Report:
    table, height = pattern.by_variable(), maps.panels_height(pattern.grid.view.frame)
    caption = tr("f(x): the mean network length over variables, relative to its mean over the sea.")
    extent = Section(tr("Pattern"), [Figure(caption, partial(_draw_factor, pattern), height)])
    caption = tr(
        "How much longer than wide the linked area is, and that area at true size around some "
        "nodes. The coast and the domain's edge cut it off, and so shape it too."
    )
    direction = Section(tr("Direction"), [Figure(caption, partial(_draw_shape, pattern), height)])

    headings = {
        "variable": tr("Variable"),
        "mean_km": tr("Mean length (km)"),
        "correlation_with_mean": tr("Correlation with f(x)"),
        "nodes": tr("Nodes"),
        "links": tr("Links"),
        "weakest_link": tr("Weakest link"),
    }
    blocks: list[Figure | Table] = [
        Table(tr("Each variable's network."), table.rename(columns=headings))
    ]
    is_node = np.isfinite(pattern.factor)
    areas = pattern.grid.area_km2[is_node]
    low, high = weighted_quantiles(pattern.factor[is_node], areas, [0.05, 0.95])
    summary = tr(
        "Over nine tenths of the sea, correlation reaches {low:.2f} to {high:.2f} times as far as "
        "usual.",
        low=low,
        high=high,
    )
    if len(table) > 1:
        caption = tr("Pearson correlation between the variables' length maps, and with f(x).")
        blocks.insert(
            0, Figure(caption, partial(_draw_similarity, pattern), matrix_height(len(table)))
        )
        # With their own mean, even unrelated maps would correlate.
        between = pattern.by_pair().correlation
        summary += " " + tr(
            "The variables' own maps correlate with each other at {low:.2f} to {high:.2f}.",
            low=between.min(),
            high=between.max(),
        )
    sections = [extent, Section(tr("How well it represents each variable"), blocks), direction]
    return Report(tr("Network length-scales"), summary, sections, HIGGS)


def _draw_factor(pattern: Pattern, canvas: Canvas) -> None:
    grid = pattern.grid
    shown = maps.draw_values(canvas.subplots(), grid.view.frame, grid.to_map(pattern.factor))
    canvas.colorbar(shown, label="f(x)", shrink=0.8, extend="both")


def _draw_similarity(pattern: Pattern, canvas: Canvas) -> None:
    names = [*(variable.name for variable in pattern.variables), "f(x)"]
    shown = draw_matrix(canvas.subplots(), pattern.similarity, names, BLUE_TO_RED, (-1, 1))
    canvas.colorbar(shown, label=tr("Correlation"), shrink=0.8)


def _draw_shape(pattern: Pattern, canvas: Canvas) -> None:
    axes, grid, half_axes = canvas.subplots(), pattern.grid, pattern.axes()
    ratio = grid.to_map(half_axes["major_km"] / half_axes["minor_km"])
    limits = 1, max(2, stretch(ratio)[1])
    shown = maps.draw_values(axes, grid.view.frame, ratio, MAGMA_REVERSED[:4], limits)
    maps.draw_lines(axes, grid.view.frame, pattern.ellipses.geometry, color="black", linewidth=0.5)
    canvas.colorbar(shown, label=tr("Major over minor axis"), shrink=0.8, extend="max")
