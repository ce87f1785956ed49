"""The report on connected regions."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas
from scipy import ndimage

from ..algorithms.errors import listing
from ..algorithms.legend import MapClass, numbered_classes
from ..algorithms.networks.regions import Regionalisation
from ..algorithms.translation import tr
from . import maps
from .citations import HIGGS
from .layout import Figure, Report, Section, Table
from .palettes import MAGMA_REVERSED, region_colour

_MOST_MAPS = 12


def regions_report(result: Regionalisation) -> Report:
    frame, variables = result.grid.view.frame, result.variables
    headings = {
        "region": tr("Region"),
        "area_km2": tr("Area (km²)"),
        "mean_correlation": tr("Mean inner correlation"),
        "nodes": tr("Nodes"),
        "contrast": tr("Contrast"),
        "robust": tr("Robust"),
    }
    origin = (
        tr("Connected areas that the variables' boundaries rarely cross.")
        if len(variables) > 1
        else tr("With one variable, the regions are its clusters.")
    )
    caption = tr(
        "The inner correlation is the mean over variables and pairs of nodes. The contrast is how "
        "much better nodes correlate inside the region than equally far across its border, in "
        "Fisher's z. A region is robust if both exceed {chance:.2f}. The contrast of a "
        "featureless sea does not reach that.",
        chance=result.chance_contrast,
    )
    answers = result.table.robust.map({True: tr("yes"), False: tr("no")})
    answers = answers.mask(result.table.contrast.isna(), tr("not tested"))
    regions = Section(
        tr("Regions"),
        [
            Figure(
                f"{origin} {tr('Only the robust ones are in colour.')}",
                partial(_draw_regions, result),
                maps.panels_height(frame),
            ),
            Table(caption, result.table.assign(robust=answers).rename(columns=headings)),
        ],
    )
    shown = min(len(variables), _MOST_MAPS)
    by_variable = Section(
        tr("Boundaries"),
        [
            Figure(
                tr("The share of variables for which each node lies on a boundary."),
                partial(_draw_frequency, result),
                maps.panels_height(frame),
            ),
            Figure(
                tr("Clusters of {shown} of the {all} variables.", shown=shown, all=len(variables)),
                partial(_draw_clusters, result, shown),
                maps.panels_height(frame, shown, 3),
            ),
        ],
    )
    caption = tr(
        "The eigengap is the step from the kth eigenvalue to the next, as a share of the next "
        "or of the mean step; a featureless sea has about 1/k. Agreement is the mean adjusted Rand "
        "index between the variables' clusters. The grey band marks the k that was used."
    )
    number = Section(
        tr("Number of clusters"),
        [result.sweep.verdict(), Figure(caption, partial(_draw_sweep, result), 2.7)],
    )
    sections = [regions, by_variable, number] if len(variables) > 1 else [regions, number]
    return Report(tr("Connected regions"), _summary(result), sections, HIGGS)


def _summary(result: Regionalisation) -> str:
    untested = result.table.region[result.table.contrast.isna()]
    if untested.empty:
        return _robust_regions(result)
    note = tr(
        "Not tested, for lack of like pairs of nodes inside and across the border, in the sea of "
        "the first variable: {names}.",
        names=listing(untested),
    )
    return note if len(untested) == len(result.table) else f"{_robust_regions(result)} {note}"


def _robust_regions(result: Regionalisation) -> str:
    robust = result.table[result.table.robust]
    if robust.empty:
        return tr(
            "No region is robust. The sea was cut into {count} clusters, but a featureless sea "
            "would give borders as clear as these.",
            count=result.count,
        )
    return tr(
        "Robust regions: {robust} of {regions} ({names}), covering {share:.0%} of the sea. Each "
        "variable has {count} clusters.",
        robust=len(robust),
        regions=len(result.table),
        names=listing(robust.region),
        share=robust.area_km2.sum() / result.grid.area_km2[np.isfinite(result.frequency)].sum(),
        count=result.count,
    )


def _draw_regions(result: Regionalisation, canvas: Canvas) -> None:
    axes, grid = canvas.subplots(), result.grid
    count = len(result.table)
    # Sea in no region is white, to tell it from land.
    codes = np.where(np.isfinite(result.frequency) & (result.regions < 0), count, result.regions)
    image = grid.to_map(codes + 1, 0)
    colours = [*map(region_colour, range(count), result.table.robust), "#ffffff"]
    classes = [MapClass(code, "", colour) for code, colour in enumerate(colours, 1)]
    maps.draw_classes(axes, grid.view.frame, image, classes)
    halo = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
    for code, box in enumerate(ndimage.find_objects(image, count), 1):
        if box is not None:
            inland = ndimage.distance_transform_edt(np.pad(image[box] == code, 1))
            row, column = np.unravel_index(inland.argmax(), inland.shape)
            x, y = grid.view.frame.locate(column + box[1].start - 0.5, row + box[0].start - 0.5)
            axes.text(
                float(x),
                float(y),
                result.table.region[code - 1],
                ha="center",
                va="center",
                bbox=halo,
            )


def _draw_frequency(result: Regionalisation, canvas: Canvas) -> None:
    axes, grid = canvas.subplots(), result.grid
    image = grid.to_map(result.frequency)
    shown = maps.draw_values(axes, grid.view.frame, image, MAGMA_REVERSED, (0, 1))
    canvas.colorbar(shown, label=tr("Boundary frequency"), shrink=0.8)


def _draw_clusters(result: Regionalisation, shown: int, canvas: Canvas) -> None:
    grid, classes = result.grid, numbered_classes(result.count)
    for index, axes in enumerate(maps.panels(canvas, shown, 3)):
        maps.draw_classes(axes, grid.view.frame, grid.to_map(result.labels[index] + 1, 0), classes)
        axes.set_title(result.variables[index].name)


def _draw_sweep(result: Regionalisation, canvas: Canvas) -> None:
    spectrum, scores = canvas.subplots(1, 2)
    sweep = result.sweep
    for variable in result.variables:
        steps = np.arange(len(variable.eigenvalues)) + 1
        spectrum.plot(steps, variable.eigenvalues, ".-", color="C0", alpha=0.6, lw=0.6, ms=3)
    spectrum.set_ylabel(tr("kth eigenvalue"))
    scores.plot(sweep.counts, sweep.eigengap, "o-", ms=3, lw=1, label=tr("Eigengap"))
    scores.plot(sweep.counts, sweep.featureless_gap, ":", color="C0", lw=1, label=tr("Featureless"))
    if np.isfinite(sweep.agreement).any():
        scores.plot(
            sweep.counts, sweep.agreement, "s-", color="C1", ms=3, lw=1, label=tr("Agreement")
        )
    scores.set_ylim(0, 1.04)
    canvas.legend(loc="outside upper right", ncols=3)
    for axes in (spectrum, scores):
        axes.axvspan(result.count - 0.4, result.count + 0.4, color="0.9", zorder=0)
        axes.set_xlabel(tr("Number of clusters, k"))
        axes.locator_params(axis="x", integer=True)
