"""Chooses cells one by one, each to remove the most error from the whole map."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree
from scipy.stats import rankdata

from ..grids.frame import LON_LAT
from ..grids.spacing import is_on_earth
from ..grids.sphere import wrap_longitude
from ..parallel import single_threaded_blas
from ..progress import SILENT, Progress
from ..sediment.estimates import Estimates, Quantities
from ..sediment.places import Places
from ..sediment.targets import ClassTarget
from ..sediment.trained import SeabedModel
from .process import Locations, Process


@dataclass(frozen=True, eq=False)
class Proposals:
    """`cells` are the chosen ones among `places`, in order of rank.

    `gains` are the shares of the map's error variance that they remove.
    """

    model: SeabedModel
    places: Places
    features: np.ndarray
    uncertainty: np.ndarray
    cells: np.ndarray
    gains: np.ndarray

    def table(self) -> pd.DataFrame:
        model, chosen = self.model, self.places.chosen(self.cells)
        position = {"x": chosen.x, "y": chosen.y}
        if is_on_earth(chosen.crs):
            degrees = chosen.to(LON_LAT)
            position = {"longitude": wrap_longitude(degrees.x), "latitude": degrees.y}
        table = pd.DataFrame({"rank": np.arange(len(self.cells)) + 1, **position})
        table = table.assign(gain=self.gains, uncertainty=self.uncertainty[self.cells])
        if model.plane:
            table["distance_km"] = KDTree(model.plane_km).query(model.plane.km(chosen))[0]
        unlikeness = model.applicability.dissimilarity(self.features[:, self.cells])
        return table.assign(
            applicable=unlikeness <= model.applicability.limit,
            geometry=shapely.points(chosen.x, chosen.y),
        )


def propose(
    model: SeabedModel,
    features: np.ndarray,
    places: Places,
    count: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Proposals:
    """Among cells that are spread evenly over the map. `features` is (columns, cells)."""
    estimating, fitting, choosing = progress.split(3, 3, 4)
    uncertainty = _uncertainty(model.estimate(features, places, None, estimating, executor))
    samples, cells = (
        Locations(np.zeros((len(ranks), 2)), ranks) for ranks in _ranked(model, features)
    )
    if model.plane:
        samples = samples._replace(plane_km=np.asarray(model.plane_km))
        cells = cells._replace(plane_km=model.plane.km(places))
    measured = Quantities(model.target).at_samples(model.measured)
    with single_threaded_blas():
        process = Process.fitted(samples, measured.values[measured.scored].astype(float), fitting)
        covariance = process.remaining_covariance(samples, cells)
        # The uncertainty is not squared: a wide interval is partly noise, which no sample removes.
        weights = uncertainty + (0.1 * uncertainty.mean() or 1)
        chosen, gains = greedy(covariance, weights, process.noise, count, choosing)
    return Proposals(model, places, features, uncertainty, chosen, gains)


def greedy(
    covariance: np.ndarray, weights: np.ndarray, noise: float, count: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The cells that, in turn, most reduce the weighted sum of variances; and by what share.

    That share is of the sum with the noise. `covariance` is updated in place.
    """
    total = weights @ (covariance.diagonal() + noise)
    chosen, gains = np.zeros(count, int), np.zeros(count)
    for rank in range(count):
        progress.update(rank / count)
        removed = np.einsum("ij,ij,j->i", covariance, covariance, weights)
        removed /= covariance.diagonal() + noise
        removed[chosen[:rank]] = -1
        best = chosen[rank] = removed.argmax()
        gains[rank] = removed[best] / total
        shared = covariance[best] / np.sqrt(covariance[best, best] + noise)
        covariance -= np.outer(shared, shared)
    return chosen, gains


def _ranked(model: SeabedModel, features: np.ndarray) -> list[np.ndarray]:
    """The predictors of the samples and of the cells as ranks, scaled by their importance.

    With the values themselves, a few extreme cells would draw all the proposals.
    """
    known = model.applicability.features
    ranks = rankdata(np.hstack([known, features]).T, axis=0)
    spread = np.where(np.ptp(ranks, axis=0) > 0, ranks.std(axis=0), np.inf)
    scales = model.applicability.scales * known.std(axis=1) / spread
    return np.split(ranks * scales, [known.shape[1]])


def _uncertainty(estimates: Estimates) -> np.ndarray:
    """The width of the 95% interval, or for a class the root of the expected Brier score."""
    target = estimates.quantities.target
    if isinstance(target, ClassTarget):
        return np.sqrt((1 - (estimates.values() ** 2).sum(axis=0)).clip(0)).astype(float)
    widths = np.diff(estimates.bounds[target.scored], axis=1)[:, 0].astype(float)
    return np.sqrt((widths**2).mean(axis=0))
