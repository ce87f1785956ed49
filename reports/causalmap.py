"""The report on the map of causal drivers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..algorithms.anomalies.removed import Removed
from ..algorithms.causal.discovery import Settings
from ..algorithms.causal.driver_map import DriverMap
from ..algorithms.grids.grid import Grid
from ..algorithms.translation import tr
from . import maps
from .citations import BENARD
from .layout import Figure, Report, Section, Table
from .palettes import BLUE_TO_RED, VIRIDIS, strength_limit
from .removed import removed_section

_MOST_DRIVERS = 8
_MOST_SERIES_DRAWN = 4


def map_report(
    grid: Grid, cells: np.ndarray, found: DriverMap, removed: Sequence[Removed], settings: Settings
) -> Report:
    frame, target = grid.view.frame, found.variables[-1]
    area = np.nan_to_num(grid.area_km2[cells]) * found.is_analysed
    area /= area.sum()
    table = _shares(found, area)
    dominant = Figure(
        tr("The driver with the strongest link into {target}, in each cell.", target=target),
        partial(_draw_dominant, grid, cells, found),
        maps.panels_height(frame) + 0.3,
    )
    chance = tr(
        "A driver counts in a cell if the graph links it, or if a joint test of all its lags finds "
        "it. The false discovery rate is held at {alpha:.2g}% over the map: of the cells that show "
        "a driver, about that share or less are expected to be false. A cell without a driver may "
        "only have one that is too weak to show.",
        alpha=100 * settings.alpha,
    )
    headings = {
        "driver": tr("Driver"),
        "linked": tr("Linked (% of area)"),
        "joint": tr("By the joint test only (% of area)"),
        "dominant": tr("Dominant (% of area)"),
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
        for index in table.index[table.linked > 0][:_MOST_DRIVERS]
    ]
    summary = tr(
        "{target} has a driver in {share:.0%} of the area of its {cells} cells.",
        target=target,
        share=area @ (found.dominant >= 0),
        cells=found.is_analysed.sum(),
    )
    if (found.dominant < 0).all():
        summary = tr("No driver of {target} stands out from chance.", target=target)
    if len(table) > 1 and table.dominant.iloc[0]:
        summary += " " + tr("{driver} dominates most widely, in {dominant:.0f}%.", **table.iloc[0])
    if (undirected := area @ found.is_undirected) >= 0.005:
        summary += " " + tr(
            "In {share:.0%} of the area the link's direction is unknown, so {target} may be the "
            "cause.",
            share=undirected,
            target=target,
        )
    sections = [
        Section(tr("Dominant driver"), [dominant, numbers, chance]),
        *([Section(tr("By driver"), links)] if links else []),
        removed_section([removed[-1], *removed[:-1]], _MOST_SERIES_DRAWN),
    ]
    return Report(tr("Causal drivers of {target}", target=target), summary, sections, BENARD)


def _shares(found: DriverMap, area: np.ndarray) -> pd.DataFrame:
    """A row per driver, indexed as in `found`, the most widely dominant first. `area` sums to 1."""
    strength = pd.DataFrame(found.strength[:-1].T).replace(0, np.nan)
    is_linked = strength.notna().to_numpy()
    table = pd.DataFrame(
        {
            "driver": found.variables[:-1],
            "linked": 100 * area @ is_linked,
            "joint": 100 * area @ (is_linked & ~found.is_in_graph[:-1].T),
            "dominant": [100 * area @ (found.dominant == index) for index in strength],
            "positive": 100 * (strength > 0).mul(area, axis=0).sum() / (area @ is_linked),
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
