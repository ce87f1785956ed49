"""Weighs the members by how well they predicted held-out samples, and calibrates the result.

Everything is fitted twice: near the samples, from out-of-bag predictions, and as far from them as
the map reaches, from the spatial validation. Between those two distances it is interpolated.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from .calibration import fit_exponent, fit_widening, needed_widening, sharpened, widened
from .measured import Measured
from .predictions import Predictions
from .scores import variance_of_sum

# Where the samples say little, the three members that use position count the same.
_PRIOR_WEIGHTS = np.array([0, 1, 1, 1]) / 3
_PRIOR_SPREAD = 0.05
_ROUNDS = 3
_LEAST_FAR_TO_NEAR = 2


class HeldOut(NamedTuple):
    """The members' predictions for samples that they did not learn from.

    Errors are taken to be independent only between samples of different `groups`.
    """

    predictions: Predictions
    measured: Measured
    weights: np.ndarray
    groups: np.ndarray

    def chosen(self, is_chosen: np.ndarray) -> "HeldOut":
        """Without the samples that have no prediction, as in a forest of very few trees."""
        index = is_chosen & ~np.isnan(self.predictions.means[:, 0]).any(axis=0)
        parts = self.predictions.chosen(index), self.measured.chosen(index)
        return HeldOut(*parts, self.weights[index], self.groups[index])


@dataclass(frozen=True, eq=False)
class Blend:
    """Weights and calibration. The last axis of each array is (near the samples, far from them)."""

    distances_km: np.ndarray
    weights: np.ndarray
    """By member. The mean of the samples gets the rest: 1 minus their sum."""
    widening: np.ndarray
    """By quantity with an interval."""
    exponents: Mapping[str, np.ndarray]
    """By classification."""

    def summary(self, predictions: Predictions, measured: Measured) -> np.ndarray:
        """The calibrated means, probabilities and intervals, in the rows that `Measured` gives."""
        shares, means = self._shares(predictions), self._means(predictions, measured)
        for name, rows in measured.classes.items():
            exponent = _interpolated(self.exponents[name], shares)
            means[rows] = sharpened(means[rows], predictions.sample_means[rows], exponent)
        widening = _interpolated(self.widening[: measured.intervals], shares)
        bounds = widened(predictions.bounds, means, measured, widening)
        return np.vstack([means, *bounds], dtype=np.float32)

    def _shares(self, predictions: Predictions) -> np.ndarray:
        """0 for a point that is near, and 1 for one that is far."""
        near, far = self.distances_km
        steps = np.log(predictions.distance_km.clip(near, far) / near) / np.log(far / near)
        return steps.astype(np.float32)

    def _means(self, predictions: Predictions, measured: Measured) -> np.ndarray:
        weights = _interpolated(self.weights, self._shares(predictions))
        means = np.einsum("mp,mqp->qp", weights, predictions.means)
        means += (1 - weights.sum(axis=0)) * predictions.sample_means
        return means.clip(*measured.extremes[..., None])


def fit_blend(near: HeldOut, far: HeldOut) -> Blend:
    if not len(near.weights):
        near = far
    both = near, far
    distances_km = np.array([np.median(side.predictions.distance_km) for side in both], float)
    distances_km[0] = max(distances_km[0], 1e-6)
    distances_km[1] = max(distances_km[1], _LEAST_FAR_TO_NEAR * distances_km[0])
    weights = np.column_stack([_fit_weights(side) for side in both])
    blend = Blend(distances_km, weights, np.empty((0, 2)), {})

    means = [blend._means(side.predictions, side.measured) for side in both]
    pairs = list(zip(both, means, strict=True))
    needed = [needed_widening(side.predictions.bounds, m, side.measured) for side, m in pairs]
    widening = np.column_stack(list(map(fit_widening, needed, (near.groups, far.groups))))
    # Not every sample of the spatial validation is far, and the calibration must hold for them
    # above all. So a second fit scales both ends.
    shares = blend._shares(far.predictions)
    widening *= fit_widening(needed[1] / _interpolated(widening, shares), far.groups)[:, None]
    exponents = {}
    for name, rows in far.measured.classes.items():
        known = [
            (m[rows], side.predictions.sample_means[rows], side.measured.values[rows], side.weights)
            for side, m in pairs
        ]
        ends = np.array([fit_exponent(*each) for each in known])
        exponents[name] = ends * fit_exponent(*known[1], _interpolated(ends, shares))
    return replace(blend, widening=widening, exponents=exponents)


def _interpolated(near_and_far: np.ndarray, shares: np.ndarray) -> np.ndarray:
    near, far = np.moveaxis(near_and_far.astype(np.float32)[..., None], -2, 0)
    return near + (far - near) * shares


def _fit_weights(held_out: HeldOut) -> np.ndarray:
    """Non-negative least squares, drawn towards the prior as far as the errors leave doubt."""
    predictions, scored = held_out.predictions, held_out.measured.scored
    roots, means = np.sqrt(held_out.weights), predictions.sample_means[scored]
    offered = (predictions.means[:, scored] - means) * roots
    wanted = (held_out.measured.values[scored] - means) * roots
    # The least-squares problem, reduced to a square one.
    system = np.vstack([offered.reshape(len(offered), -1), wanted.ravel()], dtype=float)
    square = np.linalg.qr(system.T, "r")
    prior = np.column_stack([np.eye(len(offered)), _PRIOR_WEIGHTS]) / _PRIOR_SPREAD
    weights = _PRIOR_WEIGHTS
    for _ in range(_ROUNDS):
        errors = wanted - np.einsum("m,mqp->qp", weights, offered)
        both = np.vstack([square, (_noise(offered, errors, held_out.groups) or 1e-9) * prior])
        both /= np.abs(both).max()
        weights = nnls(both[:, :-1], both[:, -1], maxiter=1000)[0]
    return weights


def _noise(offered: np.ndarray, errors: np.ndarray, groups: np.ndarray) -> float:
    """The residual standard deviation, inflated for errors that are correlated within groups.

    It comes from how the least-squares gradient varies between them.
    """
    contrasts = offered - offered.mean(axis=0)
    gradients = np.einsum("mqp,qp->mp", contrasts, errors)
    between = sum(variance_of_sum(row, groups) for row in gradients)
    spread = max(between, len(groups) * gradients.var(axis=1).sum())
    return np.sqrt(spread / ((contrasts**2).sum() or 1))
