"""The series of one group, and what is done to them before links are sought."""

from dataclasses import dataclass, replace

import numpy as np

from .. import anomalies
from ..anomalies import Regression
from ..anomalies.ensemble import Pooling, describe_pooling, pooled_residuals, pooling_for
from ..anomalies.removed import Removed
from ..errors import InputError, listing
from ..intervals import resolution_of
from ..progress import SILENT, Progress
from ..timeaxis import TimeAxis
from ..translation import tr
from .numbered_seasons import with_seasons
from .redundancy import copied_variables, varies
from .step_warnings import tell_of_steps, warn_of_daily_cycles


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
    time = series.time
    if method == "smooth":
        time = with_seasons(time, members_of(series.values))
    try:
        regression = Regression(time, method)
    except InputError as error:
        raise InputError(f"{series.name}: {error}") from error
    by_member = members_of(series.values).swapaxes(0, 1)
    return regression, pooling_for(np.split(by_member, len(series.variables), axis=2), method)


def prepared(series: Series, anomaly: str = "automatic", progress: Progress = SILENT) -> Series:
    """The anomalies of the variables that vary. Variables that copy each other are refused."""
    regression, pooling = preparation(series, anomaly)
    progress.inform(tr("Anomalies: {method}.", method=anomalies.describe(regression.method)))
    if (dated := regression.time) is not series.time:
        progress.warn(
            tr(
                "{group}: the steps have no dates, but the variables share a cycle of {period:.0f} "
                "steps. That is removed as a season. To keep it, set ANOMALY to trend.",
                group=series.name,
                period=dated.year_days / dated.step_days,
            )
        )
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
    tell_of_steps(series.name, series.time, members_of(series.values)[..., is_kept], progress)
    warn_of_daily_cycles(result.time, progress)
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
        replace(Removed.from_members(name, raw, regression, pooling), time=series.time)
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
