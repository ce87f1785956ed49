"""The report on the map of causal drivers."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..algorithms.causal.cells import DriverMap
from ..algorithms.causal.discovery import Settings
from ..algorithms.grids.grid import Grid
from ..algorithms.translation import tr
from . import maps
from .citations import BENARD
from .layout import Figure, Report, Section, Table
from .palettes import BLUE_TO_RED, VIRIDIS, strength_limit

_MOST_DRIVERS = 8


def map_report(grid: Grid, cells: np.ndarray, found: DriverMap, settings: Settings) -> Report:
    frame, target = grid.view.frame, found.variables[-1]
    table = _shares(found)
    dominant = Figure(
        tr("The driver with the strongest link into {target}, in each cell.", target=target),
        partial(_draw_dominant, grid, cells, found),
        maps.panels_height(frame) + 0.3,
    )
    chance = tr(
        "Every cell is tested by itself, at {lags} lags and the level {alpha:g}. A driver without "
        "any effect would still show a link in up to {share:.0%} of the cells, and neighbouring "
        "cells share their accidents. Trust large, strong patches.",
        lags=settings.max_lag + 1,
        alpha=settings.alpha,
        share=1 - (1 - settings.alpha) ** (settings.max_lag + 1),
    )
    headings = {
        "driver": tr("Driver"),
        "linked": tr("Linked (% of cells)"),
        "dominant": tr("Dominant (% of cells)"),
        "positive": tr("Positive (% of links)"),
        "size": tr("Median size of strength"),
        "lag": tr("Median lag"),
    }
    numbers = Table(tr("The links of each driver."), table.rename(columns=headings))
    links = [
        Figure(
            tr(
                "Strength and lag of the strongest link from {driver} into {target}. The strength "
                "is 0 where there is no link.",
                driver=found.variables[index],
                target=target,
            ),
            partial(_draw_driver, grid, cells, found, index, settings.max_lag),
            maps.panels_height(frame, 2, 2) + 0.7,
        )
        for index in table.index[:_MOST_DRIVERS]
    ]
    summary = tr(
        "{target} has a driver in {share:.0%} of {cells} cells.",
        target=target,
        share=(found.dominant[found.is_analysed] >= 0).mean(),
        cells=found.is_analysed.sum(),
    )
    if len(table) > 1 and table.dominant.iloc[0]:
        summary += " " + tr("{driver} dominates most often, in {dominant:.0f}%.", **table.iloc[0])
    sections = [
        Section(tr("Dominant driver"), [dominant, numbers, chance]),
        Section(tr("By driver"), links),
    ]
    return Report(tr("Causal drivers of {target}", target=target), summary, sections, BENARD)


def _shares(found: DriverMap) -> pd.DataFrame:
    """A row per driver, indexed as in `found`, the most often dominant first."""
    strength = pd.DataFrame(found.strength[:-1, found.is_analysed].T).replace(0, np.nan)
    dominant = found.dominant[found.is_analysed]
    table = pd.DataFrame(
        {
            "driver": found.variables[:-1],
            "linked": 100 * strength.notna().mean(),
            "dominant": [100 * (dominant == index).mean() for index in strength],
            "positive": 100 * (strength > 0).sum() / strength.count(),
            "size": strength.abs().median(),
            "lag": pd.DataFrame(found.lag[:-1].T).median().round().astype("Int64"),
        }
    )
    return table.sort_values("dominant", ascending=False, kind="stable")


def _draw_dominant(grid: Grid, cells: np.ndarray, found: DriverMap, canvas: Canvas) -> None:
    codes, classes = found.dominant_classes()
    image = np.nan_to_num(grid.to_map(grid.scatter(cells, codes)))
    maps.draw_classes(canvas.subplots(), grid.view.frame, image, classes)
    keys = [Patch(fc=entry.colour, ec="0.5", lw=0.4, label=entry.label) for entry in classes]
    canvas.legend(handles=keys, loc="outside lower center", ncols=3)


def _draw_driver(
    grid: Grid, cells: np.ndarray, found: DriverMap, index: int, max_lag: int, canvas: Canvas
) -> None:
    frame, limit = grid.view.frame, strength_limit(found.strength[:-1])
    left, right = maps.panels(canvas, 2, 2)
    image = grid.to_map(grid.scatter(cells, found.strength[index]))
    shown = maps.draw_values(left, frame, image, BLUE_TO_RED, (-limit, limit))
    canvas.colorbar(shown, ax=left, location="bottom", label=tr("Strength"), shrink=0.8)
    lags = np.where(found.strength[index] == 0, -1, found.lag[index])
    image = grid.to_map(grid.scatter(cells, lags))
    shown = maps.draw_values(right, frame, image, VIRIDIS, (-0.5, max_lag + 0.5))
    shown.set_cmap(shown.get_cmap().resampled(max_lag + 1).with_extremes(under=BLUE_TO_RED[3]))
    ticks = MaxNLocator(integer=True, min_n_ticks=1)
    label = tr("Lag (steps)")
    canvas.colorbar(shown, ax=right, location="bottom", label=label, shrink=0.8, ticks=ticks)
