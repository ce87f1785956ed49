"""The report on the skill of causal discovery."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ..algorithms.causal.detection import POWER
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


def limits_report(table: pd.DataFrame) -> Report:
    """On the least effects that can be found in the user's own table."""
    limits = table[["graph_limit", "joint_limit"]]
    best = limits.min(axis=1)
    if best.count():
        summary = tr(
            "To be found {power:.0%} of the time, a link must move its target by about {usual:.2f} "
            "standard deviations for one of its source. Among the pairs, that runs from "
            "{least:.2f} to {most:.2f}.",
            power=POWER,
            usual=best.median(),
            least=best.min(),
            most=best.max(),
        )
    else:
        summary = tr("This record is too short, or has too many gaps, for links to be found.")
    method = tr(
        "Links at lag 1 were planted in red noise with the length, the persistence and the gaps of "
        "each series, and sought after the same anomalies. A weaker link than these limits may "
        "be there although it is not found. The limits are rough for series that are not red noise."
    )
    headings = {
        "group": tr("Group"),
        "source": tr("Source"),
        "target": tr("Target"),
        "steps": tr("Steps"),
        "graph_limit": tr("Graph (SD)"),
        "joint_limit": tr("Joint test (SD)"),
        "graph_effect": tr("Graph (units)"),
        "joint_effect": tr("Joint test (units)"),
    }
    caption = tr(
        "The least effect that each test finds {power:.0%} of the time: in standard deviations "
        "(SD) of the target's anomalies for one of the source's, and in the units of the table.",
        power=POWER,
    )
    blocks: list[str | Figure | Table] = [
        method,
        Table(caption, table[list(headings)].rename(columns=headings)),
    ]
    if best.count():
        caption = tr("The limits of all pairs. The graph is slow to find a source that persists.")
        blocks.insert(1, Figure(caption, partial(_draw_limits, table), 3.2, 5.5))
    sections = [Section(tr("The weakest links that are found"), blocks)]
    return Report(tr("Skill of causal discovery"), summary, sections, BENARD)


def _draw_limits(table: pd.DataFrame, canvas: Canvas) -> None:
    axes = canvas.subplots()
    for name, label, marker in (("graph", tr("Graph"), "o"), ("joint", tr("Joint test"), "x")):
        limits = table[f"{name}_limit"]
        axes.plot(table.source_persistence, limits, marker, markersize=4, alpha=0.7, label=label)
    axes.set_xlabel(tr("Persistence of the source (correlation with its last step)"))
    highest = np.nanmax(table[["graph_limit", "joint_limit"]])
    axes.set(ylabel=tr("Least effect found (SD)"), ylim=(0, 1.1 * highest))
    axes.grid(axis="y", color="0.9")
    axes.legend()
