"""The report on causal discovery."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..algorithms.anomalies.removed import Removed
from ..algorithms.causal.discovery import Settings
from ..algorithms.causal.graph import DIRECTED, CausalGraph, all_variables
from ..algorithms.causal.series import Series
from ..algorithms.errors import listing
from ..algorithms.translation import tr
from .causal_graphs import draw_graphs
from .citations import BENARD
from .layout import Figure, Report, Section, Table
from .removed import removed_section

_MOST_GRAPHS = 60
_MOST_SERIES_DRAWN = 4


def discovery_report(
    groups: Sequence[Series],
    graphs: Sequence[CausalGraph],
    links: pd.DataFrame,
    effects: pd.DataFrame,
    paths: pd.DataFrame,
    removed: Sequence[Removed],
    settings: Settings,
) -> Report:
    found = links[links.significant]
    order = np.lexsort([-found.strength.abs(), pd.factorize(found.group)[0]])
    found = found.iloc[order]
    sections = [
        Section(tr("Graphs"), [*_explanations(links, settings), *_graph_figures(graphs)]),
        Section(tr("Links"), [_links_table(found)] if len(found) else [tr("None was found.")]),
        Section(tr("Effects"), _effects(effects, settings)),
        Section(
            tr("Indirect paths"), [_paths_table(paths) if len(paths) else tr("There are none.")]
        ),
        Section(tr("Series"), [_series_table(groups)]),
        _removed(groups, removed),
    ]
    summary = " ".join(
        [_summary(found), *_chance_links(links, settings), *_missed_drivers(effects, settings)]
    )
    return Report(tr("Causal discovery"), summary, sections, BENARD)


def _summary(found: pd.DataFrame) -> str:
    between = found[found.source != found.target]
    if between.empty:
        return tr("No link between different variables was found.")
    top = between.loc[between.strength.abs().idxmax()]
    return tr(
        "Links between different variables number {count}. The strongest is {source} {arrow} "
        "{target} at lag {lag} in {group}, with a strength of {strength:.2f}.",
        count=len(between),
        arrow="→" if top.link == DIRECTED else "–",
        **top,
    )


def _chance_links(links: pd.DataFrame, settings: Settings) -> list[str]:
    """For the headline, if chance alone could give all the links that were found."""
    between = links[links.source != links.target]
    chance = between.p_value.count() * settings.alpha
    stands_out = (between.p_value * between.p_value.count() < settings.alpha).any()
    if stands_out or not 0 < between.significant.sum() <= math.ceil(chance):
        return []
    return [tr("Chance alone could give as many links, and none stands out from it.")]


def _missed_drivers(effects: pd.DataFrame, settings: Settings) -> list[str]:
    """For the headline, only those that stand out among all the pairs that were tested."""
    is_sure = effects.p_value <= settings.alpha / max(1, effects.p_value.count())
    missed = effects[is_sure & (effects.in_graph == "no")].sort_values("p_value")
    if missed.empty:
        return []
    pairs = (missed.source + " → " + missed.target).unique()
    text = tr("A joint test of all lags finds drivers that the graph lacks: {pairs}.")
    return [text.format(pairs=listing(pairs, most=3))]


def _effects(effects: pd.DataFrame, settings: Settings) -> list[str | Table]:
    if not effects.p_value.count():
        return [tr("None could be tested. That takes a lag of 1 or more, and enough whole steps.")]
    blocks: list[str | Table] = [
        tr(
            "The graph can miss a driver that changes slowly, because its lags explain each other "
            "away. So lags 1 to {lag} of each source are also tested together, given the past of "
            "every variable. Of the {pairs} pairs tested, about {chance:.2g} would pass by chance.",
            lag=settings.max_lag,
            pairs=effects.p_value.count(),
            chance=effects.p_value.count() * settings.alpha,
        ),
        tr(
            "An effect is the change in the target, in its own units, when the source has been one "
            "unit higher at all these lags and the rest of the past is the same. It leaves out "
            "what acts within one step, and what builds up through the target's own memory."
        ),
    ]
    captions = {
        "no": tr("Drivers that the joint test finds and the graph lacks."),
        "link": tr("The effects of drivers that are also in the graph."),
        "path": tr("Effects that the graph explains by a path through another variable."),
    }
    headings = {
        "group": tr("Group"),
        "source": tr("Source"),
        "target": tr("Target"),
        "effect": tr("Effect"),
        "effect_low": tr("From (95%)"),
        "effect_high": tr("To"),
        "p_value": tr("p-value"),
    }
    found = effects[effects.significant].sort_values("p_value", kind="stable")
    for kind, caption in captions.items():
        if len(rows := found[found.in_graph == kind]):
            blocks.append(Table(caption, _shown(rows, headings)))
        elif kind == "no":
            blocks.append(tr("The joint test finds no driver that the graph lacks."))
    return blocks


def _shown(rows: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    p_values = rows.p_value.map(lambda p: "< 0.0001" if p < 1e-4 else f"{p:.4f}")
    return rows.assign(p_value=p_values)[list(headings)].rename(columns=headings)


def _removed(groups: Sequence[Series], removed: Sequence[Removed]) -> Section:
    section = removed_section(removed, _MOST_SERIES_DRAWN)
    if len(groups) == 1:
        return section
    note = tr(
        "This is the first group, {group}. The others were treated alike.", group=groups[0].name
    )
    return Section(section.heading, [note, *section.blocks])


def _explanations(links: pd.DataFrame, settings: Settings) -> list[str]:
    if settings.test == "neighbours":
        strength = tr("A strength is the information that two variables share, and has no sign.")
    else:
        strength = tr(
            "A strength is a partial correlation, from −1 to 1: what is left of the relation of "
            "two variables once their other causes are allowed for."
        )
    return [
        strength,
        tr(
            "An arrow (-->) leads from a cause to its effect. Within one time step, the order in "
            "time cannot tell which is which. The mark o-o means that two variables are linked "
            "but the data fit both directions; x-x means that they are linked but the evidence "
            "points both ways, as when a common driver is missing or the record is short."
        ),
        tr(
            "Each graph tests about {pairs} pairs and lags at the level {alpha:g}, so up to about "
            "{chance} of its weakest links may be there by chance. A missing link may only be "
            "too weak to show.",
            pairs=(pairs := round(links.p_value.count() / links.group.nunique())),
            alpha=settings.alpha,
            chance=math.ceil(pairs * settings.alpha),
        ),
    ]


def _graph_figures(graphs: Sequence[CausalGraph]) -> list[str | Figure]:
    variables = all_variables(graphs)
    columns = 1 if len(variables) > 12 or len(graphs) == 1 else 2
    row_inches = 2.55 if columns == 2 else 3.6 if len(variables) <= 12 else 5.4
    size = 6 if columns == 2 else 1
    shown = graphs[: _MOST_GRAPHS if columns == 2 else 12]
    caption = tr(
        "Causal graphs. Colour and width show a link's strength, and a number its lag in steps; "
        "a link without one acts within the step. Dashed links are o-o and dotted ones x-x. A "
        "variable's colour is its strongest link from its own past."
    )
    figures: list[str | Figure] = [
        Figure(
            tr("Causal graphs, continued.") if start else caption,
            partial(draw_graphs, shown[start : start + size], variables, columns),
            row_inches * math.ceil(len(shown[start : start + size]) / columns) + 0.6,
        )
        for start in range(0, len(shown), size)
    ]
    if len(shown) < len(graphs):
        figures.append(tr("The links table holds the graphs of the other groups."))
    return figures


def _links_table(found: pd.DataFrame) -> Table:
    headings = {
        "group": tr("Group"),
        "source": tr("Source"),
        "link": tr("Link"),
        "target": tr("Target"),
        "lag": tr("Lag"),
        "strength": tr("Strength"),
        "p_value": tr("p-value"),
    }
    caption = tr("The significant links of each group, strongest first.")
    if "frequency" in found:
        headings |= {
            "frequency": tr("Frequency"),
            "strength_low": tr("From"),
            "strength_high": tr("To"),
        }
        caption += " " + tr(
            "Frequency is the share of bootstrap repeats with the link; 95% of their strengths "
            "lie in the range given."
        )
    return Table(caption, _shown(found, headings))


def _paths_table(paths: pd.DataFrame) -> Table:
    headings = {
        "group": tr("Group"),
        "path": tr("Path"),
        "lag": tr("Total lag"),
        "strength": tr("Product of strengths"),
    }
    caption = tr(
        "The strongest chains of directed links in each group, ten at most. The product gives the "
        "sign and the rough size of the indirect effect."
    )
    return Table(caption, paths.groupby("group").head(10)[list(headings)].rename(columns=headings))


def _series_table(groups: Sequence[Series]) -> Table:
    rows = []
    for series in groups:
        steps = int(series.time.slots[-1]) + 1
        gaps = 1 - (~np.isnan(series.values)).sum() / (steps * series.values[0].size)
        rows.append((series.name, *series.time.span(), steps, round(100 * gaps)))
    headings = [tr("Group"), tr("From"), tr("To"), tr("Steps"), tr("Gaps (%)")]
    return Table(tr("The record of each group."), pd.DataFrame(rows, columns=headings))
