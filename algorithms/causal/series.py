"""The series of one group, and what is done to them before links are sought."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import anomalies
from ..anomalies import Regression
from ..anomalies.ensemble import Pooling, describe_pooling, pooled_residuals, pooling_for
from ..anomalies.removed import Removed
from ..errors import InputError, listing
from ..intervals import resolution_of
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr

# A variable of which less than this share of the variance is its own counts as a copy.
_LEAST_OWN_VARIANCE = 1e-4
_LEAST_ROWS_TO_JUDGE = 10
_SEASON_STEPS = 12, 365.25 / 7, 365.25
_SEASONAL_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Series:
    """`values` is (step, variable), or for an ensemble (step, member, variable). Gaps are NaN."""

    name: str
    variables: tuple[str, ...]
    values: np.ndarray
    time: TimeAxis
    member_names: tuple[str, ...] = ()
    """Of an ensemble as it was read."""
    spread: np.ndarray | float = 1.0
    """What anomalies were divided by. `values * spread` is in the units of the input."""
    fitted_share: float = 0.0
    """The degrees of freedom that the anomalies' fit used, as a share of the steps."""

    @property
    def members(self) -> int:
        return len(members_of(self.values))

    def with_variables(self, is_kept: np.ndarray) -> "Series":
        names = tuple(name for name, keep in zip(self.variables, is_kept, strict=True) if keep)
        spread = self.spread[..., is_kept] if isinstance(self.spread, np.ndarray) else self.spread
        return replace(self, variables=names, values=self.values[..., is_kept], spread=spread)


def members_of(values: np.ndarray) -> np.ndarray:
    """The values of a `Series` as (member, step, variable)."""
    return values.reshape(len(values), -1, values.shape[-1]).swapaxes(0, 1)


def anomaly_method(choice: str, time: TimeAxis) -> anomalies.Method:
    """What the user's choice of anomalies means for causal discovery on these steps."""
    if choice == "running":
        raise InputError(
            tr(
                "Running scores cannot be used for causal discovery: their centred window mixes "
                "the future into the past, which makes false links. Set ANOMALY to automatic."
            )
        )
    if choice in ("automatic", "smooth"):
        return "smooth"
    if choice == "climatology":
        # Monthly means would leave a jump in all finer series at once, on the first of each month.
        return "harmonics" if resolution_of(time) in ("second", "day") else "climatology"
    return "trend" if choice == "trend" else "none"


def preparation(series: Series, anomaly: str) -> tuple[Regression, Pooling]:
    """How `prepared` treats the series."""
    method = anomaly_method(anomaly, series.time)
    try:
        regression = Regression(series.time, method)
    except InputError as error:
        raise InputError(f"{series.name}: {error}") from error
    by_member = members_of(series.values).swapaxes(0, 1)
    return regression, pooling_for(np.split(by_member, len(series.variables), axis=2), method)


def prepared(series: Series, anomaly: str = "automatic", progress: Progress = SILENT) -> Series:
    """The anomalies of the variables that vary. Variables that copy each other are refused."""
    regression, pooling = preparation(series, anomaly)
    progress.inform(tr("Anomalies: {method}.", method=anomalies.describe(regression.method)))
    if series.members > 1:
        progress.inform(f"{series.name}: {describe_pooling(pooling, series.members)}")
    raw = members_of(series.values).swapaxes(0, 1)
    residuals, spread = pooled_residuals(raw, regression, pooling)
    if series.values.ndim == 2:
        residuals, spread = residuals[:, 0], spread[:, 0]
    share = regression.terms / len(series.time)
    result = replace(series, values=residuals / spread, spread=spread, fitted_share=share)
    is_kept = _varying(series, result.values, progress)
    result = result.with_variables(is_kept)
    _report_steps(series.with_variables(is_kept), progress)
    warn_of_daily_cycles(result.time, progress)
    _warn_of_undated_seasons(result, progress)
    unscaled, _ = pooled_residuals(raw[..., is_kept], linear_regression(regression), pooling)
    if copies := copied_variables(unscaled):
        raise InputError(
            tr(
                "{group}: {names} duplicate each other: one is a copy, a multiple or a sum of the "
                "rest, which would hide real links. Leave one of them out of FIELDS.",
                group=series.name,
                names=listing(result.variables[index] for index in copies),
            )
        )
    return result


def removed_from(series: Series, anomaly: str) -> list[Removed]:
    """Each variable beside what `prepared` takes out of it."""
    regression, pooling = preparation(series, anomaly)
    return [
        Removed.from_members(name, raw, regression, pooling)
        for name, raw in zip(series.variables, members_of(series.values).T, strict=True)
    ]


