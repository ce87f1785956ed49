"""Which predictors to keep: Boruta (Kursa and Rudnicki 2010), and thinning."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd
from scipy.stats import binom

from ..forest.growing import Design, grow_forests
from ..forest.importance import permutation_importance
from ..progress import SILENT, Progress
from .estimates import Quantities
from .model import Training
from .survey import Predictor

_LEAST_SHADOWS = 5
_KEPT_PER_STEP = 0.8


class Decision(Enum):
    CONFIRMED = "confirmed"
    TENTATIVE = "tentative"
    REJECTED = "rejected"


@dataclass(frozen=True, eq=False)
class Boruta:
    """`scores` is (rounds, predictors), NaN once rejected; `shadows` is each round's best copy."""

    decisions: list[Decision]
    scores: np.ndarray
    shadows: np.ndarray

    @property
    def hits(self) -> np.ndarray:
        return (self.scores > self.shadows[:, None]).sum(axis=0)

    @property
    def importance(self) -> np.ndarray:
        return np.nanmedian(self.scores, axis=0)

    @property
    def kept(self) -> np.ndarray:
        """The confirmed predictors, the most important first.

        If none is confirmed, the tentative ones that scored a hit in most rounds.
        """
        decisions = np.array(self.decisions)
        is_kept = decisions == Decision.CONFIRMED
        if not is_kept.any():
            is_kept = (decisions == Decision.TENTATIVE) & (2 * self.hits > len(self.shadows))
        order = np.argsort(-self.importance, kind="stable")
        return order[is_kept[order]]


@dataclass(frozen=True, eq=False)
class Thinning:
    """Each set of predictors that was tried, with the variance that it explains in validation."""

    sets: list[np.ndarray]
    explained: np.ndarray
    tolerance: float

    @property
    def kept(self) -> np.ndarray:
        """The smallest set whose error is within the tolerance of the least."""
        errors = 1 - self.explained
        return self.sets[np.flatnonzero(errors <= errors.min() * (1 + self.tolerance))[-1]]


def boruta(
    training: Training,
    alpha: float = 0.01,
    most_rounds: int = 100,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Boruta:
    """In each round, a predictor scores a hit if it beats the best shuffled copy."""
    design = training.survey.design
    count = design.predictors
    is_confirmed, is_rejected = np.zeros((2, count), bool)
    scores, shadows = np.full((most_rounds, count), np.nan), np.empty(most_rounds)
    random = np.random.default_rng(training.settings.seed)
    # Early rounds hold more predictors, and most runs end well before the last.
    for done, part in enumerate(progress.split(*1 / np.arange(10, most_rounds + 10)), 1):
        alive = np.flatnonzero(~is_rejected)
        extended = _with_shadows(design.of_predictors(alive), random)
        found = _z_scores(training, extended, done, part, executor)
        scores[done - 1, alive], shadows[done - 1] = found[: len(alive)], found[len(alive) :].max()
        hits = (scores[:done] > shadows[:done, None]).sum(axis=0)
        is_open = ~is_confirmed & ~is_rejected
        is_confirmed |= is_open & (binom.sf(hits - 1, done, 0.5) < alpha / count)
        is_rejected |= is_open & (binom.cdf(hits, done, 0.5) < alpha / count)
        if (is_confirmed | is_rejected).all():
            break
    decisions = [
        Decision.CONFIRMED if confirmed else Decision.REJECTED if rejected else Decision.TENTATIVE
        for confirmed, rejected in zip(is_confirmed, is_rejected, strict=True)
    ]
    return Boruta(decisions, scores[:done], shadows[:done])


def thin(
    training: Training,
    ranked: np.ndarray,
    tolerance: float = 0.02,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Thinning:
    """Cross-validate ever fewer of the `ranked` predictors, dropping the last fifth each time."""
    sets = [ranked]
    while len(sets[-1]) > 1:
        sets.append(ranked[: min(len(sets[-1]) - 1, math.ceil(_KEPT_PER_STEP * len(sets[-1])))])
    survey, targets = training.survey, training.forest_targets
    measured = Quantities(survey.target, intervals=False).at_samples(survey.measured)
    errors = []
    for chosen, part in progress.each(sets):
        design = survey.design.of_predictors(chosen)
        summary = training.forests_by_fold(design, training.split.folds, measured, part, executor)
        errors.append(training.relative((summary[: len(targets)] - targets) ** 2).mean())
    return Thinning(sets, 1 - np.array(errors), tolerance)


def selection_table(
    predictors: Sequence[Predictor], tested: Boruta, kept: np.ndarray
) -> pd.DataFrame:
    """A row per predictor, most important first; the index is the predictor's number."""
    columns = {
        "predictor": [predictor.name for predictor in predictors],
        "decision": [decision.value for decision in tested.decisions],
        "importance": tested.importance,
        "hits": tested.hits,
        "rounds": np.isfinite(tested.scores).sum(axis=0),
        "kept": np.isin(np.arange(len(predictors)), kept),
    }
    return pd.DataFrame(columns).sort_values("importance", ascending=False, kind="stable")


def _with_shadows(design: Design, random: np.random.Generator) -> Design:
    """Whole rows are shuffled, so that the copies are as correlated as the predictors are.

    Correlation alone raises permutation importance, and would beat copies that lacked it.
    """
    count, samples = design.predictors, design.features.shape[1]
    sets = math.ceil(_LEAST_SHADOWS / count)
    copies = [design.features[:, random.permutation(samples)] for _ in range(sets)]
    predictor_of_column = np.concatenate(
        [design.predictor_of_column + count * index for index in range(sets + 1)]
    )
    return Design(np.ascontiguousarray(np.vstack([design.features, *copies])), predictor_of_column)


def _z_scores(
    training: Training, design: Design, done: int, progress: Progress, executor: Executor | None
) -> np.ndarray:
    """Permutation importance in all forests, over its standard error among the trees."""
    growing, shuffling = progress.split(2, 1)
    trees, tries = training.settings.trees, training.settings.tries
    known = design, training.forest_targets, training.bags(seed_step=done)
    forests = grow_forests(*known, trees, tries, growing, executor)
    losses = training.relative(permutation_importance(forests, *known, shuffling, executor))
    error = losses.std(axis=0) / math.sqrt(trees)
    return losses.mean(axis=0) / np.where(error > 0, error, np.inf)
