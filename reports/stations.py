"""The report on a network of stations."""

from functools import partial

import numpy as np
import pandas as pd
import shapely
from matplotlib.figure import Figure as Canvas
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, PercentFormatter
from pyproj import Transformer

from ..algorithms.grids.frame import LON_LAT
from ..algorithms.grids.grid import Grid
from ..algorithms.stations.design import RANDOM_NETWORKS, Design
from ..algorithms.stations.scoring import FOLDS
from ..algorithms.translation import tr
from . import maps
from .layout import Figure, Report, Section, Table
from .palettes import EXISTING_STATION, NEW_STATION

_MOST_MAPS = 6
_MOST_LABELS = 30


def stations_report(grid: Grid, design: Design, points: pd.DataFrame, time_scale: str) -> Report:
    curve = Figure(
        tr(
            "Each of {folds} stretches of the record is held out in turn, and the stations are "
            "chosen again without it. The band is the range of {count} random networks.",
            folds=FOLDS,
            count=RANDOM_NETWORKS,
        ),
        partial(_draw_curve, design.curve()),
        3.0,
    )
    shown = min(len(design.names), _MOST_MAPS)
    atlas = Figure(
        tr("The share of each cell's variance that the stations explain. Squares exist already."),
        partial(_draw_maps, grid, design, points),
        maps.panels_height(grid.view.frame, shown, 2),
    )
    columns = {
        tr("Rank"): points["rank"],
        tr("Existing"): points.name.where(points.existing, ""),
        tr("Longitude"): points.longitude.map("{:.3f}".format),
        tr("Latitude"): points.latitude.map("{:.3f}".format),
        tr("Adds (%)"): 100 * points.variance_added,
        tr("Total (%)"): 100 * points.variance_total,
        tr("Lost without it (%)"): 100 * points.variance_lost,
    }
    if not design.existing:
        del columns[tr("Existing")]
    ranking = Table(tr("Shares of the variance, on all steps."), pd.DataFrame(columns))
    by_variable = {
        tr("Variable"): design.names,
        tr("On all steps (%)"): [100 * fit.added.sum() for fit in design.fits],
        tr("Held out (%)"): 100 * design.chosen[..., -1].sum(axis=0),
    }
    variables = Table(tr("The variance that the stations explain."), pd.DataFrame(by_variable))
    scale = tr("The shares describe variations over {scale}.", scale=time_scale)
    sections = [Section(tr("Stations"), [atlas, ranking]), Section(tr("Score"), [curve, variables])]
    method = tr("Stations are added one by one, each to explain the most variance that is left.")
    return Report(tr("Best places for stations"), f"{_headline(design)} {scale}", sections, method)


def _headline(design: Design) -> str:
    if not design.is_ahead_of(0.0):
        return tr(
            "On steps that were held out, the stations explain no more than chance gives. Their "
            "places mean nothing: the cells vary apart, or the record is too short."
        )
    score = tr(
        "On steps that were held out, the stations explain {held_out:.0%} of the variance, against "
        "{even:.0%} for as many evenly spaced and {random:.0%} for random ones.",
        **design.curve().iloc[-1],
    )
    if len(design.cells) == design.existing or design.is_ahead_of(design.even):
        return score
    return f"{score} {tr('The places that were chosen are not clearly better than even spacing.')}"


def _draw_curve(curve: pd.DataFrame, canvas: Canvas) -> None:
    axes, count = canvas.subplots(), curve.stations
    axes.plot(count, curve.fitted, ":", color="C0", label=tr("These stations, on all steps"))
    axes.plot(count, curve.held_out, "o-", color="C0", ms=3, label=tr("These stations, held out"))
    axes.plot(count, curve.even, "o-", color="C1", ms=3, label=tr("Evenly spaced, held out"))
    axes.plot(count, curve.random, "o-", color="0.5", ms=3, label=tr("Random, held out"))
    axes.fill_between(count, curve.random_low, curve.random_high, color="0.9")
    axes.axhline(0, color="0.3", linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel=tr("Number of stations"), ylabel=tr("Variance explained"))
    canvas.legend(loc="outside right upper")


def _draw_maps(grid: Grid, design: Design, points: pd.DataFrame, canvas: Canvas) -> None:
    frame, exists = grid.view.frame, points.existing.to_numpy()
    to_map = Transformer.from_crs(LON_LAT, frame.crs, always_xy=True)
    x, y = np.array(to_map.transform(*shapely.get_coordinates(points.geometry).T))
    panels = maps.panels(canvas, min(len(design.names), _MOST_MAPS), 2)
    halo = [withStroke(linewidth=2, foreground="white")]
    for axes, name, fit in zip(panels, design.names, design.fits, strict=False):
        shown = maps.draw_values(axes, frame, grid.to_map(fit.explained), limits=(0, 1))
        axes.autoscale(False)
        for chosen, marker, colour in (
            (exists, "s", EXISTING_STATION),
            (~exists, "o", NEW_STATION),
        ):
            axes.scatter(x[chosen], y[chosen], 22, colour, marker=marker, edgecolors="white")
        for row in range(min(len(points), _MOST_LABELS)):
            style: dict = {"textcoords": "offset points", "fontsize": 7, "path_effects": halo}
            axes.annotate(str(row + 1), (x[row], y[row]), (3, 3), **style)
        axes.set_title(name)
    canvas.colorbar(shown, ax=panels, shrink=0.85)