def _varying(series: Series, values: np.ndarray, progress: Progress) -> np.ndarray:
    """Which variables have anomalies, `values`, that vary. The log names the others, and why."""
    is_kept, reasons = varies(values), []
    for index in np.flatnonzero(~is_kept):
        if np.isnan(values[..., index]).all():
            reason = tr("{group}: {name} has no values, and is left out.")
        elif varies(series.values)[index]:
            reason = tr("{group}: {name} is constant without trend and seasons, and is left out.")
        else:
            reason = tr("{group}: {name} is constant, and is left out.")
        reasons.append(reason.format(group=series.name, name=series.variables[index]))
    if is_kept.sum() < 2:
        raise InputError(" ".join([*reasons, tr("Links need at least two variables that vary.")]))
    for reason in reasons:
        progress.warn(reason)
    return is_kept


def linear_regression(regression: Regression) -> Regression:
    """A linear method in place of `smooth`, for finding variables that are sums of others.

    `smooth` divides each series by its own seasonal spread, which would hide such a sum.
    """
    if regression.method != "smooth":
        return regression
    time = regression.time
    return Regression(
        time, anomaly_method("climatology", time) if time.resolves_seasons else "trend"
    )


def warn_of_daily_cycles(time: TimeAxis, progress: Progress) -> None:
    if time.resolves_days:
        progress.warn(
            tr(
                "The steps are shorter than a day. Seasonal anomalies are free of the daily cycle "
                "and the main tides, but smaller tides stay in. Daily means are safer."
            )
        )


def _warn_of_undated_seasons(series: Series, progress: Progress) -> None:
    """Numbered months, weeks or days keep their seasons, since the length of a year is unknown."""
    if series.time.is_dated:
        return
    values = members_of(series.values)[0]
    centred = np.nan_to_num(values - pd.DataFrame(values).mean().to_numpy())
    for period in _SEASON_STEPS:
        waves = np.exp(2j * np.pi * series.time.slots / period) @ centred
        is_seasonal = 2 * abs(waves) ** 2 > _SEASONAL_SHARE * len(values) * (centred**2).sum(axis=0)
        if len(values) > 5 * period and is_seasonal.sum() > 1:
            progress.warn(
                tr(
                    "{group}: {names} share a cycle of {period:.0f} steps, which makes false "
                    "links. Give the steps dates, so that the seasons are removed.",
                    group=series.name,
                    names=listing(np.array(series.variables)[is_seasonal]),
                    period=period,
                )
            )


def _report_steps(series: Series, progress: Progress) -> None:
    time = series.time
    if (
        missing := time.slots[-1]
        + 1
        - (~np.isnan(members_of(series.values))).all(axis=(0, 2)).sum()
    ):
        progress.inform(
            tr("{group}: {count} steps are missing or have gaps.", group=series.name, count=missing)
        )
    strides = np.diff(time.days) / (np.diff(time.slots) * time.step_days)
    if (np.abs(strides - 1) > 0.2).sum() > 0.1 * len(strides):
        progress.warn(
            tr(
                "{group}: the times are uneven, and are rounded to steps of {step:.3g} (days, for "
                "dates). Lags are rough: average the series to even steps first.",
                group=series.name,
                step=time.step_days,
            )
        )


def varies(values: np.ndarray) -> np.ndarray:
    """For each variable, which is the last axis."""
    rows = np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T)
    return np.fmax.reduce(rows, axis=1) > np.fmin.reduce(rows, axis=1)


def copied_variables(values: np.ndarray) -> list[int]:
    """Variables of which one is a linear function of the others; empty if there are none."""
    rows = np.ascontiguousarray(values.reshape(-1, values.shape[-1]).T)
    complete = rows.compress(~np.isnan(rows).any(axis=0), axis=1)
    if complete.shape[1] >= len(rows) + _LEAST_ROWS_TO_JUDGE and varies(complete.T).all():
        variances, directions = np.linalg.eigh(correlations(complete))
        weights = np.abs(directions[:, variances < _LEAST_OWN_VARIANCE])
        return np.flatnonzero((weights > 0.02).any(axis=1)).tolist()
    pairs = pd.DataFrame(rows.T).corr(min_periods=_LEAST_ROWS_TO_JUDGE).to_numpy()
    twins = np.argwhere(np.triu(np.abs(pairs) > 1 - _LEAST_OWN_VARIANCE, 1))
    return twins[0].tolist() if len(twins) else []


def correlations(series: np.ndarray) -> np.ndarray:
    """Of the rows, as `np.corrcoef` but with less overhead."""
    # Measured from its first value, so that a constant row is exactly 0.
    centred = series - series[:, :1]
    centred -= centred.sum(axis=1, keepdims=True) / series.shape[1]
    products = centred @ centred.T
    scale = products.diagonal() ** -0.5
    products *= scale
    products *= scale[:, None]
    return products
