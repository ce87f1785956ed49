"""Trains a model of any target."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from ..forest.bags import Bags, balancing_weights
from ..forest.growing import Design, grow_forests, require_room
from ..forest.importance import permutation_importance, purity_importance
from ..learning.applicability import fit_applicability
from ..learning.blending import HeldOut
from ..learning.folds import fold_count, joined_folds, random_folds, spatial_blocks
from ..learning.learners import Ensemble, PlainForests, fit_ensemble, scattered
from ..learning.measured import Measured
from ..learning.members import Members, ModelInputs, fit_members
from ..learning.predictions import MemberPredictor, Predictions
from ..progress import SILENT, Progress
from ..translation import tr
from .estimates import Quantities
from .splits import Split, split_survey
from .survey import Predictor, Survey
from .trained import Balance, Method, SeabedModel, Settings

# Forests that are grown only to be scored need no more trees: their error has levelled off.
MOST_TREES_FOR_CHECKS = 200
_MOST_MEMBER_TREES_FOR_CHECKS = 100

# A rarer class is not raised to a full share, or a handful of samples would fill every bag.
_RAREST_CLASS_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Importance:
    """Each is (targets, predictors): the fall in the sum of squares, and the rise in MSE."""

    purity: np.ndarray
    permutation: np.ndarray
    overall: np.ndarray
    """(predictors,): that rise as a share of each target's variance, averaged over the targets."""

    def table(self, predictors: Sequence[Predictor], targets: Sequence[str]) -> pd.DataFrame:
        rows = [
            (predictors[i].name, target, self.purity[forest, i], self.permutation[forest, i])
            for forest, target in enumerate(targets)
            for i in np.argsort(-self.overall)
        ]
        return pd.DataFrame(rows, columns=["predictor", "target", "node_purity", "permutation"])


