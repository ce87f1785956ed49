"""The report on length-scales by growing circles."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.errors import listing
from ..algorithms.grids.grid import Grid
from ..algorithms.legend import MapClass
from ..algorithms.networks.circles import LengthScales
from ..algorithms.translation import tr
from . import maps
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .palettes import UNREACHED, stretch

_MOST_MAPS = 6


def length_report(grid: Grid, results: Sequence[LengthScales], table: pd.DataFrame) -> Report:
    headings = {
        "variable": tr("Variable"),
        "threshold": tr("Threshold"),
        "median_km": tr("Median (km)"),
        "mean_km": tr("Mean of the reached (km)"),
        "unreached_share": tr("Unreached (%)"),
        "cells": tr("Cells"),
    }
    shown = table.assign(
        unreached_share=100 * table.unreached_share, threshold=table.threshold.map("{:g}".format)
    )
    overview = Figure(
        tr(
            "Length-scale of each variable at each threshold: the median over cells, and the "
            "range of the middle half. A mark is absent where most cells never reach the threshold."
        ),
        partial(_draw_overview, results),
        1.1 + 0.11 * len(table) ** 0.92,
    )
    numbers = Table(
        tr(
            "Quote the median: it counts the cells that never reach the threshold as the longest. "
            "The mean omits them, and is then too short. Cells count by their area."
        ),
        shown[list(headings)].rename(columns=headings),
    )
    figures: list[str | Figure] = [
        Figure(
            tr("Length-scale of {name}. Orange cells never reach the threshold.", name=result.name),
            partial(_draw_maps, grid, result),
            maps.panels_height(grid.view.frame, len(result.thresholds), 3),
        )
        for result in results[:_MOST_MAPS]
    ]
    if len(results) > _MOST_MAPS:
        figures.append(tr("The raster holds the maps of the other variables."))
    sections = [Section(tr("By variable"), [overview, numbers]), Section(tr("Maps"), figures)]
    sea_km2 = {result.name: result.area_km2.sum() for result in results}
    summary = _summary(table, results[0].radii_km[1], sea_km2)
    return Report(tr("Correlation length-scales"), summary, sections, HIGGS)


def _summary(table: pd.DataFrame, cell_km: float, sea_km2: dict[str, float]) -> str:
    measured = table.dropna(subset="median_km")
    if measured.empty:
        return tr(
            "Most cells stay correlated beyond the largest radius. Raise the thresholds or the "
            "radius, or use a larger domain."
        )
    rows = table[table.threshold == measured.threshold.iloc[0]]
    sentences = [_range_of_medians(rows.dropna(subset="median_km").sort_values("median_km"))]
    if names := list(rows.variable[rows.median_km.isna()]):
        sentences.append(tr("Beyond the largest radius: {names}.", names=listing(names)))
    if names := list(rows.variable[rows.median_km < cell_km]):
        sentences.append(
            tr("Shorter than a cell, and so not resolved: {names}.", names=listing(names))
        )
    # A disc that runs out of the sea gains few distant cells, so its mean stops falling.
    if names := list(rows.variable[np.pi * rows.median_km**2 > rows.variable.map(sea_km2) / 2]):
        sentences.append(
            tr("Too long for this domain, and so not reliable: {names}.", names=listing(names))
        )
    return " ".join(sentences)


def _range_of_medians(rows: pd.DataFrame) -> str:
    shortest, longest = rows.iloc[0], rows.iloc[-1]
    if len(rows) == 1:
        return tr(
            "At a correlation of {threshold:g}, the median length-scale of {variable} is "
            "{median_km:.1f} km.",
            **shortest,
        )
    return tr(
        "At a correlation of {threshold:g}, median length-scales run from {median_km:.1f} km for "
        "{variable} to {longest_km:.1f} km for {longest}.",
        **shortest,
        longest=longest.variable,
        longest_km=longest.median_km,
    )


def _draw_overview(results: Sequence[LengthScales], canvas: Canvas) -> None:
    axes = canvas.subplots()
    quartiles = np.array([result.quantiles([0.25, 0.5, 0.75]).T for result in results])
    order = np.argsort(quartiles[:, 1, 0])
    thresholds = results[0].thresholds
    largest = max(result.radii_km[-1] for result in results)
    for index, threshold in enumerate(thresholds):
        low, median, high = quartiles[order, :, index].T
        rows = np.arange(len(results)) + 0.6 * (0.5 - (index + 0.5) / len(thresholds))
        (marks,) = axes.plot(median, rows, "o", markersize=4, label=f"{threshold:g}")
        shown = np.isfinite(median)
        axes.hlines(rows[shown], low[shown], high[shown].clip(max=largest), marks.get_color(), lw=1)
    axes.set_yticks(range(len(results)), [results[index].name for index in order])
    axes.set(xlabel=tr("Length-scale (km)"), xlim=(0, None), ylim=(-0.6, len(results) - 0.4))
    axes.grid(axis="x", color="0.9")
    canvas.legend(title=tr("Threshold"), loc="outside right upper")


def _draw_maps(grid: Grid, result: LengthScales, canvas: Canvas) -> None:
    frame, limits = grid.view.frame, stretch(result.length_km)
    panels = maps.panels(canvas, len(result.thresholds), 3)
    for axes, threshold, lengths in zip(panels, result.thresholds, result.length_km, strict=True):
        image = grid.to_map(grid.scatter(result.cells, lengths))
        shown = maps.draw_values(axes, frame, image, limits=limits)
        if np.isinf(image).any():
            unreached = np.where(np.isinf(image), 1, np.nan)
            maps.draw_classes(axes, frame, unreached, [MapClass(1, "", UNREACHED)])
        axes.set_title(f"r = {threshold:g}")
    canvas.colorbar(shown, ax=panels, label="km", shrink=0.85, extend="both")
