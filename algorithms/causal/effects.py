"""The joint test of all the lags of a source, and the size of its effect.

PCMCI+ tests each lag given the others. The lags of a persistent driver are nearly copies of each
other, so each explains the others away. Granger's F-test takes them together, and finds it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri, stdtrit

from ..progress import SILENT, Progress
from ..translation import tr
from .discovery import Settings, copies_of
from .graph import CausalGraph
from .series import Series

_LEAST_FREEDOM = 10
# Keeps the equations solvable where a regressor is constant or copies another.
_RIDGE = 1e-10


@dataclass(frozen=True, eq=False)
class JointTests:
    """Arrays are [..., source, target]. They are NaN where too few steps are left to test."""

    p_value: np.ndarray
    strength: np.ndarray
    """The partial correlation at the source's strongest lag, given only the other variables."""
    lag: np.ndarray


class LagRegression:
    """Least squares of targets on lags 1 to L of all variables, over the steps without gaps.

    `copies` is [..., lag from 0, variable, step], for any number of samples. The variables in
    `present` also enter at lag 0. `fitted_share` of the steps went into the anomalies' fit.
    """

    def __init__(
        self,
        copies: np.ndarray,
        targets: list[int],
        fitted_share: float = 0.0,
        present: list[int] | None = None,
    ) -> None:
        *samples, lags, self._variables, steps = copies.shape
        self._lags = lags - 1
        past = copies[..., 1:, :, :].swapaxes(-2, -3).reshape(*samples, -1, steps)
        rows = np.concatenate([past, copies[..., 0, [*(present or ()), *targets], :]], axis=-2)
        is_gap = np.isnan(rows.sum(axis=-2, keepdims=True))
        self.steps = steps - is_gap.sum(axis=-1, keepdims=True)
        np.copyto(rows, 0, where=is_gap)
        rows -= rows.sum(axis=-1, keepdims=True) / np.maximum(self.steps, 1)
        np.copyto(rows, 0, where=is_gap)
        count = rows.shape[-2] - len(targets)
        self._regressors, self._targets = rows[..., :count, :], rows[..., count:, :]

        freedom = self.steps * (1 - fitted_share) - count - 1
        self.freedom = np.where(freedom >= _LEAST_FREEDOM, freedom, np.nan)
        products = rows @ rows.swapaxes(-1, -2)
        squares = np.einsum("...ii->...i", products)
        scale = np.where(squares[..., :count] > 0, squares[..., :count], 1) ** -0.5
        scales = scale[..., :, None] * scale[..., None, :]
        correlation = products[..., :count, :count] * scales + _RIDGE * np.eye(count)
        self._inverse = np.linalg.inv(correlation) * scales
        self._coefficients = self._inverse @ products[..., :count, count:]
        explained = (self._coefficients * products[..., :count, count:]).sum(axis=-2)
        self._unexplained = np.maximum(squares[..., count:] - explained, 1e-300)[..., None, :]

    def joint_tests(self) -> JointTests:
        own = np.arange(self._variables * self._lags).reshape(self._variables, self._lags)
        # The products of a source's lags with each other, once the other regressors are removed.
        unshared = np.linalg.inv(self._inverse[..., own[:, :, None], own[:, None, :]])
        coefficients = self._coefficients[..., own, :]
        with_target = unshared @ coefficients
        explained = np.maximum((coefficients * with_target).sum(axis=-2), 0)
        with np.errstate(over="ignore"):
            ratio = explained / self._lags * self.freedom / self._unexplained
        variances = np.einsum("...ii->...i", unshared)[..., None]
        partial = with_target / np.sqrt(variances * (explained + self._unexplained)[..., None, :])
        best = np.abs(partial).argmax(axis=-2, keepdims=True)
        strength = np.take_along_axis(partial, best, axis=-2)[..., 0, :]
        return JointTests(fdtrc(self._lags, self.freedom, ratio), strength, best[..., 0, :] + 1)

    def effects(self) -> tuple[np.ndarray, np.ndarray]:
        """For one sample: the sum of each source's coefficients, and half its 95% interval.

        The interval is White's, which holds although the variance changes with the season.
        """
        by_source = np.repeat(np.eye(self._variables), self._lags, axis=1)
        influence = by_source @ self._inverse @ self._regressors
        residuals = self._targets - self._coefficients.T @ self._regressors
        variance = influence**2 @ (residuals**2).T * self.steps / self.freedom
        margin = stdtrit(self.freedom, 0.975) * np.sqrt(variance)
        # The effect is NaN with its margin, where too few steps are left.
        return by_source @ self._coefficients + 0 * margin, margin