@dataclass(frozen=True, eq=False)
class Training:
    """A survey with the settings to learn from it, and what follows from the two."""

    survey: Survey
    settings: Settings
    _held_out: dict[Members, tuple[HeldOut, HeldOut]] = field(default_factory=dict, init=False)

    @cached_property
    def quantities(self) -> Quantities:
        return Quantities(self.survey.target, self.survey.target.schemes)

    @cached_property
    def measured(self) -> Measured:
        return self.quantities.at_samples(self.survey.measured)

    @cached_property
    def forest_targets(self) -> np.ndarray:
        """What plain forests learn, and what importance is measured on: (targets, samples)."""
        target = self.survey.target
        numbers = target.numbers(self.survey.measured)
        rows = np.vstack([numbers, self.measured.values[len(numbers) :]])
        return rows[: len(target.forest_names)]

    @cached_property
    def split(self) -> Split:
        return split_survey(self.survey, self.settings.block_km, self.settings.seed)

    def bags(self, chosen: np.ndarray | slice = slice(None), seed_step: int = 0) -> Bags:
        """For forests on the `chosen` samples."""
        survey, weights = self.survey, None
        if self.settings.balance is Balance.CLASS:
            strata = survey.target.strata(survey.measured[:, chosen])
            weights = balancing_weights(strata, _RAREST_CLASS_SHARE)
        elif self.settings.balance is Balance.SPACE:
            weights = balancing_weights(self._blocks[chosen], 0.1 / self._blocks.max())
        return Bags.of(survey.stations[chosen], self.settings.seed + seed_step, weights)

    def relative(self, losses: np.ndarray) -> np.ndarray:
        """Squared errors, (..., targets, any), as shares of the variance, averaged over targets."""
        targets = self.forest_targets
        variances = np.where(np.ptp(targets, axis=1) > 0, targets.var(axis=1), np.inf)
        return (losses / variances[:, None]).mean(axis=-2)

    def fit(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> tuple[SeabedModel, Importance]:
        """The model on all samples. An ensemble is weighted and calibrated by its validation."""
        survey, settings = self.survey, self.settings
        is_ensemble = settings.method is Method.ENSEMBLE
        growing, validating, shuffling, measuring = progress.split(16, 16 * is_ensemble, 3, 1)
        design, targets, bags = survey.design, self.forest_targets, self.bags()
        require_room(len(survey.stations), 2 * settings.trees)
        folds = self.split.folds
        learner: PlainForests | Ensemble
        if is_ensemble:
            members = self._members(np.ones(len(folds), bool), settings.trees, growing, executor)
            learner = fit_ensemble(members, *self.held_out(members, validating, executor))
        else:
            learner = PlainForests(
                grow_forests(
                    design, targets, bags, settings.trees, settings.tries, growing, executor
                )
            )
        fewer = learner.forests.first(MOST_TREES_FOR_CHECKS)
        losses = permutation_importance(fewer, design, targets, bags, shuffling, executor).mean(
            axis=0
        )
        purity = purity_importance(learner.forests, design, targets)
        importance = Importance(purity, losses, self.relative(losses))
        area = fit_applicability(design, importance.overall, folds, measuring, executor)
        model = SeabedModel(
            survey.predictors, settings, survey.target, learner, survey.measured, area
        )
        return replace(model, plane=survey.plane, plane_km=self._points.plane_km), importance

    def held_out(
        self, members: Members, progress: Progress = SILENT, executor: Executor | None = None
    ) -> tuple[HeldOut, HeldOut]:
        """The members' predictions near the samples, and in the spatial validation."""
        if members not in self._held_out:
            stations, folds = self.survey.stations, self.split.folds
            is_spatial = self.survey.plane_km is not None
            preparing, among, apart = progress.split(1, 3, 12 * is_spatial)
            predictor = MemberPredictor(members, self.measured, preparing, executor)
            mixed = random_folds(stations, fold_count(stations), self.settings.seed)
            predictions = predictor.among_samples(mixed, among, executor)
            near = far = HeldOut(predictions, self.measured, members.weights, stations)
            if is_spatial:
                predictions = self.members_by_fold(folds, apart, executor)
                far = HeldOut(predictions, self.measured, members.weights, folds)
            self._held_out[members] = near, far
        return self._held_out[members]

    def members_by_fold(
        self, folds: np.ndarray, progress: Progress, executor: Executor | None
    ) -> Predictions:
        """Each fold as members that learnt from the rest predict it. Fold -1 gets NaN."""
        trees, found = min(self.settings.trees, _MOST_MEMBER_TREES_FOR_CHECKS), []
        for fold, part in progress.each(range(folds.max() + 1)):
            growing, preparing, predicting = part.split(6, 2, 2)
            is_held = folds == fold
            members = self._members(~is_held, trees, growing, executor)
            predictor = MemberPredictor(
                members, self.measured.chosen(~is_held), preparing, executor
            )
            found.append(
                predictor.predict(self._points.chosen(is_held), scattered(predicting, executor))
            )
        return Predictions(*(joined_folds(parts, folds) for parts in zip(*found, strict=True)))

    def forests_by_fold(
        self,
        design: Design,
        folds: np.ndarray,
        measured: Measured,
        progress: Progress,
        executor: Executor | None,
    ) -> np.ndarray:
        """Each fold's summary from plain forests that learnt from the rest. Fold -1 gets NaN."""
        trees, summaries = min(self.settings.trees, MOST_TREES_FOR_CHECKS), []
        for fold, part in progress.each(range(folds.max() + 1)):
            growing, predicting = part.split(9, 1)
            is_kept = folds != fold
            known = design.of_samples(is_kept), self.forest_targets[:, is_kept], self.bags(is_kept)
            forests = grow_forests(*known, trees, self.settings.tries, growing, executor)
            summarise = PlainForests(forests).summariser(measured.chosen(is_kept))
            held = ModelInputs(design.features[:, ~is_kept])
            summaries.append(summarise(held, scattered(predicting, executor)))
        return joined_folds(summaries, folds)

    @cached_property
    def _points(self) -> ModelInputs:
        """The samples. Their positions are left out if the map's cells cannot be put on a plane."""
        survey = self.survey
        return ModelInputs(survey.design.features, survey.plane_km if survey.plane else None)

    @cached_property
    def _blocks(self) -> np.ndarray:
        survey, settings = self.survey, self.settings
        if survey.plane_km is None:
            raise InputError(tr("Samples without positions cannot be balanced across space."))
        known = survey.plane_km, survey.stations, settings.block_km, settings.seed
        return spatial_blocks(*known).numbers

    def _members(
        self, is_kept: np.ndarray, trees: int, progress: Progress, executor: Executor | None
    ) -> Members:
        values = self.measured.values[self.measured.scored, is_kept]
        share_tried = self.settings.tries / self.survey.design.predictors
        known = self._points.chosen(is_kept), values, self.bags(is_kept)
        return fit_members(*known, trees, share_tried, progress, executor)
