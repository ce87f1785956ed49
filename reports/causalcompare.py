"""The report that compares causal graphs."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..algorithms.causal.agreement import agreement_table
from ..algorithms.causal.comparison import CLEAR_OF_NOISE, Comparison, Measure
from ..algorithms.causal.graph import DIRECTED
from ..algorithms.translation import tr
from . import causal_figures as figures
from .citations import BENARD
from .layout import Figure, Report, Section, Table

_MOST_VARIABLES = 12
_MOST_NEAREST_PANELS = 6
_MOST_BARS = 60
_LINKS_PER_FIGURE = 36
_MOST_LINKS = 3 * _LINKS_PER_FIGURE

Block = str | Figure | Table


def comparison_report(
    runs: Sequence[Comparison], rankings: Sequence[pd.DataFrame], measure: Measure
) -> Report:
    """`rankings` holds each run's `ranking_table`."""
    sections = [
        Section(tr("Whole graphs"), [block for run in runs for block in _whole(run, measure)]),
        Section(tr("Ranking"), [block for table in rankings for block in _ranking(table, measure)]),
        Section(
            tr("By variable"),
            [*(_by_variable(run, measure) for run in runs), _nearest(runs, rankings)],
        ),
        Section(tr("Agreement on links"), _agreement(runs, measure)),
    ]
    summary = " ".join(_summary(run, table) for run, table in zip(runs, rankings, strict=True))
    return Report(tr("Comparison of causal graphs"), summary, sections, BENARD)


def _about(run: str, text: str) -> str:
    return f"{run}: {text}" if run else text


def _summary(comparison: Comparison, ranking: pd.DataFrame) -> str:
    pairs = comparison.pair_table().dropna(subset="dissimilarity")
    text = _extremes(comparison, pairs, ranking)
    if pairs.noise.isna().all():
        text += " " + tr("Without a bootstrap, none of this is tested against chance.")
    elif (pairs.dissimilarity <= CLEAR_OF_NOISE * pairs.noise).all():
        text = f"{tr('These records cannot tell any two groups apart.')} {text}"
    return _about(comparison.run, text)


def _extremes(comparison: Comparison, pairs: pd.DataFrame, ranking: pd.DataFrame) -> str:
    ranked = ranking.dropna(subset="dissimilarity")
    if len(comparison.groups) == 2 or ranked.empty:
        pair = pairs.iloc[0]
        return tr("The dissimilarity of {group_a} and {group_b} is {dissimilarity:.2f}.", **pair)
    first, last = ranked.iloc[0], ranked.iloc[-1]
    if first.reference:
        text = tr(
            "{first} is nearest to {reference}, with a dissimilarity of {least:.2f}, and {last} "
            "is farthest, with {most:.2f}."
        )
    else:
        text = tr(
            "{last} differs most from the other groups, with a mean dissimilarity of {most:.2f}. "
            "{first} is the most typical, with {least:.2f}."
        )
    names = {"first": first.group, "last": last.group, "reference": first.reference}
    return text.format(**names, least=first.dissimilarity, most=last.dissimilarity)


def _whole(comparison: Comparison, measure: Measure) -> list[Block]:
    caption = tr(
        "Dissimilarity of each pair of groups, with their dendrogram by average linkage. For "
        "scale, a link of strength 0.5 that only one graph has gives {scale:.2f}.",
        scale=0.5 * np.linalg.norm(measure.kernel),
    )
    height = min(7.2, 3.2 + 0.1 * len(comparison.groups))
    matrix = Figure(
        _about(comparison.run, caption), partial(figures.draw_matrix, comparison), height
    )
    pairs = comparison.pair_table().dropna(subset=["noise", "dissimilarity"])
    if pairs.empty:
        noise = tr(
            "Two records of one model also differ, by chance. Run causal discovery with a "
            "bootstrap to see how much."
        )
    else:
        noise = tr(
            "Sampling alone would give a dissimilarity of about {noise:.2f}. {clear} of {pairs} "
            "pairs lie above {factor:g} times their own noise, and so clearly differ. The others "
            "may differ by chance.",
            noise=pairs.noise.median(),
            clear=(pairs.dissimilarity > CLEAR_OF_NOISE * pairs.noise).sum(),
            pairs=len(pairs),
            factor=CLEAR_OF_NOISE,
        )
    return [matrix, _about(comparison.run, noise)]


def _ranking(ranking: pd.DataFrame, measure: Measure) -> list[Block]:
    run, reference = ranking.run.iloc[0], ranking.reference.iloc[0]
    headings = {
        "rank": tr("Rank"),
        "group": tr("Group"),
        "dissimilarity": tr("Dissimilarity"),
        "noise": tr("Sampling noise"),
        "f1": tr("F1"),
        "precision": tr("Precision"),
        "recall": tr("Recall"),
    }
    if reference:
        against = tr("Each group against {reference}.", reference=reference)
    else:
        against = tr("Each group's mean against all the others.")
    scores = tr(
        "Precision is the share of the group's links that the other graph has too, with the same "
        "sign and within {steps} steps of lag. Recall is the reverse, and F1 their harmonic mean.",
        steps=measure.lag_tolerance,
    )
    table = ranking[list(headings)].dropna(axis=1, how="all").rename(columns=headings)
    blocks: list[Block] = [Table(_about(run, f"{against} {scores}"), table)]
    if len(ranking) <= _MOST_BARS:
        draw = partial(figures.draw_ranking, ranking)
        blocks.insert(0, Figure(_about(run, against), draw, 1.1 + 0.13 * len(ranking)))
    return blocks


