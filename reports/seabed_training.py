"""The report on a seabed model: its validation, and what it learnt."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ..algorithms.learning.learners import Ensemble
from ..algorithms.sediment.dependence import Dependence
from ..algorithms.sediment.model import Importance, Training
from ..algorithms.sediment.schemes import EUNIS
from ..algorithms.sediment.targets import Classification, Fractions, Target
from ..algorithms.sediment.trained import SeabedModel
from ..algorithms.sediment.validation import Validation
from ..algorithms.translation import tr
from . import seabed_figures as figures
from .citations import SEABED_MODELS
from .layout import Figure, Report, Section, Table
from .seabed_words import forest_titles, model_summary, part_titles, validation_titles
from .ternary import ternary_figure


def training_report(
    model: SeabedModel,
    importance: Importance,
    validations: Sequence[Validation],
    dependences: Sequence[Dependence],
) -> Report:
    """The first of `validations` is the strictest, and is the one that figures show."""
    first, target = validations[0], model.target
    training, is_sediment = first.training, isinstance(target, Fractions)
    metrics = pd.DataFrame(model.assessment and model.assessment.table())
    scores = metrics.set_index(["validation", "target", "metric"]).value.sort_index()
    kinds = {found.kind: validation_titles()[found.kind] for found in validations}
    sections = [Section(tr("Validation"), list(_method(model, training, scores)))]
    if target.number_names:
        figure = Figure(
            tr(
                "{validation}: measured against predicted values (left), and each measurement "
                "about the centre of its 95% interval, narrowest first (right), for up to 1,000 "
                "samples. Orange ones lie outside their interval.",
                validation=kinds[first.kind],
            ),
            partial(figures.draw_observed, first),
            7.0 if is_sediment else 2.8,
        )
        heading = tr("Fractions") if is_sediment else tr("Scores")
        sections.append(Section(heading, [_number_table(target, scores, kinds), figure]))
    if scheme := first.scheme:
        caption = tr(
            "{validation}: how often the class is right, for groups of samples with about the "
            "same confidence. Calibrated probabilities lie on the line.",
            validation=kinds[first.kind],
        )
        blocks: list[Figure | Table] = [_class_table(scheme, scores, kinds)]
        blocks += [_confusion_table(found, scheme) for found in validations if found.kind != "oob"]
        blocks.append(Figure(caption, partial(figures.draw_reliability, first, scheme), 2.8))
        sections.append(Section(tr("EUNIS classes") if is_sediment else tr("Classes"), blocks))
    if isinstance(target, Fractions):
        sections.append(Section(tr("Samples"), _sample_figures(first, target)))
    sections.append(
        Section(tr("Predictors"), _predictor_figures(training, importance, dependences))
    )
    title = tr("Sediment model") if is_sediment else tr("Model of {name}", name=target.name)
    return Report(title, model_summary(model), sections, SEABED_MODELS)


def _method(
    model: SeabedModel, training: Training, scores: pd.Series
) -> Iterator[str | Figure | Table]:
    yield tr(
        "Every score is from samples that the model had not seen. Spatial folds show what to "
        "expect of the map; a random third and out-of-bag show what to expect among the samples. "
        "Repeats at a station or in a cell are always held out together."
    )
    if training.split.kind != "random":
        caption = tr(
            "The samples, coloured by their spatial fold (left). The validation stands for the map "
            "as far as the two curves of distance agree (right)."
        )
        yield Figure(caption, partial(figures.draw_folds, training), 3.2)
    if isinstance(model.learner, Ensemble):
        yield _member_table(model.learner, model.uses_position)
    if model.rock:
        yield tr(
            "Out-of-bag, the rock forest finds {sensitivity:.0%} of the rock cells, and leaves "
            "{specificity:.0%} of the sediment samples as sediment.",
            **scores["oob", "rock"],
        )


def _member_table(ensemble: Ensemble, uses_position: bool) -> Table:
    plain = tr("Forest on the predictors")
    placed = [tr("Forest with position"), tr("Forest with kriged residuals")]
    names = [plain, *(placed if uses_position else [plain] * 2), tr("Additive model")]
    headings = [tr("Near the samples"), tr("Far from them")]
    weights = (
        pd.DataFrame(ensemble.blend.weights, names, headings).groupby(level=0, sort=False).sum()
    )
    weights.loc[tr("Mean of the samples")] = 1 - weights.sum()
    caption = tr(
        "The weight of each member of the ensemble, in percent. For the scores, each fold's "
        "weights and calibration were chosen without that fold."
    )
    weights = (100 * weights).round().astype(int).iloc[:, : 1 + uses_position]
    return Table(caption, weights.reset_index(names=tr("Member")))


def _number_table(target: Target, scores: pd.Series, kinds: dict[str, str]) -> Table:
    targets = forest_titles(target)
    if isinstance(target, Fractions):
        targets = {part: f"{title} (%)" for part, title in part_titles().items()} | targets
    headings = {
        "rmse": tr("RMSE"),
        "variance_explained": tr("Variance explained"),
        "log_ratio_variance_explained": tr("Back-transformed"),
        "spearman": tr("Spearman"),
        "coverage": tr("Coverage"),
    }
    rows = [
        {tr("Validation"): "" if row else title, tr("Quantity"): label}
        | {heading: scores.get((kind, name, metric)) for metric, heading in headings.items()}
        for kind, title in kinds.items()
        for row, (name, label) in enumerate(targets.items())
    ]
    caption = tr("Coverage is the share of samples inside their 95% interval.")
    if isinstance(target, Fractions):
        caption += " " + tr("Back-transformed is the variance explained by the paper's estimator.")
    return Table(caption, pd.DataFrame(rows).dropna(axis=1, how="all"))


def _class_table(scheme: Classification, scores: pd.Series, kinds: dict[str, str]) -> Table:
    headings = {
        "accuracy": tr("Agreement"),
        "baseline_accuracy": tr("Commonest class"),
        "confidence": tr("Mean confidence"),
        "kappa": tr("Kappa"),
        "kappa_standard_error": tr("Its standard error"),
        "balanced_error": tr("Balanced error"),
        "log_ratio_kappa": tr("Back-transformed kappa"),
    }
    rows = [
        {tr("Validation"): title, tr("Samples"): int(scores[kind, scheme.key, "samples"])}
        | {heading: scores.get((kind, scheme.key, metric)) for metric, heading in headings.items()}
        for kind, title in kinds.items()
    ]
    caption = tr("Scores of the most probable class, beside always guessing the commonest one.")
    return Table(caption, pd.DataFrame(rows).dropna(axis=1, how="all"))


def _confusion_table(validation: Validation, scheme: Classification) -> Table:
    confusion, names = validation.confusion(scheme), [entry.label for entry in scheme.legend()]
    frame = pd.DataFrame(confusion.counts, columns=names)
    frame.insert(0, tr("Measured"), names, allow_duplicates=True)
    frame.insert(len(names) + 1, tr("Class error"), confusion.class_errors, allow_duplicates=True)
    caption = tr(
        "{validation}: measured classes in rows, and predicted classes in columns.",
        validation=validation_titles()[validation.kind],
    )
    return Table(caption, frame)


def _sample_figures(validation: Validation, target: Fractions) -> list[Figure]:
    return [
        ternary_figure(
            tr("The samples, as measured."), EUNIS, validation.training.survey.measured.T
        ),
        Figure(
            tr(
                "From log-ratios to fractions, for a held-out sample with a typical error. The "
                "grey window is the 95% interval of both log-ratios."
            ),
            partial(figures.draw_transform, validation, target),
            3.3,
        ),
    ]


def _predictor_figures(
    training: Training, importance: Importance, dependences: Sequence[Dependence]
) -> list[Figure]:
    is_sediment = isinstance(training.survey.target, Fractions)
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
                "Partial dependence: the prediction as one predictor changes, with the others "
                "averaged out. Like importance, it is that of the forest on the predictors alone."
            ),
            partial(figures.draw_one_way, [d for d in dependences if len(d.predictors) == 1]),
            3.9 if is_sediment else 2.4,
        ),
    ]
    caption = tr(
        "Partial dependence on the two leading predictors. Combinations that no sample has are "
        "extrapolated."
    )
    size = (5.0, 7.0) if is_sediment else (3.0, 4.5)
    pairs = [found for found in dependences if len(found.predictors) == 2]
    return shown + [Figure(caption, partial(figures.draw_two_way, pair), *size) for pair in pairs]
