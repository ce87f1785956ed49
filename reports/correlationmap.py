"""The report on one point's correlations."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.errors import listing
from ..algorithms.grids.grid import Grid
from ..algorithms.legend import MapClass
from ..algorithms.networks.lagged import LaggedMap
from ..algorithms.networks.neighbourhood import Neighbourhood
from ..algorithms.translation import tr
from ..algorithms.weighted import weighted_median
from . import maps
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .palettes import BLUE_TO_RED

_MOST_FIGURES = 8


def correlation_report(
    grid: Grid,
    around: Sequence[Neighbourhood],
    other: str,
    found: Sequence[LaggedMap],
    significant: Sequence[np.ndarray],
    max_lag: int,
) -> Report:
    """`other` names the series, unless each variable is correlated with itself `around` a point.

    `significant` is empty if chance was not tested.
    """
    if around:
        summary = tr(
            "Correlations with the sea cell at longitude {lon:.3f}, latitude {lat:.3f}.",
            lon=around[0].lon,
            lat=around[0].lat,
        )
    else:
        summary = tr("Correlations with {name}.", name=other)
    sections = _length_sections(grid, around) if around else []
    if significant:
        table = pd.DataFrame(map(partial(_beyond_chance, grid), found, significant))
        shares = [f"{share:.0f}% ({name})" for name, share in table.iloc[:, :2].to_numpy()]
        summary += " " + tr("Share of the sea beyond chance: {shares}.", shares=listing(shares, 6))
        blocks: list[Table | Figure] = [Table(tr("Medians are of the cells beyond chance."), table)]
        # Without lags, the maps around a point would only be repeated.
        for each, kept in zip(
            found[:_MOST_FIGURES] if max_lag or other else [], significant, strict=False
        ):
            caption = tr(
                "{name}. Cells that chance explains are pale, and have no lag.", name=each.name
            )
            height = maps.panels_height(grid.view.frame, 1 + bool(max_lag), 2)
            blocks.append(Figure(caption, partial(_draw_lagged, grid, each, kept, max_lag), height))
        sections.append(Section(tr("Beyond chance"), blocks))
    return Report(tr("Correlation map of a point"), summary, sections, HIGGS)


def _beyond_chance(grid: Grid, found: LaggedMap, kept: np.ndarray) -> dict[str, object]:
    lags = np.where(np.isnan(kept), np.nan, found.lag)
    return {
        tr("Variable"): found.name,
        tr("Share of the sea (%)"): 100 * found.share_of_sea(kept, grid.area_km2),
        tr("Median correlation"): weighted_median(kept, grid.area_km2),
        tr("Median lag (steps)"): weighted_median(lags, grid.area_km2),
    }


def _draw_lagged(
    grid: Grid, found: LaggedMap, kept: np.ndarray, max_lag: int, canvas: Canvas
) -> None:
    frame, panels = grid.view.frame, maps.panels(canvas, 1 + bool(max_lag), 2)
    shown = maps.draw_values(panels[0], frame, grid.to_map(found.correlation), BLUE_TO_RED, (-1, 1))
    is_chance = np.isnan(kept) & np.isfinite(found.correlation)
    veil = grid.to_map(np.where(is_chance, 1, np.nan))
    maps.draw_classes(panels[0], frame, veil, [MapClass(1, "", "#ffffffc0")])
    canvas.colorbar(shown, ax=panels[0], shrink=0.8, label=tr("Correlation"))
    if max_lag:
        lags = grid.to_map(np.where(is_chance, np.nan, found.lag))
        shown = maps.draw_values(panels[1], frame, lags, limits=(-max_lag, max_lag))
        canvas.colorbar(
            shown, ax=panels[1], shrink=0.8, label=tr("Steps by which the cell follows")
        )


def _length_sections(grid: Grid, results: Sequence[Neighbourhood]) -> list[Section]:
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
    return [Section(tr("Length-scales"), [table]), Section(tr("Maps"), figures)]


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
