"""Fractions, percentiles and Folk and Ward's (1957) graphic measures of size distributions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..translation import tr
from .distributions import Distributions

SAND_UM = (62.5, 2000.0)

# In phi. A sieve of 63 µm stands for the boundary at 62.5 µm.
_SAME_SIZE = 0.025
_WIDEST_REPEATED_CLASS = 1.05
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Curves:
    """The share of each sample that is finer than each of its edges. Both are (samples, edges).

    Between two edges a curve is straight in phi. The outer edges may be infinite, and the curve
    is not known in such an open class.
    """

    edges_phi: np.ndarray
    finer: np.ndarray

    @classmethod
    def of(
        cls, given: Distributions, smallest_um: float | None, largest_um: float | None
    ) -> "Curves":
        """The two sizes close an open finest or coarsest class."""
        edges_um, shares = given.edges_um.copy(), given.shares
        if smallest_um and edges_um[0] == 0:
            _require_order(smallest_um, edges_um[1], "SMALLEST", edges_um[1])
            edges_um[0] = smallest_um
        if largest_um and edges_um[-1] == np.inf:
            _require_order(edges_um[-2], largest_um, "LARGEST", edges_um[-2])
            edges_um[-1] = largest_um
        edges = np.tile(phi(edges_um), (len(shares), 1))
        width = edges[0, -3] - edges[0, -2]
        if edges_um[-1] == np.inf and width <= _WIDEST_REPEATED_CLASS:
            # Where a sample tails off, its coarsest class is as wide as the one before.
            tails_off = shares[:, -1] <= shares[:, -2]
            edges[tails_off, -1] = edges[0, -2] - width
        return cls(edges, np.column_stack([0 * shares[:, 0], shares.cumsum(axis=1)]))

    def size_phi(self, percent_finer: float) -> np.ndarray:
        """Where a curve is flat at this percentage, the middle of the flat part."""
        share = percent_finer / 100
        ends = []
        for nudge in (-_NOTHING, _NOTHING):
            upper = (self.finer >= share + nudge).argmax(axis=1).clip(1)
            (low, high), (fine, coarse) = self._around(upper)
            with np.errstate(invalid="ignore"):
                ends.append(fine + (coarse - fine) * (share - low) / (high - low))
        first, last = np.where(np.isfinite(ends), ends, np.nan)
        return (first + last) / 2

    def percent_finer(self, size_um: float) -> np.ndarray:
        size, rows = phi(size_um), np.arange(len(self.finer))
        nearest = np.abs(self.edges_phi - size).argmin(axis=1)
        is_edge = np.abs(self.edges_phi[rows, nearest] - size) < _SAME_SIZE
        upper = (self.edges_phi > size).sum(axis=1).clip(1, self.finer.shape[1] - 1)
        (low, high), (fine, coarse) = self._around(upper)
        with np.errstate(invalid="ignore"):
            part = np.where(np.isfinite(fine - coarse), (fine - size) / (fine - coarse), np.nan)
        between = np.where(high - low < _NOTHING, low, low + (high - low) * part.clip(0, 1))
        return 100 * np.where(is_edge, self.finer[rows, nearest], between)

    def _around(self, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        place = np.arange(len(upper)), np.array([upper - 1, upper])
        return self.finer[place], self.edges_phi[place]


def phi(size_um: np.ndarray | float) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return -np.log2(np.divide(size_um, 1000))


def micrometres(size_phi: np.ndarray) -> np.ndarray:
    return 1000 * 2.0**-size_phi


def statistics(curves: Curves) -> pd.DataFrame:
    """A row for each sample. What depends on the sizes within an open class is NaN."""
    mud, not_gravel = map(curves.percent_finer, SAND_UM)
    # Folk and Ward count their percentiles from the coarse end.
    p5, p16, p25, p50, p75, p84, p95 = (
        curves.size_phi(100 - percent) for percent in (5, 16, 25, 50, 75, 84, 95)
    )
    fractions = {"mud": mud, "sand": not_gravel - mud, "gravel": 100 - not_gravel}
    return pd.DataFrame(
        {
            **{name: percent.round(10).clip(0, 100) + 0.0 for name, percent in fractions.items()},
            **{f"d{percent}_um": micrometres(curves.size_phi(percent)) for percent in (10, 50, 90)},
            "mean_phi": (p16 + p50 + p84) / 3,
            "sorting_phi": (p84 - p16) / 4 + (p95 - p5) / 6.6,
            "skewness": (p16 + p84 - 2 * p50) / (2 * (p84 - p16))
            + (p5 + p95 - 2 * p50) / (2 * (p95 - p5)),
            "kurtosis": (p95 - p5) / (2.44 * (p75 - p25)),
        }
    )


def _require_order(finer_um: float, coarser_um: float, name: str, edge_um: float) -> None:
    if finer_um >= coarser_um:
        raise InputError(
            tr(
                "{name} must lie beyond {edge:g} µm, where its class begins. Give it in µm.",
                name=name,
                edge=edge_um,
            )
        )
