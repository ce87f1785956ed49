"""One variable's cell weights, and its covariances over a subset of the steps.

All variances are in units of each cell's variance over the whole record.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from ..anomalies import Method, fitted_terms
from ..errors import InputError
from ..grids.tiles import tree_order
from ..networks.correlation import Standardised, correlate
from ..networks.unit_rows import unit_values
from ..translation import tr

# Keeps two stations that measure the same from making the regression singular.
_LEAST_RIDGE = 1e-5


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some cells over some steps. A cell that has no values there is 0 in every array."""

    rows: np.ndarray
    gap_share: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    def __getitem__(self, cells: np.ndarray | slice | list[int]) -> "Excerpt":
        parts = self.rows, self.gap_share, self.mean, self.deviation
        return Excerpt(*(part[cells] for part in parts))

    def covariance(self, other: "Excerpt") -> np.ndarray:
        """Each pair's correlation is taken over the steps that both have."""
        found = correlate(self.rows, self.gap_share > 0, other.rows, other.gap_share > 0)
        if self.gap_share.any() or other.gap_share.any():
            found[np.isnan(found)] = 0
        found *= self.deviation[:, None]
        found *= other.deviation
        return found

    def ridge(self, stations: int) -> np.ndarray:
        """What to add to the variances of a regression on so many of these cells.

        With gaps, each pair has its own steps, so their covariances contradict each other a little.
        """
        contradiction = np.sqrt(stations * self.gap_share / self.rows.shape[1]) / 2
        return _LEAST_RIDGE + contradiction * self.deviation**2


@dataclass(frozen=True, eq=False)
class Training:
    """The steps of a fold, and an orthonormal basis on them of the trend and the seasons.

    The trend and the seasons were fitted to the whole record, so the anomalies leak information
    about the held-out steps. Removing them again, on the training steps alone, stops that.
    """

    steps: np.ndarray
    basis: np.ndarray

    def of(self, series: np.ndarray) -> np.ndarray:
        values = series.take(self.steps, axis=1)
        if self.basis.size:
            values -= np.where(np.isnan(values), 0, values) @ self.basis @ self.basis.T
        return values


Steps = slice | Training


@dataclass(frozen=True, eq=False)
class Field:
    """Arrays cover the whole grid. `weight` sums to 1, and `error` is a variance."""

    series: Standardised
    method: Method
    row: np.ndarray
    weight: np.ndarray
    error: np.ndarray
    ordered: np.ndarray
    """The cells that have weight, in an order in which neighbours follow each other."""

    @classmethod
    def of(
        cls,
        series: Standardised,
        method: Method = "none",
        matters: np.ndarray | None = None,
        standardise: bool = True,
        error: float = 0.0,
    ) -> "Field":
        """`method` made the anomalies, and `matters` lists the cells to explain.

        `error` is a standard deviation in the variable's unit.
        """
        grid, cells = series.grid, series.cells
        weight = grid.area_km2[cells] * (1 if standardise else series.deviation**2)
        if matters is not None:
            weight = weight * np.isin(cells, matters)
        if not weight.any():
            raise InputError(
                tr(
                    "AREA covers no sea cell of {name}. Check its position and its CRS.",
                    name=series.name,
                )
            )
        counted = cells[weight > 0]
        return cls(
            series,
            method,
            grid.scatter(cells, np.arange(len(cells)), -1),
            grid.scatter(cells, weight / weight.sum(), 0),
            grid.scatter(cells, (error / series.deviation) ** 2, 0),
            counted[tree_order(grid.positions[counted])],
        )

    @property
    def steps(self) -> int:
        return self.series.rows.shape[1]

    def training(self, steps: np.ndarray) -> Training:
        terms = fitted_terms(self.series.time, self.method)[steps]
        return Training(steps, (orth(terms, 1e-6) if terms.size else terms).astype(np.float32))

    def excerpt(self, cells: np.ndarray, steps: Steps = slice(None)) -> Excerpt:
        row = self.row[cells]
        whole = self.series.rows[row.clip(0)]
        whole[row < 0] = np.nan
        values = whole[:, steps] if isinstance(steps, slice) else steps.of(whole)
        rows, mean, deviation = unit_values(np.ascontiguousarray(values))
        has_gaps = self.series.has_gaps[row]
        present, gap_share = np.full(len(cells), self.steps), np.zeros(len(cells))
        present[has_gaps] = np.isfinite(whole[has_gaps]).sum(axis=1)
        gap_share[has_gaps] = np.isnan(values[has_gaps]).mean(axis=1)
        is_flat = ~(deviation > 0)
        rows[is_flat] = gap_share[is_flat] = 0
        # The stored rows have unit length, not unit variance.
        mean, deviation = (np.nan_to_num(np.sqrt(present) * part) for part in (mean, deviation))
        return Excerpt(rows, gap_share, mean, deviation.astype(np.float32))

    def sample(self, count: int, offset: float) -> tuple[np.ndarray, np.ndarray]:
        """At most `count` cells, spread evenly by weight, and the weights that they stand for.

        Each `offset` from 0 to 1 gives another sample.
        """
        if len(self.ordered) <= count:
            return self.ordered, self.weight[self.ordered]
        passed = np.cumsum(self.weight[self.ordered])
        picks = np.searchsorted(passed, passed[-1] * (np.arange(count) + offset) / count)
        cells, times = np.unique(self.ordered[picks], return_counts=True)
        return cells, times / count


def made_consistent(covariance: np.ndarray) -> np.ndarray:
    """The nearest matrix without negative eigenvalues, which gaps and rounding can bring."""
    values, vectors = np.linalg.eigh(covariance.astype(float))
    return (vectors * values.clip(0)) @ vectors.T
