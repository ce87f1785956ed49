"""The strongest correlation of one series with every cell over some lags, tested for chance."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from ..significance import is_discovery, p_value_of
from ..translation import tr
from ..weighted import weighted_mean
from .correlation import Ranks, correlate
from .persistence import Persistence

_VALUES_PER_PIECE = 1_000_000


@dataclass(frozen=True, eq=False)
class LaggedMap:
    """Arrays cover the grid. At a positive `lag`, the cell follows the series by so many steps.

    `p_value` allows for persistence and for the number of lags. It is NaN if it was not asked for.
    """

    name: str
    correlation: np.ndarray
    lag: np.ndarray
    p_value: np.ndarray

    def significant(self, rate: float) -> np.ndarray:
        """The correlation, with NaN where chance explains it, at this false discovery rate."""
        return np.where(is_discovery(self.p_value, rate), self.correlation, np.nan)

    def share_of_sea(self, significant: np.ndarray, area_km2: np.ndarray) -> float:
        is_sea = np.isfinite(self.correlation)
        return weighted_mean(np.isfinite(significant[is_sea]), area_km2[is_sea])


def lagged_map(
    ranks: Ranks,
    slots: np.ndarray,
    series: np.ndarray,
    max_lag: int,
    is_tested: bool,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> LaggedMap:
    """`series` holds unit ranks on the same steps as `ranks`, whose places in time are `slots`."""
    if 4 * max_lag > len(slots):
        raise InputError(
            tr(
                "MAX_LAG is {lag}, but {name} has only {steps} usable steps. Lower it to {most}.",
                lag=max_lag,
                name=ranks.name,
                steps=len(slots),
                most=len(slots) // 4,
            )
        )
    # Of equal correlations, the one at the shortest lag wins.
    lags = np.array(sorted(range(-max_lag, max_lag + 1), key=abs))
    even = np.full(slots[-1] + 1 + 2 * max_lag, np.nan, np.float32)
    even[slots + max_lag] = series
    shifted = even[slots + max_lag - lags[:, None]]
    present, persistence = np.isfinite(shifted).mean(axis=1), Persistence(series[None], True)

    def strongest(piece: slice) -> np.ndarray:
        rows = ranks.rows[piece]
        every = correlate(shifted, present < 1, rows, ranks.has_gaps[piece]).clip(-1, 1)
        best = np.nan_to_num(np.abs(every), nan=-1).argmax(axis=0)
        found = every[best, np.arange(len(rows))]
        p_value = np.full(len(rows), np.nan)
        if is_tested:
            inflation = persistence.inflation(rows).clip(1)
            steps = present[best] * np.isfinite(rows).sum(axis=1) / inflation
            p_value = (len(lags) * _p_value(found.astype(float), steps)).clip(max=1)
        return np.array([found, np.where(np.isnan(found), np.nan, lags[best]), p_value])

    pieces = slices(len(ranks), max(64, _VALUES_PER_PIECE // len(slots)))
    found = np.hstack(list(map_pieces(strongest, pieces, progress, executor)))
    correlation, lag, p_value = ranks.grid.scatter(ranks.cells, found)
    return LaggedMap(ranks.name, correlation.astype(np.float32), lag.astype(np.float32), p_value)


def _p_value(correlation: np.ndarray, independent_steps: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return p_value_of(correlation, np.maximum(independent_steps - 2, 0.1))
