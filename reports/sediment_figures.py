"""The figures of the report on a sediment model."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.sediment.dependence import Dependence
from ..algorithms.sediment.estimates import Estimator
from ..algorithms.sediment.model import Importance, Training
from ..algorithms.sediment.schemes import EUNIS, SIMPLIFIED_FOLK
from ..algorithms.sediment.validation import Validation
from ..algorithms.translation import tr
from .sediment_words import part_titles, ratio_titles
from .ternary import draw_ternary, ternary_xy

_LABEL_LETTERS = 13
MOST_PREDICTORS = 25

_MOST_POINTS = 1000
_PART_COLOURS = ("#009e73", "#e69f00", "#a23b72")


def draw_observed(validation: Validation, canvas: Canvas) -> None:
    estimates = validation.estimates
    shown = np.random.default_rng(0).permutation(np.flatnonzero(estimates.is_known))[:_MOST_POINTS]
    titles = ratio_titles(estimates.questions.ratios).values()
    for ratio, (title, (left, right)) in enumerate(zip(titles, canvas.subplots(2, 2), strict=True)):
        measured, predicted = validation.measured[ratio, shown], estimates.log_ratios[ratio, shown]
        lower, upper = estimates.bounds[ratio][:, shown]
        colours = np.where(validation.is_covered[ratio, shown], "#0072b2", "#d55e00")
        left.vlines(measured, lower, upper, "0.85", linewidth=0.4, zorder=0)
        left.scatter(measured, predicted, 4, colours, linewidths=0)
        left.axline((measured.mean(),) * 2, slope=1, color="black", linewidth=0.6)
        left.set(title=title, xlabel=tr("Measured"), ylabel=tr("Predicted, with interval"))

        order, places = np.argsort(upper - lower), np.arange(len(shown))
        half, offset = (upper - lower)[order] / 2, (measured - (upper + lower) / 2)[order]
        right.fill_between(places, -half, half, color="0.88", linewidth=0)
        right.scatter(places, offset, 4, colours[order], linewidths=0)
        right.set(title=title, xlabel=tr("Samples"), ylabel=tr("Measured minus centre"))


def draw_transform(validation: Validation, canvas: Canvas) -> None:
    estimates = validation.estimates
    ratios, held = estimates.questions.ratios, np.flatnonzero(estimates.is_known)
    errors = np.abs(validation.measured[:2] - estimates.log_ratios).sum(axis=0)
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
        (tr("Measured"), "o", "#d55e00", validation.percent),
        (tr("Mean log-ratio"), "s", "#0072b2", estimates.percent(Estimator.LOG_RATIO)),
        (tr("Expected fractions"), "^", "black", estimates.percent()),
    ):
        look: dict = {"marker": marker, "color": colour, "markeredgecolor": "white", "ls": ""}
        is_mean = marker == "s"
        point = estimates.log_ratios[:, sample] if is_mean else ratios.of(percent[:, sample])
        plane.plot(*point, label=label, **look)
        triangle.plot(*ternary_xy(*percent[:, sample]), **look)
    across, up = ratio_titles(ratios).values()
    plane.set(xlabel=across, ylabel=up)
    plane.margins(0.15)
    canvas.legend(loc="outside lower center", ncols=3)


def draw_folds(training: Training, canvas: Canvas) -> None:
    axes, plane, folds = canvas.subplots(), training.survey.plane_km, training.folds
    size = np.clip(120 / np.sqrt(len(folds)), 1, 4)
    for fold in np.unique(folds):
        places = np.asarray(plane)[folds == fold].T
        axes.plot(*places, "o", markersize=size, markeredgewidth=0, label=str(fold + 1))
    axes.set(aspect="equal", xlabel=tr("East (km)"), ylabel=tr("North (km)"))
    axes.legend(title=tr("Fold"), loc="upper left", bbox_to_anchor=(1, 1), markerscale=5 / size)


def draw_importance(training: Training, importance: Importance, canvas: Canvas) -> None:
    order = np.argsort(-importance.overall)[:MOST_PREDICTORS][::-1]
    rows, titles = np.arange(len(order)), ratio_titles(training.settings.ratios).values()
    panels = canvas.subplots(1, 2, sharey=True)
    for axes, label, values in (
        (panels[0], tr("Increase in node purity"), importance.purity),
        (panels[1], tr("Increase in MSE when shuffled"), importance.permutation),
    ):
        for title, shift, row in zip(titles, (0.18, -0.18), values, strict=True):
            axes.barh(rows + shift, row[order], 0.36, label=title)
        axes.set(xlabel=label, ylim=(-0.6, len(order) - 0.4))
        axes.locator_params(axis="x", nbins=5)
    panels[0].set_yticks(rows, [training.survey.predictors[index].name for index in order])
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def draw_one_way(dependences: Sequence[Dependence], canvas: Canvas) -> None:
    panels = canvas.subplots(2, len(dependences), sharex="col", sharey="row", squeeze=False)
    for (top, bottom), dependence in zip(panels.T, dependences, strict=True):
        x, estimates = _label_axis(bottom.xaxis, dependence, 0), dependence.estimates
        is_categorical = bool(dependence.predictors[0].categories)
        parts = zip(part_titles().values(), _PART_COLOURS, estimates.percent(), strict=True)
        for title, colour, percent in parts:
            top.plot(x, percent, "o" if is_categorical else "-", color=colour, label=title)
        chances = estimates.probabilities(EUNIS)
        bases = chances.cumsum(axis=0) - chances
        for entry, chance, base in zip(EUNIS.classes, chances, bases, strict=True):
            if is_categorical:
                bottom.bar(x, chance, bottom=base, color=entry.colour, label=entry.name)
            else:
                bottom.fill_between(x, base, base + chance, color=entry.colour, label=entry.name)
        bottom.margins(x=0)
    panels[0, 0].set(ylabel=tr("Expected share (%)"), ylim=(0, 100))
    panels[1, 0].set(ylabel=tr("Probability"), ylim=(0, 1))
    for axes in panels[:, -1]:
        _legend_beside(axes)


def draw_two_way(dependence: Dependence, canvas: Canvas) -> None:
    panels = canvas.subplots(2, 2).ravel()
    for axes in panels:
        x, y = _label_axis(axes.xaxis, dependence, 0), _label_axis(axes.yaxis, dependence, 1)
    estimates, shape = dependence.estimates, (len(x), len(y))
    for axes, title, values in zip(
        panels, part_titles().values(), estimates.percent(), strict=False
    ):
        canvas.colorbar(axes.pcolormesh(x, y, values.reshape(shape).T), label="%")
        axes.set_title(title)
    codes, classes = estimates.classes(SIMPLIFIED_FOLK), SIMPLIFIED_FOLK.classes
    colours = ListedColormap([entry.colour for entry in classes])
    panels[3].pcolormesh(x, y, codes.reshape(shape).T, cmap=colours, clim=(0.5, len(classes) + 0.5))
    panels[3].set_title(SIMPLIFIED_FOLK.title)
    patches = [Patch(color=e.colour, label=e.symbol) for e in classes if e.code in codes]
    _legend_beside(panels[3], handles=patches, handlelength=1)


def _legend_beside(axes: Axes, **options: object) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5, **options)


def _label_axis(axis: Axis, dependence: Dependence, index: int) -> np.ndarray:
    """Name the axis after a predictor, and give the places of its levels."""
    predictor = dependence.predictors[index]
    axis.set_label_text(textwrap.fill(predictor.name, _LABEL_LETTERS, max_lines=3))
    if not predictor.categories:
        axis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]
        return dependence.levels[index]
    places = np.arange(len(predictor.categories))
    labels = [
        level if isinstance(level, str) else f"{level:g}" for level in dependence.levels[index]
    ]
    axis.set_ticks(places, labels, size=7, rotation=90 * (axis.axes.xaxis is axis))
    return places
