"""The two kinds of model: plain random forests, and the ensemble that uses position."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..forest.growing import Forests
from ..forest.predicting import SampleValues, predict_cells, predict_points
from ..progress import SILENT, Progress
from .blending import Blend, HeldOut, fit_blend
from .measured import Measured
from .members import Members, ModelInputs
from .predictions import ForestAt, MemberPredictor

Summariser = Callable[[ModelInputs, ForestAt], np.ndarray]
"""Gives the summary that `Measured` describes, for the points whose first feature is not NaN.

Its second argument is `predict_cells` for tiles of cells, or else what `scattered` gives.
"""


def scattered(progress: Progress = SILENT, executor: Executor | None = None) -> ForestAt:
    """A `ForestAt` for points in any order, which need not form tiles of neighbours."""
    return partial(predict_points, progress=progress, executor=executor)


@dataclass(frozen=True, eq=False)
class PlainForests:
    """Quantile regression forests on the predictors alone, without calibration."""

    forests: Forests

    def summariser(
        self, measured: Measured, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Summariser:
        return partial(self._summary, SampleValues.of(measured.values, measured.intervals))

    def _summary(
        self, values: SampleValues, points: ModelInputs, forest_at: ForestAt
    ) -> np.ndarray:
        return forest_at(self.forests, values, points.features)[:, ~np.isnan(points.features[0])]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`reach_km` is the greatest distance from the samples at which position was validated."""

    members: Members
    blend: Blend
    reach_km: float

    @property
    def forests(self) -> Forests:
        """The member that knows only the predictors."""
        return self.members.forest

    def summariser(
        self, measured: Measured, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Summariser:
        return partial(self._summary, MemberPredictor(self.members, measured, progress, executor))

    def _summary(
        self, predictor: MemberPredictor, points: ModelInputs, forest_at: ForestAt = predict_cells
    ) -> np.ndarray:
        predictions = predictor.predict(points, forest_at, self.reach_km)
        return self.blend.summary(predictions, predictor.measured)


def fit_ensemble(members: Members, near: HeldOut, far: HeldOut) -> Ensemble:
    everything = np.ones(len(near.weights), bool)
    blend = fit_blend(near.chosen(everything), far.chosen(everything))
    reach_km = max(far.predictions.distance_km.max(), blend.distances_km[1])
    return Ensemble(members, blend, float(reach_km))


def cross_fitted(
    scored: Sequence[HeldOut], folds: np.ndarray, near: HeldOut, far: HeldOut
) -> np.ndarray:
    """A summary of each of `scored`. A fold is blended and calibrated by the other folds alone.

    A blend that had seen a sample would flatter its score. Samples in fold -1 get NaN.
    Only the first classification is calibrated.
    """
    measured = replace(far.measured, classes=dict(list(far.measured.classes.items())[:1]))
    near, far = near._replace(measured=measured), far._replace(measured=measured)
    rows = len(measured.values) + 2 * measured.intervals
    summaries = np.full((len(scored), rows, len(folds)), np.nan, np.float32)
    for fold in range(folds.max() + 1):
        is_held = folds == fold
        blend = fit_blend(near.chosen(~is_held), far.chosen(~is_held))
        for summary, each in zip(summaries, scored, strict=True):
            summary[:, is_held] = blend.summary(each.predictions.chosen(is_held), measured)
    return summaries
