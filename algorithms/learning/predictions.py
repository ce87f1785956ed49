"""What each member of the ensemble predicts, at map cells and at the samples."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..forest.growing import Forests
from ..forest.predicting import SampleValues, predict_cells, predict_points
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from .additive import fit_additive
from .kriging import Sites
from .measured import Measured
from .members import Members, ModelInputs

_MOST_TREES_FOR_RESIDUALS = 200
_MOST_OUT_OF_BAG_VALUES = 2_000_000
# Away from the samples, the position forest's splits show as rays. From this many times the
# samples' spacing, it gives way to the other forest. Its intervals show rays sooner than its means.
_SPACINGS_FOR_MEANS, _SPACINGS_FOR_INTERVALS = 12, 2

ForestAt = Callable[..., np.ndarray]
"""Takes the first three arguments of `predict_cells`, and its `bounded`."""


class Predictions(NamedTuple):
    """What the members predict. The points are the last axis of each array."""

    means: np.ndarray
    """(members, quantities, points)"""
    bounds: np.ndarray
    """(quantities with an interval, 2, points), before calibration."""
    sample_means: np.ndarray
    """(quantities, points): the mean of the samples that the members learnt from."""
    distance_km: np.ndarray
    """From those samples; 0 without positions."""

    def chosen(self, index: np.ndarray) -> "Predictions":
        return Predictions(*(part[..., index] for part in self))


class MemberPredictor:
    """The members, made ready to predict the quantities that are `measured` at the samples."""

    def __init__(
        self,
        members: Members,
        measured: Measured,
        progress: Progress = SILENT,
        executor: Executor | None = None,
    ) -> None:
        self.members, self.measured = members, measured
        values, samples = measured.values, members.samples
        self._with_intervals = SampleValues.of(values, measured.intervals)
        self._additive = fit_additive(*samples, values, members.weights, measured.scored)
        self._sample_means = np.average(values, axis=1, weights=members.weights).astype(np.float32)
        self._spacing_km = np.inf
        if samples.plane_km is not None:
            forest = members.forest.first(_MOST_TREES_FOR_RESIDUALS)
            unseen = predict_points(
                forest, self._with_intervals.for_means(), samples.features, True, progress, executor
            )
            self._residuals = np.nan_to_num(values - unseen)
            self._sites = Sites.of(samples.plane_km)
            self._spacing_km = self._sites.spacing_km()
            both = self._residuals, values - self._additive.predict(*samples)
            self._site_residuals = [self._sites.means(residuals) for residuals in both]

    def predict(
        self, points: ModelInputs, forest_at: ForestAt = predict_cells, reach_km: float = np.inf
    ) -> Predictions:
        """Points with NaN in their first feature only fill tiles, and are left out of the result.

        From `reach_km` outwards, all members fade into the forest that knows no positions.
        """
        is_known = ~np.isnan(points.features[0])
        known = points.chosen(is_known)
        additive = self._additive.predict(*known)
        kriged = distance_km = np.zeros(is_known.sum(), np.float32)
        if known.plane_km is not None and (correlograms := self.members.correlograms):
            (kriged, rest), distance_km = self._sites.krige(
                correlograms, self._site_residuals, known.plane_km
            )
            additive += rest
        faded = _fading(distance_km, reach_km)
        forests = [f[:, is_known] for f in self._forests(points, forest_at, distance_km, faded)]
        return self._gathered(forests, kriged, additive, distance_km, faded)

    def among_samples(
        self, folds: np.ndarray, progress: Progress = SILENT, executor: Executor | None = None
    ) -> Predictions:
        """At the samples: out-of-bag for the forests, and by `folds` for the other members."""
        members, values = self.members, self.measured.values
        first, *for_forests = progress.split(2, 1, 1)
        kriged, additive = np.zeros((2, *values.shape), np.float32)
        distance_km, faded = np.zeros((2, len(folds)), np.float32)
        held = [folds == fold for fold in np.unique(folds)]
        left_out = map_pieces(self._left_out, held, first, executor)
        for is_held, found in zip(held, left_out, strict=True):
            kriged[:, is_held], additive[:, is_held], distance_km[is_held] = found

        def out_of_bag(
            forest: Forests,
            wanted: SampleValues,
            features: np.ndarray,
            bounded: np.ndarray | None = None,
        ) -> np.ndarray:
            fewer = forest.first(_MOST_OUT_OF_BAG_VALUES // len(folds) + _MOST_TREES_FOR_RESIDUALS)
            part = for_forests.pop(0)
            return predict_points(fewer, wanted, features, True, part, executor, bounded)

        forests = self._forests(members.samples, out_of_bag, distance_km, faded)
        return self._gathered(forests, kriged, additive, distance_km, faded)

    def _left_out(self, is_held: np.ndarray) -> tuple[ArrayLike, ArrayLike, ArrayLike]:
        """From the other samples: the kriged residuals, the additive model, and the distance."""
        members, values = self.members, self.measured.values[:, ~is_held]
        held, kept = members.samples.chosen(is_held), members.samples.chosen(~is_held)
        model = fit_additive(*kept, values, members.weights[~is_held], self.measured.scored)
        if kept.plane_km is None:
            return 0, model.predict(*held), 0
        sites = Sites.of(kept.plane_km)
        both = self._residuals[:, ~is_held], values - model.predict(*kept)
        (kriged, rest), distance_km = sites.krige(
            members.correlograms, list(map(sites.means, both)), np.asarray(held.plane_km)
        )
        return kriged, model.predict(*held) + rest, distance_km

    def _forests(
        self, points: ModelInputs, forest_at: ForestAt, distance_km: np.ndarray, faded: np.ndarray
    ) -> list[np.ndarray]:
        """The summaries of both forests. What has no weight at any point is not computed."""
        members = self.members
        unplaced = np.maximum(faded, _fading(distance_km, _SPACINGS_FOR_MEANS * self._spacing_km))
        if members.position_forest is None or (unplaced == 1).all():
            return [forest_at(members.forest, self._with_intervals, points.features)] * 2
        is_sparse = ~np.isnan(points.features[0])
        is_sparse[is_sparse] = self._plain_share(distance_km, faded) > 0
        return [
            forest_at(members.forest, self._with_intervals, points.features, bounded=is_sparse),
            forest_at(members.position_forest, self._with_intervals, points.with_position()),
        ]

    def _plain_share(self, distance_km: np.ndarray, faded: np.ndarray) -> np.ndarray:
        """The share of each interval that comes from the forest without position."""
        return np.maximum(faded, _fading(distance_km, _SPACINGS_FOR_INTERVALS * self._spacing_km))

    def _gathered(
        self,
        forests: list[np.ndarray],
        kriged: np.ndarray,
        additive: np.ndarray,
        distance_km: np.ndarray,
        faded: np.ndarray,
    ) -> Predictions:
        count = len(additive)
        plain, placed = forests
        means = np.array([plain[:count], placed[:count], plain[:count] + kriged, additive])
        bounds = placed[count:]
        unplaced = _fading(distance_km, _SPACINGS_FOR_MEANS * self._spacing_km)
        means[1] += unplaced * (plain[:count] - means[1])
        if faded.any():
            means += faded * (plain[:count] - means)
        if (share := self._plain_share(distance_km, faded)).any():
            bounds = np.where(share == 1, plain[count:], bounds + share * (plain[count:] - bounds))
        return Predictions(
            means,
            bounds.reshape(len(bounds) // 2, 2, len(faded)),
            np.broadcast_to(self._sample_means[:, None], additive.shape),
            distance_km,
        )


def _fading(distance_km: np.ndarray, start_km: float) -> np.ndarray:
    """0 up to `start_km`, rising smoothly to 1 at twice that distance."""
    steps = np.clip(distance_km / start_km - 1, 0, 1)
    return steps**2 * (3 - 2 * steps)
