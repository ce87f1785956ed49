"""The report on a covariance model."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.covariance.functions import FORMULAS, function_label
from ..algorithms.covariance.model import CellFit, CovarianceModel
from ..algorithms.covariance.points import FITTED, NO_DECAY, UNCORRELATED
from ..algorithms.errors import listing
from ..algorithms.grids.grid import Grid
from ..algorithms.grids.shapes import ellipse
from ..algorithms.grids.tiles import tree_order
from ..algorithms.translation import tr
from . import maps
from .layout import Figure, Report, Section, Table
from .palettes import MAGMA_REVERSED, VIRIDIS, stretch

_MOST_FIGURES = 4
_MOST_HEADLINES = 3
_ELLIPSES = 32


def covariance_report(
    grid: Grid, models: Sequence[CovarianceModel], table: pd.DataFrame, function: str
) -> Report:
    headings = {
        "variable": tr("Variable"),
        "function": tr("Function"),
        "length_km": tr("L (km)"),
        "noise": tr("Noise (%)"),
        "misfit": tr("Misfit"),
        "fits_best": tr("Fits best"),
    }
    shown = table.assign(
        function=table.function.map(function_label),
        noise=(100 * table.noise).round().astype("Int64"),
        fits_best=table.fits_best.map({True: tr("yes"), False: ""}),
    )
    caption = tr(
        "Medians by area. The misfit is the root mean square error of the fitted correlation. "
        "Functions within a fifth of the lowest misfit count as equally good. L has another "
        "meaning in each function, so do not carry it from one to another."
    )
    sections = [Section(tr("Functions"), [Table(caption, shown.rename(columns=headings))])]
    for model in models[:_MOST_FIGURES]:
        fit = Figure(
            tr(
                "{fit} Dots are mean correlations by distance and direction.",
                fit=described_fit(model.example, function),
            ),
            partial(draw_fit, model.example, function),
            2.6,
        )
        atlas = Figure(
            tr(
                "The {function} model, with some of its ellipses.",
                function=function_label(function),
            ),
            partial(_draw_maps, grid, model),
            maps.panels_height(grid.view.frame, 2, 2) * 0.9,
        )
        sections.append(Section(model.name, [fit, atlas]))
    sentences = [_headline(model, function) for model in models[:_MOST_HEADLINES]]
    if len(models) > _MOST_HEADLINES:
        sentences.append(tr("The table has the other variables."))
    method = tr("In each cell, a function of distance is fitted to the observed correlations.")
    return Report(tr("Covariance model"), " ".join(sentences), sections, method)


def _headline(model: CovarianceModel, function: str) -> str:
    if model.share_with(FITTED) < 0.5:
        if model.share_with(UNCORRELATED) > model.share_with(NO_DECAY):
            return tr("{name} is uncorrelated noise in most of the sea.", name=model.name)
        return tr("In most of the sea, {name} has no length that can be measured.", name=model.name)
    best = model.best_fits()
    found = tr(
        "{name} has a median {function} length of {length:.1f} km, and {noise:.0%} noise. Best "
        "fit: {best} (misfit {misfit:.2g}).",
        name=model.name,
        function=function_label(function),
        length=model.median(model.fits.length_km),
        noise=model.median(model.fits.noise),
        best=listing(function_label(row.function) for row in best),
        misfit=best[0].misfit,
    )
    if model.is_close(best[0].misfit):
        return found
    return f"{found} {tr('No function fits it closely.')}"


def described_fit(cell: CellFit, function: str) -> str:
    fit = cell.fits[function]
    outcome = {
        FITTED: tr(
            "{function} L is {length:.1f} km, {major:.1f} by {minor:.1f} km on a bearing of "
            "{bearing:.0f}°, with {noise:.0%} noise",
            function=function_label(function),
            length=fit.length_km,
            major=fit.major_km,
            minor=fit.minor_km,
            bearing=fit.bearing,
            noise=fit.noise,
        ),
        UNCORRELATED: tr("it correlates with its neighbours no more than chance gives"),
        NO_DECAY: tr("its correlation does not fall measurably with distance"),
    }[cell.status]
    return tr(
        "{name} at longitude {lon:.3f}, latitude {lat:.3f}: {lengths}.",
        name=cell.name,
        lon=cell.lon,
        lat=cell.lat,
        lengths=outcome,
    )


def draw_fit(cell: CellFit, function: str, canvas: Canvas) -> None:
    """The cell's correlations, and each function. The one that was chosen is bold."""
    axes, distance = canvas.subplots(), cell.distance_km(function)
    axes.plot(distance, cell.correlation, "o", color="0.6", markersize=3)
    along = np.linspace(0, 1.05 * distance.max(initial=1), 120)
    if cell.status == FITTED:
        for each in FORMULAS:
            label = f"{function_label(each)} ({cell.fits[each].misfit:.2g})"
            width = 2.2 if each == function else 0.9
            axes.plot(along, cell.curve(each, along), linewidth=width, label=label)
        axes.legend(title=tr("Function (misfit)"))
    axes.set(xlim=(0, along[-1]), ylabel=tr("Correlation"))
    axes.set_xlabel(tr("Distance (km), with the ellipse made round"))


def _draw_maps(grid: Grid, model: CovarianceModel, canvas: Canvas) -> None:
    frame, values = grid.view.frame, model.maps()
    panels = maps.panels(canvas, 2, 2)
    for axes, quantity, title in zip(
        panels,
        ("length", "noise"),
        (tr("L (km)"), tr("Noise share")),
        strict=True,
    ):
        image = grid.to_map(grid.scatter(model.cells, values[quantity]))
        colours = (MAGMA_REVERSED, (0, 1)) if quantity == "noise" else (VIRIDIS, stretch(image))
        canvas.colorbar(maps.draw_values(axes, frame, image, *colours), ax=axes, shrink=0.85)
        axes.set_title(title)
    fitted = np.flatnonzero(model.status == FITTED)
    fitted = fitted[tree_order(grid.positions[model.cells[fitted]])]
    stride = len(fitted) // _ELLIPSES + 1
    outlines = []
    for row in fitted[stride // 2 :: stride]:
        place = grid.lon[model.cells[row]], grid.lat[model.cells[row]]
        shape = values["major"][row], values["minor"][row], values["bearing"][row]
        outlines.append(ellipse(*place, *shape, grid.middle_longitude))
    maps.draw_lines(panels[0], frame, outlines, color="white", linewidth=0.6)
