"""The section of a report that shows what the anomalies leave out."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.anomalies import describe
from ..algorithms.anomalies.removed import Removed
from ..algorithms.translation import tr
from .layout import Figure, Section, Table

_MOST_CYCLES_DRAWN = 40


def removed_section(examples: Sequence[Removed], most_drawn: int = 1) -> Section:
    """A figure of the first series before and after, and a table of what each of them lost."""
    drawn = [example for example in examples if example.method != "none"][:most_drawn]
    if not drawn:
        nothing = tr("Nothing. A trend or a season that series share makes them seem related.")
        return Section(tr("What was removed"), [nothing])
    caption = tr(
        "As given (left) and as anomalies (right): {methods}.",
        methods="; ".join(dict.fromkeys(describe(example.method) for example in drawn)),
    )
    if any(example.is_standardised for example in drawn):
        caption += " " + tr("Anomalies marked SD are in standard deviations, which vary in time.")
    blocks: list[Figure | Table] = [Figure(caption, partial(_draw, drawn), 0.5 + 1.1 * len(drawn))]
    is_forced = any(example.has_forced_signal for example in examples)
    cycles = tr("Seasons and ensemble mean (%)") if is_forced else tr("Seasons and tides (%)")
    shares = pd.DataFrame(
        [100 * example.shares() for example in examples],
        pd.Index([example.name for example in examples], name=tr("Series")),
        [tr("Trend (%)"), cycles, tr("Anomalies (%)")],
    ).dropna()
    if len(shares):
        caption = tr("Where the variance of each series lies. Only the anomalies are analysed.")
        blocks.append(Table(caption, shares.round().astype(int).reset_index()))
    return Section(tr("What was removed"), blocks)


def _draw(examples: Sequence[Removed], canvas: Canvas) -> None:
    # Placed by hand, since the layout engine would draw every panel twice.
    canvas.set_layout_engine("none")
    height = canvas.get_figheight()
    margins = {"left": 0.09, "right": 0.96, "top": 1 - 0.25 / height, "bottom": 0.5 / height}
    spacing = {"wspace": 0.25, "hspace": 0.45}
    panels = canvas.subplots(len(examples), 2, squeeze=False, gridspec_kw=margins | spacing)
    is_one_period = len({example.time.span() for example in examples}) == 1
    for example, (before, after) in zip(examples, panels, strict=True):
        time, slots = example.time, example.time.slots
        curves = np.full((4, slots[-1] + 1), np.nan)
        curves[:, slots] = example.raw, example.baseline, example.trend, example.anomalies
        before.plot(curves[0], color="0.6", linewidth=0.6, label=tr("As given"))
        if not np.isnan(example.trend).all():
            is_legible = np.ptp(time.days) < _MOST_CYCLES_DRAWN * time.year_days
            if example.has_forced_signal:
                before.plot(curves[1], color="C0", linewidth=0.6, label=tr("Forced signal"))
            elif is_legible and not np.array_equal(curves[1], curves[2], equal_nan=True):
                before.plot(curves[1], color="C0", linewidth=0.6, label=tr("Trend and seasons"))
            before.plot(curves[2], color="black", linewidth=1.2, label=tr("Trend"))
        after.plot(curves[3], color="C1", linewidth=0.6)
        # A fixed height spares matplotlib a search for the title's place.
        before.set_title(example.name, loc="left", y=1, pad=3)
        before.set_ylabel(example.units)
        after.set_ylabel(tr("SD") if example.is_standardised else example.units)
        marks = np.unique(np.searchsorted(slots, np.linspace(0, slots[-1], 3)))
        labels = time[marks].labels()
        for axes in (before, after):
            axes.locator_params(axis="y", nbins=3)
            if example is examples[-1] or not is_one_period:
                axes.set_xticks(slots[marks], [label[:10] for label in labels], size=7)
            else:
                axes.set_xticks([])
    canvas.legend(*panels[0, 0].get_legend_handles_labels(), loc="lower center", ncols=3)