def tested_copies(copies: np.ndarray, settings: Settings) -> np.ndarray:
    """The lags that a joint test takes of (lag, variable, step); as normal scores for ranks."""
    copies = copies[: settings.max_lag + 1]
    if settings.test != "rank":
        return copies
    ranks = pd.DataFrame(copies.reshape(-1, copies.shape[-1]).T).rank()
    return ndtri((ranks / (ranks.count() + 1)).to_numpy()).T.reshape(copies.shape)


def effects_table(
    series: Series, graph: CausalGraph, settings: Settings, progress: Progress = SILENT
) -> pd.DataFrame:
    """A row per ordered pair of variables. That of a forbidden pair has no numbers.

    The test is made on the anomalies that the graph saw, and the effect is in the series' units.
    """
    count = len(series.variables)
    p_value, effect, margin, steps = np.full((4, count, count), np.nan)
    if settings.max_lag:
        anomalies, measured = (
            copies_of(values, series.time, settings.max_lag, settings.months)
            for values in (series.values, series.values * series.spread)
        )
        tested = tested_copies(anomalies, settings)
        for targets in _with_same_gaps(tested[0]):
            progress.check()
            fit = LagRegression(tested, targets, series.fitted_share)
            p_value[:, targets], steps[:, targets] = fit.joint_tests().p_value, fit.steps
            sizes = LagRegression(measured, targets, series.fitted_share).effects()
            effect[:, targets], margin[:, targets] = sizes
        if np.isnan(p_value).any():
            progress.warn(
                tr(
                    "{group}: some effects are empty, because too few steps have the whole past "
                    "of every variable. Lower TAU_MAX, or leave out the variable with most gaps.",
                    group=series.name,
                )
            )
    is_allowed = settings.assumptions.allowed(series.variables, 1)[:, :, 1]
    for values in (effect, p_value):
        values[~is_allowed | np.isnan(p_value)] = np.nan
    pairs, names = np.nonzero(~np.eye(count, dtype=bool)), np.array(series.variables, object)
    return pd.DataFrame(
        {
            "run": graph.run,
            "group": graph.group,
            "source": names[pairs[0]],
            "target": names[pairs[1]],
            "effect": effect[pairs],
            "effect_low": (effect - margin)[pairs],
            "effect_high": (effect + margin)[pairs],
            "p_value": p_value[pairs],
            "significant": p_value[pairs] <= settings.alpha,
            "steps": pd.array(steps[pairs], "Int64"),
            "in_graph": _in_graph(graph)[pairs],
        }
    )


def _with_same_gaps(values: np.ndarray) -> list[list[int]]:
    """The rows of a (variable, step) matrix, in sets that can share one regression."""
    sets: dict[bytes, list[int]] = {}
    for index, gaps in enumerate(np.isnan(values)):
        sets.setdefault(gaps.tobytes(), []).append(index)
    return list(sets.values())


def _in_graph(graph: CausalGraph) -> np.ndarray:
    """For each pair: "link", "path" or "no".

    A path is a link followed by lag-0 links. The joint test conditions only on the past, so it
    cannot tell such a path from a direct link.
    """
    is_linked = graph.presence > 0
    has_link = reaches = is_linked.any(axis=2)
    while ((further := reaches | reaches @ is_linked[:, :, 0]) != reaches).any():
        reaches = further
    return np.select([has_link, reaches], ["link", "path"], "no")
