"""A Gaussian process that stands in for a model, to tell what a new sample would teach it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..grids.spreading import farthest_first
from ..progress import Progress

_MOST_FOR_FIT = 300
_MOST_CONDITIONED = 1500
_MOST_EVALUATIONS = 80
# The prior standard deviation of each parameter's logarithm. A small survey cannot fix all five.
_PRIOR_SPREAD = 1.0


class Locations(NamedTuple):
    """`plane_km` is (points, 2), and `predictors` is (points, columns), scaled by importance."""

    plane_km: np.ndarray
    predictors: np.ndarray

    def chosen(self, index: np.ndarray) -> "Locations":
        return Locations(self.plane_km[index], self.predictors[index])

    def distances(self, other: "Locations") -> tuple[np.ndarray, np.ndarray]:
        return cdist(self.plane_km, other.plane_km), cdist(self.predictors, other.predictors)


@dataclass(frozen=True)
class Process:
    """Places are alike if they lie near each other, or if their predictors are alike.

    The three variances are in units of the samples' own.
    """

    spatial: float
    range_km: float
    explained: float
    predictor_range: float
    noise: float

    @classmethod
    def fitted(cls, samples: Locations, values: np.ndarray, progress: Progress) -> "Process":
        """The most probable process for `values`, which is (quantities, samples)."""
        chosen = np.random.default_rng(0).permutation(values.shape[1])[:_MOST_FOR_FIT]
        scaled = (values.T - values.mean(axis=1))[chosen] / np.sqrt(values.var(axis=1).sum())
        distances = samples.chosen(chosen).distances(samples.chosen(chosen))
        guess = np.log([0.4, distances[0].mean() / 4 or 1, 0.4, 1.5, 0.25])

        def deviance(steps: np.ndarray) -> float:
            progress.check()
            process = cls(*np.exp(guess + steps))
            factor = process._factor(distances, np.ones(len(chosen)))
            fit = (solve_triangular(factor, scaled, lower=True, check_finite=False) ** 2).sum()
            return fit + 2 * np.log(factor.diagonal()).sum() + (steps**2).sum() / _PRIOR_SPREAD**2

        start = np.vstack([np.zeros(len(guess)), np.eye(len(guess))])
        options = {"initial_simplex": start, "maxfev": _MOST_EVALUATIONS}
        best = minimize(deviance, start[0], method="Nelder-Mead", options=options)
        return cls(*np.exp(guess + best.x).tolist())

    def remaining_covariance(self, samples: Locations, cells: Locations) -> np.ndarray:
        """Between the errors of a map of these cells that is made from these samples."""
        samples, repeats = self._thinned(samples)
        factor = self._factor(samples.distances(samples), repeats)
        learnt = solve_triangular(factor, self._covariance(samples.distances(cells)), lower=True)
        return self._covariance(cells.distances(cells)) - learnt.T @ learnt

    def _covariance(self, distances: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Exponential in space, and Matérn 3/2 in the predictors. The 1 is the unknown mean."""
        apart, unlike = distances[0] / self.range_km, distances[1] / self.predictor_range
        return 1 + self.spatial * np.exp(-apart) + self.explained * (1 + unlike) * np.exp(-unlike)

    def _factor(self, distances: tuple[np.ndarray, np.ndarray], repeats: np.ndarray) -> np.ndarray:
        covariance = self._covariance(distances) + np.diag(self.noise / repeats + 1e-8)
        return cholesky(covariance, lower=True, check_finite=False)

    def _thinned(self, samples: Locations) -> tuple[Locations, np.ndarray]:
        """Of many samples, those that lie furthest apart, with how many each stands for."""
        if len(samples.plane_km) <= _MOST_CONDITIONED:
            return samples, np.ones(len(samples.plane_km))
        points = np.hstack(
            [samples.plane_km / self.range_km, samples.predictors / self.predictor_range]
        )
        kept = np.unique(farthest_first(points, points[:0], _MOST_CONDITIONED))
        repeats = np.bincount(KDTree(points[kept]).query(points)[1], minlength=len(kept))
        return samples.chosen(kept), repeats.clip(1)