def _by_variable(comparison: Comparison, measure: Measure) -> Figure:
    sizes = np.nansum(comparison.by_variable, axis=(0, 1))
    shown = sorted(np.argsort(-sizes)[:_MOST_VARIABLES].tolist())
    caption = {
        "outgoing": tr("Dissimilarity of the links that leave each variable."),
        "incoming": tr("Dissimilarity of the links that enter each variable."),
        "both": tr("Dissimilarity of the links that leave or enter each variable."),
    }[measure.direction]
    caption += " " + tr("Groups are in the dendrogram's order. Darker is more different.")
    if len(shown) < len(sizes):
        caption += " " + tr("Only the variables that differ most are shown.")
    draw = partial(figures.draw_variables, comparison, shown)
    return Figure(_about(comparison.run, caption), draw, 0.7 + 1.95 * math.ceil(len(shown) / 3))


def _nearest(runs: Sequence[Comparison], rankings: Sequence[pd.DataFrame]) -> Block:
    ranking = pd.concat(rankings)
    references = [name for name in ranking.reference.unique() if name]
    unusual = ranking.groupby("group").dissimilarity.mean().nlargest(_MOST_NEAREST_PANELS).index
    nearest = pd.concat([run.nearest_table() for run in runs])
    nearest = nearest[nearest.group.isin(references or unusual)]
    nearest = nearest[nearest.variable.isin(nearest.variable.unique()[:_MOST_VARIABLES])]
    if nearest.empty or max(len(run.groups) for run in runs) < 3:
        return tr("It takes three groups to have a nearest and a farthest.")
    caption = tr("The most and the least similar group in the links of each variable.")
    if not references and ranking.group.nunique() > len(unusual):
        caption += " " + tr("The most unusual groups are shown; name a reference to see another.")
    panel = 0.55 + 0.24 * nearest.group.value_counts().max()
    height = 0.6 + panel * math.ceil(nearest.group.nunique() / 2)
    return Figure(caption, partial(figures.draw_nearest, nearest), height)


def _agreement(runs: Sequence[Comparison], measure: Measure) -> list[Block]:
    rows = pd.concat([agreement_table(run) for run in runs], ignore_index=True)
    rows = rows[rows.strength.notna() & ((rows.source != rows.target) | measure.self_links)]
    link = ["target", "source", "lag"]
    share = rows.groupby(link).significant_share.transform("max")
    rows = rows.assign(share=share)[(rows.lag == 0) | (share >= 0.1)]
    if rows.empty:
        return [tr("No link is found in a tenth of the groups.")]
    boxes = [*link, "run"]
    is_directed = (rows.link == DIRECTED) | (rows.lag > 0)
    rows["is_directed"] = is_directed.groupby([rows[key] for key in boxes]).transform("any")
    links = rows.drop_duplicates(boxes).nlargest(_MOST_LINKS, "share").sort_index()
    place = pd.factorize(links.target, sort=True)[0]
    links = links.iloc[np.lexsort([links.lag, pd.factorize(links.source)[0], -links.share, place])]
    links["label"] = [
        figures.link_label(*row)
        for row in links[["source", "target", "lag", "is_directed", "run"]].to_numpy()
    ]

    groups = list(dict.fromkeys(group for run in runs for group in run.groups))
    caption = tr(
        "Each group's strength for each link, with the median and quartiles, sorted by the "
        "variable affected. Where a link is not significant, the mark is the strength that was "
        "left when it was dropped. Lagged links are shown if a tenth of the groups have them."
    )
    blocks: list[Block] = []
    size = math.ceil(len(links) / math.ceil(len(links) / _LINKS_PER_FIGURE))
    for start in range(0, len(links), size):
        part = links.iloc[start : start + size][[*boxes, "label"]]
        draw = partial(figures.draw_agreement, part.merge(rows, on=boxes), groups)
        text = tr("Strengths of links, continued.") if start else caption
        blocks.append(Figure(text, draw, max(2.8, 0.7 + 0.21 * len(part))))
    return [*blocks, _consensus_table(links[links.significant_share > 0])]


def _consensus_table(links: pd.DataFrame) -> Table:
    words = {"present": tr("All agree"), "mixed": tr("Groups disagree")}
    links = links.sort_values("significant_share", ascending=False, kind="stable")
    columns = {
        tr("Link"): links.label,
        tr("Groups with it (%)"): (100 * links.significant_share).round().astype(int),
        tr("Median strength"): links.median_strength.round(3),
        tr("Consensus"): links.consensus.map(words).mask(
            (links.consensus == "mixed") & (links.significant_share == 1),
            tr("All have it, but not with one sign or direction"),
        ),
    }
    caption = tr("Groups agree on a link if all have it, with one sign and no opposite directions.")
    return Table(caption, pd.DataFrame(columns))
