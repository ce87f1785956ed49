"""A generalised additive model: a curve for each predictor, plus a smooth surface in space.

It is a ridge regression. Each curve is piecewise linear in the predictor's rank, so it levels off
outside the sampled range. The surface is a low-rank Gaussian process, which fades with distance.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..parallel import single_threaded_blas, slices

_QUANTILES = 65
_BENDS = np.array([0.2, 0.5, 0.8], np.float32)
_MOST_CENTRES = 150
_PENALTIES = np.geomspace(1e-4, 10, 11)
_PLACES_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Basis:
    """The functions of the predictors and the position that the model adds up.

    For each column, `ranks` holds some values and their ranks from 0 to 1.
    """

    ranks: list[tuple[np.ndarray, np.ndarray]]
    centres_km: np.ndarray
    range_km: float

    @classmethod
    def of(cls, features: np.ndarray, plane_km: np.ndarray | None) -> "Basis":
        ranks = []
        for column in np.sort(features, axis=1):
            values = np.unique(_evenly(column, _QUANTILES))
            ends = np.searchsorted(column, values) + np.searchsorted(column, values, "right")
            ranks.append((values, ends / (2 * len(column))))
        if plane_km is None:
            return cls(ranks, np.empty((0, 2)), 1.0)
        sites = np.unique(plane_km, axis=0)
        return cls(ranks, _evenly(sites, _MOST_CENTRES), math.hypot(*sites.std(axis=0)) or 1.0)

    def at(self, features: np.ndarray, plane_km: np.ndarray | None) -> np.ndarray:
        """(functions, places): those of the curves, and then one for each centre."""
        pairs = zip(features, self.ranks, strict=True)
        ranks = np.array([np.interp(column, *table) for column, table in pairs], np.float32)
        functions = [ranks, *np.abs(ranks - _BENDS[:, None, None])]
        if plane_km is not None:
            functions.append(self.closeness(plane_km))
        return np.vstack(functions)

    def closeness(self, plane_km: np.ndarray) -> np.ndarray:
        distances = cdist(self.centres_km, plane_km).astype(np.float32)
        distances *= np.float32(-1 / self.range_km)
        return np.exp(distances, out=distances)


@dataclass(frozen=True, eq=False)
class AdditiveModel:
    """`coefficients` is (quantities, functions), and `intercepts` is (quantities, 1)."""

    basis: Basis
    coefficients: np.ndarray
    intercepts: np.ndarray

    def predict(self, features: np.ndarray, plane_km: np.ndarray | None) -> np.ndarray:
        """(quantities, places)"""
        predicted = np.empty((len(self.intercepts), features.shape[1]), np.float32)
        for part in slices(features.shape[1], _PLACES_AT_ONCE):
            functions = self.basis.at(
                features[:, part], None if plane_km is None else plane_km[part]
            )
            predicted[:, part] = self.coefficients @ functions + self.intercepts
        return predicted


def fit_additive(
    features: np.ndarray,
    plane_km: np.ndarray | None,
    values: np.ndarray,
    weights: np.ndarray,
    scored: slice,
) -> AdditiveModel:
    """For `values`, (quantities, samples). The samples' `weights` add up to the stations.

    The penalty is the best for the quantities `scored`, by generalised cross-validation.
    """
    basis, roots = Basis.of(features, plane_km), np.sqrt(weights)
    functions = basis.at(features, plane_km).astype(float)
    with single_threaded_blas():
        centre, means = functions @ weights / weights.sum(), values @ weights / weights.sum()
        functions -= centre[:, None]
        functions *= roots
        deviations = (values - means[:, None]) * roots
        gram = functions @ functions.T
        scaling = _prior_scaling(basis, gram.diagonal() / weights.sum())
        eigenvalues, vectors = np.linalg.eigh(scaling.T @ gram @ scaling)
        eigenvalues, directions = eigenvalues.clip(1e-9), scaling @ vectors
        projections = deviations @ functions.T @ directions

        # A row for each penalty.
        shrunk = eigenvalues + _PENALTIES[:, None] * eigenvalues[-1]
        explained = (2 / shrunk - eigenvalues / shrunk**2) @ (projections[scored] ** 2).sum(axis=0)
        residual = (deviations[scored] ** 2).sum() - explained
        freedom = weights.sum() - 1 - (eigenvalues / shrunk).sum(axis=1)
        best = np.argmin(residual / np.maximum(freedom, 1e-9) ** 2)
        coefficients = projections / shrunk[best] @ directions.T
        intercepts = means - coefficients @ centre
    return AdditiveModel(basis, coefficients.astype(np.float32), intercepts[:, None])


def _prior_scaling(basis: Basis, variances: np.ndarray) -> np.ndarray:
    """Mixes the functions so that one ridge penalty suits all.

    The curves together then have the same prior variance as the surface.
    """
    curves = len(variances) - len(basis.centres_km)
    scaling = np.eye(len(variances)) / np.sqrt(variances[:curves].sum() + 1e-9)
    eigenvalues, modes = np.linalg.eigh(basis.closeness(basis.centres_km).astype(float))
    scaling[curves:, curves:] = modes / np.sqrt(eigenvalues.clip(0) + 1e-4)
    return scaling


def _evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
