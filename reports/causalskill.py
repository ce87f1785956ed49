"""The report on the skill of causal discovery."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ..algorithms.translation import tr
from .citations import BENARD
from .layout import Figure, Report, Section, Table


def skill_report(table: pd.DataFrame) -> Report:
    headings = {
        "variables": tr("Variables"),
        "precision": tr("Precision"),
        "recall": tr("Recall"),
        "oriented": tr("Oriented"),
    }
    figure = Figure(
        tr(
            "Precision and recall against the number of variables. The bands hold the middle "
            "half of the random processes."
        ),
        partial(_draw, table),
        3.2,
        5.5,
    )
    numbers = Table(
        tr(
            "Shares over all repeats. A link counts as found only at its true lag. Oriented is the "
            "share of the real lag-0 links found that also got the right direction."
        ),
        table[list(headings)].rename(columns=headings),
    )
    ends = table.iloc[[0, -1]].drop_duplicates("variables").fillna(0)
    summary = " ".join(
        tr(
            "With {variables} variables and {steps} steps, {recall:.0%} of the real links are "
            "found, and {precision:.0%} of the links found are real.",
            **row,
        )
        for row in ends.to_dict("records")
    )
    sections = [Section(tr("Precision and recall"), [figure, numbers])]
    return Report(tr("Skill of causal discovery"), summary, sections, BENARD)


def _draw(table: pd.DataFrame, canvas: Canvas) -> None:
    axes = canvas.subplots()
    for name, label in (("precision", tr("Precision")), ("recall", tr("Recall"))):
        (line,) = axes.plot(table.variables, table[name], "o-", markersize=4, label=label)
        low, high = table[f"{name}_low"], table[f"{name}_high"]
        axes.fill_between(table.variables, low, high, color=line.get_color(), alpha=0.18, lw=0)
    axes.set(xlabel=tr("Number of variables"), ylabel=tr("Share of links"), ylim=(0, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(axis="y", color="0.9")
    axes.legend(loc="lower left")
