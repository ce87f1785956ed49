"""The report on one point's correlations."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.grids.grid import Grid
from ..algorithms.networks.neighbourhood import Neighbourhood
from ..algorithms.translation import tr
from . import maps
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .palettes import BLUE_TO_RED

_MOST_FIGURES = 8


def correlation_report(grid: Grid, results: Sequence[Neighbourhood]) -> Report:
    thresholds = results[0].thresholds
    figures = [
        Figure(
            tr(
                "{name}. Left: Spearman correlation with the point, and its length circles. "
                "Right: mean correlation against radius; dots mark the length-scales.",
                name=result.name,
            ),
            partial(draw_neighbourhood, grid, result),
            max(2.6, maps.panels_height(grid.view.frame, 3, 3) * 1.4),
        )
        for result in results[:_MOST_FIGURES]
    ]
    lengths = pd.DataFrame(
        [result.length_km for result in results], columns=[f"r = {value:g}" for value in thresholds]
    ).replace(np.inf, np.nan)
    lengths.insert(0, tr("Variable"), [result.name for result in results])
    table = Table(tr("Length-scales in km. A dash is a threshold that is never reached."), lengths)
    summary = tr(
        "Correlations with the sea cell at longitude {lon:.3f}, latitude {lat:.3f}.",
        lon=results[0].lon,
        lat=results[0].lat,
    )
    sections = [Section(tr("Length-scales"), [table]), Section(tr("Maps"), figures)]
    return Report(tr("Correlation map of a point"), summary, sections, HIGGS)


def draw_neighbourhood(
    grid: Grid, result: Neighbourhood, canvas: Canvas, stacked: bool = False
) -> None:
    """The map and the decay curve, side by side or `stacked`."""
    if stacked:
        chart, decay = canvas.subplots(2, height_ratios=(3, 2))
    else:
        chart, decay = canvas.subplots(1, 2, width_ratios=(3, 2), gridspec_kw={"wspace": 0.1})
    circles = result.circles()
    frame = grid.view.frame
    shown = maps.draw_values(chart, frame, grid.to_map(result.correlation), BLUE_TO_RED, (-1, 1))
    maps.draw_lines(chart, frame, circles.geometry, color="black", linewidth=0.6)
    maps.draw_lines(chart, frame, [result.circle(0.1)], color="black", lw=2)
    canvas.colorbar(shown, ax=chart, shrink=0.8, ticks=[-1, -0.5, 0, 0.5, 1])

    known = np.isfinite(result.mean_correlation)
    decay.plot(result.radii_km[known], result.mean_correlation[known])
    decay.plot(circles.length_km, circles.threshold, "o", color="C1", markersize=4)
    for threshold in result.thresholds:
        decay.axhline(threshold, color="0.85", linewidth=0.6, zorder=0)
    decay.set(xlabel=tr("Radius (km)"), ylabel=tr("Mean correlation"), xlim=(0, None))
