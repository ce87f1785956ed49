"""The time scales that anomalies keep, and that a length-scale therefore describes."""

from collections.abc import Mapping

from ..anomalies import Method
from ..anomalies.terms import trend_terms
from ..errors import listing
from ..timeaxis import TimeAxis
from ..translation import tr


def time_scale(method: Method, time: TimeAxis, window: int) -> str:
    """From one step to the slowest variation that is left.

    >>> time_scale("running", TimeAxis.undated(100), 10)
    '1 step to 10 steps'
    >>> time_scale("smooth", TimeAxis.undated(150), 10)
    '1 step to 60 steps'
    """
    slowest = time.days[-1] - time.days[0] + time.step_days
    if method == "running":
        slowest = window if time.is_daily_or_finer else window * time.step_days
    elif method == "smooth":
        # The curved trend takes out waves that are longer than two of its intervals.
        intervals = trend_terms(time).shape[1] - 3
        slowest *= 2 / max(2, intervals)
    ends = {"fastest": _duration(time.step_days, time), "slowest": _duration(slowest, time)}
    if method == "none":
        return tr("{fastest} to {slowest}, with any seasons and trend", **ends)
    return tr("{fastest} to {slowest}", **ends)


def summarised(scales: Mapping[str, str]) -> str:
    """The time scale of several variables, with their names only if they differ.

    >>> summarised({"sst": "1 day to 10 days", "chl": "8 days to 9 years"})
    '1 day to 10 days (sst); 8 days to 9 years (chl)'
    """
    names = {scale: [name for name in scales if scales[name] == scale] for scale in scales.values()}
    if len(names) == 1:
        return next(iter(names))
    return "; ".join(f"{scale} ({listing(found, 3)})" for scale, found in names.items())


def _duration(days: float, time: TimeAxis) -> str:
    """As text, in the largest unit that gives a count of about 1, or of 2 or more."""
    units = [
        (time.year_days, tr("1 year"), tr("{count} years")),
        (time.year_days / 12, tr("1 month"), tr("{count} months")),
        (1.0, tr("1 day"), tr("{count} days")),
        (1 / 24, tr("1 hour"), tr("{count} hours")),
        (1 / 1440, tr("1 minute"), tr("{count} minutes")),
    ]
    if not time.is_dated:
        units = [(time.step_days, tr("1 step"), tr("{count} steps"))]
    fitting = (unit for unit in units if 0.9 < days / unit[0] < 1.1 or days / unit[0] > 1.9)
    size, one, several = next(fitting, units[-1])
    count = round(days / size)
    return one if count == 1 else several.format(count=count)
