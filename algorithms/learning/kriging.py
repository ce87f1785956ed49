"""Simple kriging from the nearest sites, with a surface that is continuous.

A moving neighbourhood makes a step wherever a site enters it. Here a site's noise grows without
bound towards the edge of the neighbourhood, so that it enters with no weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..forest.simd import TILE_CELLS, subtract_product
from ..kernels import kernel
from .neighbours import NeighbourSearch

NEIGHBOURS = 24

_NUGGETS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95)
_RANGES_TRIED = 7
_MOST_SITES_FOR_FIT = 512
_SITES_FOR_DISTANCE = 4
_EDGE_NOISE = 0.25


class Correlogram(NamedTuple):
    """Two sites that are d apart have a correlation of (1 - nugget) / (1 + d / (4 range))⁴.

    That is close to an exponential, with a longer tail, and is quicker to compute.
    """

    range_km: float
    nugget: float


@dataclass(frozen=True, eq=False)
class Sites:
    """The distinct positions of some samples. `averaging` is sparse, (sites, samples)."""

    plane_km: np.ndarray
    averaging: csr_array
    search: NeighbourSearch

    @classmethod
    def of(cls, plane_km: np.ndarray) -> "Sites":
        places, site, repeats = np.unique(
            plane_km @ [1, 1j], return_inverse=True, return_counts=True
        )
        distinct = np.column_stack([places.real, places.imag])
        averaging = csr_array((1 / repeats[site], (site, np.arange(len(site)))))
        return cls(distinct, averaging, NeighbourSearch.of(distinct))

    def means(self, values: np.ndarray) -> np.ndarray:
        """From (quantities, samples) to (sites, quantities)."""
        return np.ascontiguousarray(self.averaging @ values.T, np.float32)

    def krige(
        self, correlograms: Sequence[Correlogram], means: Sequence[np.ndarray], plane_km: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """For each correlogram and its `means` about 0, the estimates: (quantities, places).

        Also each place's distance from the samples: its mean distance to the four nearest sites.
        """
        distances, sites = self._neighbours(plane_km)
        pairs = zip(correlograms, means, strict=True)
        estimates = [self._estimates(*pair, distances, sites)[0].T for pair in pairs]
        return estimates, distances[:, :_SITES_FOR_DISTANCE].mean(axis=1)

    def spacing_km(self) -> float:
        """A site's typical distance from the others, in the sense of `krige`."""
        if len(self.plane_km) < 2:
            return np.inf
        distances, _ = self._neighbours(self.plane_km[self._some], spare=1)
        return float(np.median(distances[:, 1 : _SITES_FOR_DISTANCE + 1].mean(axis=1)))

    def fit_correlogram(self, values: np.ndarray) -> Correlogram:
        """The one under which sites are likeliest, each given its neighbours."""
        means, count = self.means(values), len(self.plane_km)
        if count < 3:
            return Correlogram(1.0, _NUGGETS[-1])
        chosen = self._some
        distances, sites = (found[:, 1:] for found in self._neighbours(self.plane_km[chosen], 1))

        def deviance(correlogram: Correlogram) -> float:
            estimates, variances = self._estimates(correlogram, means, distances, sites)
            errors = ((means[chosen] - estimates) ** 2).sum(axis=1) / variances
            return errors.mean() * np.exp(np.log(variances).mean())

        ends_km = np.median(distances[:, 0]), 2 * np.linalg.norm(self.plane_km.std(axis=0))
        ranges = np.geomspace(*ends_km, _RANGES_TRIED).tolist()
        return min((Correlogram(*pair) for pair in product(ranges, _NUGGETS)), key=deviance)

    @property
    def _some(self) -> np.ndarray:
        return np.unique(np.linspace(0, len(self.plane_km) - 1, _MOST_SITES_FOR_FIT).astype(int))

    def _neighbours(self, plane_km: np.ndarray, spare: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The last one only marks the edge of the neighbourhood."""
        return self.search.nearest(plane_km, min(NEIGHBOURS + 1 + spare, len(self.plane_km)))

    def _estimates(
        self, correlogram: Correlogram, means: np.ndarray, distances: np.ndarray, sites: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        distances, sites = np.ascontiguousarray(distances), np.ascontiguousarray(sites)
        return _krige(self.plane_km, means, distances, sites, *correlogram)


# Without fastmath, whose rounding depends on which process compiled the kernel.
@kernel(error_model="numpy")
def _krige(
    plane_km: np.ndarray,
    means: np.ndarray,
    distances: np.ndarray,
    sites: np.ndarray,
    range_km: float,
    nugget: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Estimates, (places, quantities), and kriging variances, by Cholesky's method.

    64 places are solved side by side, as the last axis of each array. The place itself is the last
    point of its system: the factor's last row is then the right-hand side, half solved.
    """
    places, size = distances.shape
    last, one, sill = size - 1, np.float32(1), np.float32(1 - nugget)
    estimates = np.zeros((places, means.shape[1]), np.float32)
    variances = np.empty(places)
    east, north = np.zeros((size, TILE_CELLS), np.float32), np.zeros((size, TILE_CELLS), np.float32)
    factor = np.empty((size, size, TILE_CELLS), np.float32)
    for first in range(0, places, TILE_CELLS):
        for cell in range(TILE_CELLS):
            place = min(first + cell, places - 1)
            nearest, edge = sites[place, 0], max(distances[place, last], 1e-30)
            for row in range(last):
                site = sites[place, row]
                east[row, cell] = (plane_km[site, 0] - plane_km[nearest, 0]) / (4 * range_km)
                north[row, cell] = (plane_km[site, 1] - plane_km[nearest, 1]) / (4 * range_km)
                closeness = min(distances[place, row] / edge, 0.999999) ** 4
                factor[row, row, cell] = 1 + _EDGE_NOISE * closeness / (1 - closeness)
                factor[last, row, cell] = sill / (1 + distances[place, row] / (4 * range_km)) ** 4
            factor[last, last, cell] = 1
        for row in range(last):
            for column in range(row):
                for cell in range(TILE_CELLS):
                    across = east[row, cell] - east[column, cell]
                    along = north[row, cell] - north[column, cell]
                    base = one + np.sqrt(across * across + along * along)
                    factor[row, column, cell] = sill / (base * base * base * base)
        _solve(factor)
        for cell in range(min(TILE_CELLS, places - first)):
            place = first + cell
            variances[place] = factor[last, last, cell]
            for row in range(last):
                weight, site = factor[last, row, cell], np.uint64(sites[place, row])
                for quantity in range(means.shape[1]):
                    estimates[place, quantity] += weight * means[site, quantity]
    return estimates, variances


@kernel(error_model="numpy")
def _solve(factor: np.ndarray) -> None:
    """Leaves the kriging weights in the last row, and the variance at its end."""
    size = len(factor)
    last = size - 1
    for row in range(size):
        for column in range(row + 1):
            subtract_product(factor, row * size + column, row * size, column * size, column)
            if column < row:
                for cell in range(TILE_CELLS):
                    factor[row, column, cell] *= factor[column, column, cell]
            elif row < last:
                # The diagonal is kept as its reciprocal.
                for cell in range(TILE_CELLS):
                    factor[row, row, cell] = np.float32(1) / np.sqrt(factor[row, row, cell])
    for row in range(last - 1, -1, -1):
        for cell in range(TILE_CELLS):
            factor[last, row, cell] *= factor[row, row, cell]
        for column in range(row):
            subtract_product(
                factor, last * size + column, last * size + row, row * size + column, 1
            )
