"""One cell of the map of a number or a class. Each figure's caption describes the cell."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure as Canvas

from ..algorithms.legend import MapClass
from ..algorithms.translation import tr
from .layout import Figure

_WIDTH_INCHES = 3.9


def number_cell(name: str, value: float, bounds: Sequence[float]) -> Figure:
    """`bounds` are the ends of the 95% interval, or none."""
    caption = f"{name}: {value:.4g}"
    if bounds:
        low, high = bounds
        caption += " " + tr("(95% interval {low:.4g} to {high:.4g})", low=low, high=high)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot(bounds, [0] * len(bounds), "|-", markersize=12)
        axes.plot(value, 0, "ko")
        axes.set(xlabel=name, yticks=[])
        axes.spines["left"].set_visible(False)

    return Figure(caption, draw, 1.0, _WIDTH_INCHES)


def class_cell(
    legend: Sequence[MapClass], code: int, confidence: float | None, chances: Mapping[str, float]
) -> Figure:
    """`chances` holds each class's probability by its name, or is empty."""
    caption = next(entry.label for entry in legend if entry.code == code)
    if confidence is not None and confidence > 0:
        chances = chances or {caption: confidence}
        caption = tr("{name}, with a probability of {p:.0%}.", name=caption, p=confidence)
    shown = [entry for entry in legend if entry.label in chances][::-1]

    def draw(canvas: Canvas) -> None:
        axes, names = canvas.subplots(), [entry.label for entry in shown]
        axes.barh(names, [chances[name] for name in names], color=[e.colour for e in shown])
        axes.set(xlabel=tr("Probability"), xlim=(0, 1))

    return Figure(caption, draw, 0.8 + 0.25 * len(shown), _WIDTH_INCHES)
