"""Predictions for samples that a forest has not seen, and their scores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..forest.growing import Design
from ..progress import SILENT, Progress
from .confusion import Confusion
from .estimates import Estimates, Estimator, Questions
from .model import SedimentModel, Training
from .samples import PARTS
from .schemes import EUNIS
from .splits import random_folds

_EUNIS_CODES = [entry.code for entry in EUNIS.classes]


class Score(NamedTuple):
    validation: str
    target: str
    metric: str
    value: float


@dataclass(frozen=True, eq=False)
class Validation:
    """`kind` is spatial, test or oob. Samples that were not held out have NaN in `estimates`."""

    kind: str
    percent: np.ndarray
    estimates: Estimates

    @property
    def measured(self) -> np.ndarray:
        """Both log-ratios and the three fractions, in the order of the intervals."""
        return np.vstack([self.estimates.questions.ratios.of(self.percent), self.percent])

    @property
    def is_covered(self) -> np.ndarray:
        # In float32, as the bounds are: they are measured values, and zero is a common one.
        measured, bounds = self.measured.astype(np.float32), self.estimates.bounds
        return (bounds[:, 0] <= measured) & (measured <= bounds[:, 1])

    def confusion(self, estimator: Estimator = Estimator.EXPECTED) -> Confusion:
        predicted = self.estimates.classes(EUNIS, estimator)
        return Confusion.of(EUNIS.classify(*self.percent), predicted, _EUNIS_CODES)

    def scores(self) -> Iterator[Score]:
        """Those of the log-ratio estimator's fractions and classes start with `log_ratio_`."""
        estimates, held = self.estimates, self.estimates.is_known
        ratios = estimates.questions.ratios.names
        measured = dict(zip((*ratios, *PARTS), self.measured[:, held], strict=True))
        found = [
            (name, "coverage", is_covered.mean())
            for name, is_covered in zip(measured, self.is_covered[:, held], strict=True)
        ]
        for prefix, names, predicted in (
            ("", ratios, estimates.log_ratios),
            ("", PARTS, estimates.percent()),
            ("log_ratio_", PARTS, estimates.percent(Estimator.LOG_RATIO)),
        ):
            for name, values in zip(names, predicted[:, held], strict=True):
                errors = _errors(measured[name], values)
                found += [(name, prefix + metric, value) for metric, value in errors.items()]
        for prefix, estimator in (("", Estimator.EXPECTED), ("log_ratio_", Estimator.LOG_RATIO)):
            agreement = _agreement(self.confusion(estimator))
            found += [("eunis", prefix + metric, value) for metric, value in agreement.items()]
        found.append(("eunis", "baseline_accuracy", self.confusion().commonest_class_agreement))
        found.append(("eunis", "samples", held.sum()))
        for target in (*measured, "eunis"):
            yield from (
                Score(self.kind, n, m, float(value)) for n, m, value in found if n == target
            )


def validate(
    training: Training,
    model: SedimentModel,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> list[Validation]:
    """Spatial blocks, if the samples have positions; a random third; and out-of-bag."""
    survey, questions = training.survey, Questions(training.settings.ratios, [EUNIS])
    thirds = random_folds(survey.stations, 3, training.settings.seed)
    splits = {"spatial": training.blocks.folds} if training.blocks else {}
    splits["test"] = np.where(thirds == 0, 0, -1)
    *parts, last = progress.split(*(folds.max() + 1 for folds in splits.values()), 2)
    results = {
        kind: cross_validate(training, survey.design, folds, questions, part, executor)
        for (kind, folds), part in zip(splits.items(), parts, strict=True)
    }
    results["oob"] = questions.at_points(
        model.forests, survey.percent, survey.design.features, training.bags(), last, executor
    )
    return [Validation(k, survey.percent, e) for k, e in results.items() if e.is_known.any()]


def cross_validate(
    training: Training,
    design: Design,
    folds: np.ndarray,
    questions: Questions,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Estimates:
    """Predict each fold from the rest. A sample in fold -1 is never held out."""
    held, summaries = [], []
    for fold, part in progress.each(range(folds.max() + 1)):
        growing, predicting = part.split(9, 1)
        is_held = folds == fold
        forests = training.fit_without(is_held, design, growing, executor)
        known, features = training.survey.percent[:, ~is_held], design.features[:, is_held]
        estimates = questions.at_points(forests, known, features, None, predicting, executor)
        held.append(np.flatnonzero(is_held))
        summaries.append(estimates.summary)
    summary = np.full((len(summaries[0]), len(folds)), np.nan, np.float32)
    summary[:, np.concatenate(held)] = np.hstack(summaries)
    return Estimates(questions, summary)


def rock_scores(is_rock: np.ndarray, probability: np.ndarray) -> list[Score]:
    """Out-of-bag, with rock where its probability is a half or more."""
    predicted = np.where(np.isnan(probability), -1, probability >= 0.5)
    confusion = Confusion.of(is_rock.astype(int), predicted, [0, 1])
    specificity, sensitivity = 1 - confusion.class_errors
    scores = _agreement(confusion) | {"sensitivity": sensitivity, "specificity": specificity}
    return [Score("oob", "rock", metric, float(value)) for metric, value in scores.items()]


def sample_table(validations: Sequence[Validation]) -> pd.DataFrame:
    """A row per sample: as measured, and as each validation predicted it."""
    first = validations[0]
    columns = dict(zip(PARTS, first.percent, strict=True))
    columns["eunis"] = EUNIS.classify(*first.percent)
    for validation in validations:
        kind, estimates = validation.kind, validation.estimates
        for part, values in zip(PARTS, estimates.percent(), strict=True):
            columns[f"{kind}_{part}"] = values
        classes = pd.Series(estimates.classes(EUNIS), dtype="Int64")
        columns[f"{kind}_eunis"] = classes.where(estimates.is_known)
    columns["is_right"] = (columns[f"{first.kind}_eunis"] == columns["eunis"]).astype("Int64")
    return pd.DataFrame(columns)


def _errors(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    mse, varies = np.mean((measured - predicted) ** 2), np.ptp(measured) > 0
    has_ranks = varies and np.ptp(predicted) > 0
    return {
        "mse": mse,
        "variance_explained": 1 - mse / measured.var() if varies else np.nan,
        "spearman": np.corrcoef(rankdata([measured, predicted], axis=1))[0, 1]
        if has_ranks
        else np.nan,
    }


def _agreement(confusion: Confusion) -> dict[str, float]:
    return {
        "accuracy": confusion.agreement,
        "kappa": confusion.kappa,
        "kappa_standard_error": confusion.kappa_standard_error,
        "balanced_error": confusion.balanced_error,
    }
