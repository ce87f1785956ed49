"""The figures of the report on a seabed model."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.legend import distinct_colour
from ..algorithms.sediment.dependence import Dependence
from ..algorithms.sediment.estimates import Estimator
from ..algorithms.sediment.model import Importance, Training
from ..algorithms.sediment.schemes import EUNIS
from ..algorithms.sediment.targets import Classification, Fractions
from ..algorithms.sediment.validation import Validation
from ..algorithms.translation import tr
from .seabed_words import forest_titles, part_titles
from .ternary import draw_ternary, ternary_xy

_LABEL_LETTERS = 13
MOST_PREDICTORS = 25

_MOST_POINTS = 1000
_PART_COLOURS = ("#009e73", "#e69f00", "#a23b72")


def draw_observed(validation: Validation, canvas: Canvas) -> None:
    estimates = validation.estimates
    shown = np.random.default_rng(0).permutation(np.flatnonzero(estimates.is_known))[:_MOST_POINTS]
    target = estimates.quantities.target
    titles = part_titles().values() if isinstance(target, Fractions) else [target.name]
    panels, rows = canvas.subplots(len(titles), 2, squeeze=False), range(-len(titles), 0)
    for row, title, (left, right) in zip(rows, titles, panels, strict=True):
        measured, predicted = validation.numbers[row, shown], estimates.numbers[row, shown]
        lower, upper = estimates.bounds[row][:, shown]
        colours = np.where(validation.is_covered[row, shown], "#0072b2", "#d55e00")
        left.vlines(measured, lower, upper, "0.85", linewidth=0.4, zorder=0)
        left.scatter(measured, predicted, 4, colours, linewidths=0)
        left.axline((measured.mean(),) * 2, slope=1, color="black", linewidth=0.6)
        left.set(title=title, xlabel=tr("Measured"), ylabel=tr("Predicted, with interval"))

        order, places = np.argsort(upper - lower), np.arange(len(shown))
        half, offset = (upper - lower)[order] / 2, (measured - (upper + lower) / 2)[order]
        right.fill_between(places, -half, half, color="0.88", linewidth=0)
        right.scatter(places, offset, 4, colours[order], linewidths=0)
        right.set(title=title, xlabel=tr("Samples"), ylabel=tr("Measured minus centre"))


def draw_transform(validation: Validation, target: Fractions, canvas: Canvas) -> None:
    estimates = validation.estimates
    ratios, held = target.ratios, np.flatnonzero(estimates.is_known)
    errors = np.abs(validation.numbers[:2] - estimates.numbers[:2]).sum(axis=0)
    sample = held[np.argsort(errors[held])[len(held) // 2]]
    corners = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
    steps = np.linspace(0, 4, 201)
    window = np.array(
        [np.interp(steps, range(5), estimates.bounds[i, corners[i], sample]) for i in range(2)]
    )
    plane, triangle = canvas.subplots(1, 2, width_ratios=[2, 3])
    draw_ternary(triangle, EUNIS, np.empty((0, 3)))
    plane.fill(*window, color="0.3", alpha=0.35, linewidth=0)
    triangle.fill(*ternary_xy(*ratios.to_percent(window)), color="0.3", alpha=0.45, linewidth=0)
    for label, marker, colour, percent in (
        (tr("Measured"), "o", "#d55e00", validation.training.survey.measured),
        (tr("Mean log-ratio"), "s", "#0072b2", estimates.values(Estimator.LOG_RATIO)),
        (tr("Expected fractions"), "^", "black", estimates.values()),
    ):
        look: dict = {"marker": marker, "color": colour, "markeredgecolor": "white", "ls": ""}
        is_mean = marker == "s"
        point = estimates.numbers[:2, sample] if is_mean else ratios.of(percent[:, sample])
        plane.plot(*point, label=label, **look)
        triangle.plot(*ternary_xy(*percent[:, sample]), **look)
    across, up = forest_titles(target).values()
    plane.set(xlabel=across, ylabel=up)
    plane.margins(0.15)
    plane.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), fontsize=7.5)


def draw_folds(training: Training, canvas: Canvas) -> None:
    """The samples by fold, and the distances that the folds were matched on."""
    (axes, curves), split = canvas.subplots(1, 2, width_ratios=[3, 2]), training.split
    plane, size = (
        np.asarray(training.survey.plane_km),
        np.clip(120 / np.sqrt(len(split.folds)), 1, 4),
    )
    for fold in np.unique(split.folds):
        places = plane[split.folds == fold].T
        axes.plot(*places, "o", color=distinct_colour(fold), markersize=size, markeredgewidth=0)
    axes.set(xlabel=tr("East (km)"), ylabel=tr("North (km)"))
    axes.set_aspect("equal", "datalim")
    shares = np.linspace(0, 1, 101)
    for label, km in ((tr("Held-out samples"), split.held_out_km), (tr("The map"), split.map_km)):
        curves.plot(np.quantile(np.asarray(km), shares), shares, label=label)
    curves.set(xlabel=tr("Distance to the nearest sample (km)"), ylabel=tr("Cumulative share"))
    curves.legend(loc="lower right")


def draw_reliability(validation: Validation, scheme: Classification, canvas: Canvas) -> None:
    axes, estimates = canvas.subplots(), validation.estimates
    is_right = (estimates.classes(scheme) == validation.classes(scheme))[estimates.is_known]
    confidence = estimates.confidence(scheme)[estimates.is_known]
    groups = np.array_split(np.argsort(confidence), np.clip(len(confidence) // 40, 1, 10))
    axes.plot([0, 1], [0, 1], color="black", linewidth=0.6)
    axes.plot(*np.transpose([(confidence[g].mean(), is_right[g].mean()) for g in groups]), "o-")
    axes.set(xlabel=tr("Confidence"), ylabel=tr("Share that is right"), aspect="equal")


def draw_importance(training: Training, importance: Importance, canvas: Canvas) -> None:
    order = np.argsort(-importance.overall)[:MOST_PREDICTORS][::-1]
    rows, titles = np.arange(len(order)), forest_titles(training.survey.target).values()
    panels, height = canvas.subplots(1, 2, sharey=True), 0.72 / len(titles)
    for axes, label, values in (
        (panels[0], tr("Increase in node purity"), importance.purity),
        (panels[1], tr("Increase in MSE when shuffled"), importance.permutation),
    ):
        for index, (title, row) in enumerate(zip(titles, values, strict=True)):
            axes.barh(rows + 0.36 - (index + 0.5) * height, row[order], height, label=title)
        axes.set(xlabel=label, ylim=(-0.6, len(order) - 0.4))
        axes.locator_params(axis="x", nbins=5)
    panels[0].set_yticks(rows, [training.survey.predictors[index].name for index in order])
    if len(titles) > 1:
        _legend_beside(panels[1])


def draw_one_way(dependences: Sequence[Dependence], canvas: Canvas) -> None:
    """A row for the numbers and a row for the classes, as far as the target has them."""
    target = dependences[0].estimates.quantities.target
    rows = [_draw_numbers] * bool(target.number_names) + [_draw_chances] * bool(target.schemes)
    panels = canvas.subplots(len(rows), len(dependences), sharex="col", sharey="row", squeeze=False)
    for column, dependence in zip(panels.T, dependences, strict=True):
        x = _label_axis(column[-1].xaxis, dependence, 0)
        for draw, axes in zip(rows, column, strict=True):
            draw(axes, x, dependence)
            axes.label_outer()
    for axes in panels[:, -1]:
        if axes.get_legend_handles_labels()[0]:
            _legend_beside(axes)


def _draw_numbers(axes: Axes, x: np.ndarray, dependence: Dependence) -> None:
    values, target = dependence.estimates.values(), dependence.estimates.quantities.target
    marks = "o" if dependence.predictors[0].categories else "-"
    if isinstance(target, Fractions):
        for title, colour, row in zip(part_titles().values(), _PART_COLOURS, values, strict=True):
            axes.plot(x, row, marks, color=colour, label=title)
        axes.set(ylabel=tr("Expected share (%)"), ylim=(0, 100))
    else:
        axes.plot(x, values[0], marks)
        axes.set(ylabel=target.name)


def _draw_chances(axes: Axes, x: np.ndarray, dependence: Dependence) -> None:
    scheme = dependence.estimates.quantities.schemes[0]
    chances = dependence.estimates.probabilities(scheme)
    bases = chances.cumsum(axis=0) - chances
    for entry, chance, base in zip(scheme.legend(), chances, bases, strict=True):
        if dependence.predictors[0].categories:
            axes.bar(x, chance, bottom=base, color=entry.colour, label=entry.label)
        else:
            # Without an outline: matplotlib 3.6 can hang on that of a band with no thickness.
            axes.fill_between(x, base, base + chance, color=entry.colour, label=entry.label, lw=0)
    axes.margins(x=0)
    axes.set(ylabel=tr("Probability"), ylim=(0, 1))


def draw_two_way(dependence: Dependence, canvas: Canvas) -> None:
    estimates, target = dependence.estimates, dependence.estimates.quantities.target
    is_sediment = isinstance(target, Fractions)
    panels = canvas.subplots(*[1 + is_sediment] * 2, squeeze=False).ravel()
    for axes in panels:
        x, y = _label_axis(axes.xaxis, dependence, 0), _label_axis(axes.yaxis, dependence, 1)
    titles, shape = part_titles().values() if is_sediment else target.number_names, (len(x), len(y))
    for axes, title, values in zip(panels, titles, estimates.values(), strict=False):
        canvas.colorbar(axes.pcolormesh(x, y, values.reshape(shape).T), label="%" * is_sediment)
        axes.set_title(title)
    for scheme in estimates.quantities.schemes[-1:]:
        axes, codes, classes = panels[-1], estimates.classes(scheme), scheme.legend()
        colours = ListedColormap([entry.colour for entry in classes])
        axes.pcolormesh(x, y, codes.reshape(shape).T, cmap=colours, clim=(0.5, len(classes) + 0.5))
        axes.set_title(scheme.title)
        names = [entry.label.partition(":")[0] if is_sediment else entry.label for entry in classes]
        patches = [
            Patch(color=classes[code - 1].colour, label=names[code - 1])
            for code in np.unique(codes)
        ]
        _legend_beside(axes, handles=patches, handlelength=1)


def _legend_beside(axes: Axes, **options: object) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5, **options)


def _label_axis(axis: Axis, dependence: Dependence, index: int) -> np.ndarray:
    """Name the axis after a predictor, and give the places of its levels."""
    predictor = dependence.predictors[index]
    # Long names break after an underscore or a colon, where they have one.
    words = re.sub("([_:])", r"\1 ", predictor.name)
    axis.set_label_text(re.sub("([_:]) ", r"\1", textwrap.fill(words, _LABEL_LETTERS, max_lines=3)))
    if not predictor.categories:
        axis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]
        return dependence.levels[index]
    places = np.arange(len(predictor.categories))
    labels = [
        level if isinstance(level, str) else f"{level:g}" for level in dependence.levels[index]
    ]
    axis.set_ticks(places, labels, size=7, rotation=90 * (axis.axes.xaxis is axis))
    return places
