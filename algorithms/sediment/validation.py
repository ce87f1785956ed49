"""Predictions for samples that a model has not seen, and their scores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..forest.predicting import SampleValues, predict_points
from ..learning.folds import random_folds
from ..learning.learners import Ensemble, cross_fitted
from ..learning.scores import errors_of, skill_of
from ..progress import SILENT, Progress
from .confusion import Confusion
from .estimates import Estimates, Estimator
from .model import Training
from .samples import PARTS
from .schemes import ROCK_THRESHOLD
from .targets import Classification, ClassTarget, Fractions
from .trained import Assessment, Score, SeabedModel


@dataclass(frozen=True, eq=False)
class Validation:
    """`kind` is spatial, test or oob. Samples that were not held out have NaN in `estimates`."""

    kind: str
    training: Training
    estimates: Estimates

    @property
    def scheme(self) -> Classification | None:
        """The classification that is scored, if the target has one."""
        schemes = self.training.quantities.schemes
        return schemes[0] if schemes else None

    @property
    def numbers(self) -> np.ndarray:
        """The samples' measured numbers, in the order of the intervals."""
        return self.training.measured.values[: self.training.measured.intervals]

    @property
    def is_covered(self) -> np.ndarray:
        bounds = self.estimates.bounds
        return (bounds[:, 0] <= self.numbers) & (self.numbers <= bounds[:, 1])

    def classes(self, scheme: Classification) -> np.ndarray:
        """The samples' measured classes."""
        return self.training.quantities.classify(scheme, self.training.survey.measured)

    def confusion(
        self, scheme: Classification, estimator: Estimator = Estimator.EXPECTED
    ) -> Confusion:
        predicted, codes = self.estimates.classes(scheme, estimator), scheme.legend()
        return Confusion.of(self.classes(scheme), predicted, [entry.code for entry in codes])

    def scores(self) -> Iterator[Score]:
        """Those of the log-ratio estimator's fractions and classes start with `log_ratio_`."""
        estimates, held, training = self.estimates, self.estimates.is_known, self.training
        target, measured = training.survey.target, training.measured
        found: dict[str, dict[str, float]] = {}
        for row, name in enumerate(target.number_names):
            found[name] = {"coverage": self.is_covered[row, held].mean()}
            found[name] |= errors_of(self.numbers[row, held], estimates.numbers[row, held])
        if scheme := self.scheme:
            confusion = self.confusion(scheme)
            found[scheme.key] = _agreement(confusion) | {
                "baseline_accuracy": confusion.commonest_class_agreement,
                "confidence": estimates.confidence(scheme)[held].mean(),
                "samples": held.sum(),
            }
        scored = measured.values[measured.scored, held]
        if scheme and isinstance(target, Fractions):
            others = estimates.values(Estimator.LOG_RATIO)[:, held]
            scores = [*map(errors_of, scored, others)]
            scores.append(_agreement(self.confusion(scheme, Estimator.LOG_RATIO)))
            for name, own in zip((*PARTS, scheme.key), scores, strict=True):
                found[name] |= {f"log_ratio_{metric}": value for metric, value in own.items()}
        skill = skill_of(scored, estimates.values()[:, held], training.split.folds[held])
        found[target.name] = found.get(target.name, {}) | skill
        for name, own in found.items():
            yield from (Score(self.kind, name, metric, float(v)) for metric, v in own.items())


def validate(
    training: Training,
    model: SeabedModel,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> list[Validation]:
    """Spatial folds, if the samples have positions; a random third; and out-of-bag."""
    survey, measured, folds = training.survey, training.measured, training.split.folds
    third = np.where(random_folds(survey.stations, 3, training.settings.seed) == 0, 0, -1)
    is_spatial, summaries = survey.plane_km is not None, {}
    if isinstance(model.learner, Ensemble):
        near, far = training.held_out(model.learner.members, progress, executor)
        test = far._replace(predictions=training.members_by_fold(third, progress, executor))
        spatial, out_of_bag = cross_fitted([far, near], folds, near, far)
        if is_spatial:
            summaries["spatial"] = spatial
        (summaries["test"],) = cross_fitted([test], third, near, far)
        summaries["oob"] = out_of_bag
    else:
        splits = {"spatial": folds} if is_spatial else {}
        splits["test"] = third
        *parts, last = progress.split(*(each.max() + 1 for each in splits.values()), 2)
        for (kind, each), part in zip(splits.items(), parts, strict=True):
            summaries[kind] = training.forests_by_fold(
                survey.design, each, measured, part, executor
            )
        known = SampleValues.of(measured.values, measured.intervals), survey.design.features
        summaries["oob"] = predict_points(model.learner.forests, *known, True, last, executor)
    estimates = {kind: Estimates(training.quantities, s) for kind, s in summaries.items()}
    return [Validation(kind, training, e) for kind, e in estimates.items() if e.is_known.any()]


def assess(validations: Sequence[Validation], more: Sequence[Score] = ()) -> Assessment:
    split = validations[0].training.split
    scores = [score for validation in validations for score in validation.scores()]
    medians = [
        None if km is None else float(np.median(km)) for km in (split.held_out_km, split.map_km)
    ]
    return Assessment(
        [*scores, *more], split.kind, int(split.folds.max()) + 1, split.block_km, *medians
    )


def rock_scores(is_rock: np.ndarray, probability: np.ndarray) -> list[Score]:
    """Out-of-bag, with rock where its probability is a half or more."""
    predicted = np.where(np.isnan(probability), -1, probability >= ROCK_THRESHOLD)
    confusion = Confusion.of(is_rock.astype(int), predicted, [0, 1])
    specificity, sensitivity = 1 - confusion.class_errors
    scores = _agreement(confusion) | {"sensitivity": sensitivity, "specificity": specificity}
    return [Score("oob", "rock", metric, float(value)) for metric, value in scores.items()]


def sample_table(validations: Sequence[Validation]) -> pd.DataFrame:
    """A row per sample: as measured, and as each validation predicted it.

    The last column is `is_right` for a class, or `is_covered` for a number, in the first of them.
    """
    first = validations[0]
    survey, scheme = first.training.survey, first.scheme
    target = survey.target
    names = PARTS if isinstance(target, Fractions) else ("measured",) * (scheme is None)
    class_name = "class" if isinstance(target, ClassTarget) else "eunis"

    def described(prefix: str, values: np.ndarray, codes: np.ndarray | None) -> dict[str, object]:
        own = ("predicted",) if prefix and not scheme else names
        columns: dict[str, object] = {prefix + n: row for n, row in zip(own, values, strict=False)}
        if codes is not None and isinstance(target, ClassTarget):
            columns[prefix + class_name] = np.array([None, *target.labels])[codes]
        elif codes is not None:
            columns[prefix + class_name] = pd.Series(codes, dtype="Int64").where(codes > 0)
        return columns

    columns = described("", survey.measured, first.classes(scheme) if scheme else None)
    for each in validations:
        codes = each.estimates.classes(scheme) if scheme else None
        columns |= described(f"{each.kind}_", each.estimates.values(), codes)
    if scheme:
        name, is_good = "is_right", first.estimates.classes(scheme) == first.classes(scheme)
    else:
        name, is_good = "is_covered", first.is_covered[0]
    columns[name] = pd.Series(is_good, dtype="Int64").where(first.estimates.is_known)
    return pd.DataFrame(columns)


def _agreement(confusion: Confusion) -> dict[str, float]:
    return {
        "accuracy": confusion.agreement,
        "kappa": confusion.kappa,
        "kappa_standard_error": confusion.kappa_standard_error,
        "balanced_error": confusion.balanced_error,
    }
