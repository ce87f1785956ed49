"""The series of one group, and what is done to them before links are sought."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import anomalies
from ..errors import InputError, listing
from ..intervals import resolution_of
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr

# A variable of which less than this share of the variance is its own counts as a copy.
_LEAST_OWN_VARIANCE = 1e-4
_LEAST_ROWS_TO_JUDGE = 10


@dataclass(frozen=True, eq=False)
class Series:
    """`values[step, i]` belongs to `variables[i]`. Gaps are NaN."""

    name: str
    variables: tuple[str, ...]
    values: np.ndarray
    time: TimeAxis

    def with_variables(self, is_kept: np.ndarray) -> "Series":
        names = tuple(name for name, keep in zip(self.variables, is_kept, strict=True) if keep)
        return replace(self, variables=names, values=self.values[:, is_kept])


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


def prepared(series: Series, anomaly: str = "automatic", progress: Progress = SILENT) -> Series:
    """The anomalies of the variables that vary. Variables that copy each other are refused."""
    method = anomaly_method(anomaly, series.time)
    try:
        values, _ = anomalies.anomalies(series.values, series.time, method)
    except InputError as error:
        raise InputError(f"{series.name}: {error}") from error
    progress.inform(tr("Anomalies: {method}.", method=anomalies.describe(method)))

    is_kept, reasons = varies(values), []
    for index in np.flatnonzero(~is_kept):
        if np.isnan(values[:, index]).all():
            reason = tr("{group}: {name} has no values, and is left out.")
        elif varies(series.values[:, index]):
            reason = tr("{group}: {name} is constant without trend and seasons, and is left out.")
        else:
            reason = tr("{group}: {name} is constant, and is left out.")
        reasons.append(reason.format(group=series.name, name=series.variables[index]))
    if is_kept.sum() < 2:
        raise InputError(" ".join([*reasons, tr("Links need at least two variables that vary.")]))
    for reason in reasons:
        progress.warn(reason)
    result = replace(series, values=values).with_variables(is_kept)
    _report_steps(result, progress)
    warn_of_daily_cycles(result.time, progress)
    if copies := copied_variables(linear_anomalies(series.values[:, is_kept], series.time, method)):
        raise InputError(
            tr(
                "{group}: {names} duplicate each other: one is a copy, a multiple or a sum of the "
                "rest, which would hide real links. Leave one of them out of FIELDS.",
                group=series.name,
                names=listing(result.variables[index] for index in copies),
            )
        )
    return result


def linear_anomalies(values: np.ndarray, time: TimeAxis, method: anomalies.Method) -> np.ndarray:
    """Anomalies in which a sum of series stays their sum, as it does not once they are scaled."""
    if method == "smooth":
        method = anomaly_method("climatology" if time.resolves_seasons else "trend", time)
    return values if method == "none" else anomalies.regression(time, method)(values)[0]


def warn_of_daily_cycles(time: TimeAxis, progress: Progress) -> None:
    if time.resolves_days:
        progress.warn(
            tr(
                "The steps are shorter than a day. Seasonal anomalies are free of the daily cycle "
                "and the main tides, but smaller tides stay in. Daily means are safer."
            )
        )


def _report_steps(series: Series, progress: Progress) -> None:
    time = series.time
    if missing := time.slots[-1] + 1 - (~np.isnan(series.values)).all(axis=1).sum():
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
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)


def copied_variables(values: np.ndarray) -> list[int]:
    """Columns of which one is a linear function of the others; empty if there are none."""
    has_gap = np.isnan(values).any(axis=1)
    if has_gap.any():
        pairs = pd.DataFrame(values).corr(min_periods=_LEAST_ROWS_TO_JUDGE).to_numpy()
        twins = np.argwhere(np.triu(np.abs(pairs) > 1 - _LEAST_OWN_VARIANCE, 1))
        if len(twins):
            return twins[0].tolist()
    complete = values[~has_gap]
    if len(complete) < values.shape[1] + _LEAST_ROWS_TO_JUDGE or not varies(complete).all():
        return []
    variances, directions = np.linalg.eigh(np.corrcoef(complete.T))
    weights = np.abs(directions[:, variances < _LEAST_OWN_VARIANCE])
    return np.flatnonzero((weights > 0.02).any(axis=1)).tolist()
