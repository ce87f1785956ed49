"""The report on a sediment model: its validation, and what it learnt."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ..algorithms.sediment.dependence import Dependence
from ..algorithms.sediment.model import Importance, Training
from ..algorithms.sediment.schemes import EUNIS
from ..algorithms.sediment.validation import Validation
from ..algorithms.translation import tr
from . import sediment_figures as figures
from .citations import STEPHENS_DIESING
from .layout import Figure, Report, Section, Table
from .sediment_words import part_titles, ratio_titles, validation_titles
from .ternary import ternary_figure


def training_report(
    training: Training,
    importance: Importance,
    validations: Sequence[Validation],
    metrics: pd.DataFrame,
    dependences: Sequence[Dependence],
) -> Report:
    """The first of `validations` is the strictest, and is the one that figures show."""
    first = validations[0]
    scores = metrics.set_index(["validation", "target", "metric"]).value.sort_index()
    kinds = {found.kind: validation_titles()[found.kind] for found in validations}
    name = kinds[first.kind]
    checks: list[str | Figure | Table] = [
        tr(
            "Every score is from samples that the forests had not seen. Spatial blocks show what "
            "to expect away from the samples; a random third and out-of-bag show what to expect "
            "among them. Repeats at a station or in a cell are always held out together."
        ),
        _fraction_table(training, scores, kinds),
        Figure(
            tr(
                "{validation}: measured against predicted log-ratios (left), and each measurement "
                "about the centre of its 95% interval, narrowest first (right), for up to 1,000 "
                "samples. Orange ones lie outside their interval.",
                validation=name,
            ),
            partial(figures.draw_observed, first),
            5.2,
        ),
    ]
    classes: list[str | Table] = [_class_table(scores, kinds)]
    classes += [_confusion_table(found) for found in validations if found.kind != "oob"]
    if "rock" in set(metrics.target):
        classes.append(
            tr(
                "Out-of-bag, the rock forest finds {sensitivity:.0%} of the rock cells, and leaves "
                "{specificity:.0%} of the sediment samples as sediment.",
                **scores["oob", "rock"],
            )
        )
    sections = [
        Section(tr("Fractions"), checks),
        Section(tr("EUNIS classes"), classes),
        Section(tr("Samples"), _sample_figures(training, first)),
        Section(tr("Predictors"), _predictor_figures(training, importance, dependences)),
    ]
    summary = _summary(training, scores[first.kind], name)
    return Report(tr("Sediment model"), summary, sections, STEPHENS_DIESING)


def _summary(training: Training, scores: pd.Series, validation: str) -> str:
    ratios = ratio_titles(training.settings.ratios)
    return tr(
        "{validation}: from {count} samples, the variance explained is {shares[0]:.0%} for "
        "{names[0]} and {shares[1]:.0%} for {names[1]}. The EUNIS class is right for "
        "{accuracy:.0%} of samples (kappa {kappa:.2f}); always guessing the commonest class would "
        "give {baseline_accuracy:.0%}.",
        validation=validation,
        count=len(training.survey.stations),
        shares=[scores[ratio, "variance_explained"] for ratio in ratios],
        names=list(ratios.values()),
        **scores["eunis"],
    ).replace("nan%", "–")


def _fraction_table(training: Training, scores: pd.Series, kinds: dict[str, str]) -> Table:
    targets = ratio_titles(training.settings.ratios)
    targets |= {part: f"{title} (%)" for part, title in part_titles().items()}
    headings = {
        "mse": tr("MSE"),
        "variance_explained": tr("Variance explained"),
        "log_ratio_variance_explained": tr("Back-transformed"),
        "spearman": tr("Spearman"),
        "coverage": tr("Coverage"),
    }
    rows = [
        {tr("Validation"): "" if row else title, tr("Quantity"): label}
        | {heading: scores.get((kind, target, metric)) for metric, heading in headings.items()}
        for kind, title in kinds.items()
        for row, (target, label) in enumerate(targets.items())
    ]
    caption = tr(
        "Scores of the log-ratios and of the expected fractions. Back-transformed is the variance "
        "explained by the paper's estimator. Coverage is the share of samples inside their 95% "
        "interval."
    )
    return Table(caption, pd.DataFrame(rows))


def _class_table(scores: pd.Series, kinds: dict[str, str]) -> Table:
    headings = {
        "accuracy": tr("Agreement"),
        "baseline_accuracy": tr("Commonest class"),
        "kappa": tr("Kappa"),
        "kappa_standard_error": tr("Its standard error"),
        "balanced_error": tr("Balanced error"),
        "log_ratio_kappa": tr("Back-transformed kappa"),
    }
    rows = [
        {tr("Validation"): title, tr("Samples"): int(scores[kind, "eunis", "samples"])}
        | {heading: scores[kind, "eunis", metric] for metric, heading in headings.items()}
        for kind, title in kinds.items()
    ]
    caption = tr("Scores of the most probable class, beside always guessing the commonest one.")
    return Table(caption, pd.DataFrame(rows))


def _confusion_table(validation: Validation) -> Table:
    confusion, names = validation.confusion(), [entry.name for entry in EUNIS.classes]
    frame = pd.DataFrame(confusion.counts, columns=names)
    frame.insert(0, tr("Measured"), names)
    frame[tr("Class error")] = confusion.class_errors
    caption = tr(
        "{validation}: measured classes in rows, and predicted classes in columns.",
        validation=validation_titles()[validation.kind],
    )
    return Table(caption, frame)


def _sample_figures(training: Training, validation: Validation) -> list[Figure]:
    shown = [
        ternary_figure(tr("The samples, as measured."), EUNIS, training.survey.percent.T),
        Figure(
            tr(
                "From log-ratios to fractions, for a held-out sample with a typical error. The "
                "grey window is the 95% interval of both log-ratios."
            ),
            partial(figures.draw_transform, validation),
            3.3,
        ),
    ]
    if training.blocks:
        caption = tr(
            "The folds of the spatial validation, made of blocks of {side:g} km.",
            side=training.blocks.side_km,
        )
        shown.append(Figure(caption, partial(figures.draw_folds, training)))
    return shown


def _predictor_figures(
    training: Training, importance: Importance, dependences: Sequence[Dependence]
) -> list[Figure]:
    count = min(len(importance.overall), figures.MOST_PREDICTORS)
    shown = [
        Figure(
            tr(
                "Importance of the {count} leading predictors: the fall in the sum of squares at "
                "their splits, per tree, and the rise in out-of-bag error when they are shuffled.",
                count=count,
            ),
            partial(figures.draw_importance, training, importance),
            1.1 + 0.19 * count,
        ),
        Figure(
            tr(
                "Partial dependence of the expected fractions (top) and of the EUNIS classes' "
                "probabilities (bottom), with the other predictors averaged out."
            ),
            partial(figures.draw_one_way, [d for d in dependences if len(d.predictors) == 1]),
            3.9,
        ),
    ]
    caption = tr(
        "Partial dependence on the two leading predictors: expected fractions, and the most "
        "probable simplified Folk class. Combinations that no sample has are extrapolated."
    )
    pairs = [found for found in dependences if len(found.predictors) == 2]
    return shown + [Figure(caption, partial(figures.draw_two_way, pair), 5.0) for pair in pairs]
