"""The report on the choice of predictors."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ..algorithms.errors import listing
from ..algorithms.sediment.model import Training
from ..algorithms.sediment.selection import Boruta, Thinning
from ..algorithms.translation import tr
from .citations import STEPHENS_DIESING
from .layout import Figure, Report, Section, Table
from .seabed_words import forest_titles, validation_titles

_MOST_PREDICTORS = 60
_COLOURS = {"confirmed": "#0072b2", "tentative": "#e69f00", "rejected": "#999999"}


def selection_report(
    training: Training, tested: Boruta, thinned: Thinning | None, table: pd.DataFrame
) -> Report:
    words = {"confirmed": tr("Confirmed"), "tentative": tr("Tentative"), "rejected": tr("Rejected")}
    headings = {
        "predictor": tr("Predictor"),
        "decision": tr("Decision"),
        "importance": tr("Importance"),
        "hits": tr("Hits"),
        "rounds": tr("Rounds"),
        "kept": tr("Kept"),
    }
    shown = table.assign(
        decision=table.decision.map(words), kept=table.kept.map({True: tr("yes"), False: tr("no")})
    )
    leading = table.head(_MOST_PREDICTORS)
    figure = Figure(
        tr(
            "Permutation importance, as a Z-score: the median and the range over the rounds. The "
            "band is the middle half of the scores of each round's best shuffled copy."
        ),
        partial(_draw_scores, tested, leading, words),
        1.2 + 0.15 * len(leading),
    )
    numbers = Table(
        tr("A hit is a round in which the predictor beat every shuffled copy."),
        shown.rename(columns=headings),
    )
    sections = [Section("Boruta", [figure, numbers])]
    if thinned:
        caption = tr(
            "Variance of {targets} explained by the most important predictors. Validation: "
            "{validation}. The ring marks the set that is kept.",
            targets=listing(forest_titles(training.survey.target).values()),
            validation=validation_titles()["spatial"]
            if training.split.kind != "random"
            else tr("Random folds"),
        )
        curve = Figure(caption, partial(_draw_thinning, thinned), 2.8)
        sections.append(Section(tr("Thinning"), [curve]))
    summary = tr(
        "After {rounds} rounds, {confirmed} predictors are confirmed, {tentative} tentative and "
        "{rejected} rejected. Kept: {names}.",
        rounds=len(tested.shadows),
        names=listing(table.predictor[table.kept]) or tr("none"),
        **{decision: (table.decision == decision).sum() for decision in words},
    )
    return Report(tr("Predictor selection"), summary, sections, STEPHENS_DIESING)


def _draw_scores(
    tested: Boruta, table: pd.DataFrame, words: dict[str, str], canvas: Canvas
) -> None:
    axes, scores = canvas.subplots(), tested.scores[:, table.index]
    axes.axvspan(*np.quantile(tested.shadows, [0.25, 0.75]), color="#f6d9c4", linewidth=0)
    for decision, colour in _COLOURS.items():
        rows = np.flatnonzero(table.decision == decision)
        if len(rows):
            low, middle, high = np.nanquantile(scores[:, rows], [0, 0.5, 1], axis=0)
            axes.hlines(rows, low, high, colour, linewidth=1)
            axes.plot(middle, rows, "o", color=colour, markersize=4, label=words[decision])
    axes.set_yticks(range(len(table)), table.predictor, size=7.5)
    axes.set(xlabel=tr("Importance"), ylim=(len(table) - 0.4, -0.6))
    axes.legend(loc="lower right")


def _draw_thinning(thinned: Thinning, canvas: Canvas) -> None:
    axes, sizes = canvas.subplots(), [len(chosen) for chosen in thinned.sets]
    axes.plot(sizes, thinned.explained, "o-", markersize=4)
    kept = sizes.index(len(thinned.kept))
    axes.plot(sizes[kept], thinned.explained[kept], "o", markersize=11, fillstyle="none")
    axes.set(xlabel=tr("Predictors"), ylabel=tr("Variance explained"))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
